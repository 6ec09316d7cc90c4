/* Any spelling of a number, taken apart. This is the plain twin of number_read.c's fast paths. */
#ifndef ETL_STDLIB_NUMERAL_H
#define ETL_STDLIB_NUMERAL_H

#include "stdlib/number_style.h"

EtlStatus etl_read_int_slowly(EtlContext *context, EtlText text, const EtlNumberStyle *style,
                              int64_t *result);
EtlStatus etl_read_decimal_slowly(EtlContext *context, EtlText text, const EtlNumberStyle *style,
                                  int64_t precision, int64_t scale, EtlDecimal *result);
EtlStatus etl_read_float_slowly(EtlContext *context, EtlText text, const EtlNumberStyle *style,
                                double *result);

/* Notes which decimal mark a column used, so that the runtime can refuse one that uses both. */
ETL_LOCAL void etl_note_mark(EtlContext *context, const EtlNumberStyle *style, uint8_t mark)
{
    if (style->column >= 0 && !style->decimal)
        context->marks[style->column] |= mark;
}

#endif
