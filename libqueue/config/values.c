/* Reading a macro's text as a number, a boolean or a string. */
#include <errno.h>
#include <stdlib.h>

#include "config/functions.h"
#include "queue/expr.h"

typedef struct {
    lq_store *store;
    lq_arena scratch;
} workspace;

/* 1 with a value that lasts as long as the workspace, 0 if the text does not parse, or -1. */
static int evaluate(workspace *work, const char *text, lq_value *value, lq_error *err)
{
    if (!(work->store = lq_store_new(err)))
        return -1;

    const lq_expr *expr = lq_expr_parse(work->store, lq_str_of(text), LQ_SYNTAX_OLD, err);

    if (!expr)
        return err->code == LQ_E_MEMORY ? -1 : 0;
    *value = lq_eval(expr, NULL, NULL, &work->scratch);
    return work->scratch.failed ? lq_fail_memory(err) : 1;
}

static void release(workspace *work)
{
    lq_store_free(work->store);
    lq_arena_free(&work->scratch);
}

/* Gives an integer or a real; a boolean counts as 0 or 1. */
static int evaluate_number(const char *text, lq_value *value, lq_error *err)
{
    workspace work = { 0 };
    int rc = evaluate(&work, text, value, err);

    release(&work);
    if (rc <= 0)
        return rc;
    if (value->type == LQ_BOOL)
        *value = (lq_value){ .type = LQ_INT, .integer = value->boolean };
    return value->type == LQ_INT || value->type == LQ_REAL;
}

static bool took_all(const char *text, const char *end)
{
    return end != text && lq_str_trim(lq_str_of(end)).len == 0;
}

int lq_text_to_int(const char *text, int64_t *value, lq_error *err)
{
    char *end;

    errno = 0;

    lq_value number = { .type = LQ_INT, .integer = strtoll(text, &end, 10) };
    int rc = took_all(text, end) ? errno == 0 : evaluate_number(text, &number, err);

    if (rc <= 0)
        return rc;
    if (number.type == LQ_REAL && !(number.real >= -0x1p63 && number.real < 0x1p63))
        return 0;
    *value = number.type == LQ_INT ? number.integer : (int64_t)number.real;
    return 1;
}

int lq_text_to_real(const char *text, double *value, lq_error *err)
{
    char *end;
    lq_value number = { .type = LQ_REAL, .real = strtod(text, &end) };
    int rc = took_all(text, end) ? 1 : evaluate_number(text, &number, err);

    if (rc > 0)
        *value = number.type == LQ_REAL ? number.real : (double)number.integer;
    return rc;
}

int lq_text_to_bool(const char *text, bool *value, lq_error *err)
{
    lq_str word = lq_str_trim(lq_str_of(text));
    lq_value number = { .type = LQ_INT, .integer = lq_is_word(word, "true") };
    int rc = number.integer || lq_is_word(word, "false") ? 1 : evaluate_number(text, &number, err);

    if (rc > 0)
        *value = lq_value_is_true(&number);
    return rc;
}

int lq_text_to_string(const char *text, bool any_type, lq_buf *out, lq_error *err)
{
    workspace work = { 0 };
    lq_value value;
    int rc = evaluate(&work, text, &value, err);

    if (rc > 0 && value.type == LQ_STRING)
        lq_buf_str(out, value.string);
    else if (rc > 0 && any_type)
        lq_value_print(out, &value, LQ_SYNTAX_NEW);
    else if (rc > 0)
        rc = 0;
    release(&work);
    return rc;
}
