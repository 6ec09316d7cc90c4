#include "runtime/format/ruler.h"

#include "stdlib/unicode.h"

#include <iconv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { CODES = 0x110000, LACKING = UINT8_MAX };

struct EtlRuler {
    bool counts_characters;
    iconv_t encoder;
    pthread_mutex_t lock;
    _Atomic uint8_t widths[CODES]; /* 0 until the character has been met */
};

/* The character is encoded twice, since the first may bring a byte-order mark or a shift with it.
 */
static uint8_t measure(EtlRuler *ruler, EtlText character)
{
    size_t width = 0;
    pthread_mutex_lock(&ruler->lock);
    for (int round = 0; round < 2; round++) {
        char encoded[ETL_PADDING];
        char *from = (char *)character.data;
        char *to = encoded;
        size_t left = character.length;
        size_t room = sizeof encoded;
        width =
            iconv(ruler->encoder, &from, &left, &to, &room) == 0 ? (size_t)(to - encoded) : LACKING;
    }
    pthread_mutex_unlock(&ruler->lock);
    return width > 0 ? (uint8_t)width : 1;
}

static int64_t width_of(EtlRuler *ruler, EtlText character)
{
    if (ruler->counts_characters)
        return 1;
    const char *cursor = character.data;
    _Atomic uint8_t *known = &ruler->widths[etl_decode(&cursor) % CODES];
    uint8_t width = atomic_load_explicit(known, memory_order_relaxed);
    if (width == 0)
        atomic_store_explicit(known, width = measure(ruler, character), memory_order_relaxed);
    return width;
}

EtlRuler *etl_ruler_new(const char *encoding)
{
    EtlRuler *ruler = calloc(1, sizeof *ruler);
    if (!ruler)
        return NULL;
    ruler->counts_characters = !encoding;
    ruler->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (encoding && (intptr_t)(ruler->encoder = iconv_open(encoding, "UTF-8")) == -1) {
        free(ruler);
        return NULL;
    }
    return ruler;
}

void etl_ruler_free(EtlRuler *ruler)
{
    if (ruler && !ruler->counts_characters)
        iconv_close(ruler->encoder);
    free(ruler);
}

size_t etl_ruler_advance(EtlRuler *ruler, EtlText text, int64_t *width)
{
    size_t at = etl_smaller(text.length, (size_t)*width);
    if (!ruler) {
        while (at < text.length && etl_is_continuation(text.data[at]))
            at++;
    }
    if (!ruler ||
        (etl_is_ascii((EtlText){text.data, at}) && width_of(ruler, (EtlText){"A", 1}) == 1)) {
        *width -= (int64_t)at;
        return at;
    }
    for (at = 0; *width > 0 && at < text.length;) {
        EtlText character = {text.data + at,
                             etl_smaller(etl_character_size(text.data[at]), text.length - at)};
        int64_t taken = width_of(ruler, character);
        *width -= taken == LACKING ? 1 : taken;
        at += character.length;
    }
    return at;
}

int64_t etl_ruler_measure(EtlRuler *ruler, EtlText text)
{
    int64_t total = 0;
    for (size_t at = 0; at < text.length;) {
        EtlText character = {text.data + at, etl_character_size(text.data[at])};
        int64_t width = width_of(ruler, character);
        if (width == LACKING)
            return -1;
        total += width;
        at += character.length;
    }
    return total;
}
