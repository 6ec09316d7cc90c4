/* A flow while it runs, and the blocks that pass through it. Private to runtime/exec. */
#ifndef ETL_EXEC_FLOW_H
#define ETL_EXEC_FLOW_H

#include "runtime/exec/connector.h"
#include "runtime/exec/run.h"

/* A row error that waits for its block's commit. */
typedef struct {
    int64_t record;
    const char *field;
    size_t message;     /* its offset in the block's `messages` */
    int32_t handler;    /* ETL_NONE if it ends the run */
    uint32_t next_kept; /* the next fault that `keep` took from this row, from 1; or 0 */
} EtlFault;

/* What a carry remembers between blocks. */
typedef struct {
    int64_t rows;
    bool has_value;
    EtlValue value; /* as it lies in a slot */
    EtlBuffer text;
} EtlCarryState;

typedef struct {
    const EtlSinkType *type;
    void *state;
    bool takes_rejects;
    bool is_broken; /* a write failed */
    bool is_committed;
    int64_t rows;
} EtlSink;

typedef struct {
    EtlRun *run;
    const EtlPlan *plan;
    const EtlSourceType *source_type;
    void *source;
    EtlSink *sinks;
    EtlCarryState **carries; /* by segment */
    atomic_bool stop;
    /* These belong to whoever is committing. */
    EtlCounts counts;
    int64_t *handled; /* by handler */
    uint8_t *marks;   /* the decimal marks of each source column, so far */
    EtlError error;
} EtlFlow;

typedef struct {
    EtlBlock block; /* first, so that a segment can pass it for the work */
    EtlFlow *flow;
    int64_t number;
    EtlPiece piece;
    EtlBuffer batches[2];
    EtlBuffer faults;
    EtlBuffer messages;
    EtlBuffer kept_faults;  /* for each record, its first fault that `keep` took, from 1 */
    int64_t needed_records; /* those before the row at which a limit ended the input */
    bool ends_input;
    bool is_out_of_memory;
} EtlWork;

/* work.c: one block's way through the segments. */
EtlWork *etl_work_new(EtlFlow *flow);
void etl_work_free(EtlWork *work);
/* Empties it for the next claim. */
void etl_work_reset(EtlWork *work);
void etl_work_run_segment(EtlWork *work, int32_t segment);

/* carry.c: blocks must come in order. */
void etl_apply_carries(EtlWork *work, int32_t segment);

/* faults.c */
bool etl_add_flaw(EtlWork *work, const EtlFlaw *flaw);
/* Counts and writes a block's faults; blocks must come in order. False if the flow has failed. */
bool etl_settle_faults(EtlWork *work);
/* The checks that need the whole input. */
bool etl_check_totals(EtlFlow *flow);

/* workers.c: runs every block, on as many threads as the input and the run allow. Finished blocks
 * go to `commit` one at a time and in order, until it returns false. */
void etl_run_workers(EtlFlow *flow, bool (*commit)(EtlWork *work));

#endif
