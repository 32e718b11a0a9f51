/* Functions of lists. */
#include "classad/builtin.h"

static lq_value size(const lq_call *call)
{
    const lq_value *arg = &call->args[0];

    if (arg->type == LQ_LIST)
        return lq_int(arg->list.items->count);
    if (arg->type == LQ_AD)
        return lq_int((int64_t)lq_ad_count(arg->ad.ad));
    return arg->type == LQ_STRING ? lq_int((int64_t)arg->string.len) : LQ_ERROR_VALUE;
}

/* The variant is the comparison. */
static lq_value member(const lq_call *call)
{
    const lq_value *wanted = &call->args[0], *list = &call->args[1];

    if (list->type == LQ_UNDEFINED)
        return *list;
    if (list->type != LQ_LIST || wanted->type == LQ_LIST || wanted->type == LQ_AD ||
        (wanted->type == LQ_ERROR && call->variant == LQ_EXPR_EQUAL))
        return LQ_ERROR_VALUE;
    for (uint32_t i = 0; i < list->list.items->count; i++) {
        lq_value item = lq_evaluate_item(call->ev, list, i);
        lq_value same = lq_operate((lq_expr_kind)call->variant, &item, wanted);

        if (lq_value_is_true(&same))
            return same;
    }
    return lq_bool(false);
}

/* The first number stays as it is; after that, the two take their common type. */
static lq_value combine(lq_expr_kind kind, const lq_value *so_far, const lq_value *item)
{
    if (so_far->type == LQ_UNDEFINED)
        return *item;
    if (kind == LQ_EXPR_ADD || kind == LQ_EXPR_DIVIDE)
        return lq_operate(LQ_EXPR_ADD, so_far, item);

    lq_value beats = lq_operate(kind, item, so_far);
    const lq_value *winner = lq_value_is_true(&beats) ? item : so_far;

    return so_far->type == LQ_REAL || item->type == LQ_REAL ? lq_to_real(winner) : lq_to_int(winner);
}

/* The variant is an operator: + for the sum, / for the mean, < or > for the least or the greatest. */
static lq_value summarise(const lq_call *call)
{
    lq_expr_kind kind = (lq_expr_kind)call->variant;
    lq_value result = LQ_UNDEFINED_VALUE, seen = lq_real(0);

    for (uint32_t i = 0; i < call->args[0].list.items->count; i++) {
        lq_value item = lq_evaluate_item(call->ev, &call->args[0], i);

        if (item.type == LQ_UNDEFINED)
            continue;
        if (!lq_is_number(&item))
            return LQ_ERROR_VALUE;
        result = combine(kind, &result, &item);
        seen.real++;
    }
    if (seen.real == 0)
        return kind == LQ_EXPR_ADD || kind == LQ_EXPR_DIVIDE ? lq_int(0) : result;
    return kind == LQ_EXPR_DIVIDE ? lq_operate(kind, &result, &seen) : result;
}

static bool comparison_named(const char *text, lq_expr_kind *kind)
{
    for (*kind = LQ_EXPR_LESS; *kind <= LQ_EXPR_ISNT; ++*kind)
        if (strcmp(text, lq_operator_text(*kind, LQ_SYNTAX_NEW)) == 0)
            return true;
    return false;
}

/* The variant is the outcome that settles it: true for any, false for all. */
static lq_value compare_each(const lq_call *call)
{
    const lq_value *list = &call->args[1];
    lq_expr_kind kind;

    if (call->args[0].type == LQ_UNDEFINED)
        return call->args[0];
    if (!comparison_named(lq_text_arg(call, 0, ""), &kind))
        return LQ_ERROR_VALUE;
    if (list->type != LQ_LIST)
        return list->type == LQ_UNDEFINED ? *list : LQ_ERROR_VALUE;
    for (uint32_t i = 0; i < list->list.items->count; i++) {
        lq_value item = lq_evaluate_item(call->ev, list, i);
        lq_value outcome = lq_operate(kind, &item, &call->args[2]);

        if (outcome.type == LQ_UNDEFINED)
            return lq_bool(false);
        if (outcome.type == LQ_ERROR || outcome.boolean == call->variant)
            return outcome;
    }
    return lq_bool(!call->variant);
}

const lq_builtin lq_list_builtins[] = {
    { "size", "v", LQ_UNDEFINING, 0, size },
    { "member", "vv", LQ_UNDEFINING, LQ_EXPR_EQUAL, member },
    { "identicalMember", "vv", LQ_PLAIN, LQ_EXPR_IS, member },
    { "sum", "l", LQ_UNDEFINING, LQ_EXPR_ADD, summarise },
    { "avg", "l", LQ_UNDEFINING, LQ_EXPR_DIVIDE, summarise },
    { "min", "l", LQ_UNDEFINING, LQ_EXPR_LESS, summarise },
    { "max", "l", LQ_UNDEFINING, LQ_EXPR_GREATER, summarise },
    { "anyCompare", "vvv", LQ_PLAIN, true, compare_each },
    { "allCompare", "vvv", LQ_PLAIN, false, compare_each },
    { 0 },
};
