/* A flow from start to end: open everything, run the blocks, then commit all or nothing. */
#include "runtime/exec/flow.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static EtlOpening opening_of(EtlFlow *flow, const EtlEndpoint *endpoint)
{
    return (EtlOpening){endpoint, flow->run->context.variables + endpoint->options,
                        &flow->plan->kernels, &flow->stop};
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
        if (plan->handlers[index].handling == ETL_HANDLE_INTO)
            flow->sinks[plan->handlers[index].sink].takes_rejects = true;
    bool is_open = flow->source != NULL;
    for (int32_t index = 0; is_open && index < plan->sink_count; index++)
        is_open = open_sink(flow, index);
    return is_open;
}

/* A failed block is written too: standard output gets the rows before an error, and a reject file
 * the errors before it. */
static bool commit_block(EtlWork *work)
{
    EtlFlow *flow = work->flow;
    const EtlPiece *piece = &work->piece;
    flow->counts.read += work->ends_input ? work->needed_records : piece->record_count;
    flow->counts.skipped += piece->skipped;
    etl_settle_faults(work);
    for (int32_t index = 0; index < flow->plan->sink_count; index++) {
        EtlSink *sink = &flow->sinks[index];
        EtlOutput *output = &work->block.outputs[index];
        if (output->rows > 0 && !sink->type->write(sink->state, output, &flow->error))
            sink->is_broken = true;
        sink->rows += output->rows;
        etl_buffer_clear(&output->bytes);
        etl_buffer_clear(&output->marks);
        output->rows = 0;
    }
    if (piece->error.is_set && !work->ends_input)
        etl_error_pass(&flow->error, &piece->error);
    if (flow->run->is_cancelled)
        etl_error(&flow->error, "%s: cancelled", flow->plan->place);
    return !flow->error.is_set && !work->ends_input;
}

static void name_committed(EtlFlow *flow)
{
    char *message = flow->error.message;
    for (const EtlSink *sink = flow->sinks; sink < flow->sinks + flow->plan->sink_count; sink++)
        if (sink->is_committed && !sink->takes_rejects)
            snprintf(message + strlen(message), ETL_ERROR_SIZE - strlen(message),
                     "\n%s has been written; the flow's other outputs are as they were",
                     name_of(sink));
}

/* Prepares every sink of one sort, then commits them. Rejects are saved even after a failure,
 * unless there are none to replace an earlier run's with. */
static void finish_sinks(EtlFlow *flow, bool of_rejects)
{
    bool has_failed = flow->error.is_set;
    for (int pass = 0; pass < 2; pass++) {
        for (EtlSink *sink = flow->sinks; sink < flow->sinks + flow->plan->sink_count; sink++) {
            if (sink->takes_rejects != of_rejects || sink->is_broken ||
                (has_failed && !(of_rejects && sink->rows > 0)))
                continue;
            if (!(pass == 0 ? sink->type->prepare : sink->type->commit)(sink->state, &flow->error))
                return;
            sink->is_committed = pass == 1;
        }
    }
}

static void close_flow(EtlFlow *flow)
{
    const EtlPlan *plan = flow->plan;
    if (flow->source)
        flow->source_type->close(flow->source);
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
    char skipped[ETL_FLAW_SIZE] = "";
    if (counts->skipped > 0)
        snprintf(skipped, sizeof skipped, ", %" PRId64 " empty lines skipped", counts->skipped);
    etl_log(flow->run, ETL_LOG_NORMAL,
            "%s: %" PRId64 " rows read, %" PRId64 " written, %" PRId64 " rejected%s in %.2f s",
            flow->plan->place, counts->read, counts->written, counts->rejected, skipped, seconds);
}

bool etl_run_flow(EtlContext *context, const EtlPlan *plan)
{
    double started = seconds_now();
    EtlFlow flow = {.run = (EtlRun *)context, .plan = plan, .source_type = plan->source.type};
    if (allocate(&flow) && open_ends(&flow)) {
        etl_run_workers(&flow, commit_block);
        etl_check_totals(&flow);
        finish_sinks(&flow, true); /* first, so that no row is left out unless it has been saved */
        finish_sinks(&flow, false);
        if (flow.error.is_set)
            name_committed(&flow);
        else
            report(&flow, seconds_now() - started);
    }
    flow.run->last_flow = flow.counts;
    close_flow(&flow);
    return !flow.error.is_set || etl_error_pass(&flow.run->error, &flow.error);
}
