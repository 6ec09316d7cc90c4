#include "compiler/cli/arguments.h"

#include "runtime/abi/value.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

const char usage[] =
    "Usage: etlc FILE [-o OUT] [--cpu NAME] [--emit KIND]   build a program\n"
    "       etlc run (FILE | -e PROGRAM) [-- ARGUMENT...]   build it and run it\n"
    "       etlc check (FILE | -e PROGRAM)                  only report its mistakes\n"
    "       etlc eval EXPRESSION                            print a value\n"
    "       etlc schema ADDRESS [TABLE...]                  print a program that copies tables\n"
    "\n"
    "FILE is a program (.etl), a control file (.ctrl) or a folder of control files.\n"
    "\n"
    "  -o OUT        default: FILE without its suffix; - is standard output\n"
    "  --cpu NAME    native (the default), x86-64, x86-64-v3, or any that clang knows\n"
    "  --emit KIND   ir, llvm or asm, by default to standard output; or obj\n"
    "  --help, --version\n";

static bool misuse(const char *problem, const char *word)
{
    fprintf(stderr, "etlc: %s%s\nTry 'etlc --help'.\n", problem, word);
    return false;
}

static bool read_emit(const char *word, Emit *emit)
{
    static const char *const kinds[] = {
        [EMIT_IR] = "ir", [EMIT_LLVM] = "llvm", [EMIT_ASM] = "asm", [EMIT_OBJ] = "obj"};
    for (*emit = 0; *emit < ETL_COUNT(kinds); ++*emit)
        if (strcmp(word, kinds[*emit]) == 0)
            return true;
    return misuse("--emit takes ir, llvm, asm or obj, not ", word);
}

static bool take_option(int option, const char *word, Arguments *arguments)
{
    switch (option) {
    case 1:
        if (arguments->file)
            return misuse(arguments->command == COMMAND_RUN
                              ? "the program's arguments go after --: "
                              : "there is more than one source: ",
                          optarg);
        arguments->file = optarg;
        return true;
    case 'e':
        arguments->text = optarg;
        return true;
    case 'c':
        arguments->cpu = optarg;
        return true;
    case 'o':
    case 'm':
        if (arguments->command != COMMAND_BUILD)
            return misuse("-o and --emit are only for a build", "");
        arguments->output = option == 'o' ? optarg : arguments->output;
        return option == 'o' || read_emit(optarg, &arguments->emit);
    case 'h':
    case 'v':
        arguments->command = option == 'h' ? COMMAND_HELP : COMMAND_VERSION;
        return true;
    case ':':
        return misuse("a value must follow ", word);
    default:
        return misuse(arguments->command == COMMAND_RUN ? "the program's arguments go after --: "
                                                        : "there is no option ",
                      word);
    }
}

static bool read_options(int count, char **words, Arguments *arguments)
{
    static const struct option options[] = {{"cpu", required_argument, NULL, 'c'},
                                            {"emit", required_argument, NULL, 'm'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'v'},
                                            {0}};
    for (int option; arguments->command < COMMAND_HELP &&
                     (option = getopt_long(count, words, "-:o:e:", options, NULL)) != -1;)
        if (!take_option(option, words[optind - 1], arguments))
            return false;
    if (arguments->command >= COMMAND_HELP)
        return true;
    arguments->program_arguments = words + optind - 1;
    if (optind < count && arguments->command != COMMAND_RUN)
        return misuse("only 'etlc run' takes arguments after --", "");
    if (!arguments->file == !arguments->text)
        return misuse("expected one file, or -e and a program", "");
    return true;
}

bool read_arguments(int count, char **words, Arguments *arguments)
{
    static const char *const commands[] = {[COMMAND_RUN] = "run",
                                           [COMMAND_CHECK] = "check",
                                           [COMMAND_EVAL] = "eval",
                                           [COMMAND_SCHEMA] = "schema"};
    *arguments = (Arguments){.cpu = "native", .emit = EMIT_PROGRAM};
    for (Command command = COMMAND_RUN; count > 1 && command < ETL_COUNT(commands); command++)
        if (strcmp(words[1], commands[command]) == 0)
            arguments->command = command;
    int skipped = arguments->command != COMMAND_BUILD;
    if (arguments->command < COMMAND_EVAL || (count == 3 && strcmp(words[2], "--help") == 0))
        return read_options(count - skipped, words + skipped, arguments);
    if (arguments->command == COMMAND_SCHEMA) {
        arguments->text = words[2];
        arguments->program_arguments = words + 2 + (count > 2);
        return count > 2 || misuse("schema takes an address", "");
    }
    /* An expression may well start with a minus, so eval has no options. */
    arguments->text = words[count - 1];
    return count == 3 || (count == 4 && strcmp(words[2], "--") == 0) ||
           misuse("eval takes one expression, in quotes", "");
}
