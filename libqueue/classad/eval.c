/* Walking a tree: names and their scopes, and the operators that decide what else to evaluate. */
#include "classad/eval.h"

#include <stdlib.h>
#include <time.h>

#include "classad/builtin.h"
#include "classad/name.h"
#include "classad/store.h"

/* The attributes that are being evaluated, innermost first. Ads share trees, so it takes both. */
struct lq_active {
    const lq_expr *expr;
    const lq_ad *ad;
    const struct lq_active *outer;
};

/*
 * Puts the evaluation back as it was when a function returns. Doing so by hand would mean copying the
 * result just after it was written in pieces, which stalls the processor for longer than most nodes take.
 */
typedef struct {
    lq_evaluation *ev;
    const lq_scope *scope, *home;
    const struct lq_active *active;
} place;

static inline void go_back(const place *before)
{
    before->ev->scope = before->scope;
    before->ev->home = before->home;
    before->ev->active = before->active;
}

static inline void rise(lq_evaluation *const *ev)
{
    (*ev)->depth--;
}

#define ON_RETURN(function) __attribute__((cleanup(function), unused))

const lq_scope lq_no_scope;

static const lq_expr error_node = { .kind = LQ_EXPR_LITERAL, .literal.type = LQ_ERROR };

const lq_scope *lq_outermost(const lq_scope *scope)
{
    while (scope->parent)
        scope = scope->parent;
    return scope;
}

const lq_expr *lq_tree_of(lq_evaluation *ev, const lq_attr *attr)
{
    lq_error err;
    const lq_expr *expr = ev->steps >= 0 ? lq_attr_expr(attr, &err) : &error_node;

    if (expr)
        return expr;
    if (err.code == LQ_E_MEMORY)
        ev->scratch->failed = true;
    /* It is read again each time that it is wanted. */
    lq_spend_bytes(ev, (lq_attr_text(attr).len + 1) * sizeof *expr);
    return &error_node;
}

static inline const lq_expr *own_expr(lq_evaluation *ev, const lq_scope *scope, const lq_name *name)
{
    const lq_attr *attr = scope->ad ? lq_ad_get(scope->ad, name) : NULL;

    return !attr ? NULL : attr->expr ? attr->expr : lq_tree_of(ev, attr);
}

/* A binding of one of these stands for its scope's own ad, or for the time. */
static const lq_expr scope_node = { .kind = LQ_EXPR_LITERAL }, now_node = { .kind = LQ_EXPR_LITERAL };

/* The ad that a word such as MY or TARGET names, or NULL. */
static const lq_scope *scope_named(const lq_evaluation *ev, const lq_scope *scope, lq_word word)
{
    if (word == LQ_WORD_SELF || word == LQ_WORD_PARENT)
        return word == LQ_WORD_SELF ? scope : scope->parent;

    const lq_scope *top = lq_outermost(scope);

    /* In a match, the root is an ad of HTCondor's own that holds both sides. */
    if (!top->other)
        return word == LQ_WORD_ROOT ? top : NULL;
    switch (word) {
    case LQ_WORD_TARGET:
        return top->other;
    case LQ_WORD_OWN:
        return top;
    case LQ_WORD_LEFT:
        return &ev->left;
    case LQ_WORD_RIGHT:
        return &ev->right;
    default:
        return NULL;
    }
}

lq_binding lq_look_up(lq_evaluation *ev, const lq_scope *scope, const lq_name *name)
{
    const lq_expr *expr = own_expr(ev, scope, name);

    if (expr)
        return (lq_binding){ expr, scope };

    lq_word word = lq_word_of(name);

    if (word == LQ_WORD_NOW)
        return (lq_binding){ &now_node, scope };
    if (word == LQ_WORD_NONE || word >= LQ_WORD_TARGET)
        for (const lq_scope *outer = scope->parent; outer && lq_spend(ev, 1); outer = outer->parent)
            if ((expr = own_expr(ev, outer, name)))
                return (lq_binding){ expr, outer };

    const lq_scope *named = word == LQ_WORD_NONE ? NULL : scope_named(ev, scope, word);

    return (lq_binding){ named && named->ad ? &scope_node : NULL, named };
}

/* A name that an outermost ad lacks is tried on the other side; so is one that a context in it lacks. */
static lq_binding look_up_bare(lq_evaluation *ev, const lq_name *name)
{
    const lq_scope *scope = ev->scope;
    lq_binding found = lq_look_up(ev, scope, name);

    if (found.expr || found.scope)
        return found;
    if (scope->parent && scope->ad == ev->context)
        scope = scope->parent;
    return scope->other ? lq_look_up(ev, scope->other, name) : found;
}

static lq_binding look_up_root(lq_evaluation *ev, const lq_name *name)
{
    const lq_scope *top = lq_outermost(ev->scope);

    if (top->other && lq_word_of(name) < LQ_WORD_LEFT)
        return (lq_binding){ 0 };
    return lq_look_up(ev, top, name);
}

lq_binding lq_resolve(lq_evaluation *ev, const lq_expr *ref)
{
    const lq_scope *start = ev->scope;
    lq_binding found;

    if (ref->count == 0) {
        found = ref->kind == LQ_EXPR_ROOT ? look_up_root(ev, ref->name) : look_up_bare(ev, ref->name);
    } else {
        lq_value holder = lq_evaluate(ev, ref->args[0]);

        if (holder.type != LQ_AD)
            return (lq_binding){ 0 };
        start = holder.ad.scope;
        found = lq_look_up(ev, start, ref->name);
    }
    if (found.expr)
        ev->scope = found.scope;
    else
        ev->scope = lq_outermost(start)->other ? &lq_no_scope : lq_outermost(start);
    return found;
}

/* In HTCondor, relTime("1:00") prints as a time but has the value 60.0. */
static inline lq_value literal_value(const lq_expr *expr)
{
    return expr->literal.type == LQ_RELTIME ? lq_real(expr->literal.real) : expr->literal;
}

static lq_value ad_value(const lq_scope *scope)
{
    return (lq_value){ .type = LQ_AD, .ad = { scope->ad, scope } };
}

lq_value lq_evaluate_in(lq_evaluation *ev, lq_binding binding, const lq_scope *scope)
{
    if (binding.expr == &scope_node)
        return ad_value(binding.scope);
    if (binding.expr == &now_node)
        return lq_int(time(NULL));

    const place before ON_RETURN(go_back) = { ev, ev->scope, ev->home, ev->active };

    ev->scope = scope;
    ev->home = binding.scope;
    return lq_evaluate(ev, binding.expr);
}

lq_value lq_evaluate_item(lq_evaluation *ev, const lq_value *list, uint32_t index)
{
    const lq_scope *outer_home = ev->home;

    ev->home = list->list.scope;

    lq_value item = lq_evaluate(ev, list->list.items->args[index]);

    ev->home = outer_home;
    if (item.type == LQ_STRING && !lq_spend(ev, item.string.len / LQ_BYTES_PER_STEP))
        return LQ_ERROR_VALUE;
    return item;
}

lq_value lq_evaluate_text(lq_evaluation *ev, lq_str text, const lq_scope *scope)
{
    lq_error err;

    if (!lq_spend_bytes(ev, (text.len + 1) * sizeof(lq_expr)))
        return LQ_ERROR_VALUE;

    const lq_expr *expr = lq_expr_parse_scratch(ev->scratch, text, LQ_SYNTAX_NEW, &err);

    if (expr)
        return lq_evaluate_in(ev, (lq_binding){ expr, scope }, scope);
    ev->scratch->failed |= err.code == LQ_E_MEMORY;
    return LQ_ERROR_VALUE;
}

/* An attribute that needs its own value finds it undefined. */
static lq_value evaluate_formula(lq_evaluation *ev, lq_binding found)
{
    struct lq_active self = { found.expr, found.scope->ad, ev->active };

    for (const struct lq_active *active = self.outer; active; active = active->outer)
        if (active->expr == self.expr && active->ad == self.ad)
            return LQ_UNDEFINED_VALUE;
    lq_spend(ev, (size_t)ev->depth / LQ_BYTES_PER_STEP);

    const place before ON_RETURN(go_back) = { ev, ev->scope, ev->home, ev->active };

    ev->active = &self;
    /* NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): the analyser does not run go_back. */
    return lq_evaluate_in(ev, found, found.scope);
}

static inline lq_value value_of(lq_evaluation *ev, lq_binding found)
{
    if (!found.expr)
        return LQ_UNDEFINED_VALUE;
    if (found.expr == &scope_node)
        return ad_value(found.scope);
    if (found.expr->kind == LQ_EXPR_LITERAL && found.expr != &now_node)
        return literal_value(found.expr);
    return evaluate_formula(ev, found);
}

static lq_value select_name(lq_evaluation *ev, const lq_value *holder, const lq_name *name);

static lq_value select_from_each(lq_evaluation *ev, const lq_value *list, const lq_name *name)
{
    lq_list_maker results = { 0 };

    if (++ev->depth > LQ_MAX_EVAL_DEPTH)
        lq_give_up(ev);
    for (uint32_t i = 0; i < list->list.items->count && ev->steps >= 0; i++) {
        lq_value item = lq_evaluate_item(ev, list, i);

        lq_list_add(ev, &results, select_name(ev, &item, name));
    }
    ev->depth--;
    return lq_list_finish(ev, &results, &lq_no_scope);
}

static lq_value select_name(lq_evaluation *ev, const lq_value *holder, const lq_name *name)
{
    if (holder->type == LQ_AD)
        return value_of(ev, lq_look_up(ev, holder->ad.scope, name));
    if (holder->type == LQ_LIST)
        return select_from_each(ev, holder, name);
    return holder->type == LQ_UNDEFINED ? *holder : LQ_ERROR_VALUE;
}

static lq_value subscript(lq_evaluation *ev, const lq_value *holder, const lq_value *index)
{
    if (holder->type == LQ_AD && index->type == LQ_STRING) {
        const lq_scope *scope = holder->ad.scope;
        const lq_name *name = lq_name_known(index->string);
        const lq_expr *expr = name ? own_expr(ev, scope, name) : NULL;

        return expr ? lq_evaluate_in(ev, (lq_binding){ expr, scope }, scope) : LQ_UNDEFINED_VALUE;
    }
    /* HTCondor looks at the low 32 bits alone. */
    if (holder->type == LQ_LIST && index->type == LQ_INT &&
        (uint32_t)index->integer < holder->list.items->count)
        return lq_evaluate_in(
            ev, (lq_binding){ holder->list.items->args[(uint32_t)index->integer], holder->list.scope },
            holder->list.scope);
    if (holder->type == LQ_ERROR || index->type == LQ_ERROR)
        return LQ_ERROR_VALUE;
    return holder->type == LQ_UNDEFINED || index->type == LQ_UNDEFINED ? LQ_UNDEFINED_VALUE : LQ_ERROR_VALUE;
}

/* `decisive` is the truth that settles it: false for &&, true for ||. */
static lq_value logic(lq_evaluation *ev, const lq_value *left, const lq_expr *rest, bool decisive)
{
    if (left->type != LQ_UNDEFINED && !lq_is_number(left))
        return LQ_ERROR_VALUE;
    if (left->type != LQ_UNDEFINED && lq_value_is_true(left) == decisive)
        return lq_bool(decisive);

    lq_value right = lq_evaluate(ev, rest);

    if (!lq_is_number(&right))
        return right.type == LQ_UNDEFINED ? right : LQ_ERROR_VALUE;
    if (lq_value_is_true(&right) == decisive)
        return lq_bool(decisive);
    return left->type == LQ_UNDEFINED ? *left : lq_bool(!decisive);
}

lq_value lq_choose(lq_evaluation *ev, const lq_value *condition, const lq_expr *const *args)
{
    if (lq_is_number(condition))
        return lq_evaluate(ev, args[lq_value_is_true(condition) ? 1 : 2]);
    return condition->type == LQ_UNDEFINED ? *condition : LQ_ERROR_VALUE;
}

/* The value of a link, given that of its first operand. */
static lq_value follow(lq_evaluation *ev, const lq_expr *link, const lq_value *left)
{
    switch (link->kind) {
    case LQ_EXPR_REF:
        return select_name(ev, left, link->name);
    case LQ_EXPR_AND:
    case LQ_EXPR_OR:
        return logic(ev, left, link->args[1], link->kind == LQ_EXPR_OR);
    case LQ_EXPR_ELVIS:
        return left->type == LQ_UNDEFINED ? lq_evaluate(ev, link->args[1]) : *left;
    case LQ_EXPR_TERNARY:
        return lq_choose(ev, left, link->args);
    default:
        break;
    }

    lq_value right = lq_evaluate(ev, link->args[1]);

    if (right.type == LQ_STRING)
        lq_spend(ev, right.string.len / LQ_BYTES_PER_STEP);
    return link->kind == LQ_EXPR_SUBSCRIPT ? subscript(ev, left, &right)
                                           : lq_operate(link->kind, left, &right);
}

/* Kept out of lq_evaluate, so that only chains pay for the stack that a chain takes. */
__attribute__((noinline)) static lq_value evaluate_chain(lq_evaluation *ev, const lq_expr *expr)
{
    lq_chain chain;
    lq_value value = lq_evaluate(ev, lq_chain_start(&chain, expr));

    while ((expr = lq_chain_next(&chain)) && lq_spend(ev, 1))
        value = follow(ev, expr, &value);
    return value;
}

static lq_value enter_ad(lq_evaluation *ev, const lq_ad *ad)
{
    lq_scope *scope = lq_eval_alloc(ev, sizeof *scope);

    if (!scope)
        return LQ_ERROR_VALUE;
    *scope = (lq_scope){ .ad = ad, .parent = ev->home == &lq_no_scope ? NULL : ev->home };
    return ad_value(scope);
}

/* The usual TARGET.x, MY.x or Device.x, in one step. */
static lq_value select_from_named(lq_evaluation *ev, const lq_expr *ref)
{
    lq_binding found = look_up_bare(ev, ref->args[0]->name);

    if (found.expr == &scope_node)
        return value_of(ev, lq_look_up(ev, found.scope, ref->name));

    lq_value holder = value_of(ev, found);

    return select_name(ev, &holder, ref->name);
}

static lq_value evaluate_node(lq_evaluation *ev, const lq_expr *expr)
{
    switch (expr->kind) {
    case LQ_EXPR_ROOT:
        return value_of(ev, look_up_root(ev, expr->name));
    case LQ_EXPR_CALL:
        return lq_call_builtin(ev, expr);
    case LQ_EXPR_LIST:
        return (lq_value){ .type = LQ_LIST, .list = { expr, ev->home } };
    case LQ_EXPR_AD:
        return enter_ad(ev, expr->ad);
    case LQ_EXPR_PARENS:
        return lq_evaluate(ev, expr->args[0]);
    default:
        break;
    }
    if (expr->count == 0)
        return value_of(ev, look_up_bare(ev, expr->name));
    if (expr->kind == LQ_EXPR_REF && expr->args[0]->kind == LQ_EXPR_REF && expr->args[0]->count == 0)
        return select_from_named(ev, expr);
    /* TARGET.x is too short a chain to be worth it. */
    if (expr->args[0]->kind > LQ_EXPR_REF && lq_is_link(expr) && lq_is_link(expr->args[0]))
        return evaluate_chain(ev, expr);

    lq_value first = lq_evaluate(ev, expr->args[0]);

    return lq_is_link(expr) ? follow(ev, expr, &first) : lq_operate(expr->kind, &first, NULL);
}

lq_value lq_evaluate(lq_evaluation *ev, const lq_expr *expr)
{
    if (!lq_spend(ev, 1) || ev->depth >= LQ_MAX_EVAL_DEPTH)
        return lq_give_up(ev);
    if (expr->kind == LQ_EXPR_LITERAL)
        return literal_value(expr);

    lq_evaluation *const deeper ON_RETURN(rise) = ev;

    ev->depth++;
    return evaluate_node(ev, expr);
}

lq_value lq_eval(const lq_expr *expr, const lq_ad *my, const lq_ad *target, lq_arena *scratch)
{
    if (expr->kind == LQ_EXPR_LITERAL)
        return literal_value(expr);
    if (!lq_words_ready()) {
        scratch->failed = true;
        return LQ_ERROR_VALUE;
    }

    lq_evaluation ev = { .scope = &ev.left,
                         .home = &ev.left,
                         .left = { .ad = my, .other = target ? &ev.right : NULL },
                         .right = { .ad = target, .other = &ev.left },
                         .steps = LQ_MAX_EVAL_STEPS,
                         .bytes = LQ_MAX_EVAL_BYTES,
                         .scratch = scratch };
    lq_value value = lq_evaluate(&ev, expr);

    scratch->failed |= ev.text.failed;
    free(ev.text.data);
    /* The outermost scopes end here. */
    if (value.type == LQ_LIST)
        value.list.scope = NULL;
    else if (value.type == LQ_AD)
        value.ad.scope = NULL;
    return ev.steps < 0 || scratch->failed ? LQ_ERROR_VALUE : value;
}
