#include "runtime/io/paths.h"

#include "runtime/abi/options.h"
#include "stdlib/regex.h"
#include "stdlib/unicode.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

typedef struct {
    const EtlValue *match;
    EtlContext context;
    EtlBuffer *files;
    EtlError *error;
} Finder;

bool etl_has_suffix(const char *path, const char *suffix)
{
    return strlen(path) >= strlen(suffix) &&
           strcasecmp(path + strlen(path) - strlen(suffix), suffix) == 0;
}

bool etl_is_compressed(const char *path)
{
    return etl_has_suffix(path, ".gz") || etl_has_suffix(path, ".zst") ||
           etl_has_suffix(path, ".zip");
}

bool etl_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool add_file(Finder *finder, const char *path)
{
    return etl_buffer_add(finder->files, path, strlen(path) + 1) || etl_error_memory(finder->error);
}

static bool add_if_wanted(Finder *finder, const char *path)
{
    EtlText name = {basename(path), strlen(basename(path))};
    bool is_wanted = !etl_is_folder(path);
    if (is_wanted && !finder->match->is_null &&
        (etl_valid_length(name) < name.length ||
         etl_keep_copy(&finder->context, name.data, name.length, &name) != ETL_OK ||
         etl_regexp_like(&finder->context, &name, &finder->match->text, &is_wanted) != ETL_OK))
        return etl_error(finder->error, "%s: cannot match the name, which must be UTF-8", path);
    etl_scratch_reset(&finder->context);
    return !is_wanted || add_file(finder, path);
}

static int is_visible(const struct dirent *entry)
{
    return *entry->d_name != '.';
}

static bool add_folder(Finder *finder, const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0)
        return etl_error_system(finder->error, folder, "list");
    bool is_added = true;
    for (int index = 0; index < count; index++) {
        char path[PATH_MAX + NAME_MAX];
        snprintf(path, sizeof path, "%s%s%s", folder, etl_has_suffix(folder, "/") ? "" : "/",
                 entries[index]->d_name);
        is_added = is_added && add_if_wanted(finder, path);
        free(entries[index]);
    }
    free((void *)entries);
    return is_added;
}

/* A folder that cannot be listed may hold files that the glob means. */
static int is_serious(const char *path, int error)
{
    (void)path;
    return error != ENOENT && error != ENOTDIR;
}

static bool add_glob(Finder *finder, const char *pattern)
{
    glob_t found;
    int outcome = glob(pattern, GLOB_BRACE, is_serious, &found);
    bool is_added =
        outcome == 0 || outcome == GLOB_NOMATCH || etl_error_system(finder->error, pattern, "list");
    for (size_t index = 0; outcome == 0 && is_added && index < found.gl_pathc; index++)
        is_added = add_if_wanted(finder, found.gl_pathv[index]);
    globfree(&found);
    return is_added;
}

/* A file that exists is itself, whatever characters its name has. */
static bool add_path(Finder *finder, const char *path)
{
    struct stat status;
    bool is_glob = strpbrk(path, "*?[{") && lstat(path, &status) != 0;
    if (strcmp(path, "-") == 0 || (!is_glob && !etl_is_folder(path)))
        return add_file(finder, path);
    if (!is_glob && finder->match->is_null)
        return etl_error(
            finder->error,
            "%s is a folder; pick its files with match: 'regex', or with a glob such as '%s/*'",
            path, path);
    size_t before = finder->files->length;
    return (is_glob ? add_glob(finder, path) : add_folder(finder, path)) &&
           (finder->files->length > before ||
            etl_error(finder->error, "%s: no file matches", path));
}

bool etl_find_files(const EtlValue *options, EtlBuffer *files, EtlError *error)
{
    Finder finder = {.match = &options[ETL_OPTION_MATCH], .files = files, .error = error};
    EtlText paths = options[ETL_OPTION_PATH].text;
    bool is_found = true;
    for (const char *path = paths.data; is_found && path < etl_end(paths); path += strlen(path) + 1)
        is_found = add_path(&finder, path);
    etl_context_free(&finder.context);
    return is_found;
}
