#include "runtime/excel/zip_writer.h"

#include "runtime/io/buffer.h"
#include "stdlib/inline.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>

enum {
    MEMBER_MARK = 0x04034b50,
    TRAILER_MARK = 0x08074b50,
    LISTING_MARK = 0x02014b50,
    END_MARK = 0x06054b50,
    NEEDED_VERSION = 20,
    HAS_TRAILER = 0x8,
    HAS_UTF8_NAME = 0x800,
    DEFLATED = 8,
    FIRST_DAY = 0x21, /* 1980-01-01, so that equal rows make equal bytes */
};
enum { STEP_SIZE = 64 << 10 };

typedef struct __attribute__((packed)) {
    uint32_t crc, packed_size, size;
} Sums;

typedef struct __attribute__((packed)) {
    uint16_t version, flags, method, time, date;
    Sums sums;
    uint16_t name_length, extra_length;
} Member;

typedef struct __attribute__((packed)) {
    uint32_t mark;
    uint16_t maker;
    Member member;
    uint16_t comment_length, disk, inner_attributes;
    uint32_t attributes, offset;
} Listing;

typedef struct __attribute__((packed)) {
    uint32_t mark;
    uint16_t disk, first_disk, count_here, count;
    uint32_t size, offset;
    uint16_t comment_length;
} End;

struct EtlZipWriter {
    EtlTarget *target;
    uint64_t offset;
    EtlBuffer listings; /* each followed by its name */
    size_t count;
    size_t last_listing;
    uint64_t start; /* of the open member's data */
    uint64_t size;
    uint32_t crc;
    struct isal_zstream deflater;
    uint8_t workspace[ISAL_DEF_LVL1_SMALL];
    /* The deflater gets equal steps, so that its output does not depend on how rows arrive. */
    size_t waiting;
    uint8_t input[STEP_SIZE];
    uint8_t output[STEP_SIZE];
};

EtlZipWriter *etl_zip_new(EtlTarget *target)
{
    EtlZipWriter *archive = calloc(1, sizeof *archive);
    if (archive)
        archive->target = target;
    return archive;
}

static bool put(EtlZipWriter *archive, const void *data, size_t size, EtlError *error)
{
    archive->offset += size;
    if (archive->offset >= UINT32_MAX || archive->size >= UINT32_MAX ||
        archive->count >= UINT16_MAX)
        return etl_error(error,
                         "%s: the workbook is past the limit of 4 GiB of XML; add split_every",
                         archive->target->name);
    return etl_target_write(archive->target, (EtlText){data, size}, error);
}

static bool deflate_waiting(EtlZipWriter *archive, bool is_last, EtlError *error)
{
    struct isal_zstream *deflater = &archive->deflater;
    archive->crc = crc32_gzip_refl(archive->crc, archive->input, archive->waiting);
    archive->size += archive->waiting;
    deflater->next_in = archive->input;
    deflater->avail_in = (uint32_t)archive->waiting;
    deflater->end_of_stream = is_last;
    archive->waiting = 0;
    do {
        deflater->next_out = archive->output;
        deflater->avail_out = sizeof archive->output;
        if (isal_deflate(deflater) != COMP_OK)
            return etl_error(error, "%s: cannot compress", archive->target->name);
        if (!put(archive, archive->output, sizeof archive->output - deflater->avail_out, error))
            return false;
    } while (is_last ? deflater->internal_state.state != ZSTATE_END : deflater->avail_in > 0);
    return true;
}

static bool end_member(EtlZipWriter *archive, EtlError *error)
{
    if (archive->count == 0)
        return true;
    if (!deflate_waiting(archive, true, error))
        return false;
    Sums sums = {archive->crc, (uint32_t)(archive->offset - archive->start),
                 (uint32_t)archive->size};
    ((Listing *)(archive->listings.data + archive->last_listing))->member.sums = sums;
    return put(archive, &(uint32_t){TRAILER_MARK}, sizeof(uint32_t), error) &&
           put(archive, &sums, sizeof sums, error);
}

bool etl_zip_begin(EtlZipWriter *archive, const char *name, EtlError *error)
{
    if (!end_member(archive, error))
        return false;
    Member member = {.version = NEEDED_VERSION,
                     .flags = HAS_TRAILER | HAS_UTF8_NAME,
                     .method = DEFLATED,
                     .date = FIRST_DAY,
                     .name_length = (uint16_t)strlen(name)};
    Listing listing = {LISTING_MARK, NEEDED_VERSION, member, .offset = (uint32_t)archive->offset};
    archive->last_listing = archive->listings.length;
    if (!etl_buffer_add(&archive->listings, &listing, sizeof listing) ||
        !etl_buffer_add(&archive->listings, name, member.name_length))
        return etl_error_memory(error);
    archive->count++;
    archive->start = archive->offset + sizeof(uint32_t) + sizeof member + member.name_length;
    archive->size = archive->crc = 0;
    isal_deflate_init(&archive->deflater);
    archive->deflater.level = 1;
    archive->deflater.level_buf = archive->workspace;
    archive->deflater.level_buf_size = sizeof archive->workspace;
    return put(archive, &(uint32_t){MEMBER_MARK}, sizeof(uint32_t), error) &&
           put(archive, &member, sizeof member, error) &&
           put(archive, name, member.name_length, error);
}

bool etl_zip_write(EtlZipWriter *archive, EtlText bytes, EtlError *error)
{
    while (bytes.length > 0) {
        size_t count = etl_smaller(bytes.length, STEP_SIZE - archive->waiting);
        memcpy(archive->input + archive->waiting, bytes.data, count);
        archive->waiting += count;
        bytes = etl_span(bytes.data + count, etl_end(bytes));
        if (archive->waiting == STEP_SIZE && !deflate_waiting(archive, false, error))
            return false;
    }
    return true;
}

bool etl_zip_finish(EtlZipWriter *archive, EtlError *error)
{
    if (!end_member(archive, error))
        return false;
    End end = {.mark = END_MARK,
               .count_here = (uint16_t)archive->count,
               .count = (uint16_t)archive->count,
               .size = (uint32_t)archive->listings.length,
               .offset = (uint32_t)archive->offset};
    return put(archive, archive->listings.data, archive->listings.length, error) &&
           put(archive, &end, sizeof end, error);
}

void etl_zip_free(EtlZipWriter *archive)
{
    if (archive)
        etl_buffer_free(&archive->listings);
    free(archive);
}
