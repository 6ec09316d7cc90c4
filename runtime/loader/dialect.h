/* OBLOADER's flags as the options of a source. */
#ifndef ETL_LOADER_DIALECT_H
#define ETL_LOADER_DIALECT_H

#include "runtime/abi/context.h"
#include "runtime/loader/flags.h"

/* ETL_FLAG_CSV, _CUT, _POS or _SQL; ETL_FLAG_COUNT unless exactly one was given. */
EtlFlag etl_format_flag(const EtlFlags *flags);

/* Sets every option but the path. Their texts are kept in the context. */
bool etl_set_dialect(EtlContext *context, const EtlFlags *flags, bool is_oracle, EtlValue *options,
                     EtlError *error);

#endif
