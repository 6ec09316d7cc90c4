#include "runtime/io/decode.h"

#include "stdlib/inline.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <strings.h>

/* No encoding that glibc knows spells more than this many bytes of UTF-8 with one of its own. */
enum { MOST_GROWTH = 12 };

typedef struct {
    EtlReader reader;
    EtlReader *inner;
    iconv_t converter;
    EtlBuffer raw;
} Decoder;

const char *etl_marked_encoding(EtlText head, size_t *mark_length)
{
    static const struct {
        EtlText mark;
        const char *encoding;
    } marks[] = {
        {{"\xef\xbb\xbf", 3}, "UTF-8"},    {{"\xff\xfe\0\0", 4}, "UTF-32LE"},
        {{"\0\0\xfe\xff", 4}, "UTF-32BE"}, {{"\xff\xfe", 2}, "UTF-16LE"},
        {{"\xfe\xff", 2}, "UTF-16BE"},     {{"\x84\x31\x95\x33", 4}, "GB18030"},
    };
    for (size_t index = 0; index < ETL_COUNT(marks); index++) {
        *mark_length = marks[index].mark.length;
        if (head.length >= *mark_length &&
            memcmp(head.data, marks[index].mark.data, *mark_length) == 0)
            return marks[index].encoding;
    }
    *mark_length = 0;
    return NULL;
}

bool etl_is_utf8_name(const char *encoding)
{
    return strcasecmp(encoding, "UTF-8") == 0 || strcasecmp(encoding, "UTF8") == 0;
}

static EtlReadState read_decoded(EtlReader *reader, EtlBuffer *buffer, size_t size, EtlError *error)
{
    Decoder *decoder = (Decoder *)reader;
    EtlBuffer *raw = &decoder->raw;
    EtlReadState state = decoder->inner->read(decoder->inner, raw, size, error);
    if (!etl_buffer_reserve(buffer, (raw->length + 1) * MOST_GROWTH)) {
        etl_error_memory(error);
        return ETL_READ_FAILED;
    }
    char *from = raw->data;
    size_t left = raw->length;
    char *to = buffer->data + buffer->length;
    size_t room = buffer->capacity - buffer->length;
    bool is_stuck = left > 0 && iconv(decoder->converter, &from, &left, &to, &room) == (size_t)-1 &&
                    (errno != EINVAL || state == ETL_READ_END);
    if (is_stuck || state == ETL_READ_END)
        iconv(decoder->converter, NULL, NULL, &to, &room);
    if (is_stuck)
        *to++ = '\xfe';
    buffer->length = (size_t)(to - buffer->data);
    etl_buffer_drop_front(raw, raw->length - left);
    return is_stuck && state != ETL_READ_FAILED ? ETL_READ_END : state;
}

static void close_decoder(EtlReader *reader)
{
    Decoder *decoder = (Decoder *)reader;
    decoder->inner->close(decoder->inner);
    iconv_close(decoder->converter);
    etl_buffer_free(&decoder->raw);
    free(decoder);
}

EtlReader *etl_open_decoder(EtlReader *inner, EtlText head, const char *encoding, EtlError *error)
{
    EtlBuffer raw = {0};
    Decoder *decoder = etl_buffer_add_text(&raw, head) ? malloc(sizeof *decoder) : NULL;
    iconv_t converter = decoder ? iconv_open("UTF-8", encoding) : NULL;
    if (!decoder || (intptr_t)converter == -1) {
        etl_error_system(error, inner->name, "decode");
        free(decoder);
        etl_buffer_free(&raw);
        inner->close(inner);
        return NULL;
    }
    *decoder = (Decoder){{read_decoded, close_decoder, inner->name, -1, 0}, inner, converter, raw};
    return &decoder->reader;
}
