/* The way from a flow's first step to its end, which blocks take one at a time and in order.
 *
 * A block is cut into slices where `commit_every` falls, and each slice goes all the way before the
 * commit. One that meets a step that holds waits in its spool, faults and all, so errors are still
 * reported in input order. */
#include "runtime/exec/flow.h"
#include "runtime/exec/session.h"

/* False if the batch stays there. */
static bool apply(EtlWork *tail, int32_t segment, EtlEncoded *encoded, int64_t offset)
{
    EtlStation *station = &tail->flow->stations[segment];
    etl_visit(tail, segment, station->type->apply, encoded, offset);
    if (!station->traits.holds)
        return true;
    etl_hold(tail, segment);
    etl_work_write(tail);
    return false;
}

/* Takes the batch on from the step that ends `segment`. */
static void go_on(EtlWork *tail, int32_t segment)
{
    EtlFlow *flow = tail->flow;
    while (!flow->error.is_set) {
        flow->stations[segment].rows += tail->block.output.count;
        etl_work_run_segment(tail, ++segment);
        if (segment + 1 == flow->plan->segment_count) {
            etl_settle_faults(tail);
            etl_work_write(tail);
            return;
        }
        etl_apply_carries(tail, segment);
        const EtlStation *station = &flow->stations[segment];
        if (!station->plan)
            continue;
        etl_visit(tail, segment, station->type->prepare, &tail->encoded, 0);
        if (!apply(tail, segment, &tail->encoded, 0))
            return;
    }
}

static void release(EtlFlow *flow, int32_t segment, bool is_last)
{
    EtlStation *station = &flow->stations[segment];
    EtlWork *tail = flow->tail;
    if (!station->type->release(station->state, is_last, &flow->error) ||
        !etl_spool_rewind(&station->held, &flow->error))
        return;
    for (bool goes_on = true; goes_on && etl_take_held(tail, segment);) {
        etl_visit(tail, segment, station->type->resume, NULL, 0);
        go_on(tail, segment);
        goes_on = !tail->is_doomed && !flow->error.is_set;
    }
    etl_spool_free(&station->held);
}

void etl_release_tail(EtlFlow *flow, bool is_last)
{
    for (int32_t segment = 0; segment < flow->plan->segment_count && !flow->error.is_set; segment++)
        if (flow->stations[segment].traits.holds)
            release(flow, segment, is_last);
}

static void commit(EtlFlow *flow)
{
    etl_release_tail(flow, false);
    for (int32_t segment = 0; segment < flow->plan->segment_count; segment++) {
        const EtlStation *station = &flow->stations[segment];
        if (station->state && station->type->may_commit &&
            !station->type->may_commit(station->state))
            return;
    }
    if (!flow->error.is_set &&
        etl_commit_sessions(flow->run, true, flow->plan->place, &flow->error))
        flow->committed_rows = flow->arrived_rows;
}

/* Gives the tail those of the head's faults that come before the record `end`. */
static void take_faults(EtlWork *tail, const EtlWork *head, size_t *next, int64_t end)
{
    const EtlFault *faults = ETL_ITEMS(head->faults, EtlFault);
    for (; *next < ETL_ITEM_COUNT(head->faults, EtlFault) && faults[*next].record < end; ++*next)
        etl_add_fault(tail, faults[*next], head->messages.data + faults[*next].message);
}

/* Passes on the rows from `*first` up to the next commit. True if it got that far, and more may
 * follow. */
static bool run_slice(EtlWork *head, int64_t *first, size_t *next_fault)
{
    EtlFlow *flow = head->flow;
    EtlWork *tail = flow->tail;
    size_t row_size = flow->plan->segments[flow->first_step].row_size;
    EtlBatch slice = {head->block.output.rows + (size_t)*first * row_size,
                      head->block.output.count - *first};
    int64_t every = flow->commit_every > 0 ? flow->commit_every : INT64_MAX;
    int64_t room = every - flow->arrived_rows % every;
    int64_t last_record = head->needed_records - 1;
    if (slice.count >= room) {
        slice.count = room;
        memcpy(&last_record, slice.rows + (size_t)(room - 1) * row_size, sizeof last_record);
    }
    etl_work_reset(tail);
    tail->located = &head->piece;
    tail->piece.record_count = head->piece.record_count;
    tail->block.fields = head->block.fields;
    tail->block.output = slice;
    take_faults(tail, head, next_fault, last_record + 1);
    if (apply(tail, flow->first_step, &head->encoded, *first))
        go_on(tail, flow->first_step);
    *first += slice.count;
    flow->arrived_rows += slice.count;
    if (tail->ends_input) {
        head->ends_input = true;
        head->needed_records = tail->needed_records;
    }
    bool is_full = slice.count == room && !tail->ends_input && !tail->is_doomed;
    const EtlStation *station = &flow->stations[flow->first_step];
    if (tail->is_doomed || (station->type->is_full && station->type->is_full(station->state)))
        etl_release_tail(flow, false);
    if (is_full)
        commit(flow);
    return is_full && !flow->error.is_set;
}

void etl_run_tail(EtlWork *head)
{
    EtlFlow *flow = head->flow;
    if (head->is_out_of_memory)
        etl_error_memory(&flow->error);
    if (head->is_out_of_memory || !etl_check_marks(head))
        return;
    etl_sort_faults(head);
    size_t next_fault = 0;
    for (int64_t first = 0; run_slice(head, &first, &next_fault);)
        continue;
    if (head->piece.error.is_set && !head->ends_input)
        etl_release_tail(flow, false);
}
