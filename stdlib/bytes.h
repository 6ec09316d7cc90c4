/* Bytes, and their spellings as text. */
#ifndef ETL_STDLIB_BYTES_H
#define ETL_STDLIB_BYTES_H

#include "stdlib/context.h"

/* Writes two characters for each byte; both sides are padded. */
char *etl_put_hex(char *cursor, EtlText bytes, bool in_capitals);

#endif
