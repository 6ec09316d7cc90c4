/* A value made into one that a column holds exactly, or else refused. */
#ifndef ETL_DB_FIT_H
#define ETL_DB_FIT_H

#include "runtime/db/column.h"
#include "stdlib/context.h"

typedef struct {
    EtlKind kind;
    EtlValue value; /* a decimal is in `decimal` */
} EtlTyped;

static inline EtlTyped etl_operand_value(const EtlOperand *operand, const char *row)
{
    EtlTyped typed = {operand->kind, {.is_null = row[operand->slot.null_offset]}};
    const char *place = row + operand->slot.offset;
    if (operand->slot.size == sizeof(EtlDecimal))
        memcpy(&typed.value.decimal, place, sizeof(EtlDecimal));
    else if (operand->slot.is_text)
        memcpy(&typed.value.text, place, sizeof(EtlText));
    else
        memcpy(&typed.value.integer, place, sizeof(int64_t));
    if (operand->kind == ETL_DECIMAL && operand->slot.size != sizeof(EtlDecimal))
        typed.value.decimal = (EtlDecimal){typed.value.integer, operand->scale};
    return typed;
}

/* Text is read as a cast would read it. The result is of the column's kind, except where the
 * database is to be handed another. ETL_FAILED if the column would round, cut or reinterpret it. */
EtlStatus etl_fit(EtlContext *context, const EtlDialect *dialect, const EtlTableColumn *column,
                  EtlTyped *typed);

/* Whether each of the argument's values fits as it is, given that an int is within the column's
 * range, and that a text has no NUL and no more bytes than the column has characters. */
bool etl_fits_plainly(const EtlOperand *argument, const EtlTableColumn *column);

/* Cuts a text to the column's size. If it does, the result is true, and the context's failure says
 * what was cut. */
bool etl_cut(EtlContext *context, const EtlTableColumn *column, EtlTyped *typed);

#endif
