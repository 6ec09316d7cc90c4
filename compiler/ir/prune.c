/* What nothing needs is dropped: columns from chains, and fields from the rows of stores. */
#include "compiler/ir/ir.h"

static void mark_live(IrColumn *column, void *unused)
{
    (void)unused;
    column->is_live = true;
}

static bool is_left_out(const IrField *field)
{
    if (!field)
        return false;
    LIST_EACH (reader, field->readers)
        if ((*reader)->is_live || !(*reader)->definition->is_optional)
            return false;
    return true;
}

/* A field whose spelling is needed is checked by that. */
static bool is_needed(const IrNode *node)
{
    const IrColumn *column = node->column;
    if (!column || column->is_live)
        return true;
    bool is_checked = column->spelling && column->spelling->is_live;
    return node->expr && node->expr->summary.can_fail && !node->is_optional && !is_checked;
}

static void mark_chain(const IrChain *chain)
{
    for (size_t index = chain->nodes.count; index-- > 0;) {
        const IrNode *node = chain->nodes.items[index];
        if (!is_needed(node))
            continue;
        if (is_left_out(node->stored))
            mark_live(node->from, NULL);
        else
            ir_each_input(node, mark_live, NULL);
    }
}

static void settle_cursor(Arena *arena, IrNode *node)
{
    if (is_left_out(node->stored))
        node->expr = ir_make(arena, (IrExpr){.kind = IR_COLUMN,
                                             .type = node->from->type,
                                             .span = node->span,
                                             .column = node->from});
    node->from = NULL;
}

static void sweep_chain(Arena *arena, IrChain *chain)
{
    size_t count = 0;
    LIST_EACH (node, chain->nodes) {
        if ((*node)->stored)
            settle_cursor(arena, *node);
        if (is_needed(*node))
            chain->nodes.items[count++] = *node;
    }
    chain->nodes.count = count;
}

/* A store's writers are marked after all its readers, and so know which fields are wanted. A reader
 * may not yet know, but it needs only its cursor either way. No chain changes until all are marked,
 * so that all agree on what a stored row holds. */
void ir_prune(Arena *arena, IrFlow *flow)
{
    for (size_t index = flow->passes.count; index-- > 0;)
        mark_chain(&flow->passes.items[index]->chain);
    LIST_EACH (handler, flow->handlers)
        mark_chain(&(*handler)->rejects);
    LIST_EACH (pass, flow->passes)
        sweep_chain(arena, &(*pass)->chain);
    LIST_EACH (handler, flow->handlers)
        sweep_chain(arena, &(*handler)->rejects);
}
