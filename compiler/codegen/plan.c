/* A flow's EtlPlan. */
#include "compiler/codegen/generator.h"

static LLVMValueRef connector_type(Generator *generator, EtlConnector connector)
{
#define AS_SYMBOL(id, name, symbol) #symbol,
    static const char *const symbols[] = {ETL_SOURCES(AS_SYMBOL) ETL_SINKS(AS_SYMBOL)};
#undef AS_SYMBOL
    LLVMValueRef global = LLVMGetNamedGlobal(generator->module, symbols[connector]);
    return global ? global : LLVMAddGlobal(generator->module, generator->byte, symbols[connector]);
}

static LLVMValueRef emit_columns(Generator *generator, EtlColumnList columns)
{
    Table table = {.size = sizeof(EtlColumn)};
    LIST_EACH (column, columns)
        table_add(generator, &table, column,
                  POINTERS({offsetof(EtlColumn, name), string_constant(generator, column->name)}));
    return table_finish(generator, &table);
}

static EtlEndpoint plan_of(const IrEndpoint *endpoint)
{
    EtlEndpoint plan = endpoint->plan;
    plan.column_count = (int32_t)endpoint->columns.count;
    return plan;
}

static LLVMValueRef emit_sinks(Generator *generator, const IrFlow *flow)
{
    Table table = {.size = sizeof(EtlEndpoint)};
    LIST_EACH (sink, flow->sinks) {
        EtlEndpoint plan = plan_of(sink);
        table_add(
            generator, &table, &plan,
            POINTERS({offsetof(EtlEndpoint, type), connector_type(generator, sink->connector)},
                     {offsetof(EtlEndpoint, columns), emit_columns(generator, sink->columns)}));
    }
    return table_finish(generator, &table);
}

static LLVMValueRef emit_carries(Generator *generator, const IrSegment *segment)
{
    Table table = {.size = sizeof(EtlCarry)};
    LIST_EACH (node, segment->carries) {
        EtlCarry carry = (*node)->carry;
        carry.from = (*node)->from ? (*node)->from->slot : carry.from;
        carry.to = (*node)->column ? (*node)->column->slot : carry.to;
        table_add(generator, &table, &carry, NULL, 0);
    }
    return table_finish(generator, &table);
}

static LLVMValueRef emit_segments(Generator *generator, const IrFlow *flow, Table *sites)
{
    const IrChain *chain = &flow->chain;
    size_t input_size = flow->source.connector == ETL_FROM_RANGE ? sizeof(EtlRangeRow) : 0;
    Table table = {.size = sizeof(EtlSegment)};
    for (size_t index = 0; index < chain->segments.count; index++) {
        const IrSegment *segment = &chain->segments.items[index];
        EtlSegment plan = {.carry_count = (int32_t)segment->carries.count,
                           .row_size =
                               index + 1 < chain->segments.count ? (uint32_t)chain->row_size : 0};
        LLVMValueRef code = emit_segment(generator, chain, index, input_size, sites);
        table_add(generator, &table, &plan,
                  POINTERS({offsetof(EtlSegment, code), code},
                           {offsetof(EtlSegment, carries), emit_carries(generator, segment)}));
    }
    return table_finish(generator, &table);
}

static LLVMValueRef emit_handlers(Generator *generator, const IrFlow *flow, Table *sites)
{
    Table table = {.size = sizeof(EtlHandler)};
    LIST_EACH (handler, flow->handlers) {
        bool writes = (*handler)->plan.handling == ETL_HANDLE_INTO;
        LLVMValueRef code =
            writes ? emit_segment(generator, &(*handler)->rejects, 0, sizeof(EtlRejectRow), sites)
                   : NULL;
        table_add(generator, &table, &(*handler)->plan,
                  POINTERS({offsetof(EtlHandler, code), code}));
    }
    return table_finish(generator, &table);
}

LLVMValueRef emit_plan(Generator *generator, const IrFlow *flow)
{
    EtlPlan plan = {.source = plan_of(&flow->source),
                    .segment_count = (int32_t)flow->chain.segments.count,
                    .sink_count = (int32_t)flow->sinks.count,
                    .handler_count = (int32_t)flow->handlers.count,
                    .field_count = (int32_t)flow->fields.count,
                    .source_handler =
                        flow->source_handler ? flow->source_handler->index : ETL_NONE};
    bool reads_text = flow->source.connector != ETL_FROM_RANGE;
    Table sites = {.size = sizeof(EtlSite)};
    LLVMValueRef segments = emit_segments(generator, flow, &sites);
    LLVMValueRef handlers = emit_handlers(generator, flow, &sites);
    Table table = {.size = sizeof plan};
    table_add(
        generator, &table, &plan,
        POINTERS(
            {offsetof(EtlPlan, place),
             string_constant(generator, span_place(generator->compilation, flow->span))},
            {offsetof(EtlPlan, source.type), connector_type(generator, flow->source.connector)},
            {offsetof(EtlPlan, source.columns), emit_columns(generator, flow->source.columns)},
            {offsetof(EtlPlan, kernels.scan),
             reads_text ? copied_helper(generator, "etl_scan") : NULL},
            {offsetof(EtlPlan, kernels.is_utf8),
             reads_text ? copied_helper(generator, "etl_is_utf8") : NULL},
            {offsetof(EtlPlan, segments), segments},
            {offsetof(EtlPlan, sinks), emit_sinks(generator, flow)},
            {offsetof(EtlPlan, handlers), handlers},
            {offsetof(EtlPlan, sites), table_finish(generator, &sites)},
            {offsetof(EtlPlan, fields), emit_columns(generator, flow->fields)}));
    return table_finish(generator, &table);
}
