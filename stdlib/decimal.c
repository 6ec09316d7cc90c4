#include "stdlib/decimal.h"

#include "stdlib/print.h"

#include <inttypes.h>

enum { QUOTIENT_PLACES = 18 };

/* Holds any 38 digits shifted by any scale, and then some, for the paths that are not hot. */
__extension__ typedef _BitInt(320) Huge;

static EtlStatus fail_overflow(EtlContext *context)
{
    return etl_fail(context, "overflow: the result needs more than 38 digits");
}

static Huge shifted(EtlUnits units, int64_t places)
{
    int64_t first = places < ETL_DECIMAL_DIGITS ? places : ETL_DECIMAL_DIGITS;
    return (Huge)units * etl_wide_power(first) * etl_wide_power(places - first);
}

static bool huge_fits(Huge units)
{
    Huge bound = etl_wide_power(ETL_DECIMAL_DIGITS);
    return units < bound && units > -bound;
}

/* Sheds trailing zeros, but only as many as it takes to fit. */
static EtlStatus settle(EtlContext *context, Huge units, int64_t scale, EtlDecimal *result)
{
    for (; !huge_fits(units) || scale > ETL_DECIMAL_DIGITS; scale--, units /= 10)
        if (scale == 0 || units % 10 != 0)
            return fail_overflow(context);
    *result = (EtlDecimal){(EtlUnits)units, scale};
    return ETL_OK;
}

ETL_LOCAL bool is_short(EtlUnits units)
{
    return (int64_t)units == units;
}

ETL_LOCAL int64_t larger_scale(EtlDecimal left, EtlDecimal right)
{
    return left.scale > right.scale ? left.scale : right.scale;
}

/* Whether both, brought to one scale, are sure to leave room for their sum. */
ETL_LOCAL bool align_easily(EtlDecimal left, EtlDecimal right)
{
    return is_short(left.units) && is_short(right.units) &&
           etl_magnitude(left.scale - right.scale) <= ETL_NARROW_DIGITS;
}

ETL_LOCAL EtlUnits units_at(EtlDecimal value, int64_t scale)
{
    return value.units * etl_wide_power(scale - value.scale);
}

ETL_INLINE void etl_int_decimal(int64_t value, EtlDecimal *result)
{
    *result = (EtlDecimal){value, 0};
}

/* The `sure` functions are for operands whose types prove that the result fits. */
ETL_INLINE void etl_decimal_rescale_sure(const EtlDecimal *value, int64_t scale, EtlDecimal *result)
{
    *result = (EtlDecimal){units_at(*value, scale), scale};
}

ETL_INLINE void etl_decimal_add_sure(const EtlDecimal *left, const EtlDecimal *right,
                                     EtlDecimal *result)
{
    int64_t scale = larger_scale(*left, *right);
    *result = (EtlDecimal){units_at(*left, scale) + units_at(*right, scale), scale};
}

ETL_INLINE void etl_decimal_multiply_sure(const EtlDecimal *left, const EtlDecimal *right,
                                          EtlDecimal *result)
{
    *result = (EtlDecimal){left->units * right->units, left->scale + right->scale};
}

ETL_INLINE void etl_decimal_identity(const EtlDecimal *value, EtlDecimal *result)
{
    *result = *value;
}

ETL_INLINE void etl_decimal_negate(const EtlDecimal *value, EtlDecimal *result)
{
    *result = (EtlDecimal){-value->units, value->scale};
}

ETL_INLINE void etl_decimal_abs(const EtlDecimal *value, EtlDecimal *result)
{
    *result = (EtlDecimal){value->units < 0 ? -value->units : value->units, value->scale};
}

ETL_OUTLINE EtlStatus etl_decimal_add_wide(EtlContext *context, EtlDecimal left, EtlDecimal right,
                                           EtlDecimal *result)
{
    int64_t scale = larger_scale(left, right);
    Huge sum = shifted(left.units, scale - left.scale) + shifted(right.units, scale - right.scale);
    return settle(context, sum, scale, result);
}

ETL_INLINE EtlStatus etl_decimal_add(EtlContext *context, const EtlDecimal *left,
                                     const EtlDecimal *right, EtlDecimal *result)
{
    if (ETL_UNLIKELY(!align_easily(*left, *right)))
        return ETL_DETOUR(result, etl_decimal_add_wide, context, *left, *right);
    etl_decimal_add_sure(left, right, result);
    return ETL_OK;
}

ETL_OUTLINE EtlStatus etl_decimal_multiply_wide(EtlContext *context, EtlDecimal left,
                                                EtlDecimal right, EtlDecimal *result)
{
    return settle(context, (Huge)left.units * right.units, left.scale + right.scale, result);
}

ETL_INLINE EtlStatus etl_decimal_multiply(EtlContext *context, const EtlDecimal *left,
                                          const EtlDecimal *right, EtlDecimal *result)
{
    int64_t scale = left->scale + right->scale;
    if (ETL_UNLIKELY(!is_short(left->units) || !is_short(right->units) ||
                     scale > ETL_DECIMAL_DIGITS))
        return ETL_DETOUR(result, etl_decimal_multiply_wide, context, *left, *right);
    *result = (EtlDecimal){(EtlUnits)(int64_t)left->units * (int64_t)right->units, scale};
    return ETL_OK;
}

ETL_OUTLINE bool etl_decimal_less_wide(EtlDecimal left, EtlDecimal right)
{
    int64_t scale = larger_scale(left, right);
    return shifted(left.units, scale - left.scale) < shifted(right.units, scale - right.scale);
}

ETL_INLINE bool etl_decimal_less(const EtlDecimal *left, const EtlDecimal *right)
{
    if (ETL_UNLIKELY(left->scale != right->scale && !align_easily(*left, *right)))
        return etl_decimal_less_wide(*left, *right);
    int64_t scale = larger_scale(*left, *right);
    return units_at(*left, scale) < units_at(*right, scale);
}

ETL_INLINE bool etl_decimal_equal(const EtlDecimal *left, const EtlDecimal *right)
{
    return !etl_decimal_less(left, right) && !etl_decimal_less(right, left);
}

/* What to add to a truncated quotient, given what the division left over. */
ETL_LOCAL int rounding_step(EtlUnits rest, EtlUnits divisor, int64_t rounding)
{
    switch ((EtlRounding)rounding) {
    case ETL_ROUND_HALF_AWAY:
        return (rest >= divisor - divisor / 2) - (-rest >= divisor - divisor / 2);
    case ETL_ROUND_DOWN:
        return -(rest < 0);
    case ETL_ROUND_UP:
        return rest > 0;
    case ETL_ROUND_TOWARDS_ZERO:
        break;
    }
    return 0;
}

/* units / 10^places. */
ETL_LOCAL EtlUnits drop_places(EtlUnits units, int64_t places, int64_t rounding)
{
    if (ETL_LIKELY(is_short(units) && places <= ETL_NARROW_DIGITS)) {
        int64_t divisor = (int64_t)etl_power((size_t)places);
        int64_t narrow = (int64_t)units;
        return narrow / divisor + rounding_step(narrow % divisor, divisor, rounding);
    }
    if (places > ETL_DECIMAL_DIGITS)
        return rounding_step((units > 0) - (units < 0), 10, rounding);
    EtlUnits divisor = etl_wide_power(places);
    EtlUnits quotient = units / divisor;
    return quotient + rounding_step(units - quotient * divisor, divisor, rounding);
}

bool etl_decimal_compose(EtlUnits digits, int64_t exponent, EtlDecimal *result)
{
    for (; exponent < -ETL_DECIMAL_DIGITS && digits % 10 == 0 && digits != 0; exponent++)
        digits /= 10;
    if (digits == 0 && exponent < -ETL_DECIMAL_DIGITS)
        exponent = -ETL_DECIMAL_DIGITS;
    if (exponent <= 0 || digits == 0) {
        *result = (EtlDecimal){digits, exponent < 0 ? -exponent : 0};
        return exponent >= -ETL_DECIMAL_DIGITS;
    }
    if (exponent >= ETL_DECIMAL_DIGITS || !etl_units_fit(digits, ETL_DECIMAL_DIGITS - exponent))
        return false;
    *result = (EtlDecimal){digits * etl_wide_power(exponent), 0};
    return true;
}

ETL_OUTLINE EtlStatus etl_decimal_round_far(EtlContext *context, EtlDecimal value, int64_t places,
                                            int64_t rounding, EtlDecimal *result)
{
    enum { FAR = 2 * ETL_DECIMAL_DIGITS };
    if (places > ETL_DECIMAL_DIGITS)
        return fail_overflow(context);
    places = places < -FAR ? -FAR : places;
    int64_t dropped = value.scale - places;
    EtlUnits kept = dropped > 0 ? drop_places(value.units, dropped, rounding) : value.units;
    int64_t zeros = dropped <= 0 ? -dropped : places < 0 ? -places : 0;
    if (!etl_decimal_compose(kept, zeros, result))
        return fail_overflow(context);
    result->scale = places < 0 ? 0 : places;
    return ETL_OK;
}

ETL_INLINE EtlStatus etl_decimal_round(EtlContext *context, const EtlDecimal *value, int64_t places,
                                       int64_t rounding, EtlDecimal *result)
{
    if (ETL_LIKELY(places >= 0 && places <= value->scale))
        *result = (EtlDecimal){drop_places(value->units, value->scale - places, rounding), places};
    else if (places >= 0 && places <= ETL_NARROW_DIGITS && is_short(value->units))
        etl_decimal_rescale_sure(value, places, result);
    else
        return ETL_DETOUR(result, etl_decimal_round_far, context, *value, places, rounding);
    return ETL_OK;
}

ETL_INLINE EtlStatus etl_decimal_truncate(EtlContext *context, const EtlDecimal *value,
                                          int64_t places, EtlDecimal *result)
{
    return etl_decimal_round(context, value, places < value->scale ? places : value->scale,
                             ETL_ROUND_TOWARDS_ZERO, result);
}

ETL_FAILS EtlStatus etl_fail_fit(EtlContext *context, EtlDecimal value, int64_t precision,
                                 int64_t scale)
{
    EtlText text;
    if (etl_decimal_text(context, &value, &text) != ETL_OK)
        return ETL_FAILED;
    return etl_fail_on(
        context, "", text,
        etl_detail(context, " does not fit decimal(%" PRId64 ", %" PRId64 ")", precision, scale));
}

ETL_INLINE EtlStatus etl_decimal_fit(EtlContext *context, const EtlDecimal *value,
                                     int64_t precision, int64_t scale, bool rounds,
                                     EtlDecimal *result)
{
    if (ETL_LIKELY(etl_decimal_round(context, value, scale, ETL_ROUND_HALF_AWAY, result) ==
                       ETL_OK &&
                   etl_units_fit(result->units, precision) &&
                   (rounds || value->scale <= scale || etl_decimal_equal(value, result))))
        return ETL_OK;
    return etl_fail_fit(context, *value, precision, scale);
}

ETL_INLINE EtlStatus etl_decimal_int(EtlContext *context, const EtlDecimal *value, int64_t *result)
{
    EtlUnits whole = drop_places(value->units, value->scale, ETL_ROUND_HALF_AWAY);
    *result = (int64_t)whole;
    return is_short(whole) ? ETL_OK : etl_fail(context, "overflow: the value does not fit an int");
}

/* Whether the last `count` digits are zeros, and if so the number without them. */
ETL_LOCAL bool shed_zeros(uint64_t *digits, size_t count)
{
    bool ends_in_zeros = *digits % etl_power(count) == 0;
    *digits = ends_in_zeros ? *digits / etl_power(count) : *digits;
    return ends_in_zeros;
}

/* whole + fraction / 10^18, with no trailing zeros. */
static EtlDecimal join_quotient(EtlUnits whole, uint64_t fraction, bool is_negative)
{
    int64_t scale = 0;
    if (fraction != 0) {
        scale = QUOTIENT_PLACES;
#pragma clang loop unroll(full)
        for (size_t count = 16; count > 0; count /= 2)
            scale -= shed_zeros(&fraction, count) ? (int64_t)count : 0;
    }
    EtlUnits units = whole * etl_power((size_t)scale) + fraction;
    return (EtlDecimal){is_negative ? -units : units, scale};
}

/* Gives up places, one at a time, when the whole part leaves no room for them. */
static EtlStatus divide_wide(EtlContext *context, EtlDecimal left, EtlDecimal right,
                             EtlDecimal *result)
{
    for (int64_t places = QUOTIENT_PLACES; places >= 0; places--) {
        int64_t shift = places + right.scale - left.scale;
        Huge doubled = 2 * shifted(left.units, shift > 0 ? shift : 0) /
                       shifted(right.units, shift < 0 ? -shift : 0);
        Huge rounded = (doubled + (doubled < 0 ? -1 : 1)) / 2;
        if (!huge_fits(rounded))
            continue;
        *result = (EtlDecimal){(EtlUnits)rounded, places};
        for (; result->scale > 0 && result->units % 10 == 0; result->scale--)
            result->units /= 10;
        return ETL_OK;
    }
    return fail_overflow(context);
}

/* The magnitudes of both at one scale, if they fit in 64 bits. */
static bool align_magnitudes(EtlDecimal left, EtlDecimal right, uint64_t magnitudes[2])
{
    if (!align_easily(left, right))
        return false;
    int64_t scale = larger_scale(left, right);
    return !__builtin_mul_overflow(etl_magnitude((int64_t)left.units),
                                   etl_power((size_t)(scale - left.scale)), &magnitudes[0]) &&
           !__builtin_mul_overflow(etl_magnitude((int64_t)right.units),
                                   etl_power((size_t)(scale - right.scale)), &magnitudes[1]);
}

EtlStatus etl_decimal_divide(EtlContext *context, const EtlDecimal *left, const EtlDecimal *right,
                             EtlDecimal *result)
{
    if (right->units == 0)
        return etl_fail_division(context);
    uint64_t magnitudes[2];
    if (!align_magnitudes(*left, *right, magnitudes))
        return divide_wide(context, *left, *right, result);
    uint64_t divisor = magnitudes[1];
    uint64_t one = etl_power(QUOTIENT_PLACES);
    unsigned __int128 rest = (unsigned __int128)(magnitudes[0] % divisor) * one;
    uint64_t fraction = (uint64_t)((rest + divisor / 2) / divisor);
    *result =
        join_quotient((EtlUnits)(magnitudes[0] / divisor) + (fraction == one),
                      fraction == one ? 0 : fraction, (left->units < 0) != (right->units < 0));
    return ETL_OK;
}

static EtlStatus divide_whole(EtlContext *context, EtlDecimal left, EtlDecimal right,
                              bool wants_remainder, EtlDecimal *result)
{
    if (right.units == 0)
        return etl_fail_division(context);
    int64_t scale = larger_scale(left, right);
    if (align_easily(left, right)) {
        EtlUnits dividend = units_at(left, scale);
        EtlUnits divisor = units_at(right, scale);
        *result = wants_remainder ? (EtlDecimal){dividend % divisor, scale}
                                  : (EtlDecimal){dividend / divisor, 0};
        return ETL_OK;
    }
    Huge dividend = shifted(left.units, scale - left.scale);
    Huge divisor = shifted(right.units, scale - right.scale);
    return wants_remainder ? settle(context, dividend % divisor, scale, result)
                           : settle(context, dividend / divisor, 0, result);
}

EtlStatus etl_decimal_quotient(EtlContext *context, const EtlDecimal *left, const EtlDecimal *right,
                               EtlDecimal *result)
{
    return divide_whole(context, *left, *right, false, result);
}

EtlStatus etl_decimal_remainder(EtlContext *context, const EtlDecimal *left,
                                const EtlDecimal *right, EtlDecimal *result)
{
    return divide_whole(context, *left, *right, true, result);
}
