/* What the stores share. A store is the sink of some passes, and later the source of others, or
 * what their steps look into. */
#ifndef ETL_STATE_STORE_H
#define ETL_STATE_STORE_H

#include "runtime/abi/state.h"
#include "runtime/exec/connector.h"
#include "runtime/exec/step.h"
#include "runtime/state/hash_table.h"

/* A batch's keys, from its step's first argument, as probes in the visit's `encoded` bytes; NULL
 * after an error. Adds their lengths to `*size`. */
EtlProbe *etl_probe_batch(EtlVisit *visit, size_t *size);

ETL_LOCAL EtlText etl_argument_bytes(const EtlVisit *visit, int32_t argument, const char *row)
{
    return *(const EtlText *)(const void *)(row + visit->plan->arguments[argument].slot.offset);
}

ETL_LOCAL bool etl_argument_is_null(const EtlVisit *visit, int32_t argument, const char *row)
{
    return row[visit->plan->arguments[argument].slot.null_offset];
}

/* Gives a row a pointer, or NULL, as its step's first result. */
ETL_LOCAL void etl_set_handle(const EtlVisit *visit, char *row, const void *handle)
{
    EtlSlot slot = visit->plan->results[0].slot;
    memcpy(row + slot.offset, (const void *)&handle, sizeof handle);
    row[slot.null_offset] = (char)!handle;
}

/* For a step that makes several rows of one: room for a copy of the row that it has got to, or NULL
 * if the batch is full or memory has run out. The visit then has more. */
char *etl_add_copy(EtlVisit *visit, EtlBatch from);
/* Whether so many copies would make too large a batch. */
static inline bool etl_is_too_many(const EtlVisit *visit, uint64_t count)
{
    return count > visit->batch_size / visit->row_size;
}

/* Rows are numbered as they are held. An entry's key has the number so that it orders. */
ETL_LOCAL uint64_t etl_number_key(uint64_t number)
{
    return __builtin_bswap64(number);
}

#endif
