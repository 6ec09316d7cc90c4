#include "runtime/loader/destination.h"

#include <stdio.h>
#include <unistd.h>

/* In braces, a value is only a value; a brace within it is doubled. */
static void add_attribute(EtlPool *pool, const char **string, const char *key, const char *value)
{
    if (!value || !*value)
        return;
    etl_append(pool, string, ";", "%s={", key);
    for (const char *brace; (brace = strchr(value, '}')); value = brace + 1)
        etl_append(pool, string, "", "%.*s}}", (int)(brace - value), value);
    etl_append(pool, string, "", "%s}", value);
}

static const char *connection_string(const char *const *values, EtlPool *pool)
{
    const char *user = values[ETL_FLAG_USER];
    if (user && values[ETL_FLAG_TENANT] && !strchr(user, '@'))
        user = etl_format(pool, "%s@%s", user, values[ETL_FLAG_TENANT]);
    if (user && values[ETL_FLAG_CLUSTER] && !strchr(user, '#'))
        user = etl_format(pool, "%s#%s", user, values[ETL_FLAG_CLUSTER]);
    const char *string = "";
    add_attribute(pool, &string, "Driver",
                  values[ETL_FLAG_ODBC_DRIVER] ? values[ETL_FLAG_ODBC_DRIVER] : "MariaDB Unicode");
    add_attribute(pool, &string, *values[ETL_FLAG_HOST] == '/' ? "Socket" : "Server",
                  values[ETL_FLAG_HOST]);
    add_attribute(pool, &string, "Port", values[ETL_FLAG_PORT]);
    add_attribute(pool, &string, "Database", values[ETL_FLAG_DATABASE]);
    add_attribute(pool, &string, "Uid", user);
    add_attribute(pool, &string, "Pwd", values[ETL_FLAG_PASSWORD]);
    return string;
}

static bool check_usage(const EtlFlags *flags, const EtlAddress *address, EtlError *error)
{
    const char *const *values = flags->values;
    if (values[ETL_FLAG_INTO] && (values[ETL_FLAG_HOST] || !address->driver))
        return etl_error(error,
                         values[ETL_FLAG_HOST]
                             ? "give --into or -h, not both"
                             : "--into: expected postgresql://..., sqlite:PATH or odbc:STRING");
    for (EtlFlag flag = ETL_FLAG_PORT; flag <= ETL_FLAG_TRUNCATE; flag++)
        if (values[flag] &&
            (flag < ETL_FLAG_REPLACE ? !values[ETL_FLAG_HOST]
                                     : !address->driver && etl_flag_is_on(flags, flag)))
            return etl_error(error, "--%s needs %s", etl_flag_name(flag),
                             flag < ETL_FLAG_REPLACE ? "-h" : "--into or -h");
    return true;
}

static bool is_confirmed(const EtlFlags *flags)
{
    if (!etl_flag_is_on(flags, ETL_FLAG_TRUNCATE) || etl_flag_is_on(flags, ETL_FLAG_YES) ||
        !isatty(STDIN_FILENO))
        return true;
    fputs("Replace all that the tables hold? [y/N] ", stderr);
    return (getchar() | ' ') == 'y';
}

bool etl_find_destination(const EtlFlags *flags, EtlPool *pool, EtlAddress *address,
                          EtlError *error)
{
    const char *const *values = flags->values;
    *address = values[ETL_FLAG_INTO] ? etl_parse_address("", values[ETL_FLAG_INTO])
               : values[ETL_FLAG_HOST]
                   ? (EtlAddress){.driver = "odbc", .text = connection_string(values, pool)}
                   : (EtlAddress){0};
    error->is_usage = !check_usage(flags, address, error);
    return !error->is_usage && (!pool->is_exhausted || etl_error_memory(error)) &&
           (is_confirmed(flags) || etl_error(error, "nothing has been loaded"));
}
