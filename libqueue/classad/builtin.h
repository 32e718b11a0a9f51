/* Built-in functions: one table for each topic, and the one place that checks their arguments. */
#ifndef CLASSAD_BUILTIN_H
#define CLASSAD_BUILTIN_H

#include "classad/eval.h"

typedef struct {
    lq_evaluation *ev;
    const lq_expr *const *exprs;
    lq_value *args; /* as the signature says; the function may overwrite them */
    uint32_t count;
    int variant;
} lq_call;

/* What an undefined argument does. */
typedef enum {
    LQ_PLAIN,      /* nothing special: it is an error wherever the signature wants a type */
    LQ_UNDEFINING, /* makes the result undefined, whatever the others are */
    LQ_STRICT      /* likewise, unless another is an error */
} lq_strictness;

typedef struct lq_builtin {
    const char *name; /* NULL ends a table */
    /*
     * A letter for each argument: s a string, i an integer, l a list, S or R anything that converts to
     * a string or a real, v any value, x an expression that is left unevaluated. Those after a ? are
     * optional, and the one after a * comes any number of times.
     */
    const char *signature;
    lq_strictness strictness;
    int variant; /* tells apart the functions that share `run` */
    lq_value (*run)(const lq_call *call);
} lq_builtin;

extern const lq_builtin lq_core_builtins[], lq_number_builtins[], lq_string_builtins[], lq_list_builtins[],
    lq_string_list_builtins[], lq_regexp_builtins[], lq_time_builtins[], lq_job_builtins[];

/* Every function in turn; NULL past the last. */
const lq_builtin *lq_builtin_at(size_t index);
const lq_builtin *lq_builtin_named(const lq_name *name);
lq_value lq_call_builtin(lq_evaluation *ev, const lq_expr *expr);

/* The string argument at `index`, or `absent` if the call has none there. */
static inline const char *lq_text_arg(const lq_call *call, uint32_t index, const char *absent)
{
    return index < call->count && call->args[index].type == LQ_STRING ? call->args[index].string.ptr : absent;
}

#endif
