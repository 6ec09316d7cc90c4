/* The files that belong to a table. */
#ifndef ETL_LOADER_DATA_FILES_H
#define ETL_LOADER_DATA_FILES_H

#include "runtime/io/buffer.h"
#include "runtime/loader/flags.h"

/* Adds each file in or below the folder of --file-path to `files`, ended by a NUL. Numbers in their
 * names count as numbers, so t.10.csv follows t.2.csv. */
bool etl_find_data_files(const EtlFlags *flags, const char *table, EtlBuffer *files,
                         EtlError *error);

#endif
