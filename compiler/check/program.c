/* A whole program: its imports, its declarations and its statements. */
#include "compiler/check/check.h"
#include "compiler/check/checker.h"
#include "compiler/embedded.h"
#include "runtime/io/passwords.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef LIST(const Statement *) StatementList;

static Builtin *declare_builtin(Checker *checker, const Statement *statement)
{
#define AS_WORD(id, word) word,
    static const char *const words[] = { TRAITS(AS_WORD) };
#undef AS_WORD
    Builtin *builtin = ARENA_NEW(checker->arena, Builtin, .symbol = statement->value->text.data);
    LIST_EACH (name, statement->traits) {
        Trait trait = 0;
        while (trait < TRAIT_COUNT && !name_is(*name, words[trait]))
            trait++;
        if (trait < TRAIT_COUNT)
            builtin->traits[trait] = true;
        else
            refuse(checker, name->span, "there is no trait '%s'", name->text);
    }
    return builtin;
}

static bool clashes(const Declaration *earlier, const Declaration *later)
{
    const Statement *statement = earlier->statement;
    if (statement->name.key != later->statement->name.key ||
        statement->kind != later->statement->kind || statement->name.span.source->is_library ||
        statement->kind == STATEMENT_INVALID)
        return false;
    bool are_alike = earlier->parameters.count == later->parameters.count;
    for (size_t index = 0; are_alike && index < later->parameters.count; index++)
        are_alike = earlier->parameters.items[index].kind == later->parameters.items[index].kind;
    return are_alike || statement->kind != STATEMENT_FUNCTION;
}

static void check_own_declaration(Checker *checker, Declaration *declaration)
{
    const Statement *statement = declaration->statement;
    if (statement->kind == STATEMENT_BUILTIN || statement->repeats_last)
        declaration->is_broken = is_invalid(
            refuse(checker, statement->span, "only the standard library can declare this"));
    LIST_EACH (earlier, checker->declarations)
        if (clashes(*earlier, declaration))
            refuse(checker, statement->name.span, "'%s' is already declared at %s",
                   statement->name.text,
                   span_place(checker->compilation, (*earlier)->statement->name.span));
    for (size_t index = 0; statement->kind != STATEMENT_SCHEMA && index < statement->columns.count;
         index++)
        for (size_t earlier = 0; earlier < index; earlier++)
            if (statement->columns.items[earlier].name.key ==
                statement->columns.items[index].name.key)
                refuse(checker, statement->columns.items[index].name.span,
                       "there is already an argument of this name");
}

static void declare(Checker *checker, const Statement *statement, bool is_control)
{
    Declaration *declaration =
        ARENA_NEW(checker->arena, Declaration, .statement = statement, .is_control = is_control);
    LIST_EACH (column, statement->columns) {
        Type type = resolve_type(checker, column->type);
        declaration->is_broken |= type.kind == TYPE_INVALID;
        LIST_PUSH(checker->arena, declaration->parameters, type);
    }
    if (statement->kind == STATEMENT_BUILTIN) {
        declaration->builtin = declare_builtin(checker, statement);
        declaration->result = resolve_type(checker, statement->type);
    }
    if (!statement->span.source->is_library)
        check_own_declaration(checker, declaration);
    LIST_PUSH(checker->arena, checker->declarations, declaration);
}

static bool is_first_import(Checker *checker, const char *path)
{
    char real[PATH_MAX];
    if (!realpath(path, real))
        return true;
    LIST_EACH (earlier, checker->imported)
        if (strcmp(*earlier, real) == 0)
            return false;
    LIST_PUSH(checker->arena, checker->imported, arena_format(checker->arena, "%s", real));
    return true;
}

static void gather(Checker *checker, const Source *source, bool is_main, StatementList *ordered);

static void import(Checker *checker, const Expr *path, StatementList *ordered)
{
    const char *found = source_relative(checker->compilation, path->span.source, path->text.data);
    if (!is_first_import(checker, found))
        return;
    const Source *source = checker->depth < NESTING_LIMIT
                               ? source_read(checker->compilation, found, path->span)
                               : NULL;
    if (checker->depth >= NESTING_LIMIT)
        refuse(checker, path->span, "imports are nested deeper than the limit of %d levels",
               NESTING_LIMIT);
    checker->lacks_import |= !source;
    checker->depth++;
    if (source)
        gather(checker, source, false, ordered);
    checker->depth--;
}

/* Declares what can be used before it stands, and lists in order what cannot. An import gives its
 * declarations only. */
static void gather(Checker *checker, const Source *source, bool is_main, StatementList *ordered)
{
    const Module *module = parse(checker->compilation, source, PARSE_PROGRAM);
    LIST_EACH (statement, module->statements) {
        if (statement->kind == STATEMENT_IMPORT)
            import(checker, statement->value, ordered);
        else if (statement->kind != STATEMENT_PARAM && statement->name.text)
            declare(checker, statement, false);
        else if (is_main || statement->kind == STATEMENT_PARAM)
            LIST_PUSH(checker->arena, *ordered, statement);
    }
}

static void load_library(Checker *checker, const char *name, EtlText text, bool is_control)
{
    const Source *source = source_from_text(checker->compilation, name, text, true);
    const Module *module = parse(checker->compilation, source, PARSE_PROGRAM);
    LIST_EACH (statement, module->statements)
        declare(checker, statement, is_control);
}

static void check_param_name(Checker *checker, Name name)
{
    static const char *const options[] = {"help",    "threads",  "log",   "log_file",
                                          "memory",  "temp_dir", "shard", "resume",
                                          "restart", "dry_run",  "report"};
    for (size_t index = 0; index < ETL_COUNT(options); index++)
        if (name_is(name, options[index]))
            refuse(checker, name.span,
                   "'%s' is reserved for an option of every program; choose another name",
                   name.text);
    if (scope_find(checker->params, name))
        refuse(checker, name.span, "there is already a param '%s'", name.text);
}

/* The command line leaves text in one variable, from which a statement computes another. */
static void check_param(Checker *checker, const Statement *statement)
{
    IrProgram *program = checker->program;
    Name name = statement->name;
    check_param_name(checker, name);
    Type type = resolve_type(checker, statement->type);
    EtlParam param = {.name = name.text,
                      .type = name_of_type(checker, type),
                      .argument = program->variable_count++};
    IrExpr *text = make_variable(checker, TYPE(TEXT), name.span, param.argument);
    IrExpr *value = assign_variable(checker, ETL_NONE, name.text,
                                    convert(checker, text, type, CONVERT_EXACTLY));
    program->statements.items[program->statements.count - 1].is_usage = true;
    if (statement->value) {
        EtlText source = span_text(statement->value->span);
        char *shown = arena_format(checker->arena, "%.*s", (int)source.length, source.data);
        etl_mask_passwords(shown);
        param.default_source = shown;
        IrExpr *fallback =
            convert(checker, check_expr(checker, statement->value), type, CONVERT_IMPLICITLY);
        assign_variable(checker, value->index, name.text,
                        make(checker, IR_COALESCE, type, name.span, OPERANDS(value, fallback)));
    }
    LIST_PUSH(checker->arena, program->params, param);
    LIST_PUSH(checker->arena, checker->params, (Meaning){name, value});
}

static void add_effect(Checker *checker, IrExpr *effect)
{
    LIST_PUSH(checker->arena, checker->program->statements,
              (IrStatement){.expr = effect, .variable = ETL_NONE, .span = effect->span});
}

static void check_echo(Checker *checker, const Expr *expr)
{
    Span span = expr->span;
    IrExpr *text = convert(checker, check_expr(checker, expr), TYPE(PRINTED), CONVERT_IMPLICITLY);
    IrExpr *line = CALL("concat", span, CALL("nvl", span, text, make_text(checker, span, "NULL")),
                        make_text(checker, span, "\n"));
    add_effect(checker, CALL("_echo", span, line));
}

static void check_statement(Checker *checker, const Statement *statement);

static void check_transaction(Checker *checker, const Statement *statement)
{
    Span span = statement->span;
    if (++checker->transaction_depth > NESTING_LIMIT)
        refuse(checker, span, "this is nested deeper than the limit of %d levels", NESTING_LIMIT);
    add_effect(checker, call_library(checker, "_begin_transaction", span, (IrExprList){0}));
    LIST_EACH (inner, statement->body)
        check_statement(checker, inner);
    add_effect(checker, CALL("_end_transaction", span,
                             make_text(checker, span, span_place(checker->compilation, span))));
    checker->transaction_depth--;
}

static void check_statement(Checker *checker, const Statement *statement)
{
    if (statement->kind == STATEMENT_ECHO)
        check_echo(checker, statement->value);
    else if (statement->kind == STATEMENT_FLOW)
        LIST_PUSH(checker->arena, checker->program->statements,
                  (IrStatement){.flow = check_lone_flow(checker, statement->flow)});
    else if (statement->kind == STATEMENT_RUN)
        LIST_PUSH(checker->arena, checker->program->statements,
                  (IrStatement){.flow = check_run(checker, statement->endpoint)});
    else if (statement->kind == STATEMENT_SQL)
        add_effect(checker, check_sql(checker, statement->endpoint));
    else if (statement->kind == STATEMENT_TRANSACTION)
        check_transaction(checker, statement);
    else if (checker->transaction_depth > 0 && statement->kind != STATEMENT_INVALID)
        refuse(checker, statement->span, "a declaration belongs at the top level");
}

static Checker start_checker(Compilation *compilation, Evaluator *evaluate)
{
    Checker checker = {.compilation = compilation,
                       .arena = &compilation->arena,
                       .evaluate = evaluate,
                       .program =
                           ARENA_NEW(&compilation->arena, IrProgram, .compilation = compilation)};
    load_library(&checker, "library.etl", embedded_library(), false);
    load_library(&checker, "control.etl", embedded_control(), true);
    return checker;
}

IrProgram *check_program(Compilation *compilation, const Source *source, Evaluator *evaluate)
{
    Checker checker = start_checker(compilation, evaluate);
    StatementList ordered = {0};
    is_first_import(&checker, source->path);
    gather(&checker, source, true, &ordered);
    LIST_EACH (statement, ordered)
        if ((*statement)->kind == STATEMENT_PARAM)
            check_param(&checker, *statement);
    LIST_EACH (declaration, checker.declarations)
        if ((*declaration)->statement->kind == STATEMENT_FUNCTION &&
            !(*declaration)->statement->span.source->is_library)
            check_function(&checker, *declaration);
    LIST_EACH (declaration, checker.declarations)
        if ((*declaration)->statement->kind == STATEMENT_CONNECTION)
            check_connection(&checker, (*declaration)->statement);
    LIST_EACH (statement, ordered)
        check_statement(&checker, *statement);
    LIST_EACH (declaration, checker.declarations)
        if ((*declaration)->statement->span.source == source)
            check_unused(&checker, *declaration);
    return checker.program;
}

IrProgram *check_lone_expression(Compilation *compilation, const Source *source,
                                 Evaluator *evaluate)
{
    Checker checker = start_checker(compilation, evaluate);
    const Module *module = parse(compilation, source, PARSE_EXPRESSION);
    if (module->expression && !module->has_errors)
        check_echo(&checker, module->expression);
    return checker.program;
}

IrProgram *check_loader(Compilation *compilation, SourceList controls, Evaluator *evaluate)
{
    Checker checker = start_checker(compilation, evaluate);
    checker.program->variable_count = ETL_LOADER_VARIABLES;
    LIST_EACH (source, controls)
        check_table(&checker, *source);
    return checker.program;
}
