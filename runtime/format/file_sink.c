#include "runtime/format/file_sink.h"

#include "runtime/io/target.h"

#include <stdlib.h>

typedef struct {
    EtlTarget target;
    EtlBuffer header; /* until it has been written */
    size_t row_room;
} FileSink;

void *etl_file_sink_open(const EtlOpening *opening, EtlText header, size_t column_room,
                         EtlError *error)
{
    FileSink *sink = calloc(1, sizeof *sink);
    if (!sink || !etl_buffer_add_text(&sink->header, header)) {
        free(sink);
        etl_error_memory(error);
        return NULL;
    }
    sink->row_room = ((size_t)opening->endpoint->column_count + 1) * column_room;
    const char *path = opening->options[ETL_OPTION_PATH].text.data;
    if (etl_target_open(&sink->target, path, opening->endpoint->is_private, error))
        return sink;
    etl_file_sink_close(sink);
    return NULL;
}

const char *etl_file_sink_place(const void *sink)
{
    const EtlTarget *target = &((const FileSink *)sink)->target;
    return target->path ? target->path : target->name;
}

size_t etl_file_sink_row_room(const void *sink)
{
    return ((const FileSink *)sink)->row_room;
}

static bool write_header(FileSink *sink, EtlError *error)
{
    EtlText header = etl_buffer_text(&sink->header);
    sink->header.length = 0;
    return etl_target_write(&sink->target, header, error);
}

bool etl_file_sink_write(void *sink, const EtlOutput *output, EtlError *error)
{
    return write_header(sink, error) &&
           etl_target_write(&((FileSink *)sink)->target, etl_buffer_text(&output->bytes), error);
}

bool etl_file_sink_prepare(void *sink, EtlError *error)
{
    return write_header(sink, error) && etl_target_prepare(&((FileSink *)sink)->target, error);
}

bool etl_file_sink_commit(void *sink, EtlError *error)
{
    return etl_target_commit(&((FileSink *)sink)->target, error);
}

void etl_file_sink_close(void *sink)
{
    FileSink *file = sink;
    etl_target_close(&file->target);
    etl_buffer_free(&file->header);
    free(file);
}
