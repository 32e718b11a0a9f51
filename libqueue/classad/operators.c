/* The operators, on values. Integers wrap around. */
#include <math.h>

#include "classad/eval.h"

/* Which outcomes of a comparison make each operator true. */
enum { BELOW = 1, SAME = 2, ABOVE = 4, UNORDERED = 8 };

static const unsigned char true_when[] = {
    [LQ_EXPR_LESS] = BELOW,    [LQ_EXPR_LESS_EQUAL] = BELOW | SAME,
    [LQ_EXPR_GREATER] = ABOVE, [LQ_EXPR_GREATER_EQUAL] = ABOVE | SAME,
    [LQ_EXPR_EQUAL] = SAME,    [LQ_EXPR_NOT_EQUAL] = BELOW | ABOVE | UNORDERED,
    [LQ_EXPR_IS] = SAME,       [LQ_EXPR_ISNT] = BELOW | ABOVE | UNORDERED,
};

static int64_t as_int(const lq_value *number)
{
    return number->type == LQ_BOOL ? number->boolean : number->integer;
}

static double as_real(const lq_value *number)
{
    return number->type == LQ_REAL ? number->real : (double)as_int(number);
}

static int order_ints(int64_t a, int64_t b)
{
    return a < b ? BELOW : a > b ? ABOVE : SAME;
}

static int order_reals(double a, double b)
{
    return a < b ? BELOW : a > b ? ABOVE : a == b ? SAME : UNORDERED;
}

/* 0 if the two cannot be compared. */
static int order(const lq_value *a, const lq_value *b)
{
    if (lq_is_number(a) && lq_is_number(b))
        return a->type == LQ_REAL || b->type == LQ_REAL ? order_reals(as_real(a), as_real(b))
                                                        : order_ints(as_int(a), as_int(b));
    if (a->type != b->type)
        return 0;
    if (a->type == LQ_STRING)
        return order_ints(strcasecmp(a->string.ptr, b->string.ptr), 0);
    if (a->type == LQ_ABSTIME)
        return order_ints(a->abstime.seconds, b->abstime.seconds);
    return a->type == LQ_RELTIME ? order_reals(a->real, b->real) : 0;
}

static int order_exactly(const lq_value *a, const lq_value *b)
{
    if (a->type != b->type || (a->type == LQ_ABSTIME && a->abstime.offset != b->abstime.offset))
        return UNORDERED;
    if (a->type == LQ_STRING)
        return lq_str_equal(a->string, b->string) ? SAME : UNORDERED;
    return a->type == LQ_UNDEFINED || a->type == LQ_ERROR ? SAME : order(a, b);
}

static lq_value verdict(lq_expr_kind kind, int outcome)
{
    return outcome ? lq_bool(true_when[kind] & outcome) : LQ_ERROR_VALUE;
}

static lq_value int_arithmetic(lq_expr_kind kind, int64_t a, int64_t b)
{
    if (kind == LQ_EXPR_ADD)
        return lq_int(lq_wrapping_add(a, b));
    if (kind == LQ_EXPR_SUBTRACT)
        return lq_int((int64_t)((uint64_t)a - (uint64_t)b));
    if (kind == LQ_EXPR_MULTIPLY)
        return lq_int((int64_t)((uint64_t)a * (uint64_t)b));
    if (b == 0)
        return LQ_ERROR_VALUE;
    if (a == INT64_MIN && b == -1)
        return lq_int(kind == LQ_EXPR_DIVIDE ? INT64_MAX : 0);
    return lq_int(kind == LQ_EXPR_DIVIDE ? a / b : a % b);
}

static double real_arithmetic(lq_expr_kind kind, double a, double b)
{
    return kind == LQ_EXPR_ADD        ? a + b
           : kind == LQ_EXPR_SUBTRACT ? a - b
           : kind == LQ_EXPR_MULTIPLY ? a * b
                                      : a / b;
}

static lq_value time_arithmetic(lq_expr_kind kind, const lq_value *a, const lq_value *b)
{
    bool additive = kind == LQ_EXPR_ADD || kind == LQ_EXPR_SUBTRACT;
    bool scaling = kind == LQ_EXPR_MULTIPLY || kind == LQ_EXPR_DIVIDE;

    if (additive && a->type == LQ_RELTIME && b->type == LQ_RELTIME)
        return lq_reltime(real_arithmetic(kind, a->real, b->real));
    if (additive && a->type == LQ_ABSTIME && b->type == LQ_RELTIME)
        return lq_abstime(int_arithmetic(kind, a->abstime.seconds, lq_whole(b->real)).integer,
                          a->abstime.offset);
    if (kind == LQ_EXPR_SUBTRACT && a->type == LQ_ABSTIME && b->type == LQ_ABSTIME)
        return lq_reltime((double)int_arithmetic(kind, a->abstime.seconds, b->abstime.seconds).integer);
    if (scaling && a->type == LQ_RELTIME && (b->type == LQ_INT || b->type == LQ_REAL))
        return lq_reltime(real_arithmetic(kind, a->real, as_real(b)));
    if ((kind == LQ_EXPR_ADD && a->type == LQ_RELTIME && b->type == LQ_ABSTIME) ||
        (kind == LQ_EXPR_MULTIPLY && lq_is_number(a)))
        return time_arithmetic(kind, b, a);
    return LQ_ERROR_VALUE;
}

static lq_value arithmetic(lq_expr_kind kind, const lq_value *a, const lq_value *b)
{
    if (!lq_is_number(a) || !lq_is_number(b))
        return time_arithmetic(kind, a, b);
    if (a->type != LQ_REAL && b->type != LQ_REAL)
        return int_arithmetic(kind, as_int(a), as_int(b));

    double result = real_arithmetic(kind, as_real(a), as_real(b));

    /* HTCondor lets -INF and NaN through. */
    return kind == LQ_EXPR_MODULUS || result == HUGE_VAL ? LQ_ERROR_VALUE : lq_real(result);
}

/* Shift counts outside 1 to 63 give what HTCondor gives on x86-64. */
static int64_t bitwise(lq_expr_kind kind, int64_t a, int64_t b)
{
    uint64_t bits = (uint64_t)a, count = (uint64_t)b;

    switch (kind) {
    case LQ_EXPR_SHIFT_LEFT:
        return (int64_t)(bits << count % 64);
    case LQ_EXPR_SHIFT_RIGHT:
        return a >= 0 ? a >> count % 64 : b <= 0 ? a : a >> (b < 63 ? b : 63);
    case LQ_EXPR_SHIFT_RIGHT_UNSIGNED:
        return (int64_t)(a >= 0 ? bits >> count % 64 : bits >> 1 >> (count - 1) % 64);
    case LQ_EXPR_BIT_AND:
        return a & b;
    case LQ_EXPR_BIT_XOR:
        return a ^ b;
    default:
        return a | b;
    }
}

static lq_value unary(lq_expr_kind kind, const lq_value *a)
{
    bool is_real = a->type == LQ_REAL || a->type == LQ_RELTIME;

    if (a->type == LQ_UNDEFINED || (kind == LQ_EXPR_PLUS && (is_real || a->type == LQ_INT)))
        return *a;
    if (kind == LQ_EXPR_NOT && lq_is_number(a))
        return lq_bool(!lq_value_is_true(a));
    if (kind == LQ_EXPR_NEGATE && is_real)
        return (lq_value){ .type = a->type, .real = -a->real };
    if (a->type != LQ_INT)
        return LQ_ERROR_VALUE;
    return kind == LQ_EXPR_NEGATE ? int_arithmetic(LQ_EXPR_SUBTRACT, 0, a->integer) : lq_int(~a->integer);
}

lq_value lq_operate(lq_expr_kind kind, const lq_value *left, const lq_value *right)
{
    if (kind <= LQ_EXPR_BIT_NOT)
        return unary(kind, left);
    if (kind == LQ_EXPR_IS || kind == LQ_EXPR_ISNT)
        return verdict(kind, order_exactly(left, right));
    if (left->type == LQ_ERROR || right->type == LQ_ERROR)
        return LQ_ERROR_VALUE;
    if (left->type == LQ_UNDEFINED || right->type == LQ_UNDEFINED)
        return LQ_UNDEFINED_VALUE;
    if (kind >= LQ_EXPR_LESS && kind <= LQ_EXPR_NOT_EQUAL)
        return verdict(kind, order(left, right));
    if (kind <= LQ_EXPR_SUBTRACT)
        return arithmetic(kind, left, right);
    if (left->type != LQ_INT || right->type != LQ_INT)
        return LQ_ERROR_VALUE;
    return lq_int(bitwise(kind, left->integer, right->integer));
}
