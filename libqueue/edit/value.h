/* The values of attributes: comparing them, and working out new ones from old. */
#ifndef EDIT_VALUE_H
#define EDIT_VALUE_H

#include "queue/edit.h"
#include "queue/expr.h"

/* The same text, or both absent. Spellings of the name differ from one kind of query to another. */
bool lq_same_value(const lq_attr *a, const lq_attr *b);
/* The same tree, however it is printed. Absent is the same as undefined. */
bool lq_same_meaning(const lq_attr *a, const lq_attr *b);

/* NULL for an attribute that is absent or does not parse. */
static inline const lq_expr *lq_expr_of(const lq_attr *attr)
{
    return attr ? lq_attr_expr(attr, NULL) : NULL;
}

/* These are never deleted: a schedd of HTCondor 25 loops for ever once a job has lost the last of them. */
bool lq_is_cron_field(const lq_name *name);
/* The schedd rounds some sizes up, and keeps what it was sent under this name. NULL when memory runs out. */
const lq_name *lq_unrounded_name(const lq_name *name);
int lq_add_unrounded(const lq_name *name, lq_names *names, lq_error *err);
/* Whether the ad, which must have that name too if its job does, holds `sent` as the schedd stored it. */
bool lq_holds_value(const lq_ad *ad, const lq_name *name, const lq_attr *sent);
/* Both are false for anything but an integer or a real. */
bool lq_value_number(const lq_value *value, double *number);
bool lq_attr_number(const lq_attr *attr, const lq_ad *ad, double *number);
/* Add what the expression refers to in the ad, and what those refer to in turn. */
int lq_follow_refs(const lq_expr *expr, const lq_ad *ad, lq_names *names, lq_error *err);
/* Whether it calls this function. */
bool lq_expr_calls(const lq_expr *expr, const char *function);
/* Whether its value is the same for every job and at all times. */
bool lq_expr_is_constant(const lq_expr *expr);

/* Whether it compares with a word such as node1.example, which has lost its quotes. */
bool lq_expr_has_bare_host(const lq_expr *expr);

/* The value with `old`, in parentheses, wherever it has the name. */
const lq_attr *lq_substituted(lq_store *store, const lq_attr *value, const lq_name *name, const lq_attr *old,
                              lq_error *err);
/* A literal for what the formula gives in the ad, rounded up for a request. Undefined and error fail. */
const lq_attr *lq_present_value(lq_store *store, const lq_attr *formula, const lq_ad *ad, lq_error *err);

#endif
