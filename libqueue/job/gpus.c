#include "job/gpus.h"

#include <stdlib.h>

#include "job/shape.h"

/* In the order in which submit writes them. */
static const struct term {
    const char *property, *op, *limit;
    lq_expr_kind kind;
} terms[] = {
    { "Capability", ">=", "GPUsMinCapability", LQ_EXPR_GREATER_EQUAL },
    { "Capability", "<=", "GPUsMaxCapability", LQ_EXPR_LESS_EQUAL },
    { "GlobalMemoryMb", ">=", "GPUsMinMemory", LQ_EXPR_GREATER_EQUAL },
    { "MaxSupportedVersion", ">=", "GPUsMinRuntime", LQ_EXPR_GREATER_EQUAL },
};

bool lq_is_gpu_limit(const lq_name *name)
{
    for (size_t i = 0; i < LQ_COUNT(terms); i++)
        if (strcasecmp(name->text, terms[i].limit) == 0)
            return true;
    return false;
}

int lq_gpu_limits_add(lq_names *names, lq_error *err)
{
    for (size_t i = 0; i < LQ_COUNT(terms); i++)
        if (lq_names_add(names, lq_str_of(terms[i].limit), err) < 0)
            return -1;
    return 0;
}

static bool is_bare(const lq_expr *expr, const char *name)
{
    return expr->kind == LQ_EXPR_REF && expr->count == 0 && strcasecmp(expr->name->text, name) == 0;
}

static bool is_term(const lq_expr *expr, const struct term *term)
{
    return expr->kind == term->kind && is_bare(expr->args[0], term->property) &&
           is_bare(expr->args[1], term->limit);
}

/* The user's part of the filter, or NULL. Bit i of *present is set if term i followed it. */
static const lq_expr *strip_terms(const lq_expr *expr, unsigned *present)
{
    for (size_t i = LQ_COUNT(terms); expr && i-- > 0;) {
        bool chained = expr->kind == LQ_EXPR_AND;

        if (is_term(chained ? expr->args[1] : expr, &terms[i])) {
            *present |= 1U << i;
            expr = chained ? expr->args[0] : NULL;
        }
    }
    return expr;
}

static int wanted_terms(lq_view *view, const lq_expr *own, const lq_names *edited, unsigned *wanted,
                        lq_error *err)
{
    lq_names mentioned = { 0 };
    int rc = own ? lq_expr_refs(own, LQ_REF_BARE | LQ_REF_MY, &mentioned, err) : 0;

    for (size_t i = 0; rc == 0 && i < LQ_COUNT(terms); i++) {
        const lq_name *property = lq_name_of(lq_str_of(terms[i].property));
        const lq_name *limit = lq_name_of(lq_str_of(terms[i].limit));

        if (!property || !limit) {
            rc = lq_fail_memory(err);
        } else if (!lq_view_get(view, limit)) {
            if (lq_names_has(edited, limit) && lq_names_has(&mentioned, limit))
                rc = lq_fail(
                    err, LQ_E_INPUT,
                    "no GPU would match without %s, since the user's or the site's part of RequireGPUs "
                    "refers to it; give it a lenient value instead, or set RequireGPUs too",
                    limit->text);
        } else if (!lq_names_has(&mentioned, property)) {
            *wanted |= 1U << i;
        } else if (!lq_names_has(&mentioned, limit)) {
            lq_view_note(view, "%s adds no test, because RequireGPUs has its own test of %s", limit->text,
                         property->text);
        }
    }
    free(mentioned.items);
    return rc;
}

static bool binds_looser_than_and(const lq_expr *expr)
{
    return expr->kind == LQ_EXPR_OR || expr->kind == LQ_EXPR_TERNARY;
}

static void print_own(lq_buf *out, const lq_expr *own, bool had_terms, bool gets_terms)
{
    /* Parentheses that only the terms needed come and go with them. */
    if (had_terms && own->kind == LQ_EXPR_PARENS && binds_looser_than_and(own->args[0]))
        own = own->args[0];

    bool wrap = gets_terms && binds_looser_than_and(own);

    lq_buf_text(out, wrap ? "(" : "");
    lq_expr_print(out, own, LQ_SYNTAX_OLD);
    lq_buf_text(out, wrap ? ")" : "");
}

static void print_term(lq_buf *out, const struct term *term)
{
    lq_buf_printf(out, "%s %s %s", term->property, term->op, term->limit);
}

static void print_filter(lq_buf *out, const lq_expr *own, bool had_terms, unsigned wanted)
{
    if (own)
        print_own(out, own, had_terms, wanted != 0);
    for (size_t i = 0; i < LQ_COUNT(terms); i++) {
        if (wanted >> i & 1) {
            lq_buf_text(out, out->len > 0 ? " && " : "");
            print_term(out, &terms[i]);
        }
    }
}

int lq_gpu_filter_generate(lq_view *view, lq_buf *out, lq_error *err)
{
    const lq_expr *own = lq_view_find(view, "RequireGPUs");
    unsigned wanted = 0;
    int rc = wanted_terms(view, own, &(lq_names){ 0 }, &wanted, err);

    if (rc == 0 && wanted != 0)
        print_filter(out, own, false, wanted);
    return rc;
}

int lq_gpu_filter_rederive(lq_view *view, const lq_names *edited, lq_error *err)
{
    lq_derived *filter = &view->out->gpu_filter;
    unsigned present = 0, wanted = 0;
    const lq_expr *own = strip_terms(lq_view_find(view, "RequireGPUs"), &present);
    lq_buf text = { 0 };

    if (wanted_terms(view, own, edited, &wanted, err) < 0)
        return -1;
    if (wanted == present)
        return 0;
    print_filter(&text, own, present != 0, wanted);
    for (size_t i = 0; i < LQ_COUNT(terms); i++) {
        lq_buf term = { 0 };

        if ((wanted ^ present) >> i & 1) {
            print_term(&term, &terms[i]);
            lq_view_take(view, wanted >> i & 1 ? &filter->added : &filter->dropped, &term);
        }
    }
    filter->name = lq_view_name(view, "Require", LQ_STR("GPUs"));

    int rc = lq_buf_check(&text, err);

    if (rc == 0 && text.len > 0 &&
        !(filter->value = lq_attr_from_text(view->store, LQ_STR("RequireGPUs"), lq_buf_view(&text), err)))
        rc = -1;
    lq_buf_free(&text);
    return rc;
}
