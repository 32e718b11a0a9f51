/* One evaluation: its scopes, its limits, and the values that it makes. */
#ifndef CLASSAD_EVAL_H
#define CLASSAD_EVAL_H

#include "classad/tree.h"
#include "classad/value.h"

enum {
    LQ_MAX_EVAL_DEPTH = 1000,
    LQ_MAX_EVAL_STEPS = 10 * 1000 * 1000,
    LQ_MAX_EVAL_BYTES = 64 << 20,
    LQ_BYTES_PER_STEP = 8 /* of text that is scanned or copied */
};

struct lq_scope {
    const lq_ad *ad;        /* may be NULL */
    const lq_scope *parent; /* the ad around a nested one */
    const lq_scope *other;  /* the other side of a match; NULL in a nested ad */
};

/* The scope of a list or an ad that a function made. */
extern const lq_scope lq_no_scope;

/* An expression, and the scope of the ad that holds it. */
typedef struct {
    const lq_expr *expr; /* NULL if there is none */
    const lq_scope *scope;
} lq_binding;

typedef struct {
    const lq_scope *scope; /* where names are looked up */
    const lq_scope *home;  /* where the expression is written, which its lists and ads remember */
    const lq_ad *context;  /* the ad that countMatches() or evalInEachContext() is looking at */
    const struct lq_active *active;
    lq_scope left, right;
    int depth;
    int64_t steps; /* still allowed; negative once the whole evaluation has become an error */
    size_t bytes;  /* still allowed */
    lq_arena *scratch;
    lq_buf text; /* for building one string at a time */
} lq_evaluation;

lq_value lq_evaluate(lq_evaluation *ev, const lq_expr *expr);
/* Evaluate with names looked up in `scope`, which need not be the binding's own. */
lq_value lq_evaluate_in(lq_evaluation *ev, lq_binding binding, const lq_scope *scope);
/* The text is in new syntax. */
lq_value lq_evaluate_text(lq_evaluation *ev, lq_str text, const lq_scope *scope);
/* Functions look up the names in a list's items where the call is, not where the list is. */
lq_value lq_evaluate_item(lq_evaluation *ev, const lq_value *list, uint32_t index);

/* Evaluate args[1] or args[2], as `?:` and ifThenElse() do. */
lq_value lq_choose(lq_evaluation *ev, const lq_value *condition, const lq_expr *const *args);

/* Text that does not parse gives the tree of `error`. */
const lq_expr *lq_tree_of(lq_evaluation *ev, const lq_attr *attr);
const lq_scope *lq_outermost(const lq_scope *scope);
/* Look in the scope and those around it. */
lq_binding lq_look_up(lq_evaluation *ev, const lq_scope *scope, const lq_name *name);
/*
 * What a reference names, unevaluated. As in HTCondor, the rest of the current attribute then looks up
 * its names where the search ended, which after a failure in a match is outside both ads.
 */
lq_binding lq_resolve(lq_evaluation *ev, const lq_expr *ref);

/* Any operator but a subscript and the conditional ones. `right` is unused by the unary ones. */
lq_value lq_operate(lq_expr_kind kind, const lq_value *left, const lq_value *right);

/* Make the whole evaluation an error, which not even isError() can catch. */
static inline lq_value lq_give_up(lq_evaluation *ev)
{
    ev->steps = -1;
    return LQ_ERROR_VALUE;
}

/* False once the evaluation is over its limit. */
static inline bool lq_spend(lq_evaluation *ev, size_t steps)
{
    ev->steps -= (int64_t)steps;
    return ev->steps >= 0;
}

/* Count memory against the limit. Everything below gives up when it is reached. */
bool lq_spend_bytes(lq_evaluation *ev, size_t size);
void *lq_eval_alloc(lq_evaluation *ev, size_t size);
lq_value lq_make_string(lq_evaluation *ev, lq_str text);
/* The contents of ev->text, which is left empty. */
lq_value lq_take_text(lq_evaluation *ev);
/* Empty ev->text, and give an error. */
lq_value lq_drop_text(lq_evaluation *ev);
/* As string(), real() and int() convert: undefined stays so, and what cannot be converted is an error. */
lq_value lq_to_string(lq_evaluation *ev, const lq_value *value);
lq_value lq_to_real(const lq_value *value);
lq_value lq_to_int(const lq_value *value);

/* Starts as { 0 }. */
typedef struct {
    const lq_expr **items;
    uint32_t count, cap;
} lq_list_maker;

void lq_list_add(lq_evaluation *ev, lq_list_maker *maker, lq_value item);
lq_value lq_list_finish(lq_evaluation *ev, const lq_list_maker *maker, const lq_scope *scope);

#endif
