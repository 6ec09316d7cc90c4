/* The names of months and weekdays in other languages, from ICU, which has them as Java does. A
 * constant pattern and locale are joined while compiling, so most programs do not link this. */
#include "stdlib/text.h"
#include "stdlib/time_pattern.h"

#include <unicode/ucal.h>
#include <unicode/udat.h>
#include <unicode/ustring.h>

static void get_name(const UDateFormat *format, UDateFormatSymbolType kind, int32_t index,
                     char *name, UErrorCode *status)
{
    UChar wide[ETL_NAME_SIZE];
    int32_t length = udat_getSymbols(format, kind, index, wide, ETL_NAME_SIZE, status);
    memset(name, 0, ETL_NAME_SIZE);
    u_strToUTF8(name, ETL_NAME_SIZE - 1, NULL, wide, length, status);
}

static EtlStatus get_names(EtlContext *context, EtlText locale, EtlNames *names)
{
    const char *name = etl_keep_string(context, locale);
    if (!name)
        return ETL_FAILED;
    char gregorian[ULOC_FULLNAME_CAPACITY];
    UErrorCode status = U_ZERO_ERROR;
    uloc_canonicalize(name, gregorian, sizeof gregorian - 1, &status);
    uloc_setKeywordValue("calendar", "gregorian", gregorian, sizeof gregorian, &status);
    UDateFormat *format =
        udat_open(UDAT_PATTERN, UDAT_PATTERN, gregorian, u"UTC", -1, u"", 0, &status);
    for (int32_t is_full = 0; is_full < 2; is_full++) {
        for (int32_t month = 0; month < ETL_MONTHS; month++)
            get_name(format, is_full ? UDAT_MONTHS : UDAT_SHORT_MONTHS, month,
                     names->months[is_full][month], &status);
        for (int32_t day = 0; day < ETL_WEEKDAYS; day++)
            get_name(format, is_full ? UDAT_WEEKDAYS : UDAT_SHORT_WEEKDAYS,
                     (day + 1) % ETL_WEEKDAYS + UCAL_SUNDAY, names->weekdays[is_full][day],
                     &status);
    }
    udat_close(format);
    if (U_FAILURE(status) || !*uloc_getISO3Language(gregorian))
        return etl_fail_on(context, "there is no locale ", locale,
                           "; use one such as 'de' or 'fr_CA'");
    return ETL_OK;
}

EtlStatus etl_locale(EtlContext *context, const EtlText *locale, EtlText *result)
{
    *result = *locale;
    return get_names(context, *locale, &(EtlNames){0});
}

EtlStatus etl_localise(EtlContext *context, const EtlText *locale, const EtlText *pattern,
                       EtlText *result)
{
    EtlTimePattern local = *(const EtlTimePattern *)etl_prepared(pattern);
    return get_names(context, *locale, &local.names) == ETL_OK
               ? etl_keep_prepared(context, &local, sizeof local, result)
               : ETL_FAILED;
}
