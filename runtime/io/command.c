/* Output piped to another program, with no shell between. */
#include "runtime/io/buffer.h"
#include "runtime/io/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    EtlWriter writer;
    const char *name;
    pid_t child; /* 0 once it has been waited for */
    int input;
} Command;

static int await(Command *command)
{
    int status = -1;
    close(command->input);
    while (waitpid(command->child, &status, 0) < 0 && errno == EINTR)
        continue;
    command->child = 0;
    return status;
}

static bool finish_command(EtlWriter *writer, EtlError *error)
{
    Command *command = (Command *)writer;
    int status = await(command);
    if (WIFEXITED(status))
        return WEXITSTATUS(status) == 0 || etl_error(error, "the command %s failed with status %d",
                                                     command->name, WEXITSTATUS(status));
    return etl_error(error, "the command %s was ended by signal %d", command->name,
                     WTERMSIG(status));
}

static bool write_command(EtlWriter *writer, EtlText bytes, EtlError *error)
{
    Command *command = (Command *)writer;
    if (command->child && etl_write_all(command->input, bytes))
        return true;
    if (command->child)
        finish_command(writer, error);
    return etl_error(error, "the command %s ended before it had read all its input", command->name);
}

/* The signal comes first: the end of its input would tell the program that the rows are complete.
 */
static void close_command(EtlWriter *writer)
{
    Command *command = (Command *)writer;
    if (command->child) {
        kill(command->child, SIGTERM);
        await(command);
    }
    free(command);
}

/* Returns an errno, or 0. The child gets back the signals that this program ignores. */
static int spawn(char **words, int input, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    sigaddset(&restored, SIGXFSZ);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    int problem = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!problem)
        problem = posix_spawnp(child, words[0], &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

EtlWriter *etl_write_to_command(EtlText arguments, EtlError *error)
{
    char **words = (char **)calloc(arguments.length + 1, sizeof(char *));
    Command *command = malloc(sizeof *command);
    int ends[2];
    int problem = !words || !command || pipe2(ends, O_CLOEXEC) != 0 ? errno : 0;
    if (words && command && !problem) {
        size_t count = 0;
        for (size_t at = 0; at < arguments.length; at += strlen(arguments.data + at) + 1)
            words[count++] = (char *)arguments.data + at;
        *command =
            (Command){{write_command, finish_command, close_command}, arguments.data, 0, ends[1]};
        problem = count > 0 ? spawn(words, ends[0], &command->child) : EINVAL;
        close(ends[0]);
        if (problem)
            close(ends[1]);
    }
    free((void *)words);
    if (!problem)
        return (EtlWriter *)command;
    free(command);
    etl_error(error, "cannot run the command %s: %s", arguments.data, strerror(problem));
    return NULL;
}
