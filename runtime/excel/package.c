#include "runtime/excel/package.h"

#include <fcntl.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <unistd.h>

enum { INPUT_SIZE = 64 << 10, HARMLESS_SIZE = 32 << 20, HIGHEST_RATIO = 100 };

struct EtlPart {
    zip_file_t *file;
    zip_stat_t stated;
    uint64_t size;
    uint32_t crc;
    bool is_deflated;
    bool is_done;
    struct inflate_state inflater;
    uint8_t input[INPUT_SIZE];
};

zip_t *etl_package_open(int descriptor, EtlBlame blame)
{
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) {
        etl_error_system(blame.error, blame.name, "read");
        return NULL;
    }
    int code = 0;
    zip_t *package = zip_fdopen(copy, 0, &code);
    if (package)
        return package;
    close(copy);
    if (code == ZIP_ER_MEMORY)
        etl_error_memory(blame.error);
    else
        etl_blame_damage(blame, "its list of parts is cut off or unreadable");
    return NULL;
}

int64_t etl_package_find(zip_t *package, const char *name)
{
    int64_t index = zip_name_locate(package, name, 0);
    return index >= 0 ? index : zip_name_locate(package, name, ZIP_FL_NOCASE);
}

static bool blame_part(EtlBlame blame, const char *name, const char *problem)
{
    return etl_error(blame.error, "%s: the workbook is damaged: %s: %s", blame.name, name, problem);
}

static bool start(EtlPart *part, zip_t *package, const char *name, bool is_held, EtlBlame blame)
{
    int64_t index = etl_package_find(package, name);
    zip_stat_t *stated = &part->stated;
    if (index < 0 || zip_stat_index(package, (uint64_t)index, 0, stated) != 0)
        return blame_part(blame, name, "the part is missing");
    if (is_held && stated->size > HARMLESS_SIZE && stated->size / HIGHEST_RATIO > stated->comp_size)
        return etl_error(blame.error, "%s: %s inflates to more than the limit of %d times its size",
                         blame.name, name, HIGHEST_RATIO);
    part->is_deflated = stated->comp_method == ZIP_CM_DEFLATE;
    isal_inflate_init(&part->inflater);
    part->file =
        zip_fopen_index(package, (uint64_t)index, part->is_deflated ? ZIP_FL_COMPRESSED : 0);
    return part->file || blame_part(blame, name, zip_strerror(package));
}

EtlPart *etl_part_open(zip_t *package, const char *name, bool is_held, EtlBlame blame)
{
    EtlPart *part = calloc(1, sizeof *part);
    if (part ? start(part, package, name, is_held, blame) : etl_error_memory(blame.error))
        return part;
    etl_part_close(part);
    return NULL;
}

/* Returns the count of bytes, or -1. */
static int64_t inflate_into(EtlPart *part, char *room, size_t size)
{
    struct inflate_state *inflater = &part->inflater;
    inflater->next_out = (uint8_t *)room;
    inflater->avail_out = (uint32_t)size;
    while (inflater->avail_out > 0 && inflater->block_state != ISAL_BLOCK_FINISH) {
        if (inflater->avail_in == 0) {
            int64_t count = zip_fread(part->file, part->input, sizeof part->input);
            if (count < 0)
                return -1;
            inflater->next_in = part->input;
            inflater->avail_in = (uint32_t)count;
        }
        uint32_t input = inflater->avail_in;
        uint32_t output = inflater->avail_out;
        if (isal_inflate(inflater) != ISAL_DECOMP_OK ||
            (inflater->avail_in == input && inflater->avail_out == output &&
             inflater->block_state != ISAL_BLOCK_FINISH))
            return -1;
    }
    return (int64_t)(size - inflater->avail_out);
}

bool etl_part_read(EtlPart *part, EtlBuffer *bytes, size_t size, EtlBlame blame)
{
    if (!etl_buffer_reserve(bytes, size))
        return etl_error_memory(blame.error);
    if (part->is_done)
        return true;
    char *room = bytes->data + bytes->length;
    int64_t count =
        part->is_deflated ? inflate_into(part, room, size) : zip_fread(part->file, room, size);
    if (count < 0)
        return blame_part(blame, part->stated.name, "the data is corrupt or cut off");
    bytes->length += (size_t)count;
    part->size += (uint64_t)count;
    part->crc = crc32_gzip_refl(part->crc, (const uint8_t *)room, (uint64_t)count);
    part->is_done = (size_t)count < size;
    if (part->size > part->stated.size ||
        (part->is_done && (part->size != part->stated.size || part->crc != part->stated.crc)))
        return blame_part(blame, part->stated.name, "the data does not match its checksum");
    return true;
}

bool etl_part_is_done(const EtlPart *part)
{
    return part->is_done;
}

bool etl_part_drain(EtlPart *part, EtlBlame blame)
{
    EtlBuffer bytes = {0};
    bool is_sound = true;
    for (; is_sound && !part->is_done; bytes.length = 0)
        is_sound = etl_part_read(part, &bytes, 4 * INPUT_SIZE, blame);
    etl_buffer_free(&bytes);
    return is_sound;
}

void etl_part_close(EtlPart *part)
{
    if (part && part->file)
        zip_fclose(part->file);
    free(part);
}
