/* How values look to generated code, the standard library and the runtime. */
#ifndef ETL_ABI_VALUE_H
#define ETL_ABI_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ETL_COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    /* Every text is followed by this many readable bytes, and every place that text is written to
     * by this many writable ones, so that a short copy or comparison is one vector operation. */
    ETL_PADDING = 64,
    ETL_RECORD_LIMIT_MIB = 128,
    ETL_RECORD_LIMIT = ETL_RECORD_LIMIT_MIB << 20, /* bytes in a record, and so in a value */
    ETL_COLUMN_LIMIT = 10000,
    ETL_DECIMAL_DIGITS = 38,
    ETL_NARROW_DIGITS = 18, /* a decimal column of this precision is held in 64 bits */
};

#define ETL_TYPES(X)          \
    X(TEXT, "text")           \
    X(BYTES, "bytes")         \
    X(INT, "int")             \
    X(DECIMAL, "decimal")     \
    X(FLOAT, "float")         \
    X(BOOL, "bool")           \
    X(DATE, "date")           \
    X(TIME, "time")           \
    X(TIMESTAMP, "timestamp") \
    X(TIMESTAMPTZ, "timestamptz")

typedef enum {
#define AS_ENUM(id, word) ETL_##id,
    ETL_TYPES(AS_ENUM)
#undef AS_ENUM
} EtlKind;

/* Text (valid UTF-8) or bytes. It owns nothing: it points into a block of input, a context's
 * scratch memory or the program's constants, and is valid for as long as its row is. */
typedef struct {
    const char *data;
    size_t length;
} EtlText;

typedef __int128 EtlUnits;

/* units / 10^scale, where |units| < 10^38 and 0 <= scale <= 38. */
typedef struct {
    EtlUnits units;
    int64_t scale;
} EtlDecimal;

/* A value in memory. `integer` also holds a date (days since 1970-01-01), a time (microseconds
 * since midnight), a timestamp (microseconds since 1970-01-01) and the units of a narrow decimal.
 */
typedef struct {
    union {
        int64_t integer;
        double real;
        bool boolean;
        EtlText text;
        EtlDecimal decimal;
    };
    bool is_null;
} EtlValue;

typedef enum {
    ETL_OK,
    ETL_NULL,   /* the result is NULL */
    ETL_FAILED, /* the context's `failure` says why */
} EtlStatus;

#endif
