#include "edit/value.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_QUOTE = 200, LONGEST_VALUE = 1 << 20 };

bool lq_same_value(const lq_attr *a, const lq_attr *b)
{
    return a == b || (a && b && lq_str_equal(lq_attr_text(a), lq_attr_text(b)));
}

static const lq_expr undefined = { .kind = LQ_EXPR_LITERAL, .literal.type = LQ_UNDEFINED };

bool lq_same_meaning(const lq_attr *a, const lq_attr *b)
{
    if (lq_same_value(a, b))
        return true;

    const lq_expr *x = a ? lq_expr_of(a) : &undefined, *y = b ? lq_expr_of(b) : &undefined;
    lq_buf first = { 0 }, second = { 0 };

    if (!x || !y)
        return false;
    /* As printed, since the schedd gives reals back with fewer digits. */
    lq_expr_print(&first, x, LQ_SYNTAX_OLD);
    lq_expr_print(&second, y, LQ_SYNTAX_OLD);

    bool same = lq_expr_same(x, y) ||
                (!first.failed && !second.failed && lq_str_equal(lq_buf_view(&first), lq_buf_view(&second)));

    lq_buf_free(&first);
    lq_buf_free(&second);
    return same;
}

bool lq_value_number(const lq_value *value, double *number)
{
    if (value->type != LQ_INT && value->type != LQ_REAL)
        return false;
    *number = value->type == LQ_INT ? (double)value->integer : value->real;
    return true;
}

bool lq_attr_number(const lq_attr *attr, const lq_ad *ad, double *number)
{
    lq_arena scratch = { 0 };
    const lq_expr *expr = lq_expr_of(attr);
    lq_value value = expr ? lq_eval(expr, ad, NULL, &scratch) : undefined.literal;

    lq_arena_free(&scratch);
    return lq_value_number(&value, number);
}

bool lq_is_cron_field(const lq_name *name)
{
    return lq_list_has(LQ_STR("CronMinute CronHour CronDayOfMonth CronMonth CronDayOfWeek"),
                       lq_name_str(name));
}

const lq_name *lq_unrounded_name(const lq_name *name)
{
    lq_buf text = { 0 };

    lq_buf_printf(&text, "%s_RAW", name->text);
    name = text.failed ? NULL : lq_name_of(lq_buf_view(&text));
    lq_buf_free(&text);
    return name;
}

int lq_add_unrounded(const lq_name *name, lq_names *names, lq_error *err)
{
    const lq_name *raw = lq_unrounded_name(name);

    return raw ? lq_names_add(names, lq_name_str(raw), err) : lq_fail_memory(err);
}

static bool literal_number(const lq_attr *attr, double *number)
{
    const lq_expr *expr = lq_expr_of(attr);

    return expr && expr->kind == LQ_EXPR_LITERAL && lq_value_number(&expr->literal, number);
}

/* The schedd's default for sizes: up to a quarter of the nearest power of ten, which is 10 from 5 on. */
static double rounded_size(double size)
{
    double step = pow(10, trunc(log10(size / 5) + 1)) / 4;

    return ceil(size / step) * step;
}

/* An undo sends a rounded size back, and the schedd then forgets what that was rounded from. */
bool lq_holds_value(const lq_ad *ad, const lq_name *name, const lq_attr *sent)
{
    const lq_attr *now = lq_ad_get(ad, name);
    double stored, size;

    if (lq_same_meaning(now, sent))
        return true;
    if (!literal_number(now, &stored) || !literal_number(sent, &size) || !(name = lq_unrounded_name(name)))
        return false;

    const lq_attr *unrounded = lq_ad_get(ad, name);

    return lq_same_meaning(unrounded, sent) ||
           (lq_same_meaning(unrounded, now) && size > 0 && trunc(rounded_size(size)) == trunc(stored));
}

int lq_follow_refs(const lq_expr *expr, const lq_ad *ad, lq_names *names, lq_error *err)
{
    size_t next = names->count;
    int rc = expr ? lq_expr_refs(expr, LQ_REF_BARE | LQ_REF_MY, names, err) : 0;

    for (; rc == 0 && next < names->count; next++)
        if ((expr = lq_expr_of(lq_ad_get(ad, names->items[next]))))
            rc = lq_expr_refs(expr, LQ_REF_BARE | LQ_REF_MY, names, err);
    return rc;
}

typedef bool node_test(const lq_expr *expr, const char *word);

/* First operands nest without limit, so only the others are recursed into. */
static bool any_node(const lq_expr *expr, node_test *test, const char *word)
{
    for (; !test(expr, word); expr = expr->args[0]) {
        for (uint32_t i = 1; i < expr->count; i++)
            if (any_node(expr->args[i], test, word))
                return true;
        if (expr->count == 0)
            return false;
    }
    return true;
}

static bool is_call(const lq_expr *expr, const char *function)
{
    return expr->kind == LQ_EXPR_CALL && strcasecmp(expr->name->text, function) == 0;
}

bool lq_expr_calls(const lq_expr *expr, const char *function)
{
    return any_node(expr, is_call, function);
}

static bool compares_with_path(const lq_expr *expr, const char *scopes)
{
    const lq_expr *side = expr->kind >= LQ_EXPR_EQUAL && expr->kind <= LQ_EXPR_ISNT ? expr->args[1] : expr;
    bool is_path = side != expr && side->kind == LQ_EXPR_REF && side->count > 0;

    while (side->kind == LQ_EXPR_REF && side->count > 0)
        side = side->args[0];
    return is_path && side->kind == LQ_EXPR_REF && !lq_list_has(lq_str_of(scopes), lq_name_str(side->name));
}

bool lq_expr_has_bare_host(const lq_expr *expr)
{
    return any_node(expr, compares_with_path, "MY TARGET");
}

static bool may_vary(const lq_expr *expr, const char *functions)
{
    return expr->kind == LQ_EXPR_REF || expr->kind == LQ_EXPR_ROOT || expr->kind == LQ_EXPR_AD ||
           (expr->kind == LQ_EXPR_CALL &&
            (!expr->builtin || lq_list_has(lq_str_of(functions), lq_name_str(expr->name))));
}

bool lq_expr_is_constant(const lq_expr *expr)
{
    return !any_node(
        expr, may_vary,
        "time random eval currentTime dayTime timeZoneOffset formatTime absTime userHome userMap");
}

static bool refers_to(const lq_expr *expr, const lq_name *name)
{
    const lq_expr *scope = expr->count > 0 ? expr->args[0] : NULL;

    return expr->kind == LQ_EXPR_REF && expr->name->key == name->key &&
           (!scope ||
            (scope->kind == LQ_EXPR_REF && scope->count == 0 && lq_is_word(lq_name_str(scope->name), "MY")));
}

/* A copy with `old` in place of each reference to the name. NULL when memory runs out. */
static const lq_expr *replace(lq_arena *arena, const lq_expr *expr, const lq_name *name, const lq_expr *old)
{
    const lq_expr *top = NULL, **place = &top;

    for (; !refers_to(expr, name) && expr->count > 0; expr = expr->args[0]) {
        lq_expr *copy = lq_arena_copy(arena, expr, sizeof *expr);
        const lq_expr **args = lq_arena_alloc(arena, expr->count * sizeof *args);

        if (!copy || !args)
            return NULL;
        for (uint32_t i = 1; i < expr->count; i++)
            if (!(args[i] = replace(arena, expr->args[i], name, old)))
                return NULL;
        copy->args = args;
        *place = copy;
        place = &args[0];
    }
    *place = refers_to(expr, name) ? old : expr;
    return top;
}

static const lq_attr *attr_of(lq_store *store, const lq_name *name, lq_buf *text, lq_error *err)
{
    const lq_attr *attr = NULL;

    if (text->len > LONGEST_VALUE)
        lq_fail(err, LQ_E_INPUT, "the new %s would be longer than %d MB", name->text, LONGEST_VALUE >> 20);
    else if (lq_buf_check(text, err) == 0)
        attr = lq_attr_from_text(store, lq_name_str(name), lq_buf_view(text), err);
    lq_buf_free(text);
    return attr && lq_attr_expr(attr, err) ? attr : NULL;
}

const lq_attr *lq_substituted(lq_store *store, const lq_attr *value, const lq_name *name, const lq_attr *old,
                              lq_error *err)
{
    const lq_expr *inner = old ? lq_attr_expr(old, err) : &undefined, *formula = lq_attr_expr(value, err);
    lq_arena scratch = { 0 };
    lq_buf text = { 0 };

    if (!inner || !formula)
        return NULL;

    lq_expr wrapped = { .kind = LQ_EXPR_PARENS, .count = 1, .args = &inner };
    const lq_expr *expr = replace(&scratch, formula, name, &wrapped);

    if (expr)
        lq_expr_print(&text, expr, LQ_SYNTAX_OLD);
    text.failed |= !expr;
    lq_arena_free(&scratch);
    return attr_of(store, lq_attr_name(value), &text, err);
}

/* 1000 * 1.1 is a hair above 1100 in binary, and must not become 1101. */
static void round_up(lq_value *value)
{
    double whole = ceil(value->real - fabs(value->real) * 1e-12);

    if (fabs(whole) < 0x1p63)
        *value = (lq_value){ .type = LQ_INT, .integer = (int64_t)whole };
    else
        *value = (lq_value){ .type = LQ_ERROR };
}

const lq_attr *lq_present_value(lq_store *store, const lq_attr *formula, const lq_ad *ad, lq_error *err)
{
    const lq_name *name = lq_attr_name(formula);
    lq_arena scratch = { 0 };
    lq_buf text = { 0 };
    lq_value value = lq_eval(lq_expr_of(formula), ad, NULL, &scratch);
    lq_str tag;

    if (value.type == LQ_REAL && lq_request_tag(lq_name_str(name), &tag))
        round_up(&value);
    if (value.type == LQ_STRING)
        lq_expr_print_string(&text, value.string);
    else
        lq_value_print(&text, &value, LQ_SYNTAX_OLD);
    text.failed |= scratch.failed;
    lq_arena_free(&scratch);

    const lq_attr *attr = attr_of(store, name, &text, err);

    if (!attr || (value.type != LQ_UNDEFINED && value.type != LQ_ERROR))
        return attr;
    lq_fail(err, LQ_E_INPUT, "%s would be %s, which is what %.*s gives", name->text, lq_attr_text(attr).ptr,
            LONGEST_QUOTE, lq_attr_text(formula).ptr);
    return NULL;
}
