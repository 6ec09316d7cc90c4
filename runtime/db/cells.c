#include "runtime/db/cells.h"

#include "stdlib/print.h"

char *etl_put_value(char *cursor, EtlKind kind, const EtlValue *value)
{
    switch (kind) {
    case ETL_INT:
        return etl_put_int(cursor, value->integer);
    case ETL_DECIMAL:
        return etl_put_decimal(cursor, &value->decimal);
    case ETL_FLOAT:
        return etl_put_float(cursor, value->real);
    case ETL_BOOL:
        return etl_put_bool(cursor, value->boolean);
    case ETL_DATE:
        return etl_put_date(cursor, value->integer);
    case ETL_TIME:
        return etl_put_time(cursor, value->integer);
    case ETL_TIMESTAMP:
        return etl_put_timestamp(cursor, value->integer);
    case ETL_TIMESTAMPTZ:
        return etl_put_timestamptz(cursor, value->integer);
    case ETL_TEXT:
    case ETL_BYTES:
        break;
    }
    return cursor;
}

static char *put_spelled(char *cursor, EtlKind kind, const EtlValue *value)
{
    char *start = cursor + sizeof(uint32_t);
    char *end = kind == ETL_TEXT || kind == ETL_BYTES
                    ? mempcpy(start, value->text.data, value->text.length)
                    : etl_put_value(start, kind, value);
    uint32_t length = (uint32_t)(end - start);
    memcpy(cursor, &length, sizeof length);
    *end = '\0';
    return end + 1;
}

bool etl_add_cell(EtlBuffer *cells, EtlKind kind, const EtlValue *value)
{
    bool is_string = !value->is_null && (kind == ETL_TEXT || kind == ETL_BYTES);
    if (!etl_buffer_reserve(cells, ETL_PADDING + (is_string ? value->text.length : 0)))
        return false;
    char *cursor = cells->data + cells->length;
    *cursor++ = (char)(kind | (value->is_null ? ETL_NULL_CELL : 0));
    if (!value->is_null && etl_is_spelled(kind)) {
        cursor = put_spelled(cursor, kind, value);
    } else if (!value->is_null) {
        int64_t bits = kind == ETL_BOOL ? value->boolean : value->integer;
        cursor = mempcpy(cursor, &bits, sizeof bits);
    }
    cells->length = (size_t)(cursor - cells->data);
    return true;
}

bool etl_add_int_cell(EtlBuffer *cells, int64_t integer)
{
    return etl_add_cell(cells, ETL_INT, &(EtlValue){.integer = integer});
}

bool etl_add_string_cell(EtlBuffer *cells, const char *string)
{
    return etl_add_cell(
        cells, ETL_TEXT,
        &(EtlValue){.text = {string, string ? strlen(string) : 0}, .is_null = !string});
}

void etl_renumber_cells(char *row, int64_t number)
{
    memcpy(row + 1, &number, sizeof number);
}

bool etl_encoded_clear(EtlEncoded *encoded)
{
    etl_buffer_clear(&encoded->bytes);
    encoded->starts.length = 0;
    return etl_buffer_reserve(&encoded->bytes, 0) && etl_encoded_end_row(encoded);
}

EtlRows etl_encoded_rows(const EtlEncoded *encoded, int32_t width)
{
    return (EtlRows){encoded->bytes.data, ETL_ITEMS(encoded->starts, size_t),
                     (int64_t)ETL_ITEM_COUNT(encoded->starts, size_t) - 1, width};
}

void etl_encoded_free(EtlEncoded *encoded)
{
    etl_buffer_free(&encoded->bytes);
    etl_buffer_free(&encoded->starts);
}
