/* Fields of a file that a control file's `convert` may find not to be UTF-8. */
#include "runtime/abi/block.h"
#include "stdlib/context.h"
#include "stdlib/unicode.h"

#include <iconv.h>

static void *make_converter(EtlContext *context, EtlText encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding.data);
    if ((intptr_t)converter != -1)
        return converter;
    etl_fail_memory(context);
    return NULL;
}

static void destroy_converter(void *converter)
{
    iconv_close(converter);
}

/* `encoding` ends in a NUL. A file that --file-encoding has decoded is left as it is. */
EtlStatus etl_recode(EtlBlock *block, const EtlText *field, const EtlText *encoding,
                     EtlText *result)
{
    static const EtlCacheKind kind = {make_converter, destroy_converter};
    EtlContext *context = &block->context;
    *result = *field;
    if (block->fields.is_decoded)
        return ETL_OK;
    iconv_t converter = etl_cached(context, &kind, *encoding);
    size_t room = field->length * ETL_CHARACTER_SIZE;
    char *start = converter ? etl_reserve(context, room) : NULL;
    if (!start)
        return ETL_FAILED;
    char *cursor = start;
    EtlText rest = *field;
    bool is_read =
        iconv(converter, (char **)&rest.data, &rest.length, &cursor, &room) != (size_t)-1;
    is_read &= iconv(converter, NULL, NULL, &cursor, &room) != (size_t)-1;
    return is_read ? etl_keep(context, start, cursor, result)
                   : etl_fail_on(context, "the bytes ", *field,
                                 etl_detail(context, " are not %s", encoding->data));
}
