#include "runtime/format/output.h"

#include "runtime/io/buffer.h"

ETL_OUTLINE EtlStatus etl_output_extend(EtlContext *context, EtlOutput *output, char *cursor,
                                        size_t size, char **result)
{
    size_t offset = cursor ? (size_t)(cursor - output->bytes.data) : output->bytes.length;
    if (!etl_buffer_reserve(&output->bytes,
                            offset - output->bytes.length + size + output->row_room))
        return etl_fail_memory(context);
    *result = output->bytes.data + offset;
    return ETL_OK;
}

ETL_INLINE EtlOutput *etl_output(EtlBlock *block, int64_t sink)
{
    return &block->outputs[sink];
}

ETL_INLINE EtlStatus etl_row_begin(EtlContext *context, EtlOutput *output, char **result)
{
    if (ETL_UNLIKELY(output->row_room >= output->bytes.capacity - output->bytes.length))
        return ETL_DETOUR(result, etl_output_extend, context, output, NULL, 0);
    *result = output->bytes.data + output->bytes.length;
    return ETL_OK;
}

/* Writes a separator, a line end or the like, which is at most a vector long. */
ETL_INLINE char *etl_put_mark(char *cursor, const EtlText *mark)
{
    if (mark->length <= sizeof(uint64_t))
        etl_store_word(cursor, etl_load_word(mark->data));
    else
        etl_store(cursor, etl_load(mark->data));
    return cursor + mark->length;
}

/* Writes text that is known to be short, and to need no quotes. */
ETL_INLINE char *etl_put_short(char *cursor, const EtlText *text)
{
    return etl_copy(cursor, *text);
}

ETL_INLINE bool etl_row_end(EtlOutput *output, const char *cursor)
{
    output->bytes.length = (size_t)(cursor - output->bytes.data);
    output->rows++;
    return true;
}
