/* `etlc schema`: a program that copies a database's tables to another of its kind. */
#ifndef ETLC_MIGRATE_MIGRATION_H
#define ETLC_MIGRATE_MIGRATION_H

#include "compiler/syntax/source.h"

#include <stdio.h>

/* `tables` ends in NULL. A failure is a diagnostic. */
void print_migration(Compilation *compilation, const char *address, char *const *tables, FILE *out);

#endif
