/* The threads of a flow.
 *
 * Blocks are numbered as they are claimed. A step that needs earlier blocks is a gate, which they
 * pass in that order. A finished block waits in a ring, and whichever thread finds the ring's next
 * block ready commits it, so no thread stands idle while another writes. */
#include "runtime/exec/flow.h"

#include <pthread.h>
#include <stdlib.h>

/* A gate is mostly passed within microseconds; sleeping and waking costs far more. */
enum { SPINS = 20000, BLOCKS_PER_THREAD = 3, STACK_SIZE = 8 << 20 };

typedef struct {
    EtlFlow *flow;
    bool (*commit)(EtlWork *work);
    size_t capacity;

    pthread_mutex_t claim_lock;
    int64_t claimed;
    bool is_drained;
    pthread_t *threads;
    int thread_count;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    _Atomic int64_t *gates; /* the block that each waits for: the source's, then the segments' */
    EtlWork **finished;     /* by number, modulo the capacity */
    EtlWork **idle;
    size_t idle_count;
    size_t work_count;
    int64_t committed;
    bool is_committing;
    bool is_out_of_memory;
} Crew;

static bool await_gate(Crew *crew, int32_t gate, const EtlWork *work)
{
    for (int spin = 0; spin < SPINS; spin++)
        if (crew->gates[gate] == work->number)
            return true;
    pthread_mutex_lock(&crew->lock);
    while (crew->gates[gate] != work->number && !crew->flow->stop)
        pthread_cond_wait(&crew->changed, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
    return !crew->flow->stop;
}

static void leave_gate(Crew *crew, int32_t gate)
{
    pthread_mutex_lock(&crew->lock);
    crew->gates[gate]++;
    pthread_cond_broadcast(&crew->changed);
    pthread_mutex_unlock(&crew->lock);
}

/* The rest of the way from a first step is the commit's. */
static void process(Crew *crew, EtlWork *work)
{
    EtlFlow *flow = crew->flow;
    flow->source_type->load(flow->source, &work->piece);
    for (int32_t segment = 0; segment < flow->plan->segment_count; segment++) {
        if (!await_gate(crew, segment, work))
            return;
        if (segment == 0)
            flow->source_type->settle(flow->source, &work->piece);
        else
            etl_apply_carries(work, segment - 1);
        leave_gate(crew, segment);
        etl_work_run_segment(work, segment);
        if (segment != flow->first_step)
            continue;
        if (!await_gate(crew, segment + 1, work))
            return;
        etl_apply_carries(work, segment);
        leave_gate(crew, segment + 1);
        etl_visit(work, segment, flow->stations[segment].type->prepare, &work->encoded, 0);
        return;
    }
}

/* Prefers the block that this thread used last, whose memory is still in its cache. */
static EtlWork *take_idle(Crew *crew, const EtlWork *preferred)
{
    size_t chosen = crew->idle_count - 1;
    for (size_t index = 0; index < crew->idle_count; index++)
        chosen = crew->idle[index] == preferred ? index : chosen;
    EtlWork *work = crew->idle[chosen];
    crew->idle[chosen] = crew->idle[--crew->idle_count];
    return work;
}

static EtlWork *obtain(Crew *crew, const EtlWork *preferred)
{
    EtlWork *work = NULL;
    pthread_mutex_lock(&crew->lock);
    while (crew->idle_count == 0 && crew->work_count == crew->capacity && !crew->flow->stop)
        pthread_cond_wait(&crew->changed, &crew->lock);
    if (crew->idle_count > 0) {
        work = take_idle(crew, preferred);
    } else if (!crew->flow->stop) {
        work = etl_work_new(crew->flow);
        crew->work_count += work != NULL;
        crew->is_out_of_memory |= !work;
    }
    pthread_mutex_unlock(&crew->lock);
    return work;
}

/* Call it with the lock held. */
static void retire(Crew *crew, EtlWork *work)
{
    crew->idle[crew->idle_count++] = work;
    pthread_cond_broadcast(&crew->changed);
}

static void *serve(void *shared);

/* A thread is added with each block after the first, so a small input needs none. Failing to start
 * one only makes the flow slower. */
static void add_thread(Crew *crew)
{
    pthread_attr_t attributes;
    if (crew->thread_count + 1 >= crew->flow->threads || pthread_attr_init(&attributes) != 0)
        return;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    crew->thread_count +=
        pthread_create(&crew->threads[crew->thread_count], &attributes, serve, crew) == 0;
    pthread_attr_destroy(&attributes);
}

static bool claim(Crew *crew, EtlWork *work)
{
    EtlFlow *flow = crew->flow;
    etl_work_reset(work);
    pthread_mutex_lock(&crew->claim_lock);
    crew->is_drained =
        crew->is_drained || flow->stop || !flow->source_type->claim(flow->source, &work->piece);
    bool is_claimed = !crew->is_drained;
    if (is_claimed) {
        work->number = crew->claimed++;
        if (work->number > 0)
            add_thread(crew);
    }
    pthread_mutex_unlock(&crew->claim_lock);
    return is_claimed;
}

/* Call it with the lock held. */
static void commit_ready(Crew *crew)
{
    crew->is_committing = true;
    for (;;) {
        EtlWork **next = &crew->finished[(size_t)crew->committed % crew->capacity];
        EtlWork *work = *next;
        if (!work || crew->flow->stop)
            break;
        *next = NULL;
        pthread_mutex_unlock(&crew->lock);
        bool goes_on = crew->commit(work);
        pthread_mutex_lock(&crew->lock);
        crew->flow->stop = !goes_on;
        crew->committed++;
        retire(crew, work);
    }
    crew->is_committing = false;
}

static void *serve(void *shared)
{
    Crew *crew = shared;
    bool is_claimed = true;
    for (EtlWork *work = NULL; is_claimed && (work = obtain(crew, work));) {
        is_claimed = claim(crew, work);
        if (is_claimed)
            process(crew, work);
        pthread_mutex_lock(&crew->lock);
        if (is_claimed)
            crew->finished[(size_t)work->number % crew->capacity] = work;
        else
            retire(crew, work);
        if (!crew->is_committing)
            commit_ready(crew);
        pthread_mutex_unlock(&crew->lock);
    }
    return NULL;
}

static void disband(Crew *crew)
{
    pthread_mutex_lock(&crew->claim_lock);
    crew->is_drained = true; /* no thread is added after this */
    pthread_mutex_unlock(&crew->claim_lock);
    for (int index = 0; index < crew->thread_count; index++)
        pthread_join(crew->threads[index], NULL);
    for (size_t index = 0; index < crew->capacity; index++) {
        if (index < crew->idle_count)
            etl_work_free(crew->idle[index]);
        if (crew->finished[index])
            etl_work_free(crew->finished[index]);
    }
}

void etl_run_workers(EtlFlow *flow, bool (*commit)(EtlWork *work))
{
    size_t capacity = flow->first_step == ETL_NONE ? (size_t)flow->threads * BLOCKS_PER_THREAD
                                                   : (size_t)flow->threads + 1;
    Crew crew = {.flow = flow,
                 .commit = commit,
                 .capacity = capacity,
                 .claim_lock = PTHREAD_MUTEX_INITIALIZER,
                 .threads = calloc((size_t)flow->threads, sizeof *crew.threads),
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .changed = PTHREAD_COND_INITIALIZER,
                 .gates = calloc((size_t)flow->plan->segment_count, sizeof *crew.gates),
                 .finished = (EtlWork **)calloc(capacity, sizeof(EtlWork *)),
                 .idle = (EtlWork **)calloc(capacity, sizeof(EtlWork *))};
    crew.is_out_of_memory = !crew.threads || !crew.gates || !crew.finished || !crew.idle;
    if (!crew.is_out_of_memory) {
        serve(&crew);
        disband(&crew);
    }
    if (crew.is_out_of_memory)
        etl_error_memory(&flow->error);
    free(crew.threads);
    free((void *)crew.gates);
    free((void *)crew.finished);
    free((void *)crew.idle);
}
