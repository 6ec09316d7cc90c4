/* Regular expressions, on PCRE2. */
#ifndef ETL_STDLIB_REGEX_H
#define ETL_STDLIB_REGEX_H

#include "stdlib/context.h"

/* Checks a pattern; the result is the pattern itself. */
EtlStatus etl_regex(EtlContext *context, const EtlText *pattern, EtlText *result);

/* Whether `pattern` matches somewhere in `text`, which must be valid UTF-8. */
EtlStatus etl_regexp_like(EtlContext *context, const EtlText *text, const EtlText *pattern,
                          bool *result);

#endif
