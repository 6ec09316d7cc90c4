/* The part of a sheet that is read. */
#include "runtime/excel/book.h"

#include "stdlib/moment.h"

enum { LETTERS = 26, ROW_DIGITS = 7 };

/* B2, $B$2, B or 2. What is left out stays as it was. */
static bool take_corner(EtlText *rest, uint32_t *row, uint32_t *column)
{
    uint32_t letters = 0;
    etl_take_byte(rest, '$');
    for (; rest->length > 0 && etl_is_letter(*rest->data); rest->data++, rest->length--)
        if ((letters = letters * LETTERS + (uint32_t)((*rest->data | ' ') - 'a' + 1)) >
            ETL_SHEET_COLUMNS)
            return false;
    if (letters > 0)
        *column = letters - 1;
    etl_take_byte(rest, '$');
    int64_t number;
    if (!etl_take_number(rest, 1, ROW_DIGITS, &number))
        return letters > 0;
    *row = (uint32_t)number;
    return number >= 1 && number <= ETL_SHEET_ROWS;
}

bool etl_range_of(const EtlValue *options, EtlRange *range, EtlError *error)
{
    *range = (EtlRange){1, ETL_SHEET_ROWS, 0, ETL_SHEET_COLUMNS - 1};
    EtlText text = ETL_OPTION_TEXT(options, ETL_OPTION_RANGE, "");
    EtlText rest = text;
    if (text.length > 0 && (!take_corner(&rest, &range->first_row, &range->first_column) ||
                            (etl_take_byte(&rest, ':') &&
                             !take_corner(&rest, &range->last_row, &range->last_column)) ||
                            rest.length > 0 || range->first_row > range->last_row ||
                            range->first_column > range->last_column))
        return etl_error(error,
                         "range: expected cells such as 'B2:F100', 'B2' or 'B:F', found '%.*s'",
                         (int)text.length, text.data);
    range->first_row +=
        (uint32_t)etl_smaller((size_t)etl_option_number(options, ETL_OPTION_SKIP), ETL_SHEET_ROWS);
    return true;
}

bool etl_crop(EtlGrid *grid, size_t from, EtlRange range)
{
    EtlSheetRow *rows = ETL_ITEMS(grid->rows, EtlSheetRow);
    const EtlCell *cells = ETL_ITEMS(grid->cells, EtlCell);
    size_t count = etl_grid_row_count(grid);
    size_t kept = from;
    for (; from < count && rows[from].number <= range.last_row; from++) {
        EtlSheetRow row = rows[from];
        while (row.first < row.end && cells[row.first].column < range.first_column)
            row.first++;
        while (row.first < row.end && cells[row.end - 1].column > range.last_column)
            row.end--;
        if (row.first < row.end && row.number >= range.first_row)
            rows[kept++] = row;
    }
    grid->rows.length = kept * sizeof *rows;
    return from == count;
}
