#include "runtime/format/csv_write.h"

#include "stdlib/text.h"

/* Whether a reader would find the separator early: in the text, or across its end. */
static bool meets_separator(EtlText text, EtlText separator)
{
    for (size_t overlap = 1; overlap < separator.length && overlap <= text.length; overlap++)
        if (memcmp(etl_end(text) - overlap, separator.data, overlap) == 0 &&
            memcmp(separator.data, separator.data + overlap, separator.length - overlap) == 0)
            return true;
    return etl_find(text, separator) != NULL;
}

static bool needs_quotes(EtlText text, EtlText separator, char quote)
{
    for (size_t at = 0; at < text.length; at += ETL_LANES) {
        EtlVector vector = etl_load(text.data + at);
        if ((etl_line_end_bits(vector) | etl_bits_equal(vector, quote)) &
            etl_live_bits(text.length - at))
            return true;
    }
    return text.length == 0 || meets_separator(text, separator);
}

static char *put_quoted(char *cursor, EtlText text, char quote)
{
    *cursor++ = quote;
    for (size_t at = 0; at < text.length;) {
        EtlVector vector = etl_load(text.data + at);
        size_t live = etl_smaller(text.length - at, ETL_LANES);
        size_t run = (size_t)__builtin_ctzll(etl_bits_equal(vector, quote) | UINT64_C(1) << live);
        etl_store(cursor, vector);
        cursor[run + 1] = quote;
        cursor += run + 2 * (size_t)(run < live);
        at += run + (run < live);
    }
    *cursor++ = quote;
    return cursor;
}

ETL_OUTLINE EtlStatus etl_csv_put_slowly(EtlContext *context, EtlOutput *output, char *cursor,
                                         EtlText text, EtlText separator, char quote,
                                         bool is_forced, char **result)
{
    bool is_quoted = is_forced || needs_quotes(text, separator, quote);
    if (is_quoted && quote == ETL_NO_QUOTE)
        return etl_fail_on(context, "", text, " cannot be written with no quote");
    if (etl_output_extend(context, output, cursor, 2 * text.length, &cursor) != ETL_OK)
        return ETL_FAILED;
    *result = is_quoted ? put_quoted(cursor, text, quote) : etl_copy(cursor, text);
    return ETL_OK;
}

/* Copies long text while looking through it. False if it is not simply to be copied. */
ETL_LOCAL bool copy_plain(char *cursor, EtlText text, char separator, char quote)
{
    uint32_t specials = 0;
    for (size_t at = 0; at < text.length; at += ETL_LANES) {
        EtlVector vector = etl_load(text.data + at);
        EtlHits hits = (vector == etl_splat(separator)) | (vector == etl_splat(quote));
        specials |= (etl_bits(hits) | etl_line_end_bits(vector)) & etl_live_bits(text.length - at);
        etl_store(cursor + at, vector);
    }
    return specials == 0;
}

ETL_INLINE EtlStatus etl_csv_put(EtlContext *context, EtlOutput *output, char *cursor,
                                 const EtlText *text, const EtlText *separator,
                                 const EtlText *quote, bool is_forced, char **result)
{
    char mark = (char)(quote->length > 0 ? *quote->data : ETL_NO_QUOTE);
    if (ETL_LIKELY(text->length <= ETL_LANES)) {
        EtlVector vector = etl_load(text->data);
        uint32_t live = etl_first_bits(text->length);
        uint32_t separators = etl_bits_equal(vector, *separator->data) & live;
        uint32_t others = (etl_bits_equal(vector, mark) | etl_line_end_bits(vector)) & live;
        /* With no branch: in some columns, which rows hold a separator is a toss-up. */
        size_t is_quoted = (separators != 0) | (text->length == 0) | is_forced;
        if (ETL_LIKELY(!others && (separator->length == 1 || !separators) &&
                       (quote->length > 0 || !is_quoted))) {
            *cursor = mark;
            etl_store(cursor + is_quoted, vector);
            cursor[is_quoted + text->length] = mark;
            *result = cursor + text->length + 2 * is_quoted;
            return ETL_OK;
        }
    } else if (!is_forced &&
               (size_t)(cursor - output->bytes.data) + text->length + output->row_room <
                   output->bytes.capacity &&
               copy_plain(cursor, *text, *separator->data, mark)) {
        *result = cursor + text->length;
        return ETL_OK;
    }
    return ETL_DETOUR(result, etl_csv_put_slowly, context, output, cursor, *text, *separator, mark,
                      is_forced);
}

EtlStatus etl_csv_field_text(EtlContext *context, const EtlText *text, EtlText *result)
{
    static const char comma[1 + ETL_PADDING] = ",";
    *result = *text;
    if (!needs_quotes(*text, (EtlText){comma, 1}, '"'))
        return ETL_OK;
    char *start = etl_reserve(context, 2 * text->length + 2);
    return start ? etl_keep(context, start, put_quoted(start, *text, '"'), result) : ETL_FAILED;
}
