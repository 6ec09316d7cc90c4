/* A flow from start to end: open everything, run the blocks, then commit all or nothing. */
#include "runtime/exec/flow.h"
#include "runtime/exec/session.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A database takes each block in a few round trips, and each of several connections in a load and a
 * commit of its own. */
static size_t block_size_of(const EtlFlow *flow)
{
    enum { DATABASE_BLOCK_SIZE = 512 << 10 };
    if (flow->first_step == ETL_NONE)
        return 0;
    const EtlValue *options =
        flow->run->context.variables + flow->plan->segments[flow->first_step].step->options;
    return (size_t)DATABASE_BLOCK_SIZE << (etl_option_number(options, ETL_OPTION_CONNECTIONS) > 1);
}

static EtlOpening opening_of(EtlFlow *flow, const EtlEndpoint *endpoint)
{
    return (EtlOpening){endpoint,
                        flow->run->context.variables + endpoint->options,
                        &flow->plan->kernels,
                        &flow->stop,
                        flow->run,
                        flow->plan,
                        block_size_of(flow)};
}

static bool allocate(EtlFlow *flow)
{
    const EtlPlan *plan = flow->plan;
    flow->sinks = calloc((size_t)plan->sink_count + 1, sizeof *flow->sinks);
    flow->handled = calloc((size_t)plan->handler_count + 1, sizeof *flow->handled);
    flow->marks = calloc((size_t)plan->field_count + 1, sizeof *flow->marks);
    flow->carries = (EtlCarryState **)calloc((size_t)plan->segment_count, sizeof *flow->carries);
    bool has_all = flow->sinks && flow->handled && flow->marks && flow->carries;
    for (int32_t index = 0; has_all && index < plan->segment_count; index++) {
        flow->carries[index] =
            calloc((size_t)plan->segments[index].carry_count + 1, sizeof(EtlCarryState));
        has_all = flow->carries[index] != NULL;
    }
    return has_all || etl_error_memory(&flow->error);
}

static const char *name_of(const EtlSink *sink)
{
    const char *place = sink->type->place(sink->state);
    return place ? place : "a command or a set of files";
}

static bool open_sink(EtlFlow *flow, int32_t index)
{
    EtlSink *sink = &flow->sinks[index];
    EtlOpening opening = opening_of(flow, &flow->plan->sinks[index]);
    sink->type = opening.endpoint->is_partitioned ? &etl_partitioned_sink : opening.endpoint->type;
    sink->state = sink->type->open(&opening, &flow->error);
    if (!sink->state)
        return false;
    const char *place = sink->type->place(sink->state);
    for (const EtlSink *other = flow->sinks; other < sink; other++)
        if (place && strcmp(place, name_of(other)) == 0 && strcmp(place, "/dev/null") != 0)
            return etl_error(&flow->error, "%s: two sinks write %s", flow->plan->place, place);
    return true;
}

static bool open_ends(EtlFlow *flow)
{
    const EtlPlan *plan = flow->plan;
    EtlOpening opening = opening_of(flow, &plan->source);
    flow->source = flow->source_type->open(&opening, &flow->error);
    for (int32_t index = 0; index < plan->handler_count; index++)
        if (plan->handlers[index].sink != ETL_NONE)
            flow->sinks[plan->handlers[index].sink].takes_rejects = true;
    bool is_open = flow->source != NULL;
    for (int32_t index = 0; is_open && index < plan->sink_count; index++)
        is_open = open_sink(flow, index);
    return is_open && etl_open_stations(flow);
}

/* A failed block is written too: standard output gets the rows before an error, and a reject file
 * the errors before it. */
static bool commit_block(EtlWork *work)
{
    EtlFlow *flow = work->flow;
    const EtlPiece *piece = &work->piece;
    if (flow->first_step == ETL_NONE)
        etl_settle_faults(work);
    else
        etl_run_tail(work);
    flow->counts.read += work->ends_input ? work->needed_records : piece->record_count;
    flow->counts.skipped += piece->skipped;
    etl_work_write(work);
    if (piece->error.is_set && !work->ends_input)
        etl_error_pass(&flow->error, &piece->error);
    if (flow->run->is_cancelled)
        etl_error(&flow->error, "%s: cancelled", flow->plan->place);
    return !flow->error.is_set && !work->ends_input;
}

static void name_committed(EtlFlow *flow)
{
    for (const EtlSink *sink = flow->sinks; sink < flow->sinks + flow->plan->sink_count; sink++)
        if (sink->is_committed && !sink->takes_rejects)
            etl_error_add(&flow->error,
                          "%s has been written; the flow's other files are as they were",
                          name_of(sink));
    if (flow->commits_freely)
        etl_error_add(
            &flow->error,
            "%s: with several connections, rows before and after this may have been committed",
            flow->plan->place);
    if (flow->committed_rows > 0)
        etl_error_add(&flow->error,
                      "%s: the first %" PRId64 " rows to reach the database stay committed",
                      flow->plan->place, flow->committed_rows);
}

/* Prepares, or else commits, every sink of one sort. Rejects are saved even after a failure, unless
 * there are none to replace an earlier run's with. */
static bool finish_sinks(EtlFlow *flow, bool of_rejects, bool commits)
{
    bool has_failed = flow->error.is_set;
    for (EtlSink *sink = flow->sinks; sink < flow->sinks + flow->plan->sink_count; sink++) {
        if (sink->takes_rejects != of_rejects || sink->is_broken || (has_failed && sink->rows == 0))
            continue;
        if (!(commits ? sink->type->commit : sink->type->prepare)(sink->state, &flow->error))
            return false;
        sink->is_committed = commits;
    }
    return true;
}

/* Rejects come first, so that no row is left out unless it has been saved. */
static void conclude(EtlFlow *flow)
{
    EtlError *error = &flow->error;
    if (finish_sinks(flow, true, false))
        finish_sinks(flow, true, true);
    if (!error->is_set && etl_finish_stations(flow) && etl_save_rejects(flow, error) &&
        finish_sinks(flow, false, false) &&
        etl_commit_sessions(flow->run, false, flow->plan->place, error)) {
        finish_sinks(flow, false, true);
        return;
    }
    etl_abort_sessions(flow->run);
    EtlError later = {0};
    if (flow->counts.rejected > 0 &&
        !(etl_save_rejects(flow, &later) &&
          etl_commit_sessions(flow->run, false, flow->plan->place, &later)))
        etl_error_add(error, "the rejects could not be saved: %s", later.message);
}

static void close_flow(EtlFlow *flow)
{
    const EtlPlan *plan = flow->plan;
    etl_close_stations(flow);
    for (int32_t index = 0; flow->sinks && index < plan->sink_count; index++)
        if (flow->sinks[index].state)
            flow->sinks[index].type->close(flow->sinks[index].state);
    for (int32_t index = 0; flow->carries && index < plan->segment_count; index++) {
        for (int32_t carry = 0; flow->carries[index] && carry < plan->segments[index].carry_count;
             carry++)
            etl_buffer_free(&flow->carries[index][carry].text);
        free(flow->carries[index]);
    }
    free((void *)flow->carries);
    free(flow->sinks);
    free(flow->handled);
    free(flow->marks);
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void report(EtlFlow *flow, double seconds)
{
    EtlCounts *counts = &flow->counts;
    for (const EtlSink *sink = flow->sinks; sink < flow->sinks + flow->plan->sink_count; sink++) {
        counts->written += sink->takes_rejects ? 0 : sink->rows;
        etl_log(flow->run, ETL_LOG_FULL, "%s: %" PRId64 " rows into %s", flow->plan->place,
                sink->rows, name_of(sink));
    }
    for (int32_t index = 0; index < flow->plan->segment_count; index++) {
        const EtlStation *station = &flow->stations[index];
        if (!station->plan || !station->plan->writes)
            continue;
        counts->written += station->rows;
        etl_log(flow->run, ETL_LOG_FULL, "%s: %" PRId64 " rows into its table",
                station->plan->place, station->rows);
    }
    char skipped[ETL_FLAW_SIZE] = "";
    if (counts->skipped > 0)
        snprintf(skipped, sizeof skipped, ", %" PRId64 " empty lines skipped", counts->skipped);
    etl_log(flow->run, ETL_LOG_NORMAL,
            "%s: %" PRId64 " rows read, %" PRId64 " written, %" PRId64 " rejected%s in %.2f s",
            flow->plan->place, counts->read, counts->written, counts->rejected, skipped, seconds);
}

static int32_t first_step_of(const EtlPlan *plan)
{
    for (int32_t segment = 0; segment < plan->segment_count; segment++)
        if (plan->segments[segment].step)
            return segment;
    return ETL_NONE;
}

bool etl_run_flow(EtlContext *context, const EtlPlan *plan)
{
    double started = seconds_now();
    EtlRun *run = (EtlRun *)context;
    EtlFlow flow = {.run = run,
                    .plan = plan,
                    .source_type = plan->source.type,
                    .first_step = first_step_of(plan),
                    .threads = run->threads};
    bool is_open = allocate(&flow) && open_ends(&flow);
    if (is_open) {
        etl_run_workers(&flow, commit_block);
        etl_release_tail(&flow, true);
        etl_check_totals(&flow);
    }
    if (flow.source)
        flow.source_type->close(flow.source);
    if (is_open)
        conclude(&flow);
    if (flow.error.is_set)
        etl_abort_sessions(run);
    if (is_open && flow.error.is_set)
        name_committed(&flow);
    else if (is_open)
        report(&flow, seconds_now() - started);
    flow.run->last_flow = flow.counts;
    close_flow(&flow);
    return !flow.error.is_set || etl_error_pass(&flow.run->error, &flow.error);
}
