#include "runtime/db/pool.h"

#include <stdio.h>
#include <stdlib.h>

static void *adopt(EtlPool *pool, void *block)
{
    if (block && etl_buffer_add(&pool->blocks, (const void *)&block, sizeof block))
        return block;
    free(block);
    pool->is_exhausted = true;
    return NULL;
}

void *etl_allocate(EtlPool *pool, size_t count, size_t size)
{
    return adopt(pool, calloc(count + 1, size));
}

const char *etl_format_list(EtlPool *pool, const char *format, va_list arguments)
{
    char *string;
    string = adopt(pool, vasprintf(&string, format, arguments) < 0 ? NULL : string);
    return string ? string : "";
}

const char *etl_format(EtlPool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *string = etl_format_list(pool, format, arguments);
    va_end(arguments);
    return string;
}

/* A list of thousands of columns would otherwise leave as many of its beginnings behind. */
static void forget(EtlPool *pool, const char *string)
{
    void **blocks = ETL_ITEMS(pool->blocks, void *);
    for (size_t index = ETL_ITEM_COUNT(pool->blocks, void *); index-- > 0;) {
        if (blocks[index] == string) {
            free(blocks[index]);
            blocks[index] = NULL;
            return;
        }
    }
}

void etl_append(EtlPool *pool, const char **list, const char *joint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *item = etl_format_list(pool, format, arguments);
    va_end(arguments);
    const char *old = *list;
    *list = *old ? etl_format(pool, "%s%s%s", old, joint, item) : item;
    if (*old)
        forget(pool, old);
}

const char *etl_fill(EtlPool *pool, const char *pattern, const char *const *values)
{
    const char *filled = "";
    for (const char *mark; (mark = strchr(pattern, '$')); pattern = mark + 2)
        etl_append(pool, &filled, "", "%.*s%s", (int)(mark - pattern), pattern,
                   values[mark[1] - '1']);
    etl_append(pool, &filled, "", "%s", pattern);
    return filled;
}

void etl_pool_release(EtlPool *pool, size_t mark)
{
    while (pool->blocks.length > mark) {
        pool->blocks.length -= sizeof(void *);
        free(ETL_ITEMS(pool->blocks, void *)[ETL_ITEM_COUNT(pool->blocks, void *)]);
    }
}

void etl_pool_free(EtlPool *pool)
{
    etl_pool_release(pool, 0);
    etl_buffer_free(&pool->blocks);
    pool->is_exhausted = false;
}
