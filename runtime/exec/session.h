/* The databases that a run has open, as far as its commits need to know them. */
#ifndef ETL_EXEC_SESSION_H
#define ETL_EXEC_SESSION_H

#include "runtime/exec/run.h"

/* Each of these does nothing if no transaction is open. */
typedef struct {
    /* Does all that can refuse the transaction, short of committing it. */
    bool (*prepare)(EtlSession *session, const char *place, EtlError *error);
    /* If the flow `goes_on`, a transaction that only reads is kept, and any other starts anew. */
    bool (*commit)(EtlSession *session, bool goes_on, const char *place, EtlError *error);
    void (*abort)(EtlSession *session);
    void (*close)(EtlSession *session);
} EtlSessionType;

struct EtlSession {
    const EtlSessionType *type;
    EtlSession *next;
    const char *name;
    bool has_written; /* in the open transaction */
};

/* Prepares all, then commits all; within a `transaction` block, that is left to its end. */
bool etl_commit_sessions(EtlRun *run, bool goes_on, const char *place, EtlError *error);
/* Rolls all back, which also ends any `transaction` block. */
void etl_abort_sessions(EtlRun *run);
void etl_close_sessions(EtlRun *run);

#endif
