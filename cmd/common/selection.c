#include "common/selection.h"

#include <stdlib.h>

#include "common/session.h"
#include "queue/expr.h"
#include "queue/job.h"

#define SEPARATORS ", \t\r\n"

enum { LONGEST_ID_LIST = 1 << 28 };

static int check_whole(lq_str list, lq_error *err)
{
    for (lq_str id; lq_str_next_item(&list, SEPARATORS, &id);)
        if (id.ptr[id.len - 1] == '.' || memmem(id.ptr, id.len, ".-", 2))
            return lq_fail(err, LQ_E_INPUT, "\"%.*s\" lacks a job's number; a whole cluster has no dot",
                           LQ_STR_ARG(id));
    return 0;
}

int selection_add_ids(struct selection *selection, const char *list, lq_error *err)
{
    lq_buf input = { 0 };
    bool piped = strcmp(list, "-") == 0;
    int rc = piped ? lq_buf_read_text(&input, "-", LONGEST_ID_LIST, err) : 0;
    lq_str text = piped ? lq_buf_view(&input) : lq_str_of(list), rest = text, first;

    /* No ids must never come to mean every job. */
    if (rc == 0 && !lq_str_next_item(&rest, SEPARATORS, &first))
        rc = lq_fail(err, LQ_E_INPUT, "the list of job ids is empty");
    if (rc == 0 && selection->whole_ids_only)
        rc = check_whole(text, err);
    if (rc == 0)
        rc = lq_ids_parse(&selection->ids, text, err);
    lq_buf_free(&input);
    return rc;
}

int selection_add_owner(struct selection *selection, const char *owner, lq_error *err)
{
    lq_buf *owners = &selection->owners;

    if (!*owner)
        return lq_fail(err, LQ_E_INPUT, "the owner's name is empty");
    lq_buf_printf(owners, "%s%s == ", owners->len > 0 ? " || " : "", strchr(owner, '@') ? "User" : "Owner");
    lq_expr_print_string(owners, lq_str_of(owner));
    return lq_buf_check(owners, err);
}

/*
 * A string that ends in a backslash parses only at the very end of a text, so a constraint must also parse
 * inside parentheses before it can be joined to another.
 */
static int check_constraint(lq_str text, lq_str wrapped, lq_error *err)
{
    lq_store *store = lq_store_new(err);
    bool parses = store && lq_expr_parse(store, text, LQ_SYNTAX_OLD, err) &&
                  lq_expr_parse(store, wrapped, LQ_SYNTAX_OLD, err);

    lq_store_free(store);
    return parses ? 0 : lq_fail_prefix(err, "bad constraint \"%.*s\"", LQ_STR_ARG(text));
}

int selection_add_constraint(struct selection *selection, const char *text, lq_error *err)
{
    lq_buf *all = &selection->constraint;

    if (all->len > 0)
        lq_buf_text(all, " && ");

    size_t start = all->len;

    lq_buf_printf(all, "(%s)", text);
    if (lq_buf_check(all, err) < 0)
        return -1;
    return check_constraint(lq_str_of(text), lq_str_from(lq_buf_view(all), start), err);
}

int selection_add_word(struct selection *selection, const char *word, lq_error *err)
{
    /* An account name may start with a digit, but it is not made of digits and punctuation alone. */
    if (*word && !word[strspn(word, "0123456789.-, \t\r\n")])
        return selection_add_ids(selection, word, err);
    return selection_add_owner(selection, word, err);
}

int selection_add_held_for(struct selection *selection, const char *resource, lq_error *err)
{
    const char *constraint = lq_held_for(lq_str_of(resource));

    if (!constraint)
        return lq_fail(err, LQ_E_INPUT, "-held-for takes memory or disk, not \"%s\"", resource);
    return selection_add_constraint(selection, constraint, err);
}

bool selection_is_empty(const struct selection *selection)
{
    return selection->ids.count == 0 && selection->owners.len == 0 && selection->constraint.len == 0;
}

bool selection_has_default(const struct cli *cli)
{
    return !selection_is_empty(&cli->session->selection);
}

int selection_default(struct selection *selection, struct cli *cli, lq_error *err)
{
    struct selection *current = &cli->session->selection;

    if (!selection_is_empty(selection))
        return 0;
    cli->session->took_selection |= selection_has_default(cli);
    for (size_t i = 0; i < current->ids.count; i++)
        if (lq_ids_add(&selection->ids, current->ids.items[i], err) < 0)
            return -1;
    lq_buf_add(&selection->owners, current->owners.data, current->owners.len);
    lq_buf_add(&selection->constraint, current->constraint.data, current->constraint.len);
    return lq_buf_check(&selection->owners, err) < 0 ? -1 : lq_buf_check(&selection->constraint, err);
}

const lq_ids *selection_describe(struct selection *selection, lq_buf *constraint)
{
    bool has_ids = selection->ids.count > 0;
    lq_buf named = { 0 };

    if (has_ids && selection->owners.len > 0) {
        lq_buf_char(&named, '(');
        lq_ids_flat_constraint(&named, &selection->ids);
        lq_buf_text(&named, ") || ");
    }
    lq_buf_add(&named, selection->owners.data, selection->owners.len);
    lq_constraint_require(constraint, lq_buf_cstr(&named));
    lq_constraint_require(constraint, lq_buf_cstr(&selection->constraint));
    constraint->failed |= named.failed;
    lq_buf_free(&named);
    return has_ids && selection->owners.len == 0 ? &selection->ids : NULL;
}

void selection_free(struct selection *selection)
{
    free(selection->ids.items);
    lq_buf_free(&selection->owners);
    lq_buf_free(&selection->constraint);
}
