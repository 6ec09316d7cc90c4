/* The database that a loader's command line names. */
#ifndef ETL_LOADER_DESTINATION_H
#define ETL_LOADER_DESTINATION_H

#include "runtime/db/database.h"
#include "runtime/loader/flags.h"

/* The address's driver is NULL if there is none. On a terminal, it asks before tables are emptied.
 */
bool etl_find_destination(const EtlFlags *flags, EtlPool *pool, EtlAddress *address,
                          EtlError *error);

#endif
