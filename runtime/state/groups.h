/* The store of `aggregate`. Each thread has a table of groups, whose payloads are their states. A
 * table that outgrows its allowance is emptied into a sorter, which also takes the values of those
 * aggregates that need them all.
 *
 * There, a key is a group's and then a packed int: 0 for its states, or else the number of such an
 * aggregate, from 1, and what orders its values. The bytes of states follow them in the payload. */
#ifndef ETL_STATE_GROUPS_H
#define ETL_STATE_GROUPS_H

#include "runtime/state/accumulate.h"
#include "runtime/state/sorter.h"
#include "runtime/state/store.h"

#include <pthread.h>

typedef struct {
    EtlHashTable table;
    EtlHeap heap;
    char apart[64]; /* so that no two threads write to one cache line */
} EtlGroupLane;

typedef struct {
    const EtlRun *run;
    EtlText accumulators; /* as in the option KINDS */
    size_t states_size;
    bool has_one_group; /* with no key, and even with no row */
    size_t lane_allowance;
    EtlGroupLane *lanes;
    int lane_count;
    pthread_mutex_t lock; /* of the sorter */
    EtlSorter sorter;
    bool is_sorted; /* the sorter has something */
} EtlGroups;

static inline EtlAccumulator etl_accumulator_at(const EtlGroups *groups, size_t index)
{
    return (EtlAccumulator)(groups->accumulators.data[index] - 'a');
}

#endif
