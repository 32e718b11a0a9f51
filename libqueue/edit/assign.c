/* What the user asks for, checked before any job is read. */
#include <stdlib.h>

#include "queue/edit.h"
#include "queue/expr.h"

/* A leading + or MY. means the attribute of that very name, as in a submit file. */
static bool strip_literal_prefix(lq_str *name)
{
    size_t len = lq_str_has_caseprefix(*name, LQ_STR("MY.")) ? 3 : lq_str_has_caseprefix(*name, LQ_STR("+"));

    *name = lq_str_from(*name, len);
    return len > 0;
}

static int resolve_name(lq_str text, lq_assignment *assignment, lq_error *err)
{
    lq_str name = lq_str_trim(text);
    bool literal = strip_literal_prefix(&name);
    lq_buf spelling = { 0 };

    if (!lq_name_is_plain(name) || lq_is_keyword(name))
        return lq_fail(err, LQ_E_INPUT, "\"%.*s\" is not an attribute name", LQ_STR_ARG(text));
    lq_request_spelling(&spelling, name);

    const lq_name *typed = lq_name_of(name),
                  *meant = spelling.failed ? NULL : lq_name_of(lq_buf_view(&spelling));

    lq_buf_free(&spelling);
    if (!typed || !meant)
        return lq_fail_memory(err);

    bool keyword = typed->key != meant->key;

    assignment->name = keyword && literal ? typed : meant;
    assignment->typed = keyword ? assignment->name : typed;
    return 0;
}

static int add(lq_edit *edit, lq_assignment assignment, lq_error *err)
{
    for (size_t i = 0; i < edit->count; i++) {
        if (edit->items[i].name->key == assignment.name->key) {
            edit->items[i] = assignment;
            return 0;
        }
    }
    return LQ_PUSH(edit, assignment) ? 0 : lq_fail_memory(err);
}

static int check_value(const lq_attr *value, lq_error *err)
{
    lq_str text = lq_attr_text(value);
    lq_names refs = { 0 };

    if (text.len == 0)
        return lq_fail(err, LQ_E_INPUT, "it is empty; to remove an attribute, use -unset");
    if (strpbrk(text.ptr, "\r\n"))
        return lq_fail(err, LQ_E_INPUT, "the schedd cannot store a line break");

    const lq_expr *expr = lq_attr_expr(value, err);
    int rc = expr ? lq_expr_refs(expr, LQ_REF_BARE | LQ_REF_MY, &refs, err) : -1;

    if (rc == 0 && lq_names_has(&refs, lq_attr_name(value)))
        rc = lq_fail(err, LQ_E_INPUT, "it refers to itself, so the old value would be lost");
    if (rc == 0 && lq_attr_string(value, &text) && lq_str_has_caseprefix(text, LQ_STR("/Expr(")))
        rc = lq_fail(err, LQ_E_INPUT,
                     "it is a formula that became a string when a JSON tool dropped its backslashes; write "
                     "\"\\/Expr(...)\\/\", or use the long form");
    free(refs.items);
    return rc;
}

int lq_edit_set(lq_edit *edit, lq_str name, lq_str text, lq_error *err)
{
    lq_assignment assignment;
    lq_buf size = { 0 };

    if (resolve_name(name, &assignment, err) < 0)
        return -1;
    text = lq_str_trim(text);
    name = lq_str_trim(name);
    /* +request_memory is no keyword, and holds no size. */
    if (!strip_literal_prefix(&name) || !memchr(name.ptr, '_', name.len))
        lq_request_number(name, text, &size);
    assignment.value = lq_buf_check(&size, err) < 0
                           ? NULL
                           : lq_attr_from_text(edit->store, lq_name_str(assignment.name),
                                               size.len > 0 ? lq_buf_view(&size) : text, err);
    lq_buf_free(&size);
    if (!assignment.value || check_value(assignment.value, err) < 0)
        return lq_fail_prefix(err, "bad value for %s, '%.*s'", assignment.name->text,
                              text.len < 200 ? (int)text.len : 200, text.ptr);
    return add(edit, assignment, err);
}

int lq_edit_unset(lq_edit *edit, lq_str name, lq_error *err)
{
    lq_assignment assignment = { 0 };

    return resolve_name(name, &assignment, err) < 0 ? -1 : add(edit, assignment, err);
}

/* Some strings of the other forms read differently, or not at all, by the old rules of the wire. */
static int set_from_file(lq_edit *edit, const lq_name *name, const lq_attr *attr, lq_error *err)
{
    lq_str text = lq_attr_text(attr);

    if (strstr(text.ptr, "\\\"")) {
        const lq_expr *given = lq_attr_expr(attr, err),
                      *sent = lq_expr_parse(edit->store, text, LQ_SYNTAX_OLD, err);

        if (!given || !sent || !lq_expr_same(given, sent))
            return lq_fail(err, LQ_E_INPUT,
                           "the schedd cannot store %s: a string inside it ends in a backslash", name->text);
    }
    return lq_edit_set(edit, lq_name_str(name), text, err);
}

int lq_edit_read(lq_edit *edit, const char *path, lq_form form, lq_error *err)
{
    const char *file = strcmp(path, "-") == 0 ? "standard input" : path;
    lq_ads ads = { 0 };
    int rc = lq_ads_read(edit->store, path, form, lq_request_number, &ads, err);

    if (rc == 0 && ads.count > 1)
        rc = lq_fail(err, LQ_E_INPUT, "%s holds %zu ads, but edits are one ad, with no blank line inside",
                     file, ads.count);
    else if (rc == 0 && (ads.count == 0 || lq_ad_count(ads.items[0]) == 0))
        rc = lq_fail(err, LQ_E_INPUT, "%s holds no edits", file);
    for (size_t i = 0; rc == 0 && i < lq_ad_count(ads.items[0]); i++)
        if (set_from_file(edit, lq_ad_name_at(ads.items[0], i), lq_ad_attr_at(ads.items[0], i), err) < 0)
            rc = lq_fail_prefix(err, "%s", file);
    free(ads.items);
    return rc;
}
