/* `on error keep`. The errors of a row are gathered in a column, since a row may be copied, or wait
 * in a store, before it gets to the handler. Each store has room for that column, which goes unused
 * unless a `keep` follows. */
#include "compiler/check/relations.h"

IrExpr *offer_errors(Checker *checker, Span span)
{
    IrColumn *column = add_column(checker, "errors", make_text(checker, span, ""));
    column->definition->errors = ERRORS_LEAVE;
    return make_column(checker, span, column);
}

/* A field that is kept as NULL must fail once only, so its spelling now comes from its value. */
static void keep_node(Checker *checker, IrNode *node, IrHandler *handler)
{
    IrColumn *column = node->column;
    node->handler = handler;
    if (column->spelling)
        column->spelling->definition->expr =
            convert(checker, make_column(checker, node->span, column), TYPE(TEXT), CONVERT_BY_CAST);
}

static IrExpr *follow_node(Checker *checker, IrNode *node, IrHandler *handler, IrExpr *errors)
{
    Span span = errors->span;
    IrErrors role = node->errors;
    node->errors = ERRORS_PASS;
    if (role == ERRORS_LEAVE)
        node->expr = errors;
    if (role == ERRORS_ARRIVE)
        return CALL("concat", span, errors,
                    CALL("nvl", span, make_column(checker, span, node->column),
                         make_text(checker, span, "")));
    if (node->handler || !node->is_value)
        return errors;
    keep_node(checker, node, handler);
    return node->expr->summary.can_fail
               ? CALL("_add_kept", span, errors, make_int(checker, span, handler->index))
               : errors;
}

/* Gives the errors of a row at the chain's end. */
static IrExpr *keep_in_chain(Checker *checker, IrChain *chain, IrHandler *handler, Span span)
{
    FlowState *main = checker->flow;
    checker->flow = &(FlowState){.chain = chain};
    IrNodeList nodes = chain->nodes;
    chain->nodes = (IrNodeList){0};
    IrExpr *errors = make_text(checker, span, "");
    LIST_EACH (node, nodes) {
        LIST_PUSH(checker->arena, chain->nodes, *node);
        IrExpr *more = follow_node(checker, *node, handler, errors);
        if (more == errors)
            continue;
        errors = as_column(checker, "errors", more);
        errors->column->definition->is_value = false;
        errors->column->definition->is_optional = true;
    }
    checker->flow = main;
    return errors;
}

void keep_errors(Checker *checker, IrHandler *handler, Span span)
{
    FlowState *flow = checker->flow;
    LIST_EACH (pass, flow->lineage.passes)
        keep_in_chain(checker, &(*pass)->chain, handler, span);
    IrExpr *errors = keep_in_chain(checker, flow->chain, handler, span);
    static const char *const names[] = {"error_count", "error_fields", "error_text"};
    IrExpr *values[] = {CALL("_kept_count", span, errors),
                        CALL("_kept_list", span, errors, make_bool(checker, span, false)),
                        CALL("_kept_list", span, errors, make_bool(checker, span, true))};
    for (size_t index = 0; index < ETL_COUNT(names); index++)
        add_to_row(checker, &flow->row, name_from_string(checker->compilation, names[index], span),
                   add_column(checker, names[index], values[index]));
}
