#include "runtime/state/memory.h"

#include "runtime/io/buffer.h"
#include "stdlib/inline.h"

#include <sys/mman.h>

enum {
    SMALLEST = 64 << 10,
    HUGE_PAGE = 2 << 20,
    FIRST_HUGE = 2 * HUGE_PAGE,
    LARGEST_PIECE = 32 << 20
};

bool etl_region_reserve(EtlRegion *region, size_t size)
{
    if (size <= region->size && region->data)
        return true;
    size_t old = region->size + ETL_PADDING;
    size_t wanted = region->data && 2 * old > size + ETL_PADDING ? 2 * old : size + ETL_PADDING;
    size_t unit = wanted >= FIRST_HUGE ? HUGE_PAGE : SMALLEST;
    wanted = (wanted + unit - 1) / unit * unit;
    char *data = region->data ? mremap(region->data, old, wanted, MREMAP_MAYMOVE)
                              : mmap(NULL, wanted, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return false;
    if (unit == HUGE_PAGE)
        madvise(data, wanted, MADV_HUGEPAGE);
    *region = (EtlRegion){data, wanted - ETL_PADDING};
    return true;
}

void etl_region_free(EtlRegion *region)
{
    if (region->data)
        munmap(region->data, region->size + ETL_PADDING);
    *region = (EtlRegion){0};
}

char *etl_heap_take(EtlHeap *heap, size_t size)
{
    if (size >= heap->left) {
        EtlRegion region = {0};
        size_t usual = etl_smaller(heap->size, LARGEST_PIECE - ETL_PADDING);
        if (!etl_buffer_reserve(&heap->regions, sizeof region) ||
            !etl_region_reserve(&region, size > usual ? size : usual))
            return NULL;
        etl_buffer_add(&heap->regions, &region, sizeof region);
        heap->next = region.data;
        heap->left = region.size;
    }
    heap->size += size;
    heap->left -= size;
    heap->next += size;
    return heap->next - size;
}

void etl_heap_clear(EtlHeap *heap)
{
    if (heap->regions.length == 0)
        return;
    heap->regions.length -= sizeof(EtlRegion);
    EtlRegion *regions = ETL_ITEMS(heap->regions, EtlRegion);
    for (size_t index = 0; index < ETL_ITEM_COUNT(heap->regions, EtlRegion); index++)
        etl_region_free(&regions[index]);
    regions[0] = regions[ETL_ITEM_COUNT(heap->regions, EtlRegion)];
    heap->regions.length = sizeof(EtlRegion);
    *heap = (EtlHeap){heap->regions, regions[0].data, regions[0].size, 0};
}

void etl_heap_free(EtlHeap *heap)
{
    for (size_t index = 0; index < ETL_ITEM_COUNT(heap->regions, EtlRegion); index++)
        etl_region_free(&ETL_ITEMS(heap->regions, EtlRegion)[index]);
    etl_buffer_free(&heap->regions);
    *heap = (EtlHeap){0};
}
