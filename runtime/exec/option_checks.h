/* The checks behind runtime/options.etl. Each gives back the value that it accepts. */
#ifndef ETL_EXEC_OPTION_CHECKS_H
#define ETL_EXEC_OPTION_CHECKS_H

#include "runtime/abi/context.h"

EtlStatus etl_check_string(EtlContext *context, const EtlText *text, EtlText *result);
EtlStatus etl_check_words(EtlContext *context, const EtlText *text, int64_t least,
                          bool allows_line_ends, EtlText *result);
EtlStatus etl_check_mark(EtlContext *context, const EtlText *text, EtlText *result);
EtlStatus etl_check_encoding(EtlContext *context, const EtlText *name, EtlText *result);

#endif
