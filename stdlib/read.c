/* Booleans, and the failures that all readers share. */
#include "stdlib/read.h"

#include "stdlib/text.h"

EtlStatus etl_fail_reading(EtlContext *context, EtlText text, EtlKind kind)
{
#define AS_ENDING(id, word) " as " word,
    static const char *const endings[] = { ETL_TYPES(AS_ENDING) };
#undef AS_ENDING
    return etl_fail_on(context, "cannot read ", text, endings[kind]);
}

EtlStatus etl_fail_ambiguous(EtlContext *context, EtlText text, bool is_field, const char *advice)
{
    etl_fail_on(context, "there are two ways to read ", text, advice);
    context->failure.is_fatal = is_field;
    return ETL_FAILED;
}

ETL_OUTLINE EtlStatus etl_read_bool_slowly(EtlContext *context, EtlText text, bool is_field,
                                           bool *result)
{
    static const char *const words[] = {"0",  "1",   "false", "true", "f",   "t",
                                        "no", "yes", "n",     "y",    "off", "on"};
    EtlText word = etl_strip_blanks(text);
    if (word.length == 0)
        return is_field ? ETL_NULL : etl_fail_reading(context, text, ETL_BOOL);
    for (size_t index = 0; index < ETL_COUNT(words); index++) {
        *result = index % 2 == 1;
        if ((*word.data | ' ') == *words[index] && etl_is_word(word, words[index]))
            return ETL_OK;
    }
    return etl_fail_reading(context, text, ETL_BOOL);
}

ETL_INLINE EtlStatus etl_read_bool(EtlContext *context, const EtlText *text, bool is_field,
                                   bool *result)
{
    static const char yes[ETL_PADDING] = "true";
    static const char no[ETL_PADDING] = "false";
    *result = etl_same(*text, (EtlText){yes, strlen(yes)});
    if (ETL_LIKELY(*result + etl_same(*text, (EtlText){no, strlen(no)}) > 0))
        return ETL_OK;
    return ETL_DETOUR(result, etl_read_bool_slowly, context, *text, is_field);
}
