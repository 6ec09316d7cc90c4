/* Growing buffers, of bytes or of structs. Each function that adds is false if memory runs out. */
#ifndef ETL_IO_BUFFER_H
#define ETL_IO_BUFFER_H

#include "runtime/abi/block.h"

#include <string.h>

bool etl_buffer_grow(EtlBuffer *buffer, size_t more);

/* Makes room for `more` bytes after the present ones. */
static inline bool etl_buffer_reserve(EtlBuffer *buffer, size_t more)
{
    return more < buffer->capacity - buffer->length || etl_buffer_grow(buffer, more);
}

static inline bool etl_buffer_add(EtlBuffer *buffer, const void *data, size_t size)
{
    if (!etl_buffer_reserve(buffer, size))
        return false;
    if (size > 0)
        memcpy(buffer->data + buffer->length, data, size);
    buffer->length += size;
    return true;
}

static inline bool etl_buffer_add_text(EtlBuffer *buffer, EtlText text)
{
    return etl_buffer_add(buffer, text.data, text.length);
}

static inline EtlText etl_buffer_text(const EtlBuffer *buffer)
{
    return (EtlText){buffer->data, buffer->length};
}

#define ETL_ITEMS(buffer, Type) ((Type *)(void *)(buffer).data)
#define ETL_ITEM_COUNT(buffer, Type) ((buffer).length / sizeof(Type))

/* Empties it. Memory that one very long record made it take is given back. */
void etl_buffer_clear(EtlBuffer *buffer);
void etl_buffer_drop_front(EtlBuffer *buffer, size_t count);
void etl_buffer_swap(EtlBuffer *left, EtlBuffer *right);
void etl_buffer_free(EtlBuffer *buffer);

#endif
