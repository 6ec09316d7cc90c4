/* Compressed input. Data that is cut off or corrupt is an error, never an early end. */
#ifndef ETL_IO_DECOMPRESS_H
#define ETL_IO_DECOMPRESS_H

#include "runtime/io/reader.h"

/* Wraps `inner`, or closes it on failure. `method` is "gzip", "zlib" or "zstd". */
EtlReader *etl_open_decompressor(EtlReader *inner, const char *method, EtlError *error);

#endif
