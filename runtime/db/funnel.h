/* Several batches sent as one load, where each load has a cost of its own: a COPY takes about 2 ms
 * to start and end. The rows are kept until it ends, to be tried again if it fails. */
#ifndef ETL_DB_FUNNEL_H
#define ETL_DB_FUNNEL_H

#include "runtime/db/stage.h"

/* Start with the stage and the load. No other statement may run between an addition and the flush.
 */
typedef struct {
    EtlStage *stage;
    const EtlLoad *load;
    EtlEncoded rows;
    bool is_sending;
    EtlBuffer refusals; /* in order: a row, its handler, and a message */
    size_t next_refusal;
    int64_t next_row;
} EtlFunnel;

/* These two are false after a complaint. */
bool etl_funnel_add(EtlFunnel *funnel, EtlRows rows);
bool etl_funnel_flush(EtlFunnel *funnel);
bool etl_funnel_is_full(const EtlFunnel *funnel);
/* After the flush, takes the same batches in turn. Returns how many of its rows have been loaded.
 */
int64_t etl_funnel_settle(EtlFunnel *funnel, EtlVisit *visit);

void etl_funnel_free(EtlFunnel *funnel);

#endif
