/* Several connections to one database, each lent to one thread at a time. */
#ifndef ETL_DB_LANES_H
#define ETL_DB_LANES_H

#include "runtime/db/database.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t returned;
    EtlBuffer idle; /* of EtlDatabase * */
    EtlBuffer own;  /* likewise: all but the first */
} EtlLanes;

/* With that one connection, which stays its owner's. Whatever it returns, the lanes must be closed.
 */
bool etl_lanes_start(EtlLanes *lanes, EtlDatabase *first);
/* Opens one more like the first, which is not lent until it is returned. If that fails, the result
 * is NULL and the first has the complaint. */
EtlDatabase *etl_lanes_add(EtlLanes *lanes, EtlDatabase *first);
EtlDatabase *etl_lanes_borrow(EtlLanes *lanes);
void etl_lanes_return(EtlLanes *lanes, EtlDatabase *database);
void etl_lanes_close(EtlLanes *lanes);

#endif
