/* A flow while it runs, and the blocks that pass through it. Private to runtime/exec. */
#ifndef ETL_EXEC_FLOW_H
#define ETL_EXEC_FLOW_H

#include "runtime/exec/connector.h"
#include "runtime/exec/step.h"
#include "runtime/io/spool.h"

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

/* A step while its flow runs. */
typedef struct {
    const EtlStep *plan;
    const EtlStepType *type;
    void *state;
    EtlStepTraits traits;
    EtlSpool held; /* the batches that wait for its release */
    int64_t rows;  /* that it has passed on */
} EtlStation;

typedef struct {
    EtlRun *run;
    const EtlPlan *plan;
    const EtlSourceType *source_type;
    void *source;
    EtlSink *sinks;
    EtlCarryState **carries; /* by segment */
    EtlStation *stations;    /* likewise */
    int32_t first_step;      /* the first segment that ends in one, or ETL_NONE */
    int threads;
    atomic_bool stop;
    /* These belong to whoever is committing. */
    EtlCounts counts;
    int64_t *handled;  /* by handler */
    uint8_t *marks;    /* the decimal marks of each source column, so far */
    EtlSpool *rejects; /* by handler: the rows for its step */
    EtlWork *tail;     /* takes batches on from the first step */
    int64_t commit_every;
    int64_t arrived_rows; /* at the first step */
    int64_t committed_rows;
    bool commits_freely; /* each of several connections commits on its own */
    EtlError error;
} EtlFlow;

struct EtlWork {
    EtlBlock block; /* first, so that a segment can pass it for the work */
    EtlFlow *flow;
    int64_t number;
    EtlPiece piece;
    EtlPiece *located;  /* the piece that its records are from; NULL if they have been held */
    EtlBuffer parcel;   /* in that case, what was held */
    EtlEncoded encoded; /* its batch, as the next step has prepared it */
    EtlBuffer batches[2];
    EtlBuffer faults;
    EtlBuffer messages;
    EtlBuffer kept_faults;  /* for each record, its first fault that `keep` took, from 1 */
    int64_t needed_records; /* those before the row at which a limit ended the input */
    bool ends_input;
    bool is_doomed; /* it has a fault that ends the run */
    bool is_out_of_memory;
};

/* work.c: one block's way through the segments. */
EtlWork *etl_work_new(EtlFlow *flow);
void etl_work_free(EtlWork *work);
/* Empties it for the next claim. */
void etl_work_reset(EtlWork *work);
void etl_work_run_segment(EtlWork *work, int32_t segment);
EtlOrigin etl_work_origin(EtlWork *work, int64_t record);
/* Hands what the segments have spelled to the sinks. */
void etl_work_write(EtlWork *work);

/* carry.c: blocks must come in order. */
void etl_apply_carries(EtlWork *work, int32_t segment);

/* faults.c */
/* False if the fault ends the flow. */
bool etl_add_fault(EtlWork *work, EtlFault fault, const char *message);
bool etl_add_flaw(EtlWork *work, const EtlFlaw *flaw);
/* Puts them in input order. No segment may run on the work after that. */
void etl_sort_faults(EtlWork *work);
bool etl_check_marks(EtlWork *work);
/* Counts and writes a block's faults; blocks must come in order. False if the flow has failed. */
bool etl_settle_faults(EtlWork *work);
/* The checks that need the whole input. */
bool etl_check_totals(EtlFlow *flow);

/* stations.c: the steps of a flow. */
bool etl_open_stations(EtlFlow *flow);
bool etl_finish_stations(EtlFlow *flow);
void etl_close_stations(EtlFlow *flow);
/* Lets `action` work on the batch, then drops the rows that it has refused. `offset` is the batch's
 * place among the `encoded` rows. */
void etl_visit(EtlWork *work, int32_t segment, EtlStepAction *action, EtlEncoded *encoded,
               int64_t offset);
/* Writes the rejects that are for tables, in the open transactions. */
bool etl_save_rejects(EtlFlow *flow, EtlError *error);

/* tail.c: all that follows a flow's first step, in block order. */
void etl_run_tail(EtlWork *head);
/* Applies and passes on what the steps hold. */
void etl_release_tail(EtlFlow *flow, bool is_last);

/* parcel.c: batches that outlive their blocks. */
bool etl_pack_row(EtlBuffer *packed, const EtlStep *step, const char *row);
/* Texts point into the packed row. Returns its end. */
const char *etl_unpack_row(const char *packed, const EtlStep *step, char *row);
/* Adds the work's batch to the station's spool, with its faults and their origins. */
bool etl_hold(EtlWork *work, int32_t segment);
/* Makes the spool's next batch the work's. False after the last, or an error. */
bool etl_take_held(EtlWork *work, int32_t segment);
EtlOrigin etl_held_origin(const EtlWork *work, int64_t record);

/* workers.c: runs every block, on as many threads as the input and the run allow. Finished blocks
 * go to `commit` one at a time and in order, until it returns false. */
void etl_run_workers(EtlFlow *flow, bool (*commit)(EtlWork *work));

#endif
