/* The etlc command. */
#include "compiler/check/check.h"
#include "compiler/cli/arguments.h"
#include "compiler/cli/toolchain.h"
#include "compiler/migrate/migration.h"
#include "runtime/io/paths.h"
#include "runtime/io/target.h"
#include "stdlib/text.h"

#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The passes recurse, and the longest chain of operators takes more than a usual stack. */
enum { STACK_SIZE = 256 << 20, STATUS_USAGE = 2 };

typedef struct {
    Arguments arguments;
    Compilation compilation;
    int status;
} Invocation;

static int is_control_file(const struct dirent *entry)
{
    return *entry->d_name != '.' && etl_has_suffix(entry->d_name, ".ctrl");
}

static void add_control(Compilation *compilation, const char *path, SourceList *controls)
{
    const Source *source = source_read(compilation, path, (Span){0});
    if (source)
        LIST_PUSH(&compilation->arena, *controls, source);
}

/* NULL if `path` is neither a control file nor a folder of them. */
static IrProgram *check_controls(Compilation *compilation, const char *path)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_control_file, alphasort);
    SourceList controls = {0};
    if (count < 0 && !etl_has_suffix(path, ".ctrl"))
        return NULL;
    if (count < 0)
        add_control(compilation, path, &controls);
    if (count == 0)
        report_error(compilation, (Span){0}, "the folder %s has no .ctrl file", path);
    for (int index = 0; index < count; index++) {
        add_control(compilation,
                    arena_format(&compilation->arena, "%s/%s", path, entries[index]->d_name),
                    &controls);
        free(entries[index]);
    }
    free((void *)entries);
    return check_loader(compilation, controls, jit_evaluate);
}

static IrProgram *check_input(Compilation *compilation, const Arguments *arguments)
{
    IrProgram *loader = arguments->file ? check_controls(compilation, arguments->file) : NULL;
    if (loader)
        return loader;

    bool is_expression = arguments->command == COMMAND_EVAL;
    const Source *source =
        arguments->file
            ? source_read(compilation, arguments->file, (Span){0})
            : source_from_text(compilation, is_expression ? "<expression>" : "<program>",
                               etl_unpadded(arguments->text), false);
    if (!source)
        return NULL;
    return (is_expression ? check_lone_expression : check_program)(compilation, source,
                                                                   jit_evaluate);
}

/* NULL after an error. */
static IrProgram *analyse(Compilation *compilation, const Arguments *arguments)
{
    IrProgram *program = check_input(compilation, arguments);
    if (!program)
        return NULL;
    ir_fold(program, jit_evaluate);
    if (compilation->error_count > 0)
        return NULL;
    ir_find_lookups(program);
    ir_hoist(program);
    ir_arrange(program);
    return program;
}

static bool produce(const IrProgram *program, const Arguments *arguments, EtlText *made)
{
    Compilation *compilation = program->compilation;
    Emit emit = arguments->emit;
    Cpu cpu;
    if (!find_cpu(compilation, arguments->cpu, &cpu))
        return false;
    *made = emit == EMIT_IR ? ir_print(program)
                            : generate_program(program, cpu,
                                               emit == EMIT_LLVM  ? PRODUCT_LLVM
                                               : emit == EMIT_ASM ? PRODUCT_ASSEMBLY
                                                                  : PRODUCT_OBJECT);
    return made->data && (emit != EMIT_PROGRAM || link_program(compilation, *made, made));
}

static const char *output_path(Arena *arena, const Arguments *arguments)
{
    if (arguments->output || arguments->emit < EMIT_OBJ)
        return arguments->output ? arguments->output : "-";
    const char *name = arguments->file ? basename(arguments->file) : "a.etl";
    const char *dot = strrchr(name, '.');
    bool has_suffix = dot && dot > name;
    return arena_format(arena, "%.*s%s", (int)(has_suffix ? (size_t)(dot - name) : strlen(name)),
                        name,
                        arguments->emit == EMIT_OBJ     ? ".o"
                        : has_suffix && arguments->file ? ""
                                                        : ".out");
}

static bool is_same_file(const char *left, const char *right)
{
    struct stat one;
    struct stat other;
    return left && stat(left, &one) == 0 && stat(right, &other) == 0 &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

/* Whoever may read the file may run it. */
static bool make_executable(const EtlTarget *target, EtlError *error)
{
    struct stat status;
    return !target->path ||
           (fstat(target->descriptor, &status) == 0 &&
            fchmod(target->descriptor,
                   status.st_mode | (status.st_mode & (S_IRUSR | S_IRGRP | S_IROTH)) >> 2) == 0) ||
           etl_error_system(error, target->name, "write");
}

static void save(Compilation *compilation, const Arguments *arguments, EtlText made)
{
    const char *path = output_path(&compilation->arena, arguments);
    EtlError error = {0};
    EtlTarget target = {0};
    if (is_same_file(arguments->file, path))
        etl_error(&error, "the output would replace the source, %s", path);
    else if (etl_target_open(&target, path, false, &error) &&
             etl_target_write(&target, made, &error) &&
             (arguments->emit != EMIT_PROGRAM || make_executable(&target, &error)))
        etl_target_commit(&target, &error);
    etl_target_close(&target);
    if (error.is_set)
        report_error(compilation, (Span){0}, "%s", error.message);
}

static void *carry_out(void *state)
{
    Invocation *invocation = state;
    Compilation *compilation = &invocation->compilation;
    const Arguments *arguments = &invocation->arguments;
    if (arguments->command == COMMAND_SCHEMA)
        print_migration(compilation, arguments->text, arguments->program_arguments, stdout);
    const IrProgram *program =
        arguments->command == COMMAND_SCHEMA ? NULL : analyse(compilation, arguments);
    diagnostics_print(compilation);
    EtlText made;
    if (program && arguments->command == COMMAND_EVAL) {
        invocation->status = jit_run(program);
    } else if (program && arguments->command != COMMAND_CHECK &&
               produce(program, arguments, &made)) {
        arguments->program_arguments[0] = (char *)(arguments->file ? arguments->file : "program");
        if (arguments->command == COMMAND_RUN)
            execute(compilation, made, arguments->program_arguments);
        else
            save(compilation, arguments, made);
    }
    diagnostics_print(compilation);
    if (compilation->error_count > 0)
        invocation->status = EXIT_FAILURE;
    return NULL;
}

int main(int count, char **words)
{
    Invocation invocation = {0};
    if (!read_arguments(count, words, &invocation.arguments))
        return STATUS_USAGE;
    if (invocation.arguments.command >= COMMAND_HELP)
        return fputs(invocation.arguments.command == COMMAND_HELP ? usage : PACKAGE_STRING "\n",
                     stdout) < 0;
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) != 0 ||
        pthread_attr_setstacksize(&attributes, STACK_SIZE) != 0 ||
        pthread_create(&thread, &attributes, carry_out, &invocation) != 0) {
        fputs("etlc: out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    compilation_free(&invocation.compilation);
    return invocation.status;
}
