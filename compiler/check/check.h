/* From syntax to IR: names resolved, types settled, functions inlined. */
#ifndef ETLC_CHECK_CHECK_H
#define ETLC_CHECK_CHECK_H

#include "compiler/ir/ir.h"

/* After an error the program is still whole enough to be folded, which may find more. */
IrProgram *check_program(Compilation *compilation, const Source *source, Evaluator *evaluate);

/* A program that echoes one expression. */
IrProgram *check_lone_expression(Compilation *compilation, const Source *source,
                                 Evaluator *evaluate);

typedef LIST(const Source *) SourceList;

/* A loader, from control files whose names end in .ctrl. */
IrProgram *check_loader(Compilation *compilation, SourceList controls, Evaluator *evaluate);

#endif
