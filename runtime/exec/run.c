#include "runtime/exec/run.h"

#include "runtime/exec/session.h"
#include "runtime/io/target.h"
#include "stdlib/calendar.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { STATUS_FAILED = 1, STATUS_USAGE = 2, STATUS_SIGNAL = 128 };

static int usable_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

bool etl_run_start(EtlRun *run, size_t variable_count)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *folder = getenv("TMPDIR");
    *run = (EtlRun){.threads = usable_processors(),
                    .log_level = ETL_LOG_NORMAL,
                    .temporary_folder = folder && *folder ? folder : "/tmp"};
    run->context.started = now.tv_sec * ETL_SECOND + now.tv_nsec / 1000;
    run->context.variables = calloc(variable_count + 1, sizeof(EtlValue));
    if (!run->context.variables)
        return etl_error_memory(&run->error);
    for (size_t index = 0; index < variable_count; index++)
        run->context.variables[index].is_null = true;
    return true;
}

void etl_run_end(EtlRun *run)
{
    etl_close_sessions(run);
    free(run->context.variables);
    etl_context_free(&run->context);
}

void etl_log(const EtlRun *run, EtlLogLevel level, const char *format, ...)
{
    if (run->log_level < level)
        return;
    char line[ETL_ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s\n", line);
}

int etl_run_conclude(const EtlRun *run)
{
    if (!run->error.is_set)
        return EXIT_SUCCESS;
    if (run->error.is_closed_pipe)
        return STATUS_SIGNAL + SIGPIPE;
    fprintf(stderr, "%s\n", run->error.message);
    return run->error.is_usage ? STATUS_USAGE : STATUS_FAILED;
}

bool etl_run_fail(EtlContext *context, const EtlSite *site)
{
    EtlError *error = &((EtlRun *)context)->error;
    char message[ETL_MESSAGE_SIZE];
    etl_failure_message(context, site->is_secret, message);
    error->is_usage = site->is_usage;
    if (site->is_usage)
        return etl_error(error, "--%s: %s", site->field, message);
    return etl_error(error, "%s: %s%s%s", site->place, site->field, *site->field ? ": " : "",
                     message);
}

EtlStatus etl_echo(EtlRun *run, const EtlText *line, bool *result)
{
    *result = etl_write_all(STDOUT_FILENO, *line);
    if (*result)
        return ETL_OK;
    run->error.is_closed_pipe = errno == EPIPE;
    return etl_fail(&run->context, etl_detail(&run->context, "standard output: cannot write: %s",
                                              strerror(errno)));
}
