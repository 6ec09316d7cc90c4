/* Compressed output. libzip cannot write a member as it arrives, so the frame of a zip file with
 * one member is written here, around ISA-L's deflate. */
#include "runtime/io/library.h"
#include "runtime/io/paths.h"
#include "runtime/io/writer.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

enum { PACKED_SIZE = 64 << 10, STEP_SIZE = 1 << 30 };

typedef struct {
    EtlWriter writer;
    EtlWriter *inner;
    void *library;
    ZSTD_CCtx *zstd;
    struct isal_zstream deflater;
    char member[NAME_MAX + 1]; /* empty unless it writes a zip file */
    uint32_t crc;
    uint64_t plain_size;
    uint64_t packed_size;
    uint8_t level_buffer[ISAL_DEF_LVL1_DEFAULT];
} Compressor;

static bool pack_zstd(Compressor *self, EtlText bytes, bool is_last, EtlError *error)
{
    char packed[PACKED_SIZE];
    ZSTD_inBuffer from = {bytes.data, bytes.length, 0};
    size_t left;
    do {
        ZSTD_outBuffer to = {packed, sizeof packed, 0};
        left = ETL_FROM_LIBRARY(self->library, ZSTD_compressStream2)(
            self->zstd, &to, &from, is_last ? ZSTD_e_end : ZSTD_e_continue);
        if (ETL_FROM_LIBRARY(self->library, ZSTD_isError)(left))
            return etl_error(error, "cannot compress: %s",
                             ETL_FROM_LIBRARY(self->library, ZSTD_getErrorName)(left));
        if (!self->inner->write(self->inner, (EtlText){packed, to.pos}, error))
            return false;
    } while (is_last ? left > 0 : from.pos < from.size);
    return true;
}

static bool pack_deflate(Compressor *self, EtlText bytes, bool is_last, EtlError *error)
{
    char packed[PACKED_SIZE];
    struct isal_zstream *stream = &self->deflater;
    stream->end_of_stream = is_last;
    self->plain_size += bytes.length;
    while (is_last ? stream->internal_state.state != ZSTATE_END : bytes.length > 0) {
        uint32_t offered = (uint32_t)(bytes.length < STEP_SIZE ? bytes.length : STEP_SIZE);
        stream->next_in = (uint8_t *)bytes.data;
        stream->avail_in = offered;
        stream->next_out = (uint8_t *)packed;
        stream->avail_out = sizeof packed;
        if (ETL_FROM_LIBRARY(self->library, isal_deflate)(stream) != COMP_OK)
            return etl_error(error, "cannot compress");
        bytes =
            (EtlText){(const char *)stream->next_in, bytes.length - (offered - stream->avail_in)};
        self->crc = *self->member ? ETL_FROM_LIBRARY(self->library, crc32_gzip_refl)(
                                        self->crc, stream->next_in - (offered - stream->avail_in),
                                        offered - stream->avail_in)
                                  : 0;
        self->packed_size += sizeof packed - stream->avail_out;
        if (!self->inner->write(self->inner, (EtlText){packed, sizeof packed - stream->avail_out},
                                error))
            return false;
    }
    return true;
}

typedef struct {
    uint64_t value;
    size_t size;
} Field;

static bool put_fields(Compressor *self, const Field *fields, size_t count, EtlError *error)
{
    char bytes[2 * ETL_PADDING];
    char *cursor = bytes;
    for (size_t index = 0; index < count; index++)
        cursor = mempcpy(cursor, &fields[index].value, fields[index].size);
    return self->inner->write(self->inner, (EtlText){bytes, (size_t)(cursor - bytes)}, error);
}

#define PUT(...) \
    put_fields(self, (Field[]){__VA_ARGS__}, ETL_COUNT(((Field[]){__VA_ARGS__})), error)

/* PKWARE's APPNOTE, section 4.3. The sizes are always in the Zip64 form, since they are not known
 * in advance; the date is fixed, so that the same rows give the same bytes. */
enum {
    ZIP64 = 45,
    SIZES_FOLLOW_AND_UTF8 = 0x0808,
    DEFLATED = 8,
    JANUARY_1980 = 0x00210000,
    EXTRA_SIZE = 20,
    LOCAL_SIZE = 30,
    DESCRIPTOR_SIZE = 24,
    CENTRAL_SIZE = 46,
    END64_REST = 44
};

static bool put_zip_entry(Compressor *self, bool is_central, EtlError *error)
{
    EtlText name = {self->member, strlen(self->member)};
    return (is_central ? PUT({0x02014b50, 4}, {ZIP64, 2}) : PUT({0x04034b50, 4})) &&
           PUT({ZIP64, 2}, {SIZES_FOLLOW_AND_UTF8, 2}, {DEFLATED, 2}, {JANUARY_1980, 4},
               {self->crc, 4}, {UINT64_MAX, 8}, {name.length, 2}, {EXTRA_SIZE, 2}) &&
           (!is_central || PUT({0, 6}, {0, 8})) && self->inner->write(self->inner, name, error) &&
           PUT({1, 2}, {EXTRA_SIZE - 4, 2}, {self->plain_size, 8}, {self->packed_size, 8});
}

static bool put_zip_end(Compressor *self, EtlError *error)
{
    uint64_t size = CENTRAL_SIZE + strlen(self->member) + EXTRA_SIZE;
    uint64_t start =
        LOCAL_SIZE + strlen(self->member) + EXTRA_SIZE + self->packed_size + DESCRIPTOR_SIZE;
    return PUT({0x08074b50, 4}, {self->crc, 4}, {self->packed_size, 8}, {self->plain_size, 8}) &&
           put_zip_entry(self, true, error) &&
           PUT({0x06064b50, 4}, {END64_REST, 8}, {ZIP64, 2}, {ZIP64, 2}, {0, 8}, {1, 8}, {1, 8},
               {size, 8}, {start, 8}) &&
           PUT({0x07064b50, 4}, {0, 4}, {start + size, 8}, {1, 4}) &&
           PUT({0x06054b50, 4}, {0, 4}, {1, 2}, {1, 2}, {size, 4}, {UINT32_MAX, 4}, {0, 2});
}

static bool write_compressed(EtlWriter *writer, EtlText bytes, EtlError *error)
{
    Compressor *self = (Compressor *)writer;
    return (self->zstd ? pack_zstd : pack_deflate)(self, bytes, false, error);
}

static bool finish_compressed(EtlWriter *writer, EtlError *error)
{
    Compressor *self = (Compressor *)writer;
    return (self->zstd ? pack_zstd : pack_deflate)(self, (EtlText){"", 0}, true, error) &&
           (!*self->member || put_zip_end(self, error)) && self->inner->finish(self->inner, error);
}

static void close_compressed(EtlWriter *writer)
{
    Compressor *self = (Compressor *)writer;
    if (self->zstd)
        ETL_FROM_LIBRARY(self->library, ZSTD_freeCCtx)(self->zstd);
    self->inner->close(self->inner);
    free(self);
}

static bool start_zstd(Compressor *self, EtlError *error)
{
    self->zstd = ETL_FROM_LIBRARY(self->library, ZSTD_createCCtx)();
    if (self->zstd)
        ETL_FROM_LIBRARY(self->library, ZSTD_CCtx_setParameter)(self->zstd, ZSTD_c_checksumFlag, 1);
    return self->zstd || etl_error_memory(error);
}

/* The member of orders.csv.zip is orders.csv. */
static bool start_deflate(Compressor *self, const char *path, EtlError *error)
{
    bool is_zip = etl_has_suffix(path, ".zip");
    ETL_FROM_LIBRARY(self->library, isal_deflate_init)(&self->deflater);
    self->deflater.level = 1;
    self->deflater.level_buf = self->level_buffer;
    self->deflater.level_buf_size = sizeof self->level_buffer;
    self->deflater.gzip_flag = is_zip ? IGZIP_DEFLATE : IGZIP_GZIP;
    int length = (int)(strlen(basename(path)) - strlen(".zip"));
    if (is_zip)
        snprintf(self->member, sizeof self->member, "%.*s", length > 0 ? length : INT_MAX,
                 basename(path));
    return !is_zip || put_zip_entry(self, false, error);
}

EtlWriter *etl_write_compressed(EtlWriter *inner, const char *path, EtlError *error)
{
    bool is_zstd = etl_has_suffix(path, ".zst");
    if (!inner || !etl_is_compressed(path))
        return inner;
    void *library = etl_library(is_zstd ? ETL_LIBZSTD : ETL_LIBISAL, path, error);
    Compressor *self = library ? calloc(1, sizeof *self) : NULL;
    if (!self) {
        etl_error_memory(error);
        inner->close(inner);
        return NULL;
    }
    self->writer = (EtlWriter){write_compressed, finish_compressed, close_compressed};
    self->inner = inner;
    self->library = library;
    if (is_zstd ? start_zstd(self, error) : start_deflate(self, path, error))
        return &self->writer;
    close_compressed(&self->writer);
    return NULL;
}
