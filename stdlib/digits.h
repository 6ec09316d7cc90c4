/* Runs of decimal digits, read and written eight at a time in a 64-bit word. */
#ifndef ETL_STDLIB_DIGITS_H
#define ETL_STDLIB_DIGITS_H

#include "stdlib/inline.h"

#define ETL_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

enum { ETL_WORD_DIGITS = 8, ETL_WORD_POWER = 100000000, ETL_LONG_DIGITS = 19 };

/* 10^exponent, for an exponent of at most ETL_LONG_DIGITS. */
ETL_LOCAL uint64_t etl_power(size_t exponent)
{
    static const uint64_t powers[] = {1U,
                                      10U,
                                      100U,
                                      1000U,
                                      10000U,
                                      100000U,
                                      1000000U,
                                      10000000U,
                                      100000000U,
                                      1000000000U,
                                      10000000000U,
                                      100000000000U,
                                      1000000000000U,
                                      10000000000000U,
                                      100000000000000U,
                                      1000000000000000U,
                                      10000000000000000U,
                                      100000000000000000U,
                                      1000000000000000000U,
                                      10000000000000000000U};
    return powers[exponent];
}

/* 10^exponent, for an exponent of at most 38. */
ETL_LOCAL EtlUnits etl_wide_power(int64_t exponent)
{
    size_t low = etl_smaller((size_t)exponent, ETL_LONG_DIGITS);
    return (EtlUnits)etl_power(low) * etl_power((size_t)exponent - low);
}

/* The first `count` (1 to 8) characters of a word as digit values, behind leading zeros. */
ETL_LOCAL uint64_t etl_digits_align(uint64_t word, size_t count)
{
    return (word ^ ETL_EACH_BYTE('0')) << ((64 - 8 * count) % 64);
}

ETL_LOCAL bool etl_digits_are_valid(uint64_t digits)
{
    return ((digits | (digits + ETL_EACH_BYTE(0x76))) & ETL_EACH_BYTE(0x80)) == 0;
}

/* Each step joins neighbours: into pairs, fours, then all eight. */
ETL_LOCAL uint64_t etl_digits_value(uint64_t digits)
{
    digits = (digits * (10 << 8 | 1)) >> 8 & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits * (100 << 16 | 1)) >> 16 & UINT64_C(0x0000ffff0000ffff);
    return (digits * (UINT64_C(10000) << 32 | 1)) >> 32;
}

/* Reads 1 to 19 digits. False for anything else. */
ETL_LOCAL bool etl_digits_read(EtlText text, uint64_t *value)
{
    if (ETL_LIKELY(text.length - 1 < ETL_WORD_DIGITS)) {
        uint64_t digits = etl_digits_align(etl_load_word(text.data), text.length);
        *value = etl_digits_value(digits);
        return etl_digits_are_valid(digits);
    }
    *value = 0;
    if (text.length - 1 >= ETL_LONG_DIGITS)
        return false;
    for (size_t at = 0, count = (text.length - 1) % ETL_WORD_DIGITS + 1; at < text.length;
         at += count, count = ETL_WORD_DIGITS) {
        uint64_t digits = etl_digits_align(etl_load_word(text.data + at), count);
        if (!etl_digits_are_valid(digits))
            return false;
        *value = *value * ETL_WORD_POWER + etl_digits_value(digits);
    }
    return true;
}

/* The eight digit values of a number below 10^8: the steps of etl_digits_value(), undone by
 * multiplying with reciprocals. */
ETL_LOCAL uint64_t etl_digits_of(uint64_t value)
{
    uint64_t high = (uint32_t)value / 10000;
    uint64_t fours = high | (value - high * 10000) << 32;
    uint64_t hundreds = (fours * 10486) >> 20 & UINT64_C(0x0000007f0000007f);
    uint64_t pairs = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = (pairs * 103) >> 10 & UINT64_C(0x000f000f000f000f);
    return tens | (pairs - tens * 10) << 8;
}

/* Writes a number below 10^count as exactly `count` (1 to 8) digits. */
ETL_LOCAL char *etl_put_word_digits(char *cursor, uint64_t value, size_t count)
{
    if (count == 2)
        etl_store_word(cursor, (value / 10 | value % 10 << 8) | ETL_EACH_BYTE('0'));
    else
        etl_store_word(cursor, (etl_digits_of(value) | ETL_EACH_BYTE('0')) >> (64 - 8 * count));
    return cursor + count;
}

/* The same for 1 to 19 digits. */
char *etl_put_digits(char *cursor, uint64_t value, size_t count);

/* Writes a number below 10^8 with no leading zeros. */
ETL_LOCAL char *etl_put_small(char *cursor, uint64_t value)
{
    uint64_t digits = etl_digits_of(value);
    size_t zeros = (size_t)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    etl_store_word(cursor, (digits | ETL_EACH_BYTE('0')) >> 8 * zeros);
    return cursor + ETL_WORD_DIGITS - zeros;
}

char *etl_put_large(char *cursor, uint64_t value);

ETL_LOCAL char *etl_put_unsigned(char *cursor, uint64_t value)
{
    return ETL_LIKELY(value < ETL_WORD_POWER) ? etl_put_small(cursor, value)
                                              : etl_put_large(cursor, value);
}

ETL_LOCAL char *etl_put_sign(char *cursor, bool is_negative)
{
    *cursor = '-';
    return cursor + is_negative;
}

ETL_LOCAL uint64_t etl_magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

#endif
