#include "runtime/format/fixed_write.h"

#include "runtime/format/ruler.h"

#include <inttypes.h>

static void *make_ruler(EtlContext *context, EtlText encoding)
{
    EtlRuler *ruler = etl_ruler_new(encoding.data);
    if (!ruler)
        etl_fail_memory(context);
    return ruler;
}

static void destroy_ruler(void *ruler)
{
    etl_ruler_free(ruler);
}

EtlStatus etl_encoded_length(EtlContext *context, const EtlText *text, const EtlText *encoding,
                             int64_t *result)
{
    static const EtlCacheKind kind = {make_ruler, destroy_ruler};
    EtlRuler *ruler = etl_cached(context, &kind, *encoding);
    if (!ruler)
        return ETL_FAILED;
    *result = etl_ruler_measure(ruler, *text);
    return *result >= 0
               ? ETL_OK
               : etl_fail_on(context, "", *text,
                             etl_detail(context, " has a character that %s lacks", encoding->data));
}

ETL_LOCAL char *put_spaces(char *cursor, size_t count)
{
    etl_store(cursor, etl_splat(' '));
    if (ETL_UNLIKELY(count > ETL_LANES))
        memset(cursor, ' ', count);
    return cursor + count;
}

ETL_LOCAL bool has_line_end(EtlText text)
{
    uint32_t found = 0;
    for (size_t at = 0; at < text.length; at += ETL_LANES)
        found |= etl_line_end_bits(etl_load(text.data + at)) & etl_live_bits(text.length - at);
    return found != 0;
}

ETL_INLINE EtlStatus etl_fixed_put(EtlContext *context, EtlOutput *output, char *cursor,
                                   const EtlText *text, int64_t length, int64_t gap, int64_t width,
                                   bool aligns_right, char **result)
{
    if (ETL_UNLIKELY(length > width))
        return etl_fail_on(context, "", *text,
                           etl_detail(context, " is too long for a width of %" PRId64, width));
    if (ETL_UNLIKELY(has_line_end(*text)))
        return etl_fail_on(context, "", *text,
                           " holds a line end, which a fixed-width file cannot");
    size_t padding = (size_t)(width - length);
    size_t size = (size_t)gap + padding + text->length;
    *result = cursor;
    if (size > ETL_LANES &&
        ETL_DETOUR(result, etl_output_extend, context, output, cursor, size) != ETL_OK)
        return ETL_FAILED;
    cursor = etl_copy(put_spaces(*result, (size_t)gap + (aligns_right ? padding : 0)), *text);
    *result = put_spaces(cursor, aligns_right ? 0 : padding);
    return ETL_OK;
}
