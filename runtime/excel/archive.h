/* A zip archive that is written from start to end. libzip cannot serve here: it pulls its members'
 * bytes only when it is closed, and then renames a file of its own. */
#ifndef ETL_EXCEL_ARCHIVE_H
#define ETL_EXCEL_ARCHIVE_H

#include "runtime/io/target.h"

typedef struct EtlArchive EtlArchive;

/* NULL if memory runs out. */
EtlArchive *etl_archive_new(EtlTarget *target);

/* Ends the member before, if any. */
bool etl_archive_begin(EtlArchive *archive, const char *name, EtlError *error);
bool etl_archive_write(EtlArchive *archive, EtlText bytes, EtlError *error);
bool etl_archive_finish(EtlArchive *archive, EtlError *error);

/* Takes NULL too. */
void etl_archive_free(EtlArchive *archive);

#endif
