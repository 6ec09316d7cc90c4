/* A zip archive that is written from start to end. libzip cannot serve here: it pulls its members'
 * bytes only when it is closed, and then renames a file of its own. */
#ifndef ETL_EXCEL_ZIP_WRITER_H
#define ETL_EXCEL_ZIP_WRITER_H

#include "runtime/io/target.h"

typedef struct EtlZipWriter EtlZipWriter;

/* NULL if memory runs out. */
EtlZipWriter *etl_zip_new(EtlTarget *target);

/* Ends the member before, if any. */
bool etl_zip_begin(EtlZipWriter *archive, const char *name, EtlError *error);
bool etl_zip_write(EtlZipWriter *archive, EtlText bytes, EtlError *error);
bool etl_zip_finish(EtlZipWriter *archive, EtlError *error);

/* Takes NULL too. */
void etl_zip_free(EtlZipWriter *archive);

#endif
