/* The sources and sinks, and their options: declared here once, for the checker and the runtime. */
#ifndef ETL_ABI_OPTIONS_H
#define ETL_ABI_OPTIONS_H

#include "runtime/abi/value.h"

/* X(id, name, the runtime's EtlSourceType) */
#define ETL_SOURCES(X)                \
    X(CSV, "csv", etl_csv_source)     \
    X(FIXED, "fixed", etl_fixed_source) \
    X(RANGE, "range", etl_range_source)

/* X(id, name, the runtime's EtlSinkType) */
#define ETL_SINKS(X) X(CSV, "csv", etl_csv_sink)

typedef enum {
#define AS_SOURCE(id, name, symbol) ETL_FROM_##id,
#define AS_SINK(id, name, symbol) ETL_INTO_##id,
    ETL_SOURCES(AS_SOURCE) ETL_SINKS(AS_SINK)
#undef AS_SOURCE
#undef AS_SINK
} EtlConnector;

#define ETL_FROM(id) (1U << ETL_FROM_##id)
#define ETL_INTO(id) (1U << ETL_INTO_##id)
#define ETL_FROM_TEXT (ETL_FROM(CSV) | ETL_FROM(FIXED))
#define ETL_INTO_TEXT ETL_INTO(CSV)

/* X(id, name, check, the connectors that take it)
 * The check is a function in runtime/options.etl: its parameter is the option's type, and it refuses
 * a bad value, while compiling if it can. Options with no name are given by position or implied. */
#define ETL_OPTIONS(X)                                                                  \
    X(PATH, "", "_path", 0)                                                             \
    X(FIRST, "", "_number", 0)                                                          \
    X(LAST, "", "_number", 0)                                                           \
    X(EMPTY, "", "_words", 0) \
    X(TRIM, "", "_switch", 0) \
    X(SEPARATOR, "separator", "_separator", ETL_FROM(CSV) | ETL_INTO(CSV))              \
    X(QUOTE, "quote", "_mark", ETL_FROM(CSV) | ETL_INTO(CSV))                           \
    X(QUOTE_ALL, "quote_all", "_switch", ETL_INTO(CSV))                                 \
    X(ESCAPE, "escape", "_mark", ETL_FROM(CSV))                                         \
    X(HEADER, "header", "_switch", ETL_FROM_TEXT | ETL_INTO_TEXT)                       \
    X(NULL, "null", "_words", ETL_FROM(CSV) | ETL_INTO(CSV))                            \
    X(COMMENT, "comment", "_words", ETL_FROM(CSV))                                      \
    X(NEWLINE, "newline", "_newline", ETL_FROM(CSV) | ETL_INTO_TEXT)                    \
    X(EXTRA_FIELDS, "extra_fields", "_ignore_or_error", ETL_FROM_TEXT)                  \
    X(MISSING_FIELDS, "missing_fields", "_null_or_error", ETL_FROM_TEXT)                \
    X(RECORD_LENGTH, "record_length", "_length", ETL_FROM(FIXED))                       \
    X(UNIT, "unit", "_char_or_byte", ETL_FROM(FIXED))                                   \
    X(ENCODING, "encoding", "_encoding", ETL_FROM_TEXT)                                 \
    X(SKIP, "skip", "_count", ETL_FROM_TEXT)                                            \
    X(SKIP_EMPTY, "skip_empty", "_switch", ETL_FROM_TEXT)                               \
    X(LENIENT_DATES, "lenient_dates", "_switch", ETL_FROM_TEXT)

typedef enum {
#define AS_ENUM(id, name, check, connectors) ETL_OPTION_##id,
    ETL_OPTIONS(AS_ENUM)
#undef AS_ENUM
        ETL_OPTION_COUNT
} EtlOption;

/* A connector's options are ETL_OPTION_COUNT values in a row, NULL where one was not given.
 * A list is one text in which a NUL ends each item. */

static inline bool etl_option_switch(const EtlValue *options, EtlOption option, bool otherwise)
{
    return options[option].is_null ? otherwise : options[option].boolean;
}

static inline int64_t etl_option_number(const EtlValue *options, EtlOption option)
{
    return options[option].is_null ? 0 : options[option].integer;
}

/* `otherwise` is a literal of at most one character. */
#define ETL_OPTION_TEXT(options, option, otherwise)                        \
    __extension__({                                                        \
        static const char padded[1 + ETL_PADDING] = {otherwise};           \
        (options)[option].is_null ? (EtlText){padded, sizeof(otherwise) - 1} \
                                  : (options)[option].text;                \
    })

#endif
