/* From what the user typed to assignments. */
#include "edit/assign.h"

#include <stdlib.h>

#include "edit/check.h"
#include "edit/keyword.h"
#include "edit/recipe.h"
#include "edit/value.h"

enum { LONGEST_QUOTE = 200 };

void lq_edit_free(lq_edit *edit)
{
    free(edit->all.items);
    free(edit->keywords.items);
    free(edit->head.add.items);
    free(edit->head.drop.items);
    free(edit->requests.items);
    lq_recipes_free(edit->own);
}

bool lq_edit_is_empty(const lq_edit *edit)
{
    return edit->all.count == 0 && !lq_edit_needs_site(edit) && !edit->own && !edit->repair;
}

bool lq_edit_needs_site(const lq_edit *edit)
{
    return edit->keywords.count + edit->head.add.count + edit->head.drop.count > 0;
}

lq_assignment *lq_assignments_find(const lq_assignments *list, const lq_name *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].name->key == name->key)
            return &list->items[i];
    return NULL;
}

int lq_assignments_put(lq_assignments *list, const lq_assignment *assignment, lq_error *err)
{
    lq_assignment *earlier = lq_assignments_find(list, assignment->name);

    if (earlier)
        *earlier = *assignment;
    return earlier || LQ_PUSH(list, *assignment) ? 0 : lq_fail_memory(err);
}

int lq_edit_names(const lq_edit *edit, lq_names *names, lq_error *err)
{
    for (size_t i = 0; i < edit->all.count; i++)
        if (lq_names_add(names, lq_name_str(edit->all.items[i].name), err) < 0)
            return -1;
    return lq_recipes_names(edit->own, names, err) < 0 ? -1 : lq_keyword_inputs(edit, NULL, names, err);
}

void lq_edit_suggest(lq_edit *edit, const lq_assignment *assignment, const char *name, char op, lq_str text)
{
    edit->fix.op = op;
    edit->fix.origin = assignment->origin;
    edit->fix.text = lq_arena_text(lq_store_arena(edit->store), text);
    edit->fix.name = edit->fix.text ? name : NULL;
}

/* A leading + or MY. means the attribute of that very name, as in a submit file. */
static bool strip_literal_prefix(lq_str *name)
{
    size_t len = lq_str_has_caseprefix(*name, LQ_STR("MY.")) ? 3 : lq_str_has_caseprefix(*name, LQ_STR("+"));

    *name = lq_str_from(*name, len);
    return len > 0;
}

/* Fill all but the value, with `keyword` set for any name that could be one. */
static int take_name(lq_edit *edit, lq_str given, lq_str text, lq_assignment *assignment, lq_error *err)
{
    lq_str name = lq_str_trim(given);
    bool literal = strip_literal_prefix(&name);

    *assignment = (lq_assignment){ .origin = edit->origin };
    if (text.ptr && name.len > 1 && strchr("+-*/", name.ptr[name.len - 1])) {
        assignment->op = name.ptr[--name.len];
        name = lq_str_trim(name);
    }
    if (!lq_name_is_plain(name) || lq_is_keyword(name))
        return lq_fail(err, LQ_E_INPUT, "\"%.*s\" is not an attribute name", LQ_STR_ARG(given));
    if (text.ptr) {
        text = lq_str_trim(text);
        assignment->text = (lq_str){ lq_arena_text(lq_store_arena(edit->store), text), text.len };
    }
    if (!(assignment->name = assignment->typed = lq_name_of(name)) || (text.ptr && !assignment->text.ptr))
        return lq_fail_memory(err);
    assignment->keyword = !literal && memchr(name.ptr, '_', name.len) ? assignment->name : NULL;
    return 0;
}

/* Give a request its usual spelling. Returns 1 if the name was a request's keyword. */
static int spell_request(lq_assignment *assignment, lq_error *err)
{
    lq_buf spelling = { 0 };

    lq_request_spelling(&spelling, lq_name_str(assignment->name));

    const lq_name *meant = spelling.failed ? NULL : lq_name_of(lq_buf_view(&spelling));

    lq_buf_free(&spelling);
    if (!meant)
        return lq_fail_memory(err);

    bool is_keyword = meant->key != assignment->name->key;

    if (is_keyword && !assignment->keyword)
        return 0;
    assignment->name = meant;
    assignment->typed = is_keyword ? meant : assignment->typed;
    return is_keyword;
}

static int check_value(lq_assignment *assignment, lq_error *err)
{
    lq_str text = lq_attr_text(assignment->value);
    lq_names refs = { 0 };

    if (assignment->text.len == 0)
        return lq_fail(err, LQ_E_INPUT, "it is empty; to remove an attribute, use -unset");
    if (strpbrk(text.ptr, "\r\n"))
        return lq_fail(err, LQ_E_INPUT, "the schedd cannot store a line break");

    const lq_expr *expr = lq_attr_expr(assignment->value, err);
    int rc = expr ? lq_expr_refs(expr, LQ_REF_BARE | LQ_REF_MY, &refs, err) : -1;

    assignment->relative = lq_names_has(&refs, assignment->name);
    if (rc == 0 && lq_attr_string(assignment->value, &text) && lq_str_has_caseprefix(text, LQ_STR("/Expr(")))
        rc = lq_fail(err, LQ_E_INPUT,
                     "it is a formula that became a string when a JSON tool dropped its backslashes; write "
                     "\"\\/Expr(...)\\/\", or use the long form");
    free(refs.items);
    return rc;
}

static int take_value(lq_edit *edit, lq_assignment *assignment, lq_error *err)
{
    const lq_name *name = assignment->name, *unit_of = assignment->keyword ? assignment->keyword : name;
    lq_str text = assignment->text;
    lq_buf number = { 0 }, formula = { 0 };
    bool scales = assignment->op == '*' || assignment->op == '/';

    /* +request_memory is no keyword, and holds no size. */
    if (!scales && (assignment->keyword || !strchr(name->text, '_')))
        lq_request_number(lq_name_str(unit_of), text, &number);
    if (number.len > 0)
        text = lq_buf_view(&number);

    /* The operand must be whole by itself, or its parentheses could pair with ours. */
    const lq_expr *operand = assignment->op ? lq_expr_parse(edit->store, text, LQ_SYNTAX_OLD, err) : NULL;

    if (operand) {
        lq_buf_printf(&formula, operand->kind == LQ_EXPR_LITERAL ? "%s %c %.*s" : "%s %c (%.*s)", name->text,
                      assignment->op, LQ_STR_ARG(text));
        text = lq_buf_view(&formula);
    }
    formula.failed |= number.failed;
    if ((operand || !assignment->op) && lq_buf_check(&formula, err) == 0)
        assignment->value = lq_attr_from_text(edit->store, lq_name_str(name), text, err);
    lq_buf_free(&number);
    lq_buf_free(&formula);
    if (assignment->value && check_value(assignment, err) == 0)
        return 0;
    if (err->code == LQ_E_INPUT)
        lq_suggest_quotes(edit, assignment);
    return lq_fail_prefix(err, "bad value for %s, '%.*s'", name->text, LONGEST_QUOTE, assignment->text.ptr);
}

static int finish(lq_edit *edit, lq_assignment *assignment, lq_error *err)
{
    int is_keyword = spell_request(assignment, err);

    if (is_keyword == 0)
        assignment->keyword = NULL;
    return is_keyword < 0 ? -1 : assignment->text.ptr ? take_value(edit, assignment, err) : 0;
}

int lq_assignment_parse(lq_edit *edit, lq_str name, lq_str text, lq_assignment *assignment, lq_error *err)
{
    return take_name(edit, name, text, assignment, err) < 0 ? -1 : finish(edit, assignment, err);
}

/* A removal or a short form needs no help from submit but the names of the keyword's attributes. */
static int add_keyword(lq_edit *edit, const lq_assignment *assignment, lq_error *err)
{
    if (assignment->text.ptr && !assignment->op)
        return lq_assignments_put(&edit->keywords, assignment, err);

    lq_names names = { 0 };
    int rc = lq_keyword_attributes(assignment->keyword, &names, err);

    if (rc == 0 && names.count != 1)
        rc = lq_fail(err, LQ_E_INPUT, "%s sets several attributes; name the one that you mean, such as %s",
                     assignment->keyword->text, names.count > 0 ? names.items[0]->text : "JobPrio");
    if (rc == 0) {
        lq_assignment plain = *assignment;

        plain.name = plain.typed = names.items[0];
        plain.keyword = NULL;
        rc = plain.text.ptr ? take_value(edit, &plain, err) : 0;
        plain.keyword = assignment->keyword;
        rc = rc < 0 ? -1 : lq_assignments_put(&edit->all, &plain, err);
    }
    free(names.items);
    return rc;
}

int lq_edit_set(lq_edit *edit, lq_str name, lq_str text, lq_error *err)
{
    lq_assignment assignment;

    if (take_name(edit, name, text, &assignment, err) < 0)
        return -1;
    if (assignment.keyword && lq_is_plain_keyword(assignment.keyword))
        return add_keyword(edit, &assignment, err);
    return finish(edit, &assignment, err) < 0 ? -1 : lq_assignments_put(&edit->all, &assignment, err);
}

int lq_edit_unset(lq_edit *edit, lq_str name, lq_error *err)
{
    return lq_edit_set(edit, name, (lq_str){ 0 }, err);
}

static int set_cap(lq_edit *edit, lq_assignment *assignment, lq_str text, lq_error *err)
{
    lq_assignment bound = { .name = assignment->name, .text = text };
    const lq_expr *expr = take_value(edit, &bound, err) < 0 ? NULL : lq_attr_expr(bound.value, err);

    edit->fix.name = NULL;
    if (!expr || expr->kind != LQ_EXPR_LITERAL ||
        (expr->literal.type != LQ_INT && expr->literal.type != LQ_REAL))
        return lq_fail(err, LQ_E_INPUT, "the cap for %s must be a number, not %s", assignment->name->text,
                       text.ptr);
    assignment->cap = bound.value;
    return 0;
}

int lq_edit_cap(lq_edit *edit, lq_str text, lq_error *err)
{
    size_t relative = 0, capped = 0;

    text = lq_str_trim(text);
    if (!(text.ptr = lq_arena_text(lq_store_arena(edit->store), text)))
        return lq_fail_memory(err);
    for (size_t i = edit->capped; i < edit->all.count; i++)
        relative += edit->all.items[i].relative;
    for (; edit->capped < edit->all.count; edit->capped++) {
        lq_assignment *assignment = &edit->all.items[edit->capped];

        if (!assignment->value || (relative > 0 && !assignment->relative))
            continue;
        if (set_cap(edit, assignment, text, err) < 0)
            return -1;
        capped++;
    }
    return capped > 0 ? 0 : lq_fail(err, LQ_E_INPUT, "there is no edit for the cap %s to bound", text.ptr);
}

static int add_clause(lq_edit *edit, lq_conditions *clauses, lq_str text, lq_error *err)
{
    const lq_expr *expr = lq_expr_parse(edit->store, text, LQ_SYNTAX_OLD, err);

    if (!expr)
        return lq_fail_prefix(err, "bad clause '%.*s'",
                              text.len < LONGEST_QUOTE ? (int)text.len : LONGEST_QUOTE, text.ptr);
    if (expr->kind == LQ_EXPR_LITERAL && expr->literal.type == LQ_STRING && clauses == &edit->head.add)
        return lq_fail(err, LQ_E_INPUT, "a clause that is a string never holds; leave out the inner quotes");
    return lq_head_edit_add(clauses, expr, err);
}

int lq_edit_require(lq_edit *edit, lq_str clause, lq_error *err)
{
    return add_clause(edit, &edit->head.add, clause, err);
}

int lq_edit_unrequire(lq_edit *edit, lq_str clause, lq_error *err)
{
    return add_clause(edit, &edit->head.drop, clause, err);
}

static bool any_has(const lq_ads *jobs, const lq_name *name)
{
    for (size_t i = 0; i < jobs->count; i++)
        if (lq_ad_get(jobs->items[i], name))
            return true;
    return false;
}

static int take_literally(lq_edit *edit, lq_assignment *assignment, lq_error *err)
{
    assignment->name = assignment->typed = assignment->keyword;
    assignment->keyword = NULL;
    return assignment->text.ptr ? take_value(edit, assignment, err) : 0;
}

static int ground(lq_assignment *assignment, const lq_ads *jobs, lq_error *err)
{
    const lq_expr *expr = lq_expr_of(assignment->value);
    lq_names refs = { 0 };
    int rc = expr ? lq_expr_refs(expr, LQ_REF_BARE | LQ_REF_MY, &refs, err) : 0;

    for (size_t i = 0; i < refs.count && !assignment->grounded; i++)
        assignment->grounded = any_has(jobs, refs.items[i]);
    free(refs.items);
    return rc;
}

static int gather_requests(lq_edit *edit, const lq_ads *jobs, lq_error *err)
{
    lq_str tag;

    for (size_t i = 0; i < jobs->count; i++) {
        for (size_t k = 0; k < lq_ad_count(jobs->items[i]); k++) {
            const lq_name *name = lq_ad_name_at(jobs->items[i], k);

            if ((name->text[0] | ' ') == 'r' && lq_request_tag(lq_name_str(name), &tag) &&
                !lq_names_has(&edit->requests, name) && !LQ_PUSH(&edit->requests, name))
                return lq_fail_memory(err);
        }
    }
    return 0;
}

int lq_edit_resolve(lq_edit *edit, const lq_ads *jobs, lq_error *err)
{
    size_t kept = 0;

    for (lq_assignment *item = edit->all.items; item < edit->all.items + edit->all.count; item++)
        if ((item->keyword && any_has(jobs, item->keyword) && take_literally(edit, item, err) < 0) ||
            ground(item, jobs, err) < 0)
            return -1;
    for (size_t i = 0; i < edit->keywords.count; i++) {
        lq_assignment item = edit->keywords.items[i];

        if (!any_has(jobs, item.keyword))
            edit->keywords.items[kept++] = item;
        else if (take_literally(edit, &item, err) < 0 || lq_assignments_put(&edit->all, &item, err) < 0)
            return -1;
    }
    edit->keywords.count = kept;
    return edit->repair ? gather_requests(edit, jobs, err) : 0;
}

/* A custom request's clause copies its spelling, and an undo must bring back that of what was removed. */
static bool has_own_spelling(const lq_assignment *assignment)
{
    lq_str tag;

    return !assignment->value || (lq_request_tag(lq_name_str(assignment->name), &tag) &&
                                  !lq_request_is_basic(tag) && !lq_is_gpus(tag));
}

bool lq_edit_needs_spelling(const lq_edit *edit)
{
    for (size_t i = 0; i < edit->all.count; i++)
        if (has_own_spelling(&edit->all.items[i]))
            return true;
    return false;
}

int lq_edit_respell(lq_edit *edit, const lq_ad *job, lq_error *err)
{
    for (lq_assignment *item = edit->all.items; item < edit->all.items + edit->all.count; item++) {
        const lq_attr *own = lq_ad_get(job, item->name);

        if (!own || !has_own_spelling(item))
            continue;
        item->name = lq_attr_name(own);
        if (item->value && !(item->value = lq_attr_from_text(edit->store, lq_name_str(item->name),
                                                             lq_attr_text(item->value), err)))
            return -1;
    }
    return 0;
}
