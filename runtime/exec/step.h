/* What the engine asks of a step, and what a step may ask of it.
 *
 * From a flow's first step on, batches go one at a time and in order, so a database sees the same
 * statements at any number of threads. */
#ifndef ETL_EXEC_STEP_H
#define ETL_EXEC_STEP_H

#include "runtime/exec/run.h"
#include "runtime/io/buffer.h"

typedef struct EtlWork EtlWork;

/* Rows in the form that a database takes. */
typedef struct {
    EtlBuffer bytes;
    EtlBuffer starts; /* of size_t: each row's, then the last one's end */
} EtlEncoded;

/* A batch at a step. */
typedef struct {
    EtlWork *work; /* NULL for rejects, which have no origin of their own */
    const EtlStep *plan;
    EtlContext *context; /* its scratch memory lasts as long as the rows */
    EtlBatch batch;      /* a step may put another in its place */
    size_t row_size;
    EtlEncoded *encoded;
    int64_t offset; /* of the batch among the encoded rows */
    EtlError *error;
} EtlVisit;

static inline char *etl_row_at(const EtlVisit *visit, int64_t row)
{
    return visit->batch.rows + (size_t)row * visit->row_size;
}

/* Takes a row out of the batch, for `handler`. `field` must outlive the flow. If that ends the
 * flow, the rows after it go too, and the result is false. */
bool etl_refuse(EtlVisit *visit, int64_t row, int32_t handler, const char *field,
                const char *message);
/* Tells `handler` of a row that goes on. */
void etl_remark(EtlVisit *visit, int64_t row, int32_t handler, const char *field,
                const char *message);

typedef struct EtlStepType EtlStepType;

typedef struct {
    const EtlStepType *type; /* if it has opened as a step of another type */
    bool holds;              /* rows go on only once they have been released */
    int64_t commit_every;    /* 0 for one transaction */
    int connections;         /* above 1, that many threads should prepare at once */
} EtlStepTraits;

typedef void EtlStepAction(void *step, EtlVisit *visit);

/* Only `open`, `apply` and `close` must be there. */
struct EtlStepType {
    void *(*open)(EtlRun *run, const EtlStep *plan, EtlStepTraits *traits, EtlError *error);
    /* Once all are open, from the last step to the first: a child table is emptied before its
     * parent. */
    bool (*start)(void *step, EtlError *error);
    /* On any thread: encodes the rows that it does not refuse. */
    EtlStepAction *prepare;
    EtlStepAction *apply;
    /* For a step that holds: does the work for all rows since the last release. */
    bool (*release)(void *step, bool is_last, EtlError *error);
    /* Whether it holds so much that it should be released now. */
    bool (*is_full)(const void *step);
    /* Then takes the same batches again, to refuse rows or to give them results. */
    EtlStepAction *resume;
    /* False while a commit would leave a table empty that has to have rows. */
    bool (*may_commit)(const void *step);
    /* The checks that need the whole input. */
    bool (*finish)(void *step, const EtlCounts *counts, EtlError *error);
    /* After the commit or the rollback. */
    void (*close)(void *step, bool has_failed);
};

extern const EtlStepType etl_insert_step, etl_change_step;

#endif
