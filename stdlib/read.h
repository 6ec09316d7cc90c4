/* Values read from text. Each function takes the common spellings inline and leaves the rest, and
 * every failure, to shared code.
 *
 * A field differs from a cast: a blank one is NULL, one with two readings fails the whole run, and
 * its digits are never rounded away.
 *
 * A `spell` function checks what its `read` twin checks, but gives the value's own spelling, which
 * is most often the very text that it was handed. */
#ifndef ETL_STDLIB_READ_H
#define ETL_STDLIB_READ_H

#include "stdlib/context.h"

EtlStatus etl_read_int(EtlContext *context, const EtlText *text, const EtlText *style,
                       int64_t *result);
EtlStatus etl_read_decimal(EtlContext *context, const EtlText *text, const EtlText *style,
                           int64_t precision, int64_t scale, EtlDecimal *result);
EtlStatus etl_read_float(EtlContext *context, const EtlText *text, const EtlText *style,
                         double *result);
EtlStatus etl_read_bool(EtlContext *context, const EtlText *text, bool is_field, bool *result);
EtlStatus etl_read_date(EtlContext *context, const EtlText *text, bool is_field, int64_t *result);
EtlStatus etl_read_time(EtlContext *context, const EtlText *text, bool is_field, int64_t *result);
EtlStatus etl_read_timestamptz(EtlContext *context, const EtlText *text, bool is_field,
                               int64_t *result);
EtlStatus etl_read_bytes(EtlContext *context, const EtlText *text, EtlText *result);
EtlStatus etl_read_timestamp(EtlContext *context, const EtlText *text, bool is_field,
                             int64_t *result);

EtlStatus etl_spell_int(EtlContext *context, const EtlText *text, const EtlText *style,
                        EtlText *result);
EtlStatus etl_spell_decimal(EtlContext *context, const EtlText *text, const EtlText *style,
                            int64_t precision, int64_t scale, EtlText *result);

bool etl_is_number(const EtlText *text);

/* Fails with "cannot read 'text' as type". */
ETL_FAILS EtlStatus etl_fail_reading(EtlContext *context, EtlText text, EtlKind kind);

/* Fails on a text with two readings; `advice` says how to settle it. */
ETL_FAILS EtlStatus etl_fail_ambiguous(EtlContext *context, EtlText text, bool is_field,
                                       const char *advice);

#endif
