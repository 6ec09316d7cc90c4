/* The stages that hold rows, and what they are built from. Private to compiler/check. */
#ifndef ETLC_CHECK_RELATIONS_H
#define ETLC_CHECK_RELATIONS_H

#include "compiler/check/checker.h"

/* packing.c: values as bytes. A cursor is a handle; each function adds nodes to the chain. */

/* A cursor with room for so many values, and the bytes that end at a cursor. */
IrExpr *begin_packing(Checker *checker, Span span, size_t count);
IrExpr *end_packing(Checker *checker, IrExpr *cursor);
/* Packs a value of any type, NULL too, before `rest` more; gives the cursor after it. With a field,
 * nothing is packed unless that is read. */
IrExpr *pack_value(Checker *checker, IrExpr *cursor, IrExpr *value, size_t rest, IrField *field);
/* Adds a column for the value at `*cursor`, and moves that on. Its definition is optional. */
IrColumn *unpack_value(Checker *checker, IrExpr **cursor, const char *name, Type type,
                       IrField *field);
/* Bytes that are equal just if no value is distinct from its like. unpack_value() reads them. */
IrExpr *pack_key(Checker *checker, Span span, IrExprList values);

typedef struct {
    IrExpr *value;
    bool descends;
    bool nulls_first;
} SortKey;
typedef LIST(SortKey) SortKeyList;

SortKeyList check_order(Checker *checker, OrderingList order);
/* Bytes that order as the keys do. */
IrExpr *pack_order(Checker *checker, Span span, SortKeyList keys);

/* stores.c: passes, and the stores between them. */

typedef struct {
    Name name;
    Type type;
    bool is_secret;
    IrField *field;
} StoredColumn;

typedef struct {
    int32_t number; /* among the flow's sinks */
    Span span;
    IrEndpoint endpoint;
    Options options;
    LIST(StoredColumn) columns; /* as the first row that was put in it had them */
    IrField *ordinal;
    LIST(Qualified) qualified;
} Store;

/* A sink of the flow, whose options set_option() may set. */
Store *new_store(Checker *checker, EtlConnector connector, Span span);
/* Adds the node that writes an entry. */
void put_entry(Checker *checker, Store *store, IrExpr *key, IrExpr *payload);
/* Writes the row and its origin under that key, or under none for NULL. */
void put_row(Checker *checker, Store *store, IrExpr *key);
/* Ends the pass in hand, and starts one with an empty row over the store's EtlStoredRows. */
void begin_store_pass(Checker *checker, const Store *store);
/* A handle from the EtlStoredRow. */
IrExpr *stored_key(Checker *checker, Span span);
IrExpr *stored_payload(Checker *checker, Span span);
/* A step that needs no database; `store` may be NULL. Options are set through `*access`. */
IrStep *new_local_step(Checker *checker, EtlConnector connector, Store *store, Span span,
                       Access *access);
/* Adds the step. Gives its one result, which has that type and may be NULL. */
IrColumn *add_local_step(Checker *checker, IrStep *step, Span span, Type type);
/* Checks the two on the rows for which `test` is true and on the rest: `sink` takes the first, and
 * the flow goes on with the others. */
void divert_rows(Checker *checker, IrExpr *test, const Endpoint *sink);

/* aggregates.c */

void check_aggregate(Checker *checker, const Stage *stage);
void check_pivot(Checker *checker, const Stage *stage);
/* NULL unless the call, which has no window, is of an aggregate function. */
IrExpr *check_aggregate_call(Checker *checker, const Expr *call);

/* windows.c, distinct.c and reshape.c */

IrExpr *check_window(Checker *checker, const Expr *call);
void check_distinct(Checker *checker, const Stage *stage);
void check_split(Checker *checker, const Stage *stage);
void check_unpivot(Checker *checker, const Stage *stage);

#endif
