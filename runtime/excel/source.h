#ifndef ETL_EXCEL_SOURCE_H
#define ETL_EXCEL_SOURCE_H

#include "runtime/exec/connector.h"

/* For the compiler: adds the names in the first file's header to `names`, each ended by a NUL. */
bool etl_excel_column_names(const EtlValue *options, EtlBuffer *names, EtlError *error);

#endif
