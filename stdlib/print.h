/* Each type's own spelling. A function writes at `cursor`, touches at most ETL_PRINT_SIZE bytes,
 * and returns the end of what it wrote. */
#ifndef ETL_STDLIB_PRINT_H
#define ETL_STDLIB_PRINT_H

#include "stdlib/context.h"

enum { ETL_PRINT_SIZE = 56 };

char *etl_put_int(char *cursor, int64_t value);
char *etl_put_decimal(char *cursor, const EtlDecimal *value);
char *etl_put_float(char *cursor, double value);
char *etl_put_bool(char *cursor, bool value);
char *etl_put_date(char *cursor, int64_t days);
char *etl_put_time(char *cursor, int64_t microseconds);
char *etl_put_timestamp(char *cursor, int64_t microseconds);
char *etl_put_timestamptz(char *cursor, int64_t microseconds);

/* The same spellings, kept in scratch memory. */
EtlStatus etl_int_text(EtlContext *context, int64_t value, EtlText *result);
EtlStatus etl_decimal_text(EtlContext *context, const EtlDecimal *value, EtlText *result);
EtlStatus etl_float_text(EtlContext *context, double value, EtlText *result);
EtlStatus etl_bool_text(EtlContext *context, bool value, EtlText *result);
EtlStatus etl_date_text(EtlContext *context, int64_t value, EtlText *result);
EtlStatus etl_time_text(EtlContext *context, int64_t value, EtlText *result);
EtlStatus etl_timestamp_text(EtlContext *context, int64_t value, EtlText *result);
EtlStatus etl_timestamptz_text(EtlContext *context, int64_t value, EtlText *result);
EtlStatus etl_bytes_text(EtlContext *context, const EtlText *value, EtlText *result);

/* The fewest digits that read back as a finite, positive float: digits * 10^exponent. */
typedef struct {
    uint64_t digits;
    int exponent;
} EtlShortest;

EtlShortest etl_shortest(double value);

#endif
