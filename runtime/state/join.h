/* The store of a join's right side: a hash table, or a sorter once that has outgrown its allowance.
 */
#ifndef ETL_STATE_JOIN_H
#define ETL_STATE_JOIN_H

#include "runtime/state/sorter.h"
#include "runtime/state/store.h"

/* It starts each payload in the table. The entries of a key are a list, whose first has its slot.
 */
typedef struct __attribute__((packed)) {
    uint32_t next;
    uint32_t last; /* these two in the first only */
    uint32_t count;
} EtlLinks;

typedef struct {
    const EtlRun *run;
    size_t allowance;
    EtlHashTable table;
    EtlBuffer probes;
    size_t longest_payload;
    bool has_repeats;
    bool is_sorted;
    EtlSorter sorter;

} EtlJoinStore;

ETL_LOCAL EtlLinks *etl_links_at(const EtlHashTable *table, uint32_t place)
{
    return (EtlLinks *)(void *)etl_entry_payload(etl_entry_at(table, place)).data;
}

#endif
