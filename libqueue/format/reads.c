/* What expressions read from an ad, and reading it. */
#include "classad/tree.h"
#include "format/column.h"

static bool calls(const lq_expr *expr, const char *function)
{
    for (;; expr = expr->args[0]) {
        if (expr->kind == LQ_EXPR_CALL && strcasecmp(expr->name->text, function) == 0)
            return true;
        for (size_t i = 0; expr->kind == LQ_EXPR_AD && i < lq_ad_count(expr->ad); i++)
            if (calls(lq_attr_expr(lq_ad_attr_at(expr->ad, i), NULL), function))
                return true;
        for (size_t i = 1; i < expr->count; i++)
            if (calls(expr->args[i], function))
                return true;
        if (expr->count == 0)
            return false;
    }
}

bool lq_format_is_random(const lq_expr *expr)
{
    return calls(expr, "random");
}

int lq_reads_add(lq_reads *reads, const lq_expr *expr, lq_error *err)
{
    if (!lq_words_ready())
        return lq_fail_memory(err);
    if (lq_expr_refs(expr, LQ_REF_BARE | LQ_REF_MY, &reads->names, err) < 0)
        return -1;
    reads->any |= calls(expr, "eval");
    /* MY and its kin are among the names only where they stand for the ad as a whole. */
    for (size_t i = 0; i < reads->names.count; i++) {
        lq_word word = lq_word_of(reads->names.items[i]);

        reads->any |= word == LQ_WORD_SELF || word == LQ_WORD_PARENT || word == LQ_WORD_ROOT;
    }
    return 0;
}

int lq_reads_merge(lq_reads *reads, const lq_reads *more, lq_error *err)
{
    reads->any |= more->any;
    for (size_t i = 0; i < more->names.count; i++)
        if (lq_names_add(&reads->names, lq_name_str(more->names.items[i]), err) < 0)
            return -1;
    return 0;
}

lq_value lq_field(const lq_ad *ad, const char *name, lq_arena *scratch)
{
    const lq_attr *attr = lq_ad_find(ad, name);
    const lq_expr *expr = attr ? lq_attr_expr(attr, NULL) : NULL;

    if (!expr)
        return (lq_value){ .type = attr ? LQ_ERROR : LQ_UNDEFINED };
    return expr->kind == LQ_EXPR_LITERAL ? expr->literal : lq_eval(expr, ad, NULL, scratch);
}

bool lq_field_number(const lq_ad *ad, const char *name, lq_arena *scratch, int64_t *value)
{
    lq_value found = lq_field(ad, name, scratch);

    return lq_format_int(&found, value);
}

bool lq_field_string(const lq_ad *ad, const char *name, lq_arena *scratch, lq_str *value)
{
    lq_value found = lq_field(ad, name, scratch);

    if (found.type == LQ_STRING)
        *value = found.string;
    return found.type == LQ_STRING;
}
