/* A loader's source, whose format the command line chooses. All of them end in the same index. */
#include "runtime/format/text_source.h"
#include "runtime/loader/flags.h"

static void *open_chosen(const EtlOpening *opening, EtlError *error)
{
    int64_t format = opening->options[ETL_OPTION_FORMAT].integer;
    const EtlSourceType *type = format == ETL_FLAG_POS   ? &etl_fixed_source
                                : format == ETL_FLAG_SQL ? &etl_inserts_source
                                                         : &etl_csv_source;
    return type->open(opening, error);
}

const EtlSourceType etl_loader_source = ETL_TEXT_SOURCE(open_chosen);
