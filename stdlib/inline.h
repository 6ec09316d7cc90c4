/* The ground rules of code on the fused path, and its portable vector operations.
 *
 * This code is compiled twice: to bitcode, from which ETL_INLINE functions are copied into each
 * program's row loop and built for that program's CPU, and to machine code for everything else. */
#ifndef ETL_STDLIB_INLINE_H
#define ETL_STDLIB_INLINE_H

#include "runtime/abi/value.h"

#include <string.h>

/* A helper that generated code inlines. */
#define ETL_INLINE __attribute__((always_inline))
/* A part of such helpers. */
#define ETL_LOCAL static inline __attribute__((always_inline))
/* The rare half of such a helper, which stays in the runtime library. */
#define ETL_OUTLINE __attribute__((noinline))

#define ETL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define ETL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Calls an out-of-line `function` whose last parameter is its result. It gets a copy's address:
 * were `result` itself to escape, the common path would have to keep it in memory too. */
#define ETL_DETOUR(result, function, ...)                              \
    __extension__({                                                    \
        __typeof__(*(result)) detour_copy = {0};                       \
        EtlStatus detour_status = function(__VA_ARGS__, &detour_copy); \
        *(result) = detour_copy;                                       \
        detour_status;                                                 \
    })

enum { ETL_LANES = 32 };

typedef uint8_t EtlVector __attribute__((vector_size(ETL_LANES)));
typedef int8_t EtlHits __attribute__((vector_size(ETL_LANES))); /* a comparison: 0 or -1 a lane */
typedef bool EtlLaneBits __attribute__((ext_vector_type(ETL_LANES)));

ETL_LOCAL EtlVector etl_load(const char *from)
{
    EtlVector vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

ETL_LOCAL void etl_store(char *to, EtlVector vector)
{
    memcpy(to, &vector, sizeof vector);
}

ETL_LOCAL EtlVector etl_splat(char byte)
{
    return (EtlVector){0} + (uint8_t)byte;
}

/* Bit n is set if lane n is a hit. */
ETL_LOCAL uint32_t etl_bits(EtlHits hits)
{
    return __builtin_bit_cast(uint32_t, __builtin_convertvector(hits < 0, EtlLaneBits));
}

/* Lane n is a hit if bit n is set. */
ETL_LOCAL EtlHits etl_hits(uint32_t bits)
{
    return -(__builtin_convertvector(__builtin_bit_cast(EtlLaneBits, bits), EtlHits) & 1);
}

ETL_LOCAL uint32_t etl_bits_equal(EtlVector vector, char byte)
{
    return etl_bits(vector == etl_splat(byte));
}

ETL_LOCAL uint32_t etl_line_end_bits(EtlVector vector)
{
    return etl_bits((vector == '\n') | (vector == '\r'));
}

ETL_LOCAL uint32_t etl_bits_beyond_ascii(EtlVector vector)
{
    return etl_bits((EtlHits)vector);
}

ETL_LOCAL EtlHits etl_between(EtlVector vector, char low, char high)
{
    return vector - etl_splat(low) <= etl_splat((char)(high - low));
}

ETL_LOCAL EtlVector etl_blend(EtlHits hits, EtlVector chosen, EtlVector otherwise)
{
    return ((EtlVector)hits & chosen) | (~(EtlVector)hits & otherwise);
}

ETL_LOCAL size_t etl_smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

/* The bits of the first `count` lanes; count <= ETL_LANES. */
ETL_LOCAL uint32_t etl_first_bits(size_t count)
{
    return (uint32_t)((UINT64_C(1) << count) - 1);
}

/* The bits of the lanes that hold text, when `remaining` bytes of it are left. */
ETL_LOCAL uint32_t etl_live_bits(size_t remaining)
{
    return etl_first_bits(etl_smaller(remaining, ETL_LANES));
}

/* Eight bytes, the first in the lowest place; configure refuses big-endian machines. */
ETL_LOCAL uint64_t etl_load_word(const char *from)
{
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

ETL_LOCAL void etl_store_word(char *to, uint64_t word)
{
    memcpy(to, &word, sizeof word);
}

/* Copies text, overrunning both sides into their padding. Returns the end of the copy. */
ETL_LOCAL char *etl_copy(char *to, EtlText text)
{
    etl_store(to, etl_load(text.data));
    if (ETL_UNLIKELY(text.length > ETL_LANES))
        memcpy(to, text.data, text.length);
    return to + text.length;
}

ETL_LOCAL EtlText etl_span(const char *start, const char *end)
{
    return (EtlText){start, (size_t)(end - start)};
}

ETL_LOCAL const char *etl_end(EtlText text)
{
    return text.data + text.length;
}

ETL_LOCAL bool etl_is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

ETL_LOCAL bool etl_is_letter(char byte)
{
    return (byte | ' ') >= 'a' && (byte | ' ') <= 'z';
}

#endif
