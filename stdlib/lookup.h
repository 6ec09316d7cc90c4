/* The hash table of constant texts behind a long `case` or `in`. The compiler builds it. */
#ifndef ETL_STDLIB_LOOKUP_H
#define ETL_STDLIB_LOOKUP_H

#include "stdlib/context.h"

/* The bytes that etl_lookup_build() needs for these keys. */
size_t etl_lookup_size(const EtlText *keys, size_t count);

/* Fills a zeroed table. Of equal keys, the first wins. */
void etl_lookup_build(const EtlText *keys, size_t count, void *table);

/* The place of `key` among the table's keys, or their count if it is none of them. */
int64_t etl_lookup(const EtlText *key, const EtlText *table);

#endif
