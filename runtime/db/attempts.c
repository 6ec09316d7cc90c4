#include "runtime/db/attempts.h"

/* Where the database names the row, a long attempt wastes only the sending of its rest. */
enum { NAMED_REACH = 4 };

typedef struct {
    EtlAttempts attempts;
    int64_t first;
    int64_t suspects_end; /* some row before this is refused */
    int64_t culprit;      /* the row that `cause` is about, or ETL_NONE */
    EtlComplaint cause;
} Search;

EtlAttempt etl_attempt_once(EtlAttempts attempts, int64_t first, int64_t count, bool *is_broken)
{
    EtlDatabase *database = attempts.database;
    size_t mark = database->pool.blocks.length;
    *is_broken = database->has_savepoints && !etl_set_savepoint(database);
    EtlAttempt outcome =
        *is_broken ? ETL_ATTEMPT_FAILED : attempts.attempt(attempts.state, first, count);
    /* Two connections of one load may each hold a key that the other wants. */
    if (outcome == ETL_ATTEMPT_FAILED && count > 1 &&
        strcmp(database->complaint.state, "40P01") == 0)
        outcome = ETL_ATTEMPT_TOO_MANY;
    *is_broken |= outcome == ETL_ATTEMPT_FAILED && !etl_is_refusal(database);
    *is_broken = *is_broken || (database->has_savepoints &&
                                !etl_end_savepoint(database, outcome == ETL_ATTEMPT_DONE));
    etl_pool_release(&database->pool, mark);
    return outcome;
}

static bool refuse_first(Search *search, bool was_named)
{
    EtlPace *pace = search->attempts.pace;
    pace->usual_gap =
        pace->usual_gap == 0 ? pace->gap + 1 : (3 * pace->usual_gap + pace->gap + 1) / 4;
    pace->size = was_named ? NAMED_REACH * pace->usual_gap : pace->usual_gap / 2 + 1;
    pace->gap = 0;
    search->suspects_end = 0;
    search->culprit = ETL_NONE;
    return search->attempts.refuse(search->attempts.state, search->first++);
}

static bool after_success(Search *search, int64_t count)
{
    EtlPace *pace = search->attempts.pace;
    search->first += count;
    pace->gap += count;
    if (search->first == search->culprit) {
        search->attempts.database->complaint = search->cause;
        return refuse_first(search, true);
    }
    if (search->first < search->suspects_end)
        pace->size = (search->suspects_end - search->first + 1) / 2;
    else if (count == pace->size)
        pace->size = pace->gap > pace->size ? pace->gap : pace->size;
    return true;
}

static bool after_failure(Search *search, int64_t count, EtlAttempt outcome)
{
    const EtlComplaint *complaint = &search->attempts.database->complaint;
    int64_t named =
        outcome == ETL_ATTEMPT_FAILED && complaint->row < count ? complaint->row : ETL_NONE;
    if (count == 1 || named == 0)
        return refuse_first(search, named == 0 && count > 1);
    search->cause = *complaint;
    search->culprit = named > 0 ? search->first + named : ETL_NONE;
    search->suspects_end = search->first + count;
    search->attempts.pace->size = named > 0 ? named : count / 2;
    return true;
}

bool etl_attempt_all(EtlAttempts attempts, int64_t first, int64_t end)
{
    Search search = {.attempts = attempts, .first = first, .culprit = ETL_NONE};
    bool is_one_by_one = attempts.is_one_by_one || !attempts.database->has_savepoints;
    for (bool goes_on = true; goes_on && search.first < end;) {
        int64_t size = is_one_by_one ? 1 : attempts.pace->size;
        int64_t count = size > 0 && size < end - search.first ? size : end - search.first;
        bool is_broken;
        EtlAttempt outcome = etl_attempt_once(attempts, search.first, count, &is_broken);
        if (is_broken)
            return false;
        goes_on = outcome == ETL_ATTEMPT_DONE ? after_success(&search, count)
                                              : after_failure(&search, count, outcome);
    }
    return true;
}
