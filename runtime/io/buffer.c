#include "runtime/io/buffer.h"

#include <stdlib.h>

bool etl_buffer_grow(EtlBuffer *buffer, size_t more)
{
    size_t needed = buffer->length + more + 1;
    size_t capacity = needed > 2 * buffer->capacity ? needed : 2 * buffer->capacity;
    char *data = realloc(buffer->data, capacity + ETL_PADDING);
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void etl_buffer_clear(EtlBuffer *buffer)
{
    enum { KEPT_CAPACITY = 8 << 20 };
    if (buffer->capacity > KEPT_CAPACITY)
        etl_buffer_free(buffer);
    buffer->length = 0;
}

void etl_buffer_drop_front(EtlBuffer *buffer, size_t count)
{
    buffer->length -= count;
    if (count > 0)
        memmove(buffer->data, buffer->data + count, buffer->length);
}

void etl_buffer_swap(EtlBuffer *left, EtlBuffer *right)
{
    EtlBuffer held = *left;
    *left = *right;
    *right = held;
}

void etl_buffer_free(EtlBuffer *buffer)
{
    free(buffer->data);
    *buffer = (EtlBuffer){0};
}
