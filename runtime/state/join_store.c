#include "runtime/state/join.h"

#include <stdlib.h>

static void *open_store(const EtlOpening *opening, EtlError *error)
{
    EtlJoinStore *store = calloc(1, sizeof *store);
    if (!store) {
        etl_error_memory(error);
        return NULL;
    }
    store->run = opening->run;
    return store;
}

/* For a moment, the sorter fills while the table is still there. */
static void begin_store(void *state, size_t allowance)
{
    EtlJoinStore *store = state;
    store->allowance = allowance;
    etl_sorter_start(&store->sorter, allowance / 2, store->run->temporary_folder);
}

static bool move_to_sorter(EtlJoinStore *store, EtlError *error)
{
    EtlBuffer entries = {0};
    bool is_moved = store->is_sorted = true;
    etl_region_free(&store->table.slots);
    ETL_EACH_PLACE (place, &store->table) {
        const EtlEntry *entry = etl_entry_at(&store->table, place);
        EtlText payload = etl_span(etl_entry_payload(entry).data + sizeof(EtlLinks),
                                   etl_end(etl_entry_bytes(entry)));
        entries.length = 0;
        is_moved = is_moved &&
                   (etl_add_entry(&entries, ETL_PARTS(etl_entry_key(entry), payload), 1) ||
                    etl_error_memory(error)) &&
                   etl_sorter_add(&store->sorter, etl_buffer_text(&entries), error);
    }
    etl_buffer_free(&entries);
    etl_table_free(&store->table);
    store->sorter.allowance = store->allowance;
    return is_moved;
}

static void add_to_table(EtlJoinStore *store, EtlText entries)
{
    EtlHashTable *table = &store->table;
    EtlProbe *probes = ETL_ITEMS(store->probes, EtlProbe);
    size_t count = 0;
    size_t place = table->used / ETL_PLACE_SIZE;
    ETL_EACH_ENTRY (entry, entries) {
        EtlText payload = etl_entry_payload(entry);
        store->longest_payload =
            payload.length > store->longest_payload ? payload.length : store->longest_payload;
        probes[count] = etl_probe_for(etl_entry_key(entry));
        probes[count].place =
            etl_table_append(table, etl_entry_key(entry), sizeof(EtlLinks) + payload.length);
        memcpy(etl_links_at(table, probes[count++].place) + 1, payload.data, payload.length);
    }
    etl_table_index(table, probes, count);
    for (const EtlProbe *probe = probes; probe < probes + count;
         probe++, place = etl_place_after(table, place)) {
        EtlLinks *first = etl_links_at(table, probe->place);
        if (!probe->is_new)
            etl_links_at(table, first->last)->next = (uint32_t)place;
        store->has_repeats |= !probe->is_new;
        first->last = (uint32_t)place;
        first->count++;
    }
}

static bool write_entries(void *state, const EtlOutput *output, EtlError *error)
{
    EtlJoinStore *store = state;
    size_t count = (size_t)output->rows;
    size_t size = output->bytes.length + count * (ETL_PLACE_SIZE + sizeof(EtlLinks));

    if (!store->is_sorted && etl_table_size_with(&store->table, count, size) > store->allowance &&
        !move_to_sorter(store, error))
        return false;
    if (store->is_sorted)
        return etl_sorter_add(&store->sorter, etl_buffer_text(&output->bytes), error);
    if (!etl_table_reserve(&store->table, count, size) ||
        !etl_buffer_reserve(&store->probes, count * sizeof(EtlProbe)))
        return etl_error_memory(error);
    add_to_table(store, etl_buffer_text(&output->bytes));
    return true;
}

static bool seal_store(void *state, size_t *size, EtlError *error)
{
    EtlJoinStore *store = state;
    etl_buffer_free(&store->probes);

    bool is_sealed = etl_sorter_seal(&store->sorter, error);
    *size = store->table.used + store->table.slots.size + etl_sorter_size(&store->sorter);
    return is_sealed;
}

static void close_store(void *state)
{
    EtlJoinStore *store = state;
    etl_table_free(&store->table);
    etl_buffer_free(&store->probes);
    etl_sorter_free(&store->sorter);

    free(store);
}

const EtlSinkType etl_join_sink = {.open = open_store,
                                   .begin = begin_store,
                                   .write = write_entries,
                                   .seal = seal_store,
                                   .close = close_store};
