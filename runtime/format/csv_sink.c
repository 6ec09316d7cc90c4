/* The CSV sink. Generated code spells its rows, with csv_write.c. */
#include "runtime/format/csv_write.h"
#include "runtime/format/file_sink.h"
#include "stdlib/text.h"

enum { COLUMN_ROOM = ETL_VALUE_ROOM + ETL_LANES };

static bool add_name(EtlContext *context, EtlOutput *header, const char *name,
                     const EtlValue *options)
{
    EtlText separator = ETL_OPTION_TEXT(options, ETL_OPTION_SEPARATOR, ",");
    EtlText quote = ETL_OPTION_TEXT(options, ETL_OPTION_QUOTE, "\"");
    bool is_forced = etl_option_switch(options, ETL_OPTION_QUOTE_ALL, false);
    EtlText text;
    char *cursor;
    if (etl_keep_copy(context, name, strlen(name), &text) != ETL_OK ||
        etl_output_extend(context, header, NULL, 0, &cursor) != ETL_OK)
        return false;
    if (header->bytes.length > 0)
        cursor = etl_copy(cursor, separator);
    if (etl_csv_put(context, header, cursor, &text, &separator, &quote, is_forced, &cursor) !=
        ETL_OK)
        return false;
    header->bytes.length = (size_t)(cursor - header->bytes.data);
    return true;
}

static bool make_header(const EtlOpening *opening, EtlOutput *header, EtlError *error)
{
    EtlContext context = {0};
    bool is_made = true;
    for (int32_t column = 0; is_made && column < opening->endpoint->column_count; column++)
        is_made =
            add_name(&context, header, opening->endpoint->columns[column].name, opening->options);
    if (!is_made) {
        char message[ETL_MESSAGE_SIZE];
        etl_failure_message(&context, false, message);
        etl_error(error, "%s: header: %s", opening->options[ETL_OPTION_PATH].text.data, message);
    }
    etl_context_free(&context);
    EtlText newline = ETL_OPTION_TEXT(opening->options, ETL_OPTION_NEWLINE, "\n");
    return is_made && (etl_buffer_add_text(&header->bytes, newline) || etl_error_memory(error));
}

static bool check_dialect(const EtlValue *options, EtlError *error)
{
    EtlText separator = ETL_OPTION_TEXT(options, ETL_OPTION_SEPARATOR, ",");
    EtlText quote = ETL_OPTION_TEXT(options, ETL_OPTION_QUOTE, "\"");
    EtlText null = ETL_OPTION_TEXT(options, ETL_OPTION_NULL, "");
    if ((quote.length > 0 && (etl_find(separator, quote) || etl_find(null, quote))) ||
        etl_find(null, separator))
        return etl_error(
            error, "%s: the separator, the quote and the text for NULL must not hold each other",
            options[ETL_OPTION_PATH].text.data);
    return true;
}

static void *open_csv(const EtlOpening *opening, EtlError *error)
{
    EtlOutput header = {.row_room = COLUMN_ROOM};
    void *sink = NULL;
    if (check_dialect(opening->options, error) &&
        (!etl_option_switch(opening->options, ETL_OPTION_HEADER, true) ||
         make_header(opening, &header, error)))
        sink = etl_file_sink_open(opening, etl_buffer_text(&header.bytes), COLUMN_ROOM, error);
    etl_buffer_free(&header.bytes);
    return sink;
}

const EtlSinkType etl_csv_sink = ETL_FILE_SINK(open_csv);
