/* Flows and their stages. */
#include "compiler/check/checker.h"

#include <string.h>

/* A bare column is the same column under another name. */
static IrColumn *compute(Checker *checker, Name name, const Expr *expr)
{
    IrExpr *value = check_expr(checker, expr);
    return value->kind == IR_COLUMN ? value->column : add_column(checker, name.text, value);
}

static void check_set(Checker *checker, const Stage *stage)
{
    LIST_EACH (binding, stage->bindings)
        put_in_row(checker, binding->name, compute(checker, binding->name, binding->value));
}

/* A column keeps the name that it was declared with; anything else is named by its source text. */
static Name selected_name(Checker *checker, const Binding *binding)
{
    const Expr *expr = binding->value;
    if (binding->name.text)
        return binding->name;
    const Meaning *column =
        expr->kind == EXPR_NAME ? scope_find(checker->flow->row, expr->name) : NULL;
    if (column && !expr->qualifier.text)
        return (Name){column->name.text, column->name.key, expr->span};
    return expr->kind == EXPR_NAME
               ? expr->name
               : name_make(checker->compilation, span_text(expr->span), expr->span);
}

static void check_select(Checker *checker, const Stage *stage)
{
    FlowState *flow = checker->flow;
    Scope row = {0};
    bool has_star = false;
    LIST_EACH (binding, stage->bindings) {
        if (binding->value) {
            Name name = selected_name(checker, binding);
            add_to_row(checker, &row, name, compute(checker, name, binding->value));
            continue;
        }
        has_star = true;
        LIST_EACH (meaning, flow->row)
            add_to_row(checker, &row, (Name){meaning->name.text, meaning->name.key, binding->span},
                       meaning->value->column);
    }
    flow->row = row;
    flow->is_row_unknown &= has_star;
}

static void check_drop(Checker *checker, const Stage *stage)
{
    Scope *row = &checker->flow->row;
    LIST_EACH (name, stage->names) {
        Meaning *dropped = find_column(checker, *name);
        if (dropped)
            memmove(dropped, dropped + 1,
                    (size_t)(row->items + --row->count - dropped) * sizeof *dropped);
    }
    if (row->count == 0 && !checker->flow->is_row_unknown)
        refuse(checker, stage->span, "this leaves the row with no columns");
}

/* All at once, so that two columns can swap names. */
static void check_rename(Checker *checker, const Stage *stage)
{
    Scope old = checker->flow->row;
    Name *names = ARENA_ARRAY(checker->arena, Name, old.count);
    LIST_EACH (binding, stage->bindings) {
        const Meaning *renamed = find_column(checker, binding->value->name);
        if (renamed && names[renamed - old.items].text)
            refuse(checker, binding->value->span, "'%s' is renamed twice", renamed->name.text);
        if (renamed)
            names[renamed - old.items] = binding->name;
        else
            checker->flow->is_row_unknown = true;
    }
    checker->flow->row = (Scope){0};
    for (size_t index = 0; index < old.count; index++) {
        Name kept = {old.items[index].name.text, old.items[index].name.key, stage->span};
        add_to_row(checker, &checker->flow->row, names[index].text ? names[index] : kept,
                   old.items[index].value->column);
    }
}

static void check_fill(Checker *checker, const Stage *stage)
{
    LIST_EACH (name, stage->names) {
        Meaning *filled = find_column(checker, *name);
        if (!filled)
            continue;
        filled->value->column->definition->is_optional = false;
        filled->value =
            make_column(checker, name->span,
                        add_carry(checker, ETL_CARRY_FILL, name->span, filled->value->column));
    }
}

static void check_limit(Checker *checker, const Stage *stage)
{
    FlowState *flow = checker->flow;
    int32_t variable = checker->program->variable_count;
    checker->program->variable_count += 2;
    checker->flow = NULL;
    const Expr *bounds[] = {stage->value, stage->second};
    for (int32_t index = 0; index < 2; index++) {
        IrExpr *bound =
            bounds[index] ? check_expr(checker, bounds[index]) : make_int(checker, stage->span, 0);
        assign_variable(
            checker, variable + index, index == 0 ? "limit" : "offset",
            CALL("_count", bound->span, convert(checker, bound, TYPE(INT), CONVERT_IMPLICITLY)));
    }
    checker->flow = flow;
    EtlCarry carry = {.kind = ETL_CARRY_LIMIT, .count = variable, .ends_input = !flow->has_effects};
    add_node(checker, (IrNode){.kind = NODE_CARRY, .span = stage->span, .carry = carry});
}

static void check_check(Checker *checker, const Stage *stage)
{
    IrExpr *test = check_condition(checker, stage->value);
    EtlText spelling = span_text(stage->value->span);
    IrExpr *message = make_text(
        checker, stage->span,
        arena_format(checker->arena, "check failed: %.*s", (int)spelling.length, spelling.data));
    if (stage->second)
        message = make(checker, IR_COALESCE, TYPE(TEXT), stage->span,
                       OPERANDS(convert(checker, check_expr(checker, stage->second), TYPE(PRINTED),
                                        CONVERT_IMPLICITLY),
                                message));
    add_check(checker, "", test, message);
}

static void check_apply(Checker *checker, const Stage *stage, const Module *control)
{
    if (control)
        apply_control_to_row(checker, control, stage->span);
    else
        checker->flow->is_row_unknown = true;
}

static void check_stage(Checker *checker, const Stage *stage)
{
    switch (stage->kind) {
    case STAGE_INVALID:
        checker->flow->is_row_unknown = true;
        break;
    case STAGE_SET:
        check_set(checker, stage);
        break;
    case STAGE_SELECT:
        check_select(checker, stage);
        break;
    case STAGE_DROP:
        check_drop(checker, stage);
        break;
    case STAGE_RENAME:
        check_rename(checker, stage);
        break;
    case STAGE_FILL:
        check_fill(checker, stage);
        break;
    case STAGE_WHERE:
        add_node(checker, (IrNode){.kind = NODE_FILTER,
                                   .span = stage->span,
                                   .expr = check_condition(checker, stage->value),
                                   .field = ""});
        break;
    case STAGE_LIMIT:
        check_limit(checker, stage);
        break;
    case STAGE_CHECK:
        check_check(checker, stage);
        break;
    case STAGE_APPLY:
        check_apply(checker, stage, load_control(checker, stage->value));
        break;
    case STAGE_PARSE:
        check_parse(checker, stage);
        break;
    case STAGE_INTO:
        check_sink(checker, stage->endpoint, stage->returning);
        break;
    case STAGE_UPSERT:
    case STAGE_UPDATE:
    case STAGE_DELETE:
        check_change(checker, stage);
        break;
    case STAGE_CALL:
        check_call_stage(checker, stage);
        break;
    case STAGE_JOIN:
        check_join(checker, stage);
        break;
    case STAGE_ON_ERROR:
        check_handler(checker, stage);
        break;
    }
}

static void check_stages(Checker *checker, const Flow *flow);

static Scope check_stream_arguments(Checker *checker, const Endpoint *call,
                                    const Declaration *stream)
{
    ColumnList parameters = stream->statement->columns;
    if (call->arguments.count != parameters.count || call->columns.count > 0 || call->schema.text)
        refuse(checker, call->span, "the stream '%s' takes %zu arguments, and no columns",
               call->name.text, parameters.count);
    FlowState *flow = checker->flow;
    checker->flow = NULL;
    Scope scope = {0};
    for (size_t index = 0; index < parameters.count; index++) {
        const Binding *argument =
            index < call->arguments.count ? &call->arguments.items[index] : NULL;
        Name name = parameters.items[index].name;
        LIST_EACH (named, call->arguments)
            argument = named->name.key == name.key ? named : argument;
        IrExpr *value =
            argument ? check_expr(checker, argument->value) : make_invalid(checker, call->span);
        if (argument && argument->name.text && argument->name.key != name.key)
            value =
                refuse(checker, argument->name.span, "expected the argument '%s' here", name.text);
        value = convert(checker, value, stream->parameters.items[index], CONVERT_IMPLICITLY);
        LIST_PUSH(checker->arena, scope,
                  (Meaning){name, value->kind == IR_CONSTANT
                                      ? value
                                      : assign_variable(checker, ETL_NONE, name.text, value)});
    }
    checker->flow = flow;
    return scope;
}

/* A stream is a flow's beginning with a name: its stages are added where it is used. */
static void expand_stream(Checker *checker, const Endpoint *call, Declaration *stream)
{
    if (stream->is_active || checker->depth >= NESTING_LIMIT) {
        refuse(checker, call->span,
               stream->is_active ? "the stream '%s' reads from itself"
                                 : "'%s' is nested deeper than the limit of %d levels",
               call->name.text, NESTING_LIMIT);
        checker->flow->is_row_unknown = true;
        return;
    }
    Scope outer = checker->arguments;
    checker->arguments = check_stream_arguments(checker, call, stream);
    stream->is_active = stream->is_used = true;
    checker->depth++;
    check_stages(checker, stream->statement->flow);
    checker->depth--;
    stream->is_active = false;
    checker->arguments = outer;
}

/* Returns the number of stages that the source has taken care of. */
static size_t check_start(Checker *checker, const Flow *flow)
{
    if (!flow->source) {
        checker->flow->is_row_unknown = true;
        return 0;
    }
    Declaration *stream = flow->source->rows.count == 0
                              ? find_declaration(checker, flow->source->name, STATEMENT_STREAM)
                              : NULL;
    if (stream) {
        expand_stream(checker, flow->source, stream);
        qualify(checker, flow->source, checker->flow->row);
        return 0;
    }
    bool applies = flow->stages.count > 0 && flow->stages.items[0].kind == STAGE_APPLY;
    const Module *control = applies ? load_control(checker, flow->stages.items[0].value) : NULL;
    checker->flow->is_row_unknown = applies && !control;
    if (!check_source(checker, flow->source, control) && applies) {
        checker->flow->stage_start = checker->flow->chain->nodes.count;
        check_apply(checker, &flow->stages.items[0], control);
    }
    return applies;
}

static void check_stages(Checker *checker, const Flow *flow)
{
    for (size_t index = check_start(checker, flow); index < flow->stages.count; index++) {
        checker->flow->stage_start = checker->flow->chain->nodes.count;
        checker->flow->row_number = NULL;
        check_stage(checker, &flow->stages.items[index]);
    }
}

static bool is_writing(const Stage *stage)
{
    return stage->kind >= STAGE_INTO && stage->kind <= STAGE_DELETE;
}

static const Expr *destination_of(const Flow *flow)
{
    LIST_EACH (stage, flow->stages)
        if (is_writing(stage) && name_is(stage->endpoint->name, "table") &&
            stage->endpoint->arguments.count > 0)
            return stage->endpoint->arguments.items[0].value;
    return NULL;
}

/* With several connections, each commits its own rows as they come. */
static void check_connections(Checker *checker, const Flow *flow, const IrChain *chain)
{
    size_t steps = 0;
    LIST_EACH (node, chain->nodes)
        steps += (*node)->step != NULL;
    LIST_EACH (stage, flow->stages) {
        const Binding *option =
            stage->kind == STAGE_INTO ? find_named(stage->endpoint, "connections") : NULL;
        if (option && !is_one(option->value) && (steps > 1 || stage->returning.count > 0))
            refuse(checker, option->span,
                   "several connections are only for a flow's one database stage, with no "
                   "`returning`");
    }
}

IrFlow *check_flow(Checker *checker, const Flow *flow)
{
    IrFlow *built = ARENA_NEW(checker->arena, IrFlow, .span = flow->span);
    FlowState state = {.flow = built, .chain = &built->chain, .destination = destination_of(flow)};
    checker->flow = &state;
    check_stages(checker, flow);
    bool writes = false;
    LIST_EACH (stage, flow->stages)
        writes |= is_writing(stage);
    if (!writes)
        add_default_sink(checker, flow->span);
    check_connections(checker, flow, &built->chain);
    checker->flow = NULL;
    return built;
}

void check_unused_stream(Checker *checker, Declaration *stream)
{
    size_t statements = checker->program->statements.count;
    if (!stream->is_used && stream->parameters.count == 0) {
        stream->is_active = true;
        check_flow(checker, stream->statement->flow);
        stream->is_active = false;
    }
    checker->program->statements.count = statements;
}
