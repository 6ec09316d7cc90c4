/* etlc's command line. */
#ifndef ETLC_CLI_ARGUMENTS_H
#define ETLC_CLI_ARGUMENTS_H

#include <stdbool.h>

typedef enum {
    COMMAND_BUILD,
    COMMAND_RUN,
    COMMAND_CHECK,
    COMMAND_EVAL,
    COMMAND_SCHEMA,
    COMMAND_HELP,
    COMMAND_VERSION
} Command;
typedef enum { EMIT_IR, EMIT_LLVM, EMIT_ASM, EMIT_OBJ, EMIT_PROGRAM } Emit;

typedef struct {
    Command command;
    const char *file; /* NULL if `text` is the source */
    const char *text;
    const char *output; /* NULL for the default */
    const char *cpu;
    Emit emit;
    char **program_arguments; /* for run, after a slot for the program's name; for schema, its
                                 tables */
} Arguments;

extern const char usage[];

/* False after a message on standard error. */
bool read_arguments(int count, char **words, Arguments *arguments);

#endif
