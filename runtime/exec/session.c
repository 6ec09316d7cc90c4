#include "runtime/exec/session.h"

#include "stdlib/context.h"

bool etl_commit_sessions(EtlRun *run, bool goes_on, const char *place, EtlError *error)
{
    if (run->transaction_depth > 0)
        return true;
    for (EtlSession *session = run->sessions; session; session = session->next)
        if (!session->type->prepare(session, place, error))
            return false;
    EtlSession *failed = run->sessions;
    while (failed && failed->type->commit(failed, goes_on, place, error))
        failed = failed->next;
    for (EtlSession *session = run->sessions; session != failed; session = session->next) {
        if (failed && session->has_written)
            etl_error_add(error, "%s has been committed", session->name);
        session->has_written = false;
    }
    return !failed;
}

void etl_abort_sessions(EtlRun *run)
{
    run->transaction_depth = 0;
    for (EtlSession *session = run->sessions; session; session = session->next) {
        session->type->abort(session);
        session->has_written = false;
    }
}

void etl_close_sessions(EtlRun *run)
{
    etl_abort_sessions(run);
    for (EtlSession *session; (session = run->sessions);) {
        run->sessions = session->next;
        session->type->close(session);
    }
}

/* The flows and statements between these two share one transaction on each connection. */
bool etl_begin_transaction(EtlContext *context)
{
    ((EtlRun *)context)->transaction_depth++;
    return true;
}

EtlStatus etl_end_transaction(EtlContext *context, const EtlText *place, bool *result)
{
    EtlRun *run = (EtlRun *)context;
    run->transaction_depth--;
    *result = etl_commit_sessions(run, false, place->data, &run->error);
    return *result ? ETL_OK : etl_fail(context, "");
}
