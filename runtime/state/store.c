#include "runtime/state/store.h"

EtlProbe *etl_probe_batch(EtlVisit *visit, size_t *size)
{
    EtlBuffer *room = &visit->encoded->bytes;
    if (!etl_buffer_reserve(room, (size_t)visit->batch.count * sizeof(EtlProbe))) {
        etl_error_memory(visit->error);
        return NULL;
    }
    EtlProbe *probes = ETL_ITEMS(*room, EtlProbe);
    const char *key = visit->batch.rows + visit->plan->arguments[0].slot.offset;
    size_t total = 0;
    for (EtlProbe *probe = probes, *end = probes + visit->batch.count; probe < end;
         probe++, key += visit->row_size) {
        *probe = etl_probe_for(*(const EtlText *)(const void *)key);
        total += probe->length;
    }
    *size += total;
    return probes;
}

char *etl_add_copy(EtlVisit *visit, EtlBatch from)
{
    EtlBuffer *copies = visit->copies;
    size_t size = visit->row_size;
    visit->progress->has_more = copies->length > 0 && copies->length + size > visit->batch_size;
    if (visit->progress->has_more ||
        !(etl_buffer_reserve(copies, size) || etl_error_memory(visit->error)))
        return NULL;
    char *copy = memcpy(copies->data + copies->length,
                        from.rows + (size_t)visit->progress->row * size, size);
    copies->length += size;
    visit->batch = (EtlBatch){copies->data, visit->batch.count + 1};
    return copy;
}
