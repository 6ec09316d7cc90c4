/* Memory for SQL and what describes it, freed all at once.
 *
 * A string that cannot be made is "", and the pool is then exhausted for good. No statement runs
 * from an exhausted pool, so whoever builds one need not check each piece. */
#ifndef ETL_DB_POOL_H
#define ETL_DB_POOL_H

#include "runtime/io/buffer.h"

#include <stdarg.h>

/* A zeroed pool is empty. */
typedef struct {
    EtlBuffer blocks; /* of void * */
    bool is_exhausted;
} EtlPool;

/* Zeroed memory, or NULL. */
void *etl_allocate(EtlPool *pool, size_t count, size_t size);
#define ETL_ALLOCATE(pool, Type, count) ((Type *)etl_allocate(pool, (size_t)(count), sizeof(Type)))

__attribute__((format(printf, 2, 3))) const char *etl_format(EtlPool *pool, const char *format,
                                                             ...);
const char *etl_format_list(EtlPool *pool, const char *format, va_list arguments);

/* Adds to a list that started as "", with `joint` between its items. The list may move. */
__attribute__((format(printf, 4, 5))) void etl_append(EtlPool *pool, const char **list,
                                                      const char *joint, const char *format, ...);

/* The pattern, with values[0] for each $1, and so on up to $9. */
const char *etl_fill(EtlPool *pool, const char *pattern, const char *const *values);
#define ETL_FILL(pool, pattern, ...) etl_fill(pool, pattern, (const char *const[]){__VA_ARGS__})

/* Frees all that was made since the pool had this `blocks.length`. */
void etl_pool_release(EtlPool *pool, size_t mark);
void etl_pool_free(EtlPool *pool);

#endif
