/* A row loop's way to a sink's bytes. A row is written at a cursor, which stays in a register, and
 * counts only once it is ended.
 *
 * Beginning a row makes room for all its values, provided that none takes over ETL_VALUE_ROOM
 * bytes. Whoever writes a longer one makes room for it, and for the rest of the row again. */
#ifndef ETL_FORMAT_OUTPUT_H
#define ETL_FORMAT_OUTPUT_H

#include "runtime/abi/block.h"
#include "stdlib/context.h"

enum { ETL_VALUE_ROOM = 64 };

/* Makes room for `size` bytes and a row's values after `cursor`, which may move. */
EtlStatus etl_output_extend(EtlContext *context, EtlOutput *output, char *cursor, size_t size,
                            char **result);

#endif
