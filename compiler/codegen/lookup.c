/* Look-ups among constants: the place of a key, and the value at a place. */
#include "stdlib/lookup.h"
#include "compiler/codegen/generator.h"

/* Up to this many keys are all compared, with no branch. */
enum { FEW_KEYS = 6 };

static LLVMValueRef text_place(Generator *generator, Value text)
{
    LLVMValueRef place = stack_slot(generator, sizeof(EtlText));
    store_for_helper(generator, TYPE(TEXT), text, place);
    return place;
}

static LLVMValueRef compare_each(Generator *generator, Value subject, IrExprList keys)
{
    LLVMValueRef place = int_constant(generator, (int64_t)keys.count);
    for (size_t index = keys.count; index-- > 0;) {
        Value key = emit_expr(generator, keys.items[index]);
        LLVMValueRef is_equal =
            key.second
                ? call_helper(generator, "etl_text_equal",
                              ARGUMENTS(text_place(generator, subject), text_place(generator, key)))
                : LLVMBuildICmp(generator->builder, LLVMIntEQ, subject.first, key.first, "");
        place = LLVMBuildSelect(generator->builder, is_equal,
                                int_constant(generator, (int64_t)index), place, "");
    }
    return place;
}

/* An int is looked up as the text of its eight bytes. */
static LLVMValueRef look_up(Generator *generator, Value subject, IrExprList keys)
{
    EtlText *texts = ARENA_ARRAY(generator->arena, EtlText, keys.count);
    for (size_t index = 0; index < keys.count; index++) {
        const EtlValue *key = &keys.items[index]->constant;
        texts[index] = subject.second ? key->text
                                      : arena_text(generator->arena, (const char *)&key->integer,
                                                   sizeof key->integer);
    }
    size_t size = etl_lookup_size(texts, keys.count);
    char *table = arena_allocate(generator->arena, size + ETL_PADDING);
    etl_lookup_build(texts, keys.count, table);
    if (!subject.second) {
        LLVMValueRef bytes = stack_slot(generator, sizeof(int64_t) + ETL_PADDING);
        store_at(generator, subject.first, bytes, 0);
        subject = (Value){subject.is_null, bytes, int_constant(generator, sizeof(int64_t))};
    }
    Value built = value_constant(generator, TYPE(BYTES), &(EtlValue){.text = {table, size}});
    return call_helper(generator, "etl_lookup",
                       ARGUMENTS(text_place(generator, subject), text_place(generator, built)));
}

Value emit_match(Generator *generator, const IrExpr *expr)
{
    IrExprList keys = {expr->operands.items + 1, expr->operands.count - 1};
    bool are_constant = true;
    LIST_EACH (key, keys)
        are_constant &= (*key)->kind == IR_CONSTANT;
    Value subject = emit_expr(generator, expr->operands.items[0]);
    Value place = {bool_constant(generator, false), int_constant(generator, (int64_t)keys.count),
                   NULL};
    Join join = {0};
    join_add_if(generator, &join, subject.is_null, place, ODDS_EVEN);
    place.first = keys.count > FEW_KEYS && are_constant ? look_up(generator, subject, keys)
                                                        : compare_each(generator, subject, keys);
    return join_finish(generator, &join, place);
}

static LLVMValueRef load_part(Generator *generator, LLVMValueRef *parts, size_t count,
                              LLVMValueRef place)
{
    bool are_same = true;
    for (size_t index = 0; index < count; index++)
        are_same &= parts[index] == parts[0];
    if (are_same)
        return parts[0];
    LLVMTypeRef type = LLVMTypeOf(parts[0]);
    LLVMValueRef table = constant_global(generator, LLVMConstArray2(type, parts, count));
    return LLVMBuildLoad2(generator->builder, type,
                          LLVMBuildInBoundsGEP2(generator->builder, type, table, &place, 1, ""),
                          "");
}

/* The constants among the choices are in tables; the others have a branch each. */
Value emit_choose(Generator *generator, const IrExpr *expr)
{
    IrExprList choices = {expr->operands.items + 1, expr->operands.count - 1};
    LLVMValueRef place = emit_expr(generator, expr->operands.items[0]).first;
    LLVMBasicBlockRef from_table = new_block(generator, "table");
    LLVMValueRef branches = LLVMBuildSwitch(generator->builder, place, from_table, 0);
    LLVMValueRef *parts = ARENA_ARRAY(generator->arena, LLVMValueRef, 3 * choices.count);
    Join join = {0};
    for (size_t index = 0; index < choices.count; index++) {
        const IrExpr *choice = choices.items[index];
        Value value = choice->kind == IR_CONSTANT ? emit_expr(generator, choice)
                                                  : value_null(generator, expr->type);
        parts[index] = value.is_null;
        parts[choices.count + index] = value.first;
        parts[2 * choices.count + index] = value.second;
        if (choice->kind == IR_CONSTANT)
            continue;
        move_to(generator, new_block(generator, "choice"));
        LLVMAddCase(branches, int_constant(generator, (int64_t)index),
                    LLVMGetInsertBlock(generator->builder));
        join_add(generator, &join, emit_expr(generator, choice));
    }
    move_to(generator, from_table);
    Value loaded = {.is_null = load_part(generator, parts, choices.count, place)};
    loaded.first = load_part(generator, parts + choices.count, choices.count, place);
    loaded.second = load_part(generator, parts + 2 * choices.count, choices.count, place);
    return join_finish(generator, &join, loaded);
}
