/* Functions of numbers. */
#include <math.h>
#include <sys/random.h>

#include "classad/builtin.h"

enum { DOWN, UP, TO_EVEN };

static lq_value round_off(const lq_call *call)
{
    static double (*const ways[])(double) = { [DOWN] = floor, [UP] = ceil, [TO_EVEN] = rint };

    if (call->args[0].type == LQ_INT)
        return call->args[0];

    lq_value real = lq_to_real(&call->args[0]);

    return real.type == LQ_REAL ? lq_int(lq_whole(ways[call->variant](real.real))) : LQ_ERROR_VALUE;
}

static lq_value power(const lq_call *call)
{
    lq_value base = lq_to_real(&call->args[0]), exponent = lq_to_real(&call->args[1]);

    if (base.type != LQ_REAL || exponent.type != LQ_REAL)
        return LQ_ERROR_VALUE;

    double result = pow(base.real, exponent.real);

    /* HTCondor rounds in this way, which leaves a negative result one too high. */
    if (call->args[0].type == LQ_INT && call->args[1].type == LQ_INT && exponent.real >= 0)
        return lq_int(lq_whole(result + 0.5));
    return lq_real(result);
}

static lq_value next_multiple(const lq_value *number, double amount, const lq_value *step)
{
    const double negligible = 1e-8;
    lq_value size = lq_to_real(step);

    if (size.type != LQ_REAL)
        return LQ_ERROR_VALUE;
    if (fabs(size.real) <= negligible)
        return *number;
    if (number->type != LQ_INT || step->type != LQ_INT)
        return lq_real(ceil(amount / size.real) * size.real);

    lq_value raised = lq_int(lq_wrapping_add(lq_wrapping_add(number->integer, step->integer), -1));
    lq_value times = lq_operate(LQ_EXPR_DIVIDE, &raised, step);

    return lq_operate(LQ_EXPR_MULTIPLY, &times, step);
}

/* Given a list: its first item that is large enough, or else a multiple of its last. */
static lq_value quantize(const lq_call *call)
{
    const lq_value *steps = &call->args[1];
    lq_value amount = lq_to_real(&call->args[0]);
    lq_value step = steps->type == LQ_LIST ? lq_int(0) : *steps;

    if (amount.type != LQ_REAL)
        return LQ_ERROR_VALUE;
    for (uint32_t i = 0; steps->type == LQ_LIST && i < steps->list.items->count; i++) {
        step = lq_evaluate_item(call->ev, steps, i);

        lq_value size = lq_to_real(&step);

        if (size.type != LQ_REAL)
            return LQ_ERROR_VALUE;
        if (size.real >= amount.real)
            return step;
    }
    return next_multiple(&call->args[0], amount.real, &step);
}

static lq_value random_below(const lq_call *call)
{
    lq_value limit = call->count > 0 ? call->args[0] : lq_real(1);
    uint64_t bits;

    if (limit.type != LQ_INT && limit.type != LQ_REAL)
        return LQ_ERROR_VALUE;
    if (lq_to_real(&limit).real <= 0 || getentropy(&bits, sizeof bits) < 0)
        return lq_give_up(call->ev);
    if (limit.type == LQ_INT)
        return lq_int((int64_t)(bits % (uint64_t)limit.integer));
    return lq_real(limit.real * ((double)(bits >> 11) * 0x1p-53));
}

const lq_builtin lq_number_builtins[] = {
    { "floor", "v", LQ_PLAIN, DOWN, round_off },   { "ceil", "v", LQ_PLAIN, UP, round_off },
    { "ceiling", "v", LQ_PLAIN, UP, round_off },   { "round", "v", LQ_PLAIN, TO_EVEN, round_off },
    { "pow", "vv", LQ_PLAIN, 0, power },           { "quantize", "vv", LQ_PLAIN, 0, quantize },
    { "random", "?v", LQ_PLAIN, 0, random_below }, { 0 },
};
