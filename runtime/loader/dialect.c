#include "runtime/loader/dialect.h"

#include "runtime/exec/connector.h"
#include "runtime/exec/option_checks.h"
#include "stdlib/text.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
    EtlContext *context;
    const EtlFlags *flags;
    EtlValue *options;
    EtlError *error;
} Setter;

typedef EtlStatus Check(EtlContext *context, const EtlText *text, EtlText *result);

static EtlStatus check_marker(EtlContext *context, const EtlText *text, EtlText *result)
{
    return etl_check_words(context, text, 0, false, result);
}

/* A shell user types a tab as \t, and Hive's separator as \u0001. */
static EtlStatus unescape(EtlContext *context, const EtlText *text, EtlText *result)
{
    static const char letters[] = "tnr";
    static const char meanings[] = "\t\n\r";
    char *start = etl_reserve(context, text->length);
    if (!start)
        return ETL_FAILED;
    char *cursor = start;
    for (const char *at = text->data; at < etl_end(*text); at++) {
        size_t left = *at == '\\' ? (size_t)(etl_end(*text) - at) : 0;
        const char *letter = left > 1 ? strchr(letters, at[1]) : NULL;
        bool is_code = left > strlen("\\u001") && memcmp(at, "\\u00", 4) == 0 && at[4] >= '0' &&
                       at[4] <= '7' && isxdigit((unsigned char)at[5]);
        *cursor++ = (char)(letter    ? meanings[letter - letters]
                           : is_code ? strtol((char[]){at[4], at[5], '\0'}, NULL, 16)
                                     : *at);
        at += letter ? 1 : is_code ? strlen("u0001") : 0;
    }
    return etl_keep(context, start, cursor, result);
}

static EtlStatus check_separator(EtlContext *context, const EtlText *text, EtlText *result)
{
    return unescape(context, text, result) == ETL_OK
               ? etl_check_words(context, result, 1, false, result)
               : ETL_FAILED;
}

static EtlStatus check_newline(EtlContext *context, const EtlText *text, EtlText *result)
{
    if (unescape(context, text, result) != ETL_OK)
        return ETL_FAILED;
    if (etl_is_string(*result, "\n"))
        return ETL_NULL;
    return etl_is_string(*result, "\r") || etl_is_string(*result, "\r\n")
               ? ETL_OK
               : etl_fail(context, "expected \\n, \\r or \\r\\n");
}

static EtlStatus check_algorithm(EtlContext *context, const EtlText *text, EtlText *result)
{
    if (etl_is_string(*text, "zstd") || etl_is_string(*text, "zlib") ||
        etl_is_string(*text, "gzip"))
        return etl_check_string(context, text, result);
    return etl_fail_on(context, "", *text, " is not supported; zstd, zlib and gzip are");
}

/* Leaves the option unset if the flag is absent and `otherwise` is NULL. */
static bool set_text(Setter setter, EtlOption option, EtlFlag flag, const char *otherwise,
                     Check *check)
{
    const char *given = flag < ETL_FLAG_COUNT && setter.flags->values[flag]
                            ? setter.flags->values[flag]
                            : otherwise;
    if (!given)
        return true;
    EtlValue *value = &setter.options[option];
    EtlText text;
    EtlStatus status = etl_keep_copy(setter.context, given, strlen(given), &text);
    status = status == ETL_OK ? check(setter.context, &text, &value->text) : status;
    value->is_null = status != ETL_OK;
    if (status != ETL_FAILED)
        return true;
    char message[ETL_MESSAGE_SIZE];
    etl_failure_message(setter.context, false, message);
    return etl_error(setter.error, "--%s: %s",
                     flag < ETL_FLAG_COUNT ? etl_flag_name(flag) : "file-path", message);
}

static bool set_delimited(Setter setter, bool is_cut)
{
    const EtlFlags *flags = setter.flags;
    if (is_cut && !flags->values[ETL_FLAG_SPLITTER])
        return etl_error(setter.error, "--cut needs --column-splitter");
    bool has_no_escape = is_cut && etl_flag_is_on(flags, ETL_FLAG_IGNORE_ESCAPE);
    setter.options[ETL_OPTION_TRIM] = (EtlValue){.boolean = etl_flag_is_on(flags, ETL_FLAG_TRIM)};
    setter.options[ETL_OPTION_TRAILING] =
        (EtlValue){.boolean = etl_flag_is_on(flags, ETL_FLAG_TRAIL)};
    return set_text(setter, ETL_OPTION_SEPARATOR, is_cut ? ETL_FLAG_SPLITTER : ETL_FLAG_SEPARATOR,
                    ",", check_separator) &&
           set_text(setter, ETL_OPTION_QUOTE, is_cut ? ETL_FLAG_COUNT : ETL_FLAG_QUOTE,
                    is_cut ? "" : "'", etl_check_mark) &&
           (has_no_escape || set_text(setter, ETL_OPTION_ESCAPE, ETL_FLAG_ESCAPE,
                                      is_cut ? "\\" : "", etl_check_mark)) &&
           set_text(setter, ETL_OPTION_NULL, ETL_FLAG_NULL_STRING, "\\N", check_marker) &&
           set_text(setter, ETL_OPTION_EMPTY, ETL_FLAG_EMPTY_STRING, "\\E", check_marker) &&
           set_text(setter, ETL_OPTION_NEWLINE, ETL_FLAG_NEWLINE, NULL, check_newline);
}

EtlFlag etl_format_flag(const EtlFlags *flags)
{
    EtlFlag found = ETL_FLAG_COUNT;
    int count = 0;
    for (EtlFlag flag = ETL_FLAG_CSV; flag <= ETL_FLAG_SQL; flag++)
        if (etl_flag_is_on(flags, flag))
            found = flag, count++;
    return count == 1 ? found : ETL_FLAG_COUNT;
}

bool etl_set_dialect(EtlContext *context, const EtlFlags *flags, bool is_oracle, EtlValue *options,
                     EtlError *error)
{
    Setter setter = {context, flags, options, error};
    EtlFlag format = etl_format_flag(flags);
    options[ETL_OPTION_FORMAT] = (EtlValue){.integer = format};
    options[ETL_OPTION_HEADER] = (EtlValue){.boolean = false};
    options[ETL_OPTION_SKIP] = (EtlValue){.integer = format != ETL_FLAG_SQL &&
                                                     etl_flag_is_on(flags, ETL_FLAG_SKIP_HEADER)};
    options[ETL_OPTION_FOOTER_LINES] = (EtlValue){
        .integer = format != ETL_FLAG_SQL && etl_flag_is_on(flags, ETL_FLAG_SKIP_FOOTER)};
    if (!set_text(setter, ETL_OPTION_ENCODING, ETL_FLAG_ENCODING, NULL, etl_check_encoding) ||
        (etl_flag_is_on(flags, ETL_FLAG_COMPRESS) &&
         !set_text(setter, ETL_OPTION_COMPRESSION, ETL_FLAG_ALGORITHM, "zstd", check_algorithm)))
        return false;
    if (format == ETL_FLAG_SQL)
        return set_text(setter, ETL_OPTION_ESCAPE, ETL_FLAG_COUNT, is_oracle ? "" : "\\",
                        etl_check_mark);
    return format == ETL_FLAG_POS || set_delimited(setter, format == ETL_FLAG_CUT);
}
