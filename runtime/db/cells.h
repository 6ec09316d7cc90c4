/* Values on their way to a database, packed one after another. They are bound to statements, and
 * never become SQL. */
#ifndef ETL_DB_CELLS_H
#define ETL_DB_CELLS_H

#include "runtime/exec/step.h"

/* A cell is its kind, then eight bytes for an int, a bool or a float. Any other is its length, its
 * bytes or own spelling, and a NUL. */
typedef struct {
    EtlKind kind;
    bool is_null;
    union {
        int64_t integer;
        double real;
        EtlText text; /* not padded */
    };
} EtlCell;

enum { ETL_NULL_CELL = 0x80 };

static inline bool etl_is_spelled(EtlKind kind)
{
    return kind != ETL_INT && kind != ETL_BOOL && kind != ETL_FLOAT;
}

/* Reads a cell, and moves past it. */
static inline EtlCell etl_next_cell(const char **cursor)
{
    uint8_t tag = (uint8_t)*(*cursor)++;
    EtlCell cell = {.kind = (EtlKind)(tag & ~ETL_NULL_CELL), .is_null = tag & ETL_NULL_CELL};
    if (cell.is_null)
        return cell;
    if (!etl_is_spelled(cell.kind)) {
        memcpy(&cell.integer, *cursor, sizeof cell.integer);
        *cursor += sizeof cell.integer;
        return cell;
    }
    uint32_t length;
    memcpy(&length, *cursor, sizeof length);
    cell.text = (EtlText){*cursor + sizeof length, length};
    *cursor = cell.text.data + length + 1;
    return cell;
}

/* Writes the own spelling of a value that is neither text nor bytes; see stdlib/print.h. */
char *etl_put_value(char *cursor, EtlKind kind, const EtlValue *value);

/* Each is false if memory runs out. A decimal is in `decimal`. */
bool etl_add_cell(EtlBuffer *cells, EtlKind kind, const EtlValue *value);
bool etl_add_int_cell(EtlBuffer *cells, int64_t integer);
/* A NULL string is a NULL. */
bool etl_add_string_cell(EtlBuffer *cells, const char *string);

/* Overwrites the int that a row starts with. */
void etl_renumber_cells(char *row, int64_t number);

/* Rows of `width` values each, in cells or else in a driver's own form. */
typedef struct {
    const char *bytes;
    const size_t *starts; /* count + 1 of them */
    int64_t count;
    int32_t width;
} EtlRows;

/* What a statement with no parameters runs on. */
#define ETL_ONCE ((EtlRows){"", (const size_t[]){0, 0}, 1, 0})
#define ETL_ONE_ROW(cells, width) \
    ((EtlRows){(cells).data, (const size_t[]){0, (cells).length}, 1, width})

static inline EtlRows etl_some_rows(EtlRows rows, int64_t first, int64_t count)
{
    return (EtlRows){rows.bytes, rows.starts + first, count, rows.width};
}

static inline EtlText etl_row_bytes(EtlRows rows, int64_t row)
{
    return (EtlText){rows.bytes + rows.starts[row], rows.starts[row + 1] - rows.starts[row]};
}

bool etl_encoded_clear(EtlEncoded *encoded);
/* Makes a row of the bytes since the last one. */
static inline bool etl_encoded_end_row(EtlEncoded *encoded)
{
    return etl_buffer_add(&encoded->starts, &encoded->bytes.length, sizeof(size_t));
}

EtlRows etl_encoded_rows(const EtlEncoded *encoded, int32_t width);
void etl_encoded_free(EtlEncoded *encoded);

#endif
