/* One run of a program. */
#ifndef ETL_EXEC_RUN_H
#define ETL_EXEC_RUN_H

#include "runtime/abi/plan.h"
#include "runtime/io/error.h"

#include <stdatomic.h>

typedef enum { ETL_LOG_NONE, ETL_LOG_NORMAL, ETL_LOG_FULL } EtlLogLevel;

typedef struct {
    int64_t read;
    int64_t skipped;
    int64_t written;
    int64_t rejected;
} EtlCounts;

typedef struct EtlSession EtlSession;

typedef struct {
    EtlContext context; /* first, so that a job's code can pass it for the run */
    int threads;
    size_t memory; /* for the stages that hold rows; 0 until a flow needs to know */
    EtlLogLevel log_level;
    bool is_loader;           /* each bad row is logged, and they may be all the rows */
    atomic_bool is_cancelled; /* flows look at it between blocks */
    const char *temporary_folder;
    EtlSession *sessions;
    int transaction_depth;
    EtlCounts last_flow;
    EtlError error;
} EtlRun;

/* A lane is a thread's place in a pass. Whichever thread takes batches in order has this one. */
enum { ETL_TAIL_LANE };

static inline int etl_lane_count(const EtlRun *run)
{
    return run->threads + 1;
}

/* Starts the clock and sets every variable to NULL. Whatever it returns, the run must be ended. */
bool etl_run_start(EtlRun *run, size_t variable_count);
void etl_run_end(EtlRun *run);

/* Writes a line to standard error, if the run logs at that level. */
__attribute__((format(printf, 3, 4))) void etl_log(const EtlRun *run, EtlLogLevel level,
                                                   const char *format, ...);

/* Shows the run's error, if it has one, and gives the exit status. */
int etl_run_conclude(const EtlRun *run);

/* For a program's main(): sets its signals and limits. */
void etl_prepare_process(void);
/* `needed` is as in EtlProgram. */
bool etl_check_processor(uint64_t needed, EtlError *error);

/* These take the option's value from the command line. */
bool etl_set_threads(EtlRun *run, const char *value);
bool etl_set_log_level(EtlRun *run, const char *value);

#endif
