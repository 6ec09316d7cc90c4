/* The end of a flow: a row spelled for its sink, as a chain of calls that move a cursor. */
#include "compiler/check/checker.h"

#include <ctype.h>
#include <string.h>

/* A value that is ready to be written: no longer able to fail, and text if it has a style. */
typedef struct {
    const char *name;
    IrExpr *value;
} Cell;
typedef LIST(Cell) CellList;

typedef struct {
    Checker *checker;
    Span span;
    const Options *options;
    IrExpr *output;
    IrExpr *cursor;
} Writer;

static IrExpr *prepare_value(Checker *checker, const Column *column, IrExpr *value, Type type)
{
    Span span = column->name.span;
    IrExpr *fitted = with_default(
        checker, column,
        convert(checker, make_column(checker, span, value->column), type, CONVERT_EXACTLY));
    if (fitted->kind != IR_COLUMN)
        fitted = make_column(checker, span, add_column(checker, column->name.text, fitted));
    require_not_null(checker, column, fitted);
    Style style = column_style(checker, column, ETL_NONE);
    return style_is_default(style) ? fitted
                                   : make_column(checker, span,
                                                 add_column(checker, column->name.text,
                                                            write_text(checker, fitted, style)));
}

static CellList pick_cells(Checker *checker, ColumnList columns, IrEndpoint *sink)
{
    CellList cells = {0};
    if (columns.count == 0) {
        LIST_EACH (meaning, checker->flow->row) {
            LIST_PUSH(checker->arena, cells, (Cell){meaning->name.text, meaning->value});
            LIST_PUSH(checker->arena, sink->columns,
                      (EtlColumn){.name = meaning->name.text,
                                  .kind = (EtlKind)meaning->value->type.kind});
        }
    }
    Scope written = {0};
    int32_t position = 1;
    LIST_EACH (column, columns) {
        const Meaning *meaning = find_column(checker, column->name);
        if (!meaning)
            continue;
        Type type = column->type ? resolve_type(checker, column->type) : meaning->value->type;
        EtlColumn described = describe_column(checker, column, type, &position);
        add_to_row(checker, &written, column->alias.text ? column->alias : column->name,
                   meaning->value->column);
        LIST_PUSH(checker->arena, sink->columns, described);
        LIST_PUSH(checker->arena, cells,
                  (Cell){described.name, prepare_value(checker, column, meaning->value, type)});
    }
    return cells;
}

static IrExpr *option_or(const Writer *writer, EtlOption option, IrExpr *otherwise)
{
    IrExpr *value = writer->options->values[option];
    if (!value || (value->kind == IR_CONSTANT && value->constant.is_null && !is_invalid(value)))
        return otherwise;
    return value->kind == IR_CONSTANT ? value
                                      : make(writer->checker, IR_COALESCE, otherwise->type,
                                             writer->span, OPERANDS(value, otherwise));
}

static IrExpr *text_option(const Writer *writer, EtlOption option, const char *otherwise)
{
    return option_or(writer, option, make_text(writer->checker, writer->span, otherwise));
}

static void advance(Writer *writer, const char *field, IrExpr *cursor)
{
    writer->cursor =
        make_column(writer->checker, writer->span, add_column(writer->checker, field, cursor));
}

static void put_mark(Writer *writer, IrExpr *mark)
{
    Checker *checker = writer->checker;
    advance(writer, "", CALL("_put_mark", writer->span, writer->cursor, mark));
}

/* A value in its type's own spelling. That of a field is checked and copied rather than printed. */
static IrExpr *put_plain(const Writer *writer, IrExpr *value)
{
    Checker *checker = writer->checker;
    IrColumn *spelling = value->column ? value->column->spelling : NULL;
    return CALL("_put", writer->span, writer->cursor,
                spelling ? make_column(checker, writer->span, spelling) : value);
}

static bool is_never_in_spelling(const IrExpr *mark)
{
    if (!is_known_text(mark))
        return false;
    char first = *mark->constant.text.data;
    return mark->constant.text.length == 0 ||
           (!isalnum((unsigned char)first) && !strchr(" .:+-", first));
}

static void put_csv_row(Writer *writer, CellList cells)
{
    Checker *checker = writer->checker;
    Span span = writer->span;
    IrExpr *separator = text_option(writer, ETL_OPTION_SEPARATOR, ",");
    IrExpr *quote = text_option(writer, ETL_OPTION_QUOTE, "\"");
    IrExpr *null = text_option(writer, ETL_OPTION_NULL, "");
    IrExpr *quotes_all = option_or(writer, ETL_OPTION_QUOTE_ALL, make_bool(checker, span, false));
    bool has_null = writer->options->values[ETL_OPTION_NULL] != NULL;
    bool null_is_safe =
        !has_null || (is_known_text(null) && !strpbrk(null->constant.text.data, "0123456789") &&
                      !strstr("true false NaN -Infinity", null->constant.text.data));
    bool are_plain = is_never_in_spelling(separator) && is_never_in_spelling(quote) &&
                     null_is_safe && quotes_all->kind == IR_CONSTANT &&
                     !quotes_all->constant.boolean;
    LIST_EACH (cell, cells) {
        if (cell > cells.items)
            put_mark(writer, separator);
        IrExpr *written;
        if (are_plain && !type_is_string(cell->value->type)) {
            written = put_plain(writer, cell->value);
        } else {
            size_t locals = checker->locals.count;
            IrExpr *text =
                bind_local(checker, convert(checker, cell->value, TYPE(TEXT), CONVERT_BY_CAST));
            IrExpr *is_forced = has_null ? make(checker, IR_OR, TYPE(BOOL), span,
                                                OPERANDS(quotes_all, CALL("=", span, text, null)))
                                         : quotes_all;
            written = close_locals(checker, locals,
                                   CALL("_csv_put", span, writer->output, writer->cursor, text,
                                        separator, quote, is_forced));
        }
        IrExpr *absent = has_null ? CALL("_put_mark", span, writer->cursor, null) : writer->cursor;
        advance(writer, cell->name,
                make(checker, IR_COALESCE, TYPE(HANDLE), span, OPERANDS(written, absent)));
    }
    put_mark(writer, text_option(writer, ETL_OPTION_NEWLINE, "\n"));
}

static void put_excel_row(Writer *writer, CellList cells)
{
    Checker *checker = writer->checker;
    Span span = writer->span;
    advance(writer, "", CALL("_excel_row_start", span, writer->output, writer->cursor));
    LIST_EACH (cell, cells) {
        IrExpr *column = make_int(checker, span, cell - cells.items);
        IrExpr *written =
            CALL("_excel_cell", span, writer->output, writer->cursor, column, cell->value);
        IrExpr *absent = CALL("_excel_blank", span, writer->output, writer->cursor, column);
        advance(writer, cell->name,
                make(checker, IR_COALESCE, TYPE(HANDLE), span, OPERANDS(written, absent)));
    }
    advance(writer, "", CALL("_excel_row_end", span, writer->output, writer->cursor));
}

static int32_t write_row(Checker *checker, IrEndpoint *sink, const Options *options,
                         ColumnList columns, Span span)
{
    IrFlow *flow = checker->flow->flow;
    int32_t number = (int32_t)flow->sinks.count;
    CellList cells = pick_cells(checker, columns, sink);
    Writer writer = {checker, span, options, CALL("_output", span, make_int(checker, span, number)),
                     NULL};
    writer.output = make_column(checker, span, add_column(checker, "output", writer.output));
    advance(&writer, "", CALL("_row_begin", span, writer.output));
    if (sink->connector == ETL_INTO_EXCEL)
        put_excel_row(&writer, cells);
    else
        put_csv_row(&writer, cells);
    add_node(checker, (IrNode){.span = span,
                               .expr = CALL("_row_end", span, writer.output, writer.cursor),
                               .field = ""});
    LIST_PUSH(checker->arena, flow->sinks, *sink);
    return number;
}

int32_t check_sink(Checker *checker, const Endpoint *syntax)
{
    IrEndpoint sink = {0};
    ColumnList columns = {0};
    bool is_known = find_connector(checker, syntax->name, true, &sink.connector);
    Options options = check_options(checker, is_known ? syntax : NULL, &sink);
    find_shape(checker, syntax, &columns);
    return write_row(checker, &sink, &options, columns, syntax->span);
}

void add_default_sink(Checker *checker, Span span)
{
    IrEndpoint sink = {.connector = ETL_INTO_CSV};
    Options options = check_options(checker, NULL, &sink);
    set_option(checker, &sink, &options, ETL_OPTION_PATH, make_text(checker, span, "-"));
    write_row(checker, &sink, &options, (ColumnList){0}, span);
}
