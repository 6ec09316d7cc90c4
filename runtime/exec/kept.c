/* The errors that `on error keep` has taken from a row. They travel with it as one text, in which a
 * NUL ends the field and then the message of each. */
#include "runtime/exec/flow.h"
#include "stdlib/text.h"

/* Follows each node that the handler covers, and adds the error that this has just had, if any. */
EtlStatus etl_add_kept(EtlWork *work, const EtlText *errors, int64_t handler, EtlText *result)
{
    *result = *errors;
    if (!work->has_new_fault)
        return ETL_OK;
    const EtlFault *fault =
        &ETL_ITEMS(work->faults, EtlFault)[ETL_ITEM_COUNT(work->faults, EtlFault) - 1];
    work->has_new_fault = false;
    if (fault->handler != handler)
        return ETL_OK;
    const char *message = work->messages.data + fault->message;
    char *start = etl_reserve(&work->block.context,
                              errors->length + strlen(fault->field) + strlen(message) + 2);
    if (!start)
        return ETL_FAILED;
    char *cursor = stpcpy(mempcpy(start, errors->data, errors->length), fault->field) + 1;
    return etl_keep(&work->block.context, start, stpcpy(cursor, message) + 1, result);
}

static const char *next_part(const char *part)
{
    return part + strlen(part) + 1;
}

int64_t etl_kept_count(const EtlText *errors)
{
    int64_t count = 0;
    for (const char *field = errors->data; field < etl_end(*errors);
         field = next_part(next_part(field)))
        count++;
    return count;
}

EtlStatus etl_kept_list(EtlContext *context, const EtlText *errors, bool of_messages,
                        EtlText *result)
{
    if (errors->length == 0)
        return ETL_NULL;
    const char *joint = of_messages ? "; " : ",";
    char *start = etl_reserve(context, errors->length + 1);
    if (!start)
        return ETL_FAILED;
    char *cursor = start;
    for (const char *field = errors->data; field < etl_end(*errors);
         field = next_part(next_part(field)))
        cursor = stpcpy(stpcpy(cursor, of_messages ? next_part(field) : field), joint);
    return etl_keep(context, start, cursor - strlen(joint), result);
}
