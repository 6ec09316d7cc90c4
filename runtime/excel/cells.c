#include "runtime/excel/cells.h"

#include "runtime/excel/spell.h"
#include "stdlib/calendar.h"
#include "stdlib/digits.h"
#include "stdlib/print.h"
#include "stdlib/unicode.h"

enum { MILLISECOND = 1000, FIRST_DAY = ETL_DAY_ZERO_1900 + 2 };

ETL_LOCAL char *body_of(char *cursor)
{
    return cursor + sizeof(EtlEntry);
}

ETL_LOCAL char *end_entry(char *cursor, char *end, int64_t column, EtlEntryKind kind)
{
    EtlEntry entry = {(uint32_t)(end - body_of(cursor)), (uint16_t)column, (uint16_t)kind};
    memcpy(cursor, &entry, sizeof entry);
    return end;
}

ETL_INLINE char *etl_excel_row_start(EtlOutput *output, char *cursor)
{
    (void)output;
    return cursor;
}

ETL_INLINE char *etl_excel_blank(EtlOutput *output, char *cursor, int64_t column)
{
    (void)output, (void)column;
    return cursor;
}

ETL_INLINE char *etl_excel_row_end(EtlOutput *output, char *cursor)
{
    (void)output;
    return end_entry(cursor, body_of(cursor), 0, ETL_ENTRY_ROW_END);
}

/* Excel counts in UTF-16, where a character of four bytes is two. */
static bool fits_cell(EtlText text)
{
    size_t units = 0;
    for (size_t at = 0; text.length > ETL_CELL_CHARACTERS && at < text.length; at++)
        units += (size_t)!etl_is_continuation(text.data[at]) + ((uint8_t)text.data[at] >= 0xf0);
    return units <= ETL_CELL_CHARACTERS;
}

EtlStatus etl_excel_text(EtlContext *context, EtlOutput *output, char *cursor, int64_t column,
                         const EtlText *text, char **result)
{
    if (!fits_cell(*text))
        return etl_fail(context, "Excel cannot hold more than 32767 characters in a cell");
    if (text->length > ETL_LANES &&
        etl_output_extend(context, output, cursor, text->length, &cursor) != ETL_OK)
        return ETL_FAILED;
    *result = end_entry(cursor, etl_copy(body_of(cursor), *text), column, ETL_ENTRY_TEXT);
    return ETL_OK;
}

EtlStatus etl_excel_bytes(EtlContext *context, EtlOutput *output, char *cursor, int64_t column,
                          const EtlText *bytes, char **result)
{
    EtlText text;
    EtlStatus status = etl_bytes_text(context, bytes, &text);
    return status == ETL_OK ? etl_excel_text(context, output, cursor, column, &text, result)
                            : status;
}

/* The message quotes what was spelled at `cursor`. */
static EtlStatus refuse(EtlContext *context, char *cursor, const char *end, const char *reason)
{
    EtlText value;
    if (etl_keep_copy(context, body_of(cursor), (size_t)(end - body_of(cursor)), &value) != ETL_OK)
        return ETL_FAILED;
    return etl_fail_on(context, "Excel cannot hold ", value, reason);
}

static EtlStatus end_exact(EtlContext *context, char *cursor, char *end, EtlUnits units,
                           int64_t column, EtlEntryKind kind, char **result)
{
    EtlUnits limit = etl_power(ETL_EXCEL_DIGITS);
    units = units < 0 ? -units : units;
    while (units >= limit && units % 10 == 0)
        units /= 10;
    if (units >= limit)
        return refuse(context, cursor, end,
                      ", which has over 15 digits; round it, or cast it to text");
    *result = end_entry(cursor, end, column, kind);
    return ETL_OK;
}

EtlStatus etl_excel_int(EtlContext *context, EtlOutput *output, char *cursor, int64_t column,
                        int64_t value, char **result)
{
    (void)output;
    char *end = etl_put_int(body_of(cursor), value);
    return end_exact(context, cursor, end, value, column, ETL_ENTRY_INTEGER, result);
}

EtlStatus etl_excel_decimal(EtlContext *context, EtlOutput *output, char *cursor, int64_t column,
                            const EtlDecimal *value, char **result)
{
    (void)output;
    char *end = etl_put_decimal(body_of(cursor), value);
    return end_exact(context, cursor, end, value->units, column, ETL_ENTRY_NUMBER, result);
}

/* A cell is itself a double, though Excel shows 15 digits of it. */
EtlStatus etl_excel_float(EtlContext *context, EtlOutput *output, char *cursor, int64_t column,
                          double value, char **result)
{
    (void)output;
    char *end = etl_put_float(body_of(cursor), value);
    if (value != 0 && !__builtin_isnormal(value))
        return refuse(context, cursor, end, ", which is outside its range of numbers");
    *result = end_entry(cursor, end, column, ETL_ENTRY_NUMBER);
    return ETL_OK;
}

ETL_INLINE char *etl_excel_bool(EtlOutput *output, char *cursor, int64_t column, bool value)
{
    (void)output;
    *body_of(cursor) = value ? '1' : '0';
    return end_entry(cursor, body_of(cursor) + 1, column, ETL_ENTRY_BOOL);
}

static EtlStatus put_moment(char *cursor, int64_t column, int64_t microseconds, EtlEntryKind kind,
                            char **result)
{
    etl_store_word(body_of(cursor), (uint64_t)microseconds);
    *result = end_entry(cursor, body_of(cursor) + sizeof microseconds, column, kind);
    return ETL_OK;
}

static const char too_early[] = ", which is before 1900; cast it to text";
static const char too_fine[] = ", which is finer than a millisecond; cast it to text";

EtlStatus etl_excel_date(EtlContext *context, EtlOutput *output, char *cursor, int64_t column,
                         int64_t days, char **result)
{
    (void)output;
    if (days < FIRST_DAY)
        return refuse(context, cursor, etl_put_date(body_of(cursor), days), too_early);
    return put_moment(cursor, column, days * ETL_DAY, ETL_ENTRY_DATE, result);
}

EtlStatus etl_excel_time(EtlContext *context, EtlOutput *output, char *cursor, int64_t column,
                         int64_t time, char **result)
{
    (void)output;
    if (time % MILLISECOND != 0)
        return refuse(context, cursor, etl_put_time(body_of(cursor), time), too_fine);
    return put_moment(cursor, column, time,
                      time % ETL_SECOND ? ETL_ENTRY_FINE_TIME : ETL_ENTRY_TIME, result);
}

EtlStatus etl_excel_timestamp(EtlContext *context, EtlOutput *output, char *cursor, int64_t column,
                              int64_t timestamp, char **result)
{
    (void)output;
    bool is_early = timestamp < FIRST_DAY * ETL_DAY;
    if (is_early || timestamp % MILLISECOND != 0)
        return refuse(context, cursor, etl_put_timestamp(body_of(cursor), timestamp),
                      is_early ? too_early : too_fine);
    return put_moment(cursor, column, timestamp,
                      timestamp % ETL_SECOND ? ETL_ENTRY_FINE_TIMESTAMP : ETL_ENTRY_TIMESTAMP,
                      result);
}
