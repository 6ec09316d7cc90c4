/* The states of aggregates, as the runtime needs them: to combine two, and to keep one in a file.
 */
#ifndef ETL_STATE_ACCUMULATE_H
#define ETL_STATE_ACCUMULATE_H

#include "runtime/abi/state.h"
#include "runtime/state/memory.h"
#include "stdlib/context.h"

/* `later` may be left sharing its bytes with `state`. */
void etl_combine(EtlAccumulator accumulator, char *state, const char *later);

/* Such a state starts with an EtlBytesState. */
static inline bool etl_has_bytes(EtlAccumulator accumulator)
{
    return accumulator >= ETL_ACCUMULATE_LEAST_BYTES && accumulator != ETL_ACCUMULATE_DISTINCT;
}

/* Gives the state a copy of the bytes, in its own room if that will do. */
bool etl_set_bytes(EtlHeap *heap, EtlBytesState *state, EtlText bytes);

bool etl_add_decimal(char *states, int64_t offset, const EtlDecimal *value);
/* NULL if it has seen no value; it fails past 38 digits. */
EtlStatus etl_long_sum(EtlContext *context, const char *states, int64_t offset, EtlDecimal *result);
bool etl_add_float(char *states, int64_t offset, double value);
/* Likewise; it fails if finite values have a sum that is not. */
EtlStatus etl_float_sum(EtlContext *context, const char *states, int64_t offset, double *result);

#endif
