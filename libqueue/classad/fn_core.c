/* Functions of types, conversions and control, and those that look at expressions. */
#include <stdlib.h>

#include "classad/builtin.h"
#include "classad/regex.h"

static lq_value has_type(const lq_call *call)
{
    return lq_bool(call->args[0].type == (lq_type)call->variant);
}

/* The signature has done whatever there was to do. */
static lq_value first_arg(const lq_call *call)
{
    return call->args[0];
}

static lq_value to_int(const lq_call *call)
{
    return lq_to_int(&call->args[0]);
}

static lq_value to_bool(const lq_call *call)
{
    const lq_value *arg = &call->args[0];

    if (arg->type == LQ_STRING) {
        bool truth = strcasecmp(arg->string.ptr, "true") == 0;

        return truth || strcasecmp(arg->string.ptr, "false") == 0 ? lq_bool(truth) : LQ_UNDEFINED_VALUE;
    }
    if (arg->type == LQ_RELTIME)
        return lq_bool(lq_whole(arg->real) != 0);
    return lq_is_number(arg) ? lq_bool(lq_value_is_true(arg)) : LQ_ERROR_VALUE;
}

static lq_value if_then_else(const lq_call *call)
{
    return lq_choose(call->ev, &call->args[0], call->exprs);
}

static lq_value evaluate_text(const lq_call *call)
{
    return lq_evaluate_text(call->ev, call->args[0].string, call->ev->scope);
}

static bool is_reference(const lq_expr *expr)
{
    return expr->kind == LQ_EXPR_REF || expr->kind == LQ_EXPR_ROOT;
}

/* Only a bare name in the current ad itself has any text. */
static lq_value unparse(const lq_call *call)
{
    const lq_expr *ref = call->exprs[0];
    const lq_ad *ad = call->ev->scope->ad;

    if (!is_reference(ref))
        return LQ_ERROR_VALUE;

    const lq_attr *attr = ad && ref->kind == LQ_EXPR_REF && ref->count == 0 ? lq_ad_get(ad, ref->name) : NULL;

    if (attr)
        lq_expr_print_indented(&call->ev->text, lq_tree_of(call->ev, attr));
    return lq_take_text(call->ev);
}

typedef struct {
    lq_evaluation *ev;
    lq_names names;
} missing_names;

static bool find_missing(missing_names *missing, const lq_expr *expr, const lq_scope *scope);

static bool note_missing(missing_names *missing, lq_str name)
{
    lq_error err;

    if (!lq_spend(missing->ev, missing->names.count / LQ_BYTES_PER_STEP))
        return false;
    missing->ev->scratch->failed |= lq_names_add(&missing->names, name, &err) < 0;
    return true;
}

static bool find_missing_in_ad(missing_names *missing, const lq_ad *ad, const lq_scope *scope)
{
    for (size_t i = 0; i < lq_ad_count(ad); i++)
        if (!find_missing(missing, lq_tree_of(missing->ev, lq_ad_attr_at(ad, i)), scope))
            return false;
    return true;
}

static bool find_missing_behind(missing_names *missing, const lq_expr *ref, const lq_scope *scope)
{
    lq_evaluation *ev = missing->ev;

    if (ref->count > 0) {
        lq_value holder = lq_evaluate_in(ev, (lq_binding){ ref->args[0], scope }, scope);

        if (holder.type == LQ_UNDEFINED) {
            lq_expr_print(&ev->text, ref, LQ_SYNTAX_NEW);
            holder = lq_take_text(ev);
            return holder.type == LQ_STRING && note_missing(missing, holder.string);
        }
        if (holder.type != LQ_AD)
            return false;
        scope = holder.ad.scope;
    } else if (ref->kind == LQ_EXPR_ROOT) {
        scope = lq_outermost(scope);
    }

    lq_binding found = lq_look_up(ev, scope, ref->name);

    return found.expr ? find_missing(missing, found.expr, found.scope)
                      : note_missing(missing, lq_name_str(ref->name));
}

/* False if some reference cannot be followed, as in a cycle. */
static bool find_missing(missing_names *missing, const lq_expr *expr, const lq_scope *scope)
{
    lq_evaluation *ev = missing->ev;
    bool ok = ++ev->depth < LQ_MAX_EVAL_DEPTH;

    for (; ok && lq_spend(ev, 1) && !is_reference(expr) && expr->count > 0; expr = expr->args[0])
        for (uint32_t i = 1; ok && i < expr->count; i++)
            ok = find_missing(missing, expr->args[i], scope);
    ok = ok && ev->steps >= 0;
    if (ok && is_reference(expr))
        ok = find_missing_behind(missing, expr, scope);
    else if (ok && expr->kind == LQ_EXPR_AD)
        ok = find_missing_in_ad(missing, expr->ad, scope);
    ev->depth--;
    return ok;
}

static int by_text(const void *a, const void *b)
{
    return strcasecmp((*(const lq_name *const *)a)->text, (*(const lq_name *const *)b)->text);
}

/* The names joined by commas or, given a pattern, whether any matches it. */
static lq_value report_missing(lq_evaluation *ev, const lq_names *names, const lq_regex *regex)
{
    const lq_str prefix = LQ_STR("TARGET.");

    if (names->count > 0)
        qsort(names->items, names->count, sizeof *names->items, by_text);
    for (size_t i = 0; i < names->count; i++) {
        lq_str name = lq_name_str(names->items[i]);

        if (lq_str_has_caseprefix(name, prefix))
            name = lq_str_from(name, prefix.len);
        if (regex && lq_regex_match(ev, regex, name, 0, PCRE2_NOTEMPTY) > 0)
            return lq_bool(true);
        if (!regex && i > 0)
            lq_buf_char(&ev->text, ',');
        if (!regex)
            lq_buf_str(&ev->text, name);
    }
    return regex ? lq_bool(false) : lq_take_text(ev);
}

/* The names that an attribute needs, directly or through others, and that its ad lacks. */
static lq_value unresolved(const lq_call *call)
{
    lq_evaluation *ev = call->ev;

    if (!is_reference(call->exprs[0]))
        return LQ_ERROR_VALUE;

    lq_binding found = lq_resolve(ev, call->exprs[0]);
    const char *pattern = lq_text_arg(call, 1, NULL);

    if (!found.expr)
        return LQ_UNDEFINED_VALUE;
    if (call->count > 1 && !pattern)
        return lq_give_up(ev);

    missing_names missing = { .ev = ev };

    if (!find_missing(&missing, found.expr, found.scope))
        missing.names.count = 0;

    const lq_regex *regex = pattern ? lq_regex_get(ev, pattern, "i") : NULL;
    lq_value result = pattern && !regex ? LQ_ERROR_VALUE : report_missing(ev, &missing.names, regex);

    free(missing.names.items);
    return result;
}

static lq_value evaluate_inside(lq_evaluation *ev, lq_binding binding, const lq_value *ad)
{
    if (ad->type != LQ_AD)
        return ad->type == LQ_UNDEFINED ? *ad : LQ_ERROR_VALUE;

    const lq_ad *outer = ev->context;

    ev->context = ad->ad.ad;

    lq_value value = lq_evaluate_in(ev, binding, ad->ad.scope);

    ev->context = outer;
    return value;
}

enum { COLLECT, COUNT };

static lq_value in_each_context(const lq_call *call)
{
    lq_evaluation *ev = call->ev;
    lq_list_maker results = { 0 };
    int64_t matches = 0;
    /* A reference stands for the expression that it names, not for its value here. */
    lq_binding binding = is_reference(call->exprs[0]) ? lq_resolve(ev, call->exprs[0]) : (lq_binding){ 0 };
    lq_value list = lq_evaluate(ev, call->exprs[1]);

    if (list.type == LQ_UNDEFINED)
        return call->variant == COUNT ? lq_int(0) : list;
    if (list.type != LQ_LIST)
        return LQ_ERROR_VALUE;
    if (!binding.expr)
        binding = (lq_binding){ call->exprs[0], ev->home };
    for (uint32_t i = 0; i < list.list.items->count && ev->steps >= 0; i++) {
        lq_value ad = lq_evaluate_item(ev, &list, i);
        lq_value result = evaluate_inside(ev, binding, &ad);

        if (call->variant == COUNT)
            matches += lq_value_is_true(&result);
        else
            lq_list_add(ev, &results, result);
    }
    return call->variant == COUNT ? lq_int(matches) : lq_list_finish(ev, &results, binding.scope);
}

const lq_builtin lq_core_builtins[] = {
    { "ifThenElse", "vxx", LQ_PLAIN, 0, if_then_else },
    { "isUndefined", "v", LQ_PLAIN, LQ_UNDEFINED, has_type },
    { "isError", "v", LQ_PLAIN, LQ_ERROR, has_type },
    { "isBoolean", "v", LQ_PLAIN, LQ_BOOL, has_type },
    { "isInteger", "v", LQ_PLAIN, LQ_INT, has_type },
    { "isReal", "v", LQ_PLAIN, LQ_REAL, has_type },
    { "isString", "v", LQ_PLAIN, LQ_STRING, has_type },
    { "isAbstime", "v", LQ_PLAIN, LQ_ABSTIME, has_type },
    { "isReltime", "v", LQ_PLAIN, LQ_RELTIME, has_type },
    { "isList", "v", LQ_PLAIN, LQ_LIST, has_type },
    { "isClassad", "v", LQ_PLAIN, LQ_AD, has_type },
    { "int", "v", LQ_PLAIN, 0, to_int },
    { "real", "R", LQ_UNDEFINING, 0, first_arg },
    { "string", "S", LQ_UNDEFINING, 0, first_arg },
    { "bool", "v", LQ_UNDEFINING, 0, to_bool },
    { "debug", "v", LQ_PLAIN, 0, first_arg },
    { "eval", "S", LQ_PLAIN, 0, evaluate_text },
    { "unparse", "x", LQ_PLAIN, 0, unparse },
    { "unresolved", "x?v", LQ_PLAIN, 0, unresolved },
    { "evalInEachContext", "xx", LQ_PLAIN, COLLECT, in_each_context },
    { "countMatches", "xx", LQ_PLAIN, COUNT, in_each_context },
    { 0 },
};
