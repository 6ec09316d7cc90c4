/* The sink of JSON Lines. Generated code spells its rows, with json_write.c. */
#include "runtime/format/file_sink.h"

static void *open_jsonl(const EtlOpening *opening, EtlError *error)
{
    return etl_file_sink_open(opening, NULL, error);
}

const EtlSinkType etl_jsonl_sink = ETL_FILE_SINK(open_jsonl);
