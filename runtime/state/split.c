/* The steps that make several rows of one: `split`, whose result is each part of a text, and the
 * one of `unpivot`, whose result counts a row's copies from 0. */
#include "runtime/state/store.h"
#include "stdlib/text.h"

#include <stdlib.h>

enum { TEXT, SEPARATOR };

typedef struct {
    int64_t copies; /* of each row; 0 for a split */
    bool is_in_order;
} Split;

static void *open_split(EtlRun *run, const EtlStep *plan, EtlStepTraits *traits, EtlError *error)
{
    (void)traits;
    Split *split = calloc(1, sizeof *split);
    if (split)
        split->copies = etl_option_number(run->context.variables + plan->options, ETL_OPTION_LAST);
    else
        etl_error_memory(error);
    return split;
}

static EtlText text_at(const EtlVisit *visit, int32_t argument, const char *row)
{
    static const char nothing[ETL_PADDING];
    return etl_argument_is_null(visit, argument, row) ? (EtlText){nothing, 0}
                                                      : etl_argument_bytes(visit, argument, row);
}

/* An empty separator, or a NULL one, leaves the text whole. */
static const char *find_separator(const EtlVisit *visit, const char *row, size_t from)
{
    EtlText text = text_at(visit, TEXT, row);
    EtlText separator = text_at(visit, SEPARATOR, row);
    return separator.length > 0 ? etl_find(etl_span(text.data + from, etl_end(text)), separator)
                                : NULL;
}

static void prepare_split(void *step, EtlVisit *visit)
{
    const Split *split = step;
    visit->progress->total =
        (uint64_t)(visit->batch.count * (split->copies > 0 ? split->copies : 1));
    for (int64_t index = 0; split->copies == 0 && index < visit->batch.count; index++) {
        const char *row = etl_row_at(visit, index);
        const char *start = text_at(visit, TEXT, row).data;
        size_t skip = text_at(visit, SEPARATOR, row).length;
        for (const char *at = find_separator(visit, row, 0); at;
             at = find_separator(visit, row, (size_t)(at - start) + skip))
            visit->progress->total++;
    }
}

static bool admit_batch(void *step, EtlVisit *visit)
{
    Split *split = step;
    split->is_in_order |= etl_is_too_many(visit, visit->progress->total);
    return !split->is_in_order;
}

/* For a split, the progress counts the bytes that have been passed. */
static void apply_split(void *step, EtlVisit *visit)
{
    const Split *split = step;
    EtlProgress *progress = visit->progress;
    EtlSlot result = visit->plan->results[0].slot;
    EtlBatch from = visit->batch;
    visit->batch.count = 0;
    for (char *copy; progress->row < from.count && (copy = etl_add_copy(visit, from));) {
        bool is_last = (int64_t)progress->copies + 1 == split->copies;
        copy[result.null_offset] =
            (char)(split->copies == 0 && etl_argument_is_null(visit, TEXT, copy));
        if (split->copies > 0) {
            memcpy(copy + result.offset, &progress->copies, sizeof(int64_t));
            progress->copies++;
        } else {
            EtlText text = text_at(visit, TEXT, copy);
            const char *end = find_separator(visit, copy, progress->copies);
            EtlText part = etl_span(text.data + progress->copies, end ? end : etl_end(text));
            memcpy(copy + result.offset, &part, sizeof part);
            progress->copies += part.length + text_at(visit, SEPARATOR, copy).length;
            is_last = !end;
        }
        progress->row += is_last;
        progress->copies *= !is_last;
    }
}

static void close_split(void *step, bool has_failed)
{
    (void)has_failed;
    free(step);
}

const EtlStepType etl_split_step = {.is_local = true,
                                    .open = open_split,
                                    .prepare = prepare_split,
                                    .admit = admit_batch,
                                    .apply = apply_split,
                                    .close = close_split};
