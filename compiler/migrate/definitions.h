/* How a database's tables were defined, as statements that would define them again. */
#ifndef ETLC_MIGRATE_DEFINITIONS_H
#define ETLC_MIGRATE_DEFINITIONS_H

#include "compiler/syntax/arena.h"
#include "runtime/db/relation.h"

typedef enum {
    PART_PREREQUISITE = 'P', /* a schema, a type or a sequence, which tables may share */
    PART_TABLE = 'T',
    PART_INDEX = 'I',
    PART_FOREIGN_KEY = 'F',
    PART_SEQUENCE = 'S',  /* a query for the name, value and state to pass to setval */
    PART_COUNTER = 'C',   /* a query for a row of sqlite_sequence */
    PART_GENERATED = 'G', /* the name of a column that is computed, and so is not copied */
    PART_OWN_ROWS = 'O',  /* the table as a query must name it, to leave out those that inherit */
} PartKind;

typedef struct {
    PartKind kind;
    const char *text;
    const char *parent; /* the name of the table that a foreign key refers to */
} Part;

typedef struct {
    EtlRelation relation;
    LIST(Part) parts;
} Definition;
typedef LIST(Definition) DefinitionList;

/* The tables with those names, or all if there are none. A name may start with its schema. False
 * after a complaint. */
bool read_definitions(Arena *arena, EtlDatabase *database, char *const *names,
                      DefinitionList *definitions);

#endif
