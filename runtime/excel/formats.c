#include "runtime/excel/formats.h"

enum { ID_LIMIT = 1 << 20 };

/* The ids from 27 up are those of East Asian and Thai editions. */
static EtlCellKind built_in_kind(uint32_t id)
{
    static const struct {
        uint32_t first, last;
        EtlCellKind kind;
    } runs[] = {{14, 17, ETL_CELL_DATE},     {18, 21, ETL_CELL_TIME}, {22, 22, ETL_CELL_DATE},
                {27, 31, ETL_CELL_DATE},     {32, 33, ETL_CELL_TIME}, {34, 36, ETL_CELL_DATE},
                {46, 46, ETL_CELL_DURATION}, {45, 47, ETL_CELL_TIME}, {50, 58, ETL_CELL_DATE},
                {71, 81, ETL_CELL_DATE}};
    for (size_t index = 0; index < ETL_COUNT(runs); index++)
        if (id >= runs[index].first && id <= runs[index].last)
            return runs[index].kind;
    return ETL_CELL_NUMBER;
}

/* [h], [mm] and the like, as against a colour, a condition or a locale. */
static bool counts_elapsed(EtlText inside)
{
    for (size_t at = 0; at < inside.length; at++)
        if (!strchr("hms", inside.data[at] | ' ') || inside.data[at] != inside.data[0])
            return false;
    return inside.length > 0;
}

static EtlCellKind kind_of_code(EtlText code)
{
    bool has_date = false;
    bool has_clock = false;
    bool has_m = false; /* months, unless there is a clock */
    for (size_t at = 0; at < code.length && code.data[at] != ';'; at++) {
        char byte = code.data[at];
        if (byte == '"' || byte == '[') {
            const char *inside = code.data + at + 1;
            const char *close = memchr(inside, byte == '[' ? ']' : '"', code.length - at - 1);
            if (!close)
                break;
            if (byte == '[' && counts_elapsed(etl_span(inside, close)))
                return ETL_CELL_DURATION;
            at = (size_t)(close - code.data);
        } else if (byte == '\\' || byte == '_' || byte == '*') {
            at++;
        } else if (etl_is_letter(byte)) {
            byte |= ' ';
            has_date |= byte == 'y' || byte == 'd';
            has_clock |= byte == 'h' || byte == 's';
            has_m |= byte == 'm';
        }
    }
    if (has_clock && !has_date)
        return ETL_CELL_TIME;
    return has_date || has_m ? ETL_CELL_DATE : ETL_CELL_NUMBER;
}

bool etl_formats_define(EtlFormats *formats, uint32_t id, EtlText code)
{
    EtlBuffer *defined = &formats->defined;
    if (id >= ID_LIMIT)
        return true;
    if (id >= defined->length) {
        size_t more = id + 1 - defined->length;
        if (!etl_buffer_reserve(defined, more))
            return false;
        memset(defined->data + defined->length, 0, more);
        defined->length += more;
    }
    defined->data[id] = (char)(kind_of_code(code) + 1);
    return true;
}

bool etl_formats_add_style(EtlFormats *formats, uint32_t id)
{
    bool is_defined = id < formats->defined.length && formats->defined.data[id] != 0;
    char kind = (char)(is_defined ? formats->defined.data[id] - 1 : (int)built_in_kind(id));
    return etl_buffer_add(&formats->styles, &kind, 1);
}

void etl_formats_free(EtlFormats *formats)
{
    etl_buffer_free(&formats->defined);
    etl_buffer_free(&formats->styles);
}
