/* Arithmetic on ints, and the comparisons of everything that is held as one. */
#include "stdlib/context.h"

ETL_INLINE bool etl_int_equal(int64_t left, int64_t right)
{
    return left == right;
}

ETL_INLINE bool etl_int_less(int64_t left, int64_t right)
{
    return left < right;
}

ETL_INLINE bool etl_not(bool value)
{
    return !value;
}

ETL_INLINE int64_t etl_bool_int(bool value)
{
    return value;
}

ETL_INLINE int64_t etl_int_identity(int64_t value)
{
    return value;
}

ETL_LOCAL EtlStatus unless_overflow(EtlContext *context, bool overflows)
{
    return ETL_UNLIKELY(overflows) ? etl_fail(context, "overflow: the result does not fit an int")
                                   : ETL_OK;
}

ETL_INLINE EtlStatus etl_int_add(EtlContext *context, int64_t left, int64_t right, int64_t *result)
{
    return unless_overflow(context, __builtin_add_overflow(left, right, result));
}

ETL_INLINE EtlStatus etl_int_subtract(EtlContext *context, int64_t left, int64_t right,
                                      int64_t *result)
{
    return unless_overflow(context, __builtin_sub_overflow(left, right, result));
}

ETL_INLINE EtlStatus etl_int_multiply(EtlContext *context, int64_t left, int64_t right,
                                      int64_t *result)
{
    return unless_overflow(context, __builtin_mul_overflow(left, right, result));
}

ETL_INLINE EtlStatus etl_int_quotient(EtlContext *context, int64_t left, int64_t right,
                                      int64_t *result)
{
    if (right == 0)
        return etl_fail_division(context);
    if (right == -1)
        return etl_int_subtract(context, 0, left, result);
    *result = left / right;
    return ETL_OK;
}

ETL_INLINE EtlStatus etl_int_remainder(EtlContext *context, int64_t left, int64_t right,
                                       int64_t *result)
{
    if (right == 0)
        return etl_fail_division(context);
    *result = right == -1 ? 0 : left % right;
    return ETL_OK;
}

ETL_INLINE EtlStatus etl_int_abs(EtlContext *context, int64_t value, int64_t *result)
{
    *result = (int64_t)(value < 0 ? -(uint64_t)value : (uint64_t)value);
    return unless_overflow(context, value == INT64_MIN);
}
