/* The rows of a join's right side that have matched, by their numbers from 1. */
#include "runtime/exec/flow.h"
#include "runtime/state/join.h"

static _Atomic uint8_t *marks_of(const EtlWork *work, int64_t store, int64_t number)
{
    return &((EtlJoinStore *)work->flow->sinks[store].state)->marks[number / 8];
}

bool etl_is_marked(const EtlWork *work, int64_t store, int64_t number)
{
    return atomic_load_explicit(marks_of(work, store, number), memory_order_relaxed) >> number % 8 &
           1;
}

bool etl_mark_match(const EtlWork *work, int64_t store, int64_t number)
{
    if (!etl_is_marked(work, store, number))
        atomic_fetch_or_explicit(marks_of(work, store, number), (uint8_t)(1 << number % 8),
                                 memory_order_relaxed);
    return true;
}
