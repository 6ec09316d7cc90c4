/* The steps of a flow: opened, visited by batches, and closed. */
#include "runtime/exec/flow.h"
#include "stdlib/context.h"

#include <stdlib.h>

/* A database sets the pace long before this many threads do, and each holds a large block. */
enum { MOST_THREADS = 3, REJECT_BATCH = 1024, REFUSED = -1 };

static int64_t *record_of(const EtlVisit *visit, int64_t row)
{
    return (int64_t *)(void *)etl_row_at(visit, row);
}

static bool add_fault(EtlVisit *visit, int64_t row, int32_t handler, const char *field,
                      const char *message)
{
    if (!visit->work)
        return etl_error(visit->error, "%s: %s%s%s", visit->plan->place, field, *field ? ": " : "",
                         message);
    EtlFault fault = {.record = *record_of(visit, row), .field = field, .handler = handler};
    return etl_add_fault(visit->work, fault, message);
}

void etl_remark(EtlVisit *visit, int64_t row, int32_t handler, const char *field,
                const char *message)
{
    add_fault(visit, row, handler, field, message);
}

bool etl_refuse(EtlVisit *visit, int64_t row, int32_t handler, const char *field,
                const char *message)
{
    bool goes_on = add_fault(visit, row, handler, field, message);
    *record_of(visit, row) = REFUSED;
    if (!goes_on && row < visit->batch.count)
        visit->batch.count = row;
    return goes_on;
}

static EtlBatch without_refused(const EtlVisit *visit)
{
    int64_t count = 0;
    for (int64_t row = 0; row < visit->batch.count; row++)
        if (*record_of(visit, row) != REFUSED && count++ < row)
            memcpy(etl_row_at(visit, count - 1), etl_row_at(visit, row), visit->row_size);
    return (EtlBatch){visit->batch.rows, count};
}

void etl_visit(EtlWork *work, int32_t segment, EtlStepAction *action, EtlEncoded *encoded,
               int64_t offset)
{
    EtlFlow *flow = work->flow;
    const EtlStation *station = &flow->stations[segment];
    EtlVisit visit = {.work = work,
                      .plan = station->plan,
                      .context = &work->block.context,
                      .batch = work->block.output,
                      .row_size = flow->plan->segments[segment].row_size,
                      .encoded = encoded,
                      .offset = offset,
                      .error = work == flow->tail ? &flow->error : &work->piece.error};
    if (!action || visit.batch.count == 0)
        return;
    size_t faults = work->faults.length;
    bool had_failed = visit.error->is_set;
    action(station->state, &visit);
    if (visit.error->is_set > had_failed || work->is_out_of_memory)
        visit.batch.count = 0;
    work->block.output = work->faults.length > faults ? without_refused(&visit) : visit.batch;
}

static bool open_station(EtlRun *run, const EtlStep *plan, EtlStation *station, EtlError *error)
{
    *station = (EtlStation){.plan = plan, .type = plan->type, .held.folder = run->temporary_folder};
    station->state = station->type->open(run, plan, &station->traits, error);
    station->type = station->traits.type ? station->traits.type : station->type;
    return station->state != NULL;
}

static bool start_station(const EtlStation *station, EtlError *error)
{
    return !station->state || !station->type->start || station->type->start(station->state, error);
}

/* Rejects are few, so each batch has a copy of its texts. */
static bool take_rejects(EtlSpool *spool, EtlVisit *visit)
{
    EtlBuffer packed = {0};
    EtlText copy;
    etl_scratch_reset(visit->context);
    for (visit->batch.count = 0;
         visit->batch.count < REJECT_BATCH && etl_spool_next(spool, &packed, visit->error);) {
        if (etl_keep_copy(visit->context, packed.data, packed.length, &copy) != ETL_OK) {
            etl_error_memory(visit->error);
            break;
        }
        etl_unpack_row(copy.data, visit->plan, etl_row_at(visit, visit->batch.count++));
    }
    etl_buffer_free(&packed);
    return visit->batch.count > 0 && !visit->error->is_set;
}

static void save_rejects(EtlRun *run, const EtlSegment *writer, EtlSpool *spool, EtlError *error)
{
    EtlStation station = {0};
    EtlContext context = {0};
    EtlEncoded encoded = {0};
    EtlVisit visit = {.plan = writer->step,
                      .context = &context,
                      .batch.rows = calloc(REJECT_BATCH, writer->row_size),
                      .row_size = writer->row_size,
                      .encoded = &encoded,
                      .error = error};
    bool goes_on = (visit.batch.rows || etl_error_memory(error)) &&
                   open_station(run, writer->step, &station, error) &&
                   start_station(&station, error) && etl_spool_rewind(spool, error);
    while (goes_on && take_rejects(spool, &visit)) {
        station.type->prepare(station.state, &visit);
        if (!error->is_set)
            station.type->apply(station.state, &visit);
    }
    if (station.state)
        station.type->close(station.state, false);
    etl_buffer_free(&encoded.bytes);
    etl_buffer_free(&encoded.starts);
    etl_context_free(&context);
    free(visit.batch.rows);
}

bool etl_save_rejects(EtlFlow *flow, EtlError *error)
{
    for (int32_t index = 0; index < flow->plan->handler_count && !error->is_set; index++)
        if (flow->plan->handlers[index].writer.step)
            save_rejects(flow->run, &flow->plan->handlers[index].writer, &flow->rejects[index],
                         error);
    return !error->is_set;
}

static void heed_traits(EtlFlow *flow, EtlStepTraits traits)
{
    flow->threads = flow->threads < MOST_THREADS ? flow->threads : MOST_THREADS;
    if (traits.connections > 1) {
        flow->threads = traits.connections + 1;
        flow->commits_freely = true;
    }
    if (traits.commit_every > 0 &&
        (flow->commit_every == 0 || traits.commit_every < flow->commit_every))
        flow->commit_every = traits.commit_every;
}

/* Saving no rejects shows at once whether their tables will take them. */
bool etl_open_stations(EtlFlow *flow)
{
    const EtlPlan *plan = flow->plan;
    flow->stations = calloc((size_t)plan->segment_count, sizeof *flow->stations);
    flow->rejects = calloc((size_t)plan->handler_count + 1, sizeof *flow->rejects);
    if (!flow->stations || !flow->rejects ||
        (flow->first_step != ETL_NONE && !(flow->tail = etl_work_new(flow))))
        return etl_error_memory(&flow->error);
    for (int32_t index = 0; index < plan->handler_count; index++)
        flow->rejects[index].folder = flow->run->temporary_folder;
    for (int32_t index = 0; index < plan->segment_count; index++) {
        const EtlStep *step = plan->segments[index].step;
        if (step && !open_station(flow->run, step, &flow->stations[index], &flow->error))
            return false;
        if (step)
            heed_traits(flow, flow->stations[index].traits);
    }
    for (int32_t index = plan->segment_count; index-- > 0;)
        if (!start_station(&flow->stations[index], &flow->error))
            return false;
    return etl_save_rejects(flow, &flow->error);
}

bool etl_finish_stations(EtlFlow *flow)
{
    for (int32_t index = 0; index < flow->plan->segment_count; index++) {
        const EtlStation *station = &flow->stations[index];
        if (station->state && station->type->finish &&
            !station->type->finish(station->state, &flow->counts, &flow->error))
            return false;
    }
    return true;
}

void etl_close_stations(EtlFlow *flow)
{
    for (int32_t index = flow->plan->segment_count; flow->stations && index-- > 0;) {
        EtlStation *station = &flow->stations[index];
        if (station->state)
            station->type->close(station->state, flow->error.is_set && flow->committed_rows == 0 &&
                                                     !flow->commits_freely);
        etl_spool_free(&station->held);
    }
    for (int32_t index = 0; flow->rejects && index < flow->plan->handler_count; index++)
        etl_spool_free(&flow->rejects[index]);
    if (flow->tail)
        etl_work_free(flow->tail);
    free(flow->stations);
    free(flow->rejects);
}
