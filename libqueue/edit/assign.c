/* From what the user typed to assignments. */
#include "edit/assign.h"

#include <stdio.h>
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

/* The attribute's value in a short form. A request is rounded up, so its division must keep the fraction. */
static int spell_out(lq_edit *edit, const lq_assignment *assignment, lq_str text, lq_buf *formula,
                     lq_error *err)
{
    /* The operand must be whole by itself, or its parentheses could pair with ours. */
    const lq_expr *operand = lq_expr_parse(edit->store, text, LQ_SYNTAX_OLD, err);
    bool is_real = assignment->op == '/' && lq_request_tag(lq_name_str(assignment->name), &(lq_str){ 0 }),
         wraps = is_real || (operand && operand->kind != LQ_EXPR_LITERAL);

    lq_buf_printf(formula, "%s %c %s%s%.*s%s", assignment->name->text, assignment->op, is_real ? "real" : "",
                  wraps ? "(" : "", LQ_STR_ARG(text), wraps ? ")" : "");
    return operand ? lq_buf_check(formula, err) : -1;
}

static int refuse_value(lq_edit *edit, const lq_assignment *assignment, lq_error *err)
{
    const char *name = assignment->name->text, *meant = lq_request_near_miss(lq_name_str(assignment->name));
    size_t len = strlen(err->message);

    if (err->code != LQ_E_INPUT)
        return -1;
    if (meant) {
        lq_edit_suggest(edit, assignment, meant, assignment->op, assignment->text);
        return lq_fail(err, LQ_E_INPUT, "%s is no standard request; did you mean %s?", name, meant);
    }
    if (strstr(err->message, "malformed number") &&
        lq_request_tag(lq_name_str(assignment->name), &(lq_str){ 0 }))
        snprintf(err->message + len, sizeof err->message - len,
                 ". Only a number by itself takes a unit, as in %s+=2GB", name);
    lq_suggest_quotes(edit, assignment);
    return lq_fail_prefix(err, "bad value for %s, '%.*s'", name, LONGEST_QUOTE, assignment->text.ptr);
}

/* A keyword in its own value stands for its attribute. */
static int respell_keyword(lq_edit *edit, lq_assignment *assignment, lq_error *err)
{
    const lq_attr *itself =
        lq_attr_from_text(edit->store, lq_name_str(assignment->name), lq_name_str(assignment->name), err);

    if (!itself || !strcasestr(lq_attr_text(assignment->value).ptr, assignment->keyword->text))
        return itself ? 0 : -1;
    return (assignment->value =
                lq_substituted(edit->store, assignment->value, assignment->keyword, itself, err))
               ? 0
               : -1;
}

static int take_value(lq_edit *edit, lq_assignment *assignment, lq_error *err)
{
    const lq_name *name = assignment->name, *unit_of = assignment->keyword ? assignment->keyword : name;
    lq_buf number = { 0 }, formula = { 0 };

    /* +request_memory is no keyword, and holds no size. */
    if (assignment->op != '*' && assignment->op != '/' && (assignment->keyword || !strchr(name->text, '_')))
        lq_request_number(lq_name_str(unit_of), assignment->text, &number);

    lq_str text = number.len > 0 ? lq_buf_view(&number) : assignment->text;
    bool ok = lq_buf_check(&number, err) == 0 &&
              (!assignment->op || spell_out(edit, assignment, text, &formula, err) == 0) &&
              (assignment->value = lq_attr_from_text(edit->store, lq_name_str(name),
                                                     assignment->op ? lq_buf_view(&formula) : text, err)) &&
              (!assignment->keyword || respell_keyword(edit, assignment, err) == 0) &&
              check_value(assignment, err) == 0;

    lq_buf_free(&number);
    lq_buf_free(&formula);
    return ok ? 0 : refuse_value(edit, assignment, err);
}

/* A relative value works on an earlier one for the same attribute. */
static int add(lq_edit *edit, lq_assignment *assignment, lq_error *err)
{
    const lq_assignment *earlier = lq_assignments_find(&edit->all, assignment->name);

    if (earlier && assignment->relative &&
        !(assignment->value =
              lq_substituted(edit->store, assignment->value, assignment->name, earlier->value, err)))
        return -1;
    if (earlier && assignment->relative)
        assignment->cap = earlier->cap;
    return lq_assignments_put(&edit->all, assignment, err);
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
        rc = rc < 0 ? -1 : add(edit, &plain, err);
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
    return finish(edit, &assignment, err) < 0 ? -1 : add(edit, &assignment, err);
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
    if (lq_expr_has_bare_host(expr) && clauses == &edit->head.add)
        return lq_fail(err, LQ_E_INPUT,
                       "a name with dots needs double quotes, which the shell may have taken: -require "
                       "'Machine != \"a.example\"'");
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

int lq_assignment_as_typed(lq_edit *edit, lq_assignment *assignment, lq_error *err)
{
    assignment->name = assignment->typed = assignment->keyword;
    assignment->keyword = NULL;
    return assignment->text.ptr ? take_value(edit, assignment, err) : 0;
}
