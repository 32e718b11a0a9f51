/* The functions of the macro language, such as $INT(...), and the reading of text as a typed value. */
#ifndef CONFIG_FUNCTIONS_H
#define CONFIG_FUNCTIONS_H

#include "config/macros.h"

typedef struct {
    lq_macros *macros;
    lq_str name, body; /* $name(body) */
    lq_buf *out;
    lq_buf *scratch; /* empty at first */
    bool refused;    /* the fault is in this call's arguments, not in a definition that it read */
} lq_call;

typedef int lq_function(lq_call *call, lq_error *err);

/* NULL if there is none of this name. */
lq_function *lq_function_find(lq_str name);
/* $F with its letters, $BASENAME and $DIRNAME. */
lq_function lq_function_path, lq_function_basename, lq_function_dirname;
/* Put in call->scratch the expansion of the macro that the argument names, or else of the argument. */
int lq_call_operand(lq_call *call, lq_str argument, lq_error *err);

/* A literal, or a ClassAd expression that needs no ad. 1 if it has a value of that type, 0 if not, or -1. */
int lq_text_to_int(const char *text, int64_t *value, lq_error *err);
int lq_text_to_real(const char *text, double *value, lq_error *err);
int lq_text_to_bool(const char *text, bool *value, lq_error *err);
/* Append the value: a string without quotes and, if `any_type`, others as they are printed. */
int lq_text_to_string(const char *text, bool any_type, lq_buf *out, lq_error *err);

#endif
