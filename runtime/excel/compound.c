#include "runtime/excel/compound.h"

#include <sys/stat.h>
#include <unistd.h>

/* Offsets in the header, then in a directory entry. */
enum {
    SECTOR_SHIFT = 30,
    TABLE_SECTORS = 44,
    DIRECTORY = 48,
    SMALL_TABLE = 60,
    MORE_TABLE_PLACES = 68,
    TABLE_PLACES = 76,
    HEADER_SIZE = 512,
};
enum {
    NAME_SIZE = 64,
    LEFT = 68,
    RIGHT = 72,
    CHILD = 76,
    START = 116,
    SIZE = 120,
    ENTRY_SIZE = 128
};
enum { SMALL_SECTOR_SIZE = 64, LARGE_STREAM = 4096, LARGEST_SECTOR = 4096 };

#define END_OF_CHAIN UINT32_C(0xfffffffe)

typedef struct {
    int descriptor;
    EtlBlame blame;
    size_t file_size;
    size_t sector_size;
    char header[HEADER_SIZE];
    EtlBuffer table; /* for each sector, the one that follows it */
    EtlBuffer directory;
    EtlBuffer small_table;
    EtlBuffer small_sectors;
} Compound;

bool etl_blame_password(EtlBlame blame)
{
    return etl_error(blame.error, "%s: the workbook is encrypted; save it without a password",
                     blame.name);
}

bool etl_blame_version(EtlBlame blame)
{
    return etl_error(blame.error, "%s: the workbook is older than Excel 97; save it as .xlsx",
                     blame.name);
}

static bool blame_sectors(const Compound *file)
{
    return etl_blame_damage(file->blame, "it is cut off, or its sectors do not link up");
}

/* Refusing more bytes than the file has puts an end to chains that loop. */
static bool add_sector(const Compound *file, uint32_t sector, size_t size, EtlBuffer *bytes)
{
    size_t offset = ((size_t)sector + 1) * file->sector_size;
    if (offset + size > file->file_size || bytes->length + size > file->file_size)
        return blame_sectors(file);
    if (!etl_buffer_reserve(bytes, size))
        return etl_error_memory(file->blame.error);
    if (pread(file->descriptor, bytes->data + bytes->length, size, (off_t)offset) != (ssize_t)size)
        return etl_error_system(file->blame.error, file->blame.name, "read");
    bytes->length += size;
    return true;
}

static bool read_table(Compound *file)
{
    EtlBuffer places = {0};
    size_t count = etl_load_32(file->header + TABLE_SECTORS);
    bool is_read =
        etl_buffer_add(&places, file->header + TABLE_PLACES, HEADER_SIZE - TABLE_PLACES) ||
        etl_error_memory(file->blame.error);
    /* Each further sector of places ends with the number of the next. */
    uint32_t next = etl_load_32(file->header + MORE_TABLE_PLACES);
    while (is_read && ETL_ITEM_COUNT(places, uint32_t) < count &&
           (is_read = add_sector(file, next, file->sector_size, &places))) {
        places.length -= sizeof next;
        next = etl_load_32(places.data + places.length);
    }
    for (size_t index = 0; is_read && index < count; index++)
        is_read =
            add_sector(file, ETL_ITEMS(places, uint32_t)[index], file->sector_size, &file->table);
    etl_buffer_free(&places);
    return is_read;
}

/* A `size` of SIZE_MAX stands for the whole chain. */
static bool read_chain(const Compound *file, uint32_t sector, size_t size, EtlBuffer *bytes)
{
    while (size == SIZE_MAX ? sector != END_OF_CHAIN : bytes->length < size) {
        if (sector >= ETL_ITEM_COUNT(file->table, uint32_t))
            return blame_sectors(file);
        if (!add_sector(file, sector, etl_smaller(file->sector_size, size - bytes->length), bytes))
            return false;
        sector = ETL_ITEMS(file->table, uint32_t)[sector];
    }
    return true;
}

/* Small streams lie in the root entry's stream, and have a table of their own. */
static bool read_small_chain(Compound *file, uint32_t sector, size_t size, EtlBuffer *bytes)
{
    const char *root = file->directory.data;
    if (!read_chain(file, etl_load_32(file->header + SMALL_TABLE), SIZE_MAX, &file->small_table) ||
        !read_chain(file, etl_load_32(root + START), etl_load_32(root + SIZE),
                    &file->small_sectors))
        return false;
    while (bytes->length < size) {
        size_t offset = (size_t)sector * SMALL_SECTOR_SIZE;
        size_t count = etl_smaller(SMALL_SECTOR_SIZE, size - bytes->length);
        if (sector >= ETL_ITEM_COUNT(file->small_table, uint32_t) ||
            offset + count > file->small_sectors.length)
            return blame_sectors(file);
        if (!etl_buffer_add(bytes, file->small_sectors.data + offset, count))
            return etl_error_memory(file->blame.error);
        sector = ETL_ITEMS(file->small_table, uint32_t)[sector];
    }
    return true;
}

static bool has_name(const char *entry, const char *name)
{
    size_t length = strlen(name);
    for (size_t at = 0; at < length; at++)
        if ((etl_load_16(entry + 2 * at) | ' ') != (uint32_t)(name[at] | ' '))
            return false;
    return etl_load_16(entry + NAME_SIZE) == 2 * (length + 1);
}

/* Searches a tree of siblings, since an embedded object may have a workbook too. `steps` is what
 * is left of a budget against trees that loop. */
static const char *find_entry(const Compound *file, uint32_t index, const char *name, int *steps)
{
    while (index < file->directory.length / ENTRY_SIZE && --*steps > 0) {
        const char *entry = file->directory.data + (size_t)index * ENTRY_SIZE;
        if (has_name(entry, name) ||
            (entry = find_entry(file, etl_load_32(entry + LEFT), name, steps)))
            return entry;
        index = etl_load_32(file->directory.data + (size_t)index * ENTRY_SIZE + RIGHT);
    }
    return NULL;
}

static const char *find_stream(const Compound *file, const char *name)
{
    enum { MOST_ENTRIES = 10000 };
    return find_entry(file, etl_load_32(file->directory.data + CHILD), name, &(int){MOST_ENTRIES});
}

static bool read_workbook(Compound *file, EtlBuffer *stream)
{
    struct stat status;
    if (fstat(file->descriptor, &status) != 0 ||
        pread(file->descriptor, file->header, HEADER_SIZE, 0) < 0)
        return etl_error_system(file->blame.error, file->blame.name, "read");
    file->file_size = (size_t)status.st_size;
    file->sector_size = (size_t)1 << etl_smaller(etl_load_16(file->header + SECTOR_SHIFT), 31);
    if (file->sector_size != HEADER_SIZE && file->sector_size != LARGEST_SECTOR)
        return blame_sectors(file);
    if (!read_table(file) ||
        !read_chain(file, etl_load_32(file->header + DIRECTORY), SIZE_MAX, &file->directory))
        return false;
    if (file->directory.length == 0)
        return blame_sectors(file);
    const char *entry = find_stream(file, "Workbook");
    if (!entry && find_stream(file, "EncryptedPackage"))
        return etl_blame_password(file->blame);
    if (!entry && !(entry = find_stream(file, "Book")))
        return etl_error(file->blame.error, "%s: the document is not a workbook", file->blame.name);
    uint32_t start = etl_load_32(entry + START);
    size_t size = etl_load_32(entry + SIZE);
    return size < LARGE_STREAM ? read_small_chain(file, start, size, stream)
                               : read_chain(file, start, size, stream);
}

bool etl_compound_read(int descriptor, EtlBuffer *stream, EtlBlame blame)
{
    Compound file = {.descriptor = descriptor, .blame = blame};
    bool is_read = read_workbook(&file, stream);
    EtlBuffer *buffers[] = {&file.table, &file.directory, &file.small_table, &file.small_sectors};
    for (size_t index = 0; index < ETL_COUNT(buffers); index++)
        etl_buffer_free(buffers[index]);
    return is_read;
}
