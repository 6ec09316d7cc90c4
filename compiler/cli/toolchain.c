/* Everything passes through files in memory, so a compiler that is killed leaves nothing behind. */
#include "compiler/cli/toolchain.h"

#include "compiler/embedded.h"
#include "runtime/io/target.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef LIST(char *) Words;

static int memory_file(Compilation *compilation, EtlText contents, unsigned flags)
{
    int descriptor = memfd_create("etlc", flags);
    if (descriptor >= 0 && etl_write_all(descriptor, contents))
        return descriptor;
    report_error(compilation, (Span){0}, "cannot make a temporary file: %s", strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

static char *path_of(Compilation *compilation, int descriptor)
{
    return arena_format(&compilation->arena, "/proc/self/fd/%d", descriptor);
}

static EtlText contents_of(Compilation *compilation, int descriptor)
{
    off_t size = lseek(descriptor, 0, SEEK_END);
    char *data = arena_allocate(&compilation->arena, size > 0 ? (size_t)size + 1 : 1);
    return (EtlText){
        data, size > 0 && pread(descriptor, data, (size_t)size, 0) == size ? (size_t)size : 0};
}

static void add_words(Compilation *compilation, Words *words, const char *line)
{
    char *rest = arena_format(&compilation->arena, "%s", line);
    for (char *word; (word = strsep(&rest, " "));)
        if (*word)
            LIST_PUSH(&compilation->arena, *words, word);
}

/* Runs clang, and gives what it wrote to its output file. It prints its own complaints. */
static bool run_clang(Compilation *compilation, Words words, EtlText *output)
{
    int descriptor = memory_file(compilation, (EtlText){0}, 0);
    if (descriptor < 0)
        return false;
    add_words(compilation, &words, "-o");
    add_words(compilation, &words, path_of(compilation, descriptor));
    LIST_PUSH(&compilation->arena, words, NULL);
    pid_t child;
    int status = -1;
    int error = posix_spawnp(&child, words.items[0], NULL, NULL, words.items, environ);
    if (error)
        report_error(compilation, (Span){0}, "cannot run %s: %s", words.items[0], strerror(error));
    else
        waitpid(child, &status, 0);
    *output = contents_of(compilation, descriptor);
    close(descriptor);
    return status == 0 && output->length > 0;
}

bool find_cpu(Compilation *compilation, const char *name, Cpu *cpu)
{
    static const char label[] = "\"target-features\"=\"";
    if (strcmp(name, "native") == 0) {
        *cpu = cpu_of_host(&compilation->arena);
        return true;
    }
    static const char probe[] = "void probe(void) {}";
    int source = memory_file(compilation, (EtlText){probe, strlen(probe)}, 0);
    if (source < 0)
        return false;
    Words words = {0};
    add_words(compilation, &words, ETLC_CLANG " -S -emit-llvm -fno-temp-file -x c");
    add_words(compilation, &words, path_of(compilation, source));
    LIST_PUSH(&compilation->arena, words, arena_format(&compilation->arena, "-march=%s", name));
    EtlText module;
    const char *features =
        run_clang(compilation, words, &module) ? strstr(module.data, label) : NULL;
    close(source);
    if (!features) {
        report_error(compilation, (Span){0}, "--cpu: there is no CPU '%s'", name);
        return false;
    }
    features += strlen(label);
    *cpu = (Cpu){name,
                 arena_format(&compilation->arena, "%.*s", (int)strcspn(features, "\""), features)};
    return true;
}

/* --as-needed leaves out each library that the program does not call. */
bool link_program(Compilation *compilation, EtlText object, EtlText *executable)
{
    int inputs[] = {memory_file(compilation, object, 0),
                    memory_file(compilation, embedded_runtime(), 0)};
    bool is_linked = inputs[0] >= 0 && inputs[1] >= 0;
    Words words = {0};
    add_words(compilation, &words,
              ETLC_CLANG " -Wl,--as-needed,--gc-sections,--strip-debug,-z,relro,-z,now");
    for (size_t index = 0; index < ETL_COUNT(inputs); index++)
        add_words(compilation, &words, path_of(compilation, inputs[index]));
    add_words(compilation, &words, ETLC_LINK_FLAGS);
    if (is_linked && !(is_linked = run_clang(compilation, words, executable)))
        report_error(compilation, (Span){0}, "linking failed");
    for (size_t index = 0; index < ETL_COUNT(inputs); index++)
        if (inputs[index] >= 0)
            close(inputs[index]);
    return is_linked;
}

void execute(Compilation *compilation, EtlText executable, char **arguments)
{
    int descriptor = memory_file(compilation, executable, MFD_CLOEXEC);
    if (descriptor < 0)
        return;
    fexecve(descriptor, arguments, environ);
    report_error(compilation, (Span){0}, "cannot start the program: %s", strerror(errno));
    close(descriptor);
}
