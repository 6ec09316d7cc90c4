/* Joins. Each row becomes its candidates and then a blank; the condition is computed on those like
 * any expression, and a carry keeps what the kind of join wants. */
#include "compiler/check/checker.h"

void qualify(Checker *checker, const Endpoint *syntax, Scope columns)
{
    if (syntax->aliases.count > 1)
        refuse(checker, syntax->aliases.items[1].span,
               "`as` gives this source one name; `rename` names its columns");
    if (syntax->aliases.count != 1)
        return;
    LIST_EACH (column, columns)
        LIST_PUSH(checker->arena, checker->flow->qualified,
                  (Qualified){syntax->aliases.items[0], *column});
}

static IrExpr *check_using(Checker *checker, const Stage *stage, Scope left, Scope right)
{
    IrExpr *test = make_bool(checker, stage->span, true);
    LIST_EACH (name, stage->names) {
        const Meaning *one = scope_find(left, *name);
        const Meaning *other = scope_find(right, *name);
        if (!one || !other)
            return checker->flow->is_row_unknown
                       ? make_invalid(checker, name->span)
                       : refuse(checker, name->span, "the %s side has no column '%s'",
                                one ? "right" : "left", name->text);
        test = make(
            checker, IR_AND, TYPE(BOOL), name->span,
            OPERANDS(test, apply_operator(checker, "=", name->span, one->value, other->value)));
    }
    return test;
}

/* A default is for a NULL that the other side has, and not for the lack of a row. */
static void clear_blanks(Checker *checker, ColumnList columns, Scope right, IrColumn *blank)
{
    for (size_t index = 0; index < right.count && right.count == columns.count; index++) {
        IrExpr **value = &right.items[index].value;
        Span span = (*value)->span;
        if (column_attribute(&columns.items[index], ATTRIBUTE_DEFAULT))
            *value = make_column(
                checker, span,
                add_column(checker, right.items[index].name.text,
                           make(checker, IR_CASE, (*value)->type, span,
                                OPERANDS(make_column(checker, span, blank),
                                         make_null(checker, (*value)->type, span), *value))));
    }
}

static Scope ask_query(Checker *checker, const Stage *stage, IrColumn *blank)
{
    Access access = check_access(checker, stage->endpoint, ETL_STEP_QUERY, ETL_OPTION_SQL);
    IrExprList arguments = check_exprs(checker, access.rest);
    pass_variables(checker, &access, arguments, stage->span);
    IrStep *step = new_step(checker, &access);
    step->own = blank;
    LIST_EACH (argument, arguments)
        add_argument(checker, step, "", *argument);
    ColumnList columns;
    checker->flow->is_row_unknown |=
        !find_database_shape(checker, stage->endpoint, &access, &columns);
    checker->flow->blank = blank;
    Scope right = add_step(checker, step, stage->span, columns);
    checker->flow->blank = NULL;
    clear_blanks(checker, columns, right, blank);
    return right;
}

void check_join(Checker *checker, const Stage *stage)
{
    static const uint8_t keeps[] = {[JOIN_INNER] = ETL_KEEP_FIRST_MATCH | ETL_KEEP_LATER_MATCHES,
                                    [JOIN_LEFT] = ETL_KEEP_FIRST_MATCH | ETL_KEEP_LATER_MATCHES |
                                                  ETL_KEEP_UNMATCHED,
                                    [JOIN_CROSS] = ETL_KEEP_FIRST_MATCH | ETL_KEEP_LATER_MATCHES,
                                    [JOIN_SEMI] = ETL_KEEP_FIRST_MATCH,
                                    [JOIN_ANTI] = ETL_KEEP_UNMATCHED};
    FlowState *flow = checker->flow;
    Span span = stage->span;
    if (!name_is(stage->endpoint->name, "query") || !keeps[stage->join]) {
        refuse(checker, span, "only a query can be joined, and not by a right or a full join");
        flow->is_row_unknown = true;
        return;
    }
    if ((stage->join == JOIN_CROSS) == (stage->value || stage->names.count > 0))
        refuse(checker, span,
               stage->join == JOIN_CROSS
                   ? "a cross join has no condition"
                   : "expected `using (columns)` or `on condition` after the join's source");
    IrColumn *blank = new_column(checker, "blank", TYPE(BOOL));
    Scope right = ask_query(checker, stage, blank);
    Scope left = flow->row;
    size_t qualified = flow->qualified.count;
    qualify(checker, stage->endpoint, right);
    LIST_EACH (column, right)
        if (!scope_find(left, column->name))
            add_to_row(checker, &flow->row, column->name, column->value->column);
    left.items = flow->row.items;
    IrExpr *test = stage->value ? check_condition(checker, stage->value)
                                : check_using(checker, stage, left, right);
    IrColumn *matches = add_column(
        checker, "",
        make(checker, IR_CASE, TYPE(BOOL), span,
             OPERANDS(make_column(checker, span, blank), make_bool(checker, span, false), test)));
    matches->definition->is_value = false;
    add_node(checker, (IrNode){.kind = NODE_CARRY,
                               .span = span,
                               .from = matches,
                               .blank = blank,
                               .carry = {.kind = ETL_CARRY_MATCH, .keeps = keeps[stage->join]}});
    if (stage->join == JOIN_SEMI || stage->join == JOIN_ANTI) {
        flow->row.count = left.count;
        flow->qualified.count = qualified;
    }
}
