/* The jobs that etlc hands to clang. Each is false after a diagnostic. */
#ifndef ETLC_CLI_TOOLCHAIN_H
#define ETLC_CLI_TOOLCHAIN_H

#include "compiler/codegen/codegen.h"

/* `name` is "native", or any that clang takes for -march. */
bool find_cpu(Compilation *compilation, const char *name, Cpu *cpu);

/* Links an object with the runtime, and gives the executable's bytes. */
bool link_program(Compilation *compilation, EtlText object, EtlText *executable);

/* Replaces this process by the executable; it returns only if that fails. */
void execute(Compilation *compilation, EtlText executable, char **arguments);

#endif
