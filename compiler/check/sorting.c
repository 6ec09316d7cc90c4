/* `order by` and `wait`. */
#include "compiler/check/relations.h"

void want_first(Checker *checker, Store *store, IrExpr *count)
{
    set_option(checker, &store->endpoint, &store->options, ETL_OPTION_LAST, count);
}

static void sort_rows(Checker *checker, Span span, SortKeyList keys)
{
    Store *store = new_store(checker, ETL_INTO_SORTED, span);
    put_columns(checker, store, pack_order(checker, span, keys), list_columns(checker, 0));
    read_rows(checker, store);
    checker->flow->sorted = store;
}

void check_order_by(Checker *checker, const Stage *stage)
{
    LIST_EACH (ordering, stage->order)
        if (ordering->value->kind == EXPR_NUMBER || ordering->value->kind == EXPR_TEXT)
            refuse(checker, ordering->value->span,
                   "this is the same for all rows; name a column to order by");
    sort_rows(checker, stage->span, check_order(checker, stage->order));
}

void check_wait(Checker *checker, const Stage *stage)
{
    Span span = stage->span;
    if (!stage->passes_last) {
        read_rows(checker, queue_rows(checker, span));
        return;
    }
    SortKey latest = {
        .value = make_column(checker, span, add_carry(checker, ETL_CARRY_NUMBER, span, NULL)),
        .descends = true};
    sort_rows(checker, span, (SortKeyList){&latest, 1});
    add_limit(checker, make_int(checker, span, 1), make_int(checker, span, 0));
}
