/* The syntax of a queue statement: [COUNT] [VARIABLE,...] in|from|matching [QUALIFIER] [SLICE] ITEMS. */
#include "submit/batch.h"

#include <ctype.h>
#include <stdlib.h>

#include "config/functions.h"

static const lq_table_form standard_form = { -1, 0, ',', true, true }, csv_form = { -1, 0, ',', false, true };

bool lq_queue_arguments(lq_str line, lq_str *arguments)
{
    *arguments = lq_str_trim(line);

    lq_str word = lq_cut_word(arguments, "");

    return lq_is_word(word, "queue") ||
           (word.len >= strlen("iter") && lq_str_has_caseprefix(LQ_STR("iterate"), word));
}

bool lq_is_queue_statement(lq_str line)
{
    return lq_queue_arguments(line, &line);
}

/* 1 if the text is a constant expression with an integer's value, 0 if not, or -1. */
static int to_integer(lq_str text, int64_t *value, lq_error *err)
{
    char *copy = strndup(text.ptr, text.len);
    int rc = copy ? lq_text_to_int(copy, value, err) : lq_fail_memory(err);

    free(copy);
    return rc;
}

static int parse_count(lq_batch *batch, lq_str text, lq_error *err)
{
    int rc = text.len > 0 ? to_integer(text, &batch->copies, err) : 1;

    if (rc == 0)
        return lq_fail(err, LQ_E_INPUT, "'%.*s' is not a number of jobs%s", LQ_STR_ARG(text),
                       memchr(text.ptr, '#', text.len) ? "; a comment needs a line of its own"
                       : batch->source == LQ_ITEMS_NONE
                           ? "; a list needs 'in', 'from' or 'matching', and a macro is written $(NAME)"
                           : ", or a variable's name");
    if (rc > 0 && (batch->copies < 0 || batch->copies >= INT32_MAX))
        return lq_fail(err, LQ_E_INPUT, "the number of jobs, %.*s, is out of range", LQ_STR_ARG(text));
    return rc < 0 ? -1 : 0;
}

static bool is_variable(lq_str word)
{
    return !isdigit((unsigned char)word.ptr[0]) && word.ptr[0] != '.' &&
           lq_macro_name_span(word) == word.len && !memchr(word.ptr, '/', word.len);
}

/* The variables are the names at the end, and the count is whatever comes before them. */
static int parse_head(lq_batch *batch, lq_str head, lq_error *err)
{
    size_t count_len = 0;

    for (lq_str rest = head, word; lq_str_next_item(&rest, ", \t", &word);) {
        if (!is_variable(word)) {
            count_len = (size_t)(word.ptr + word.len - head.ptr);
            batch->variables.count = 0;
        } else if (batch->variables.count == LQ_MAX_VARIABLES) {
            return lq_fail(err, LQ_E_INPUT, "the variables pass the limit of %d", LQ_MAX_VARIABLES);
        } else if (!LQ_PUSH(&batch->variables, word)) {
            return lq_fail_memory(err);
        }
    }
    return parse_count(batch, lq_str_trim(lq_str_upto(head, count_len)), err);
}

static int parse_option(lq_table_form *form, lq_str option, lq_error *err)
{
    lq_str value = option, name;
    int64_t number = 0;

    lq_str_cut(&value, '=', &name);
    name = lq_str_trim(name);
    value = lq_str_trim(value);

    int is_number = value.len > 0 ? to_integer(value, &number, err) : 0;

    if (is_number < 0)
        return -1;
    if (lq_is_word(option, "standard") || lq_is_word(option, "csv"))
        *form = lq_is_word(option, "csv") ? csv_form : standard_form;
    else if (lq_is_word(name, "sep"))
        form->separator = (char)(value.len > 0 ? value.ptr[0] : '\0');
    else if (lq_is_word(name, "header") && (is_number || lq_is_word(value, "none")))
        form->header = is_number && number >= 0 ? number : -1;
    else if (lq_is_word(name, "skip") && is_number && number >= 0)
        form->skip = number;
    else if (lq_is_word(name, "trim") && is_number)
        form->trim = number != 0;
    else if (lq_is_word(name, "comma_sep") && is_number)
        form->separator = number != 0 ? ',' : '\0';
    else
        return lq_fail(err, LQ_E_INPUT, "'%.*s' is not an option of a table", LQ_STR_ARG(option));
    return 0;
}

/* The options' parenthesis comes straight after the word. */
static int parse_table(lq_batch *batch, lq_str *rest, lq_error *err)
{
    lq_str options, option;

    batch->form = csv_form;
    batch->form.header = 0;
    if (rest->ptr[0] != '(')
        return 0;
    *rest = lq_str_from(*rest, 1);
    if (!lq_str_cut(rest, ')', &options))
        return lq_fail(err, LQ_E_INPUT, "the table's options lack a closing parenthesis");
    while (lq_str_next_item(&options, ",", &option))
        if (parse_option(&batch->form, lq_str_trim(option), err) < 0)
            return -1;
    return 0;
}

static bool parse_bound(lq_str text, int64_t *bound)
{
    char *end;

    text = lq_str_trim(text);
    if (text.len == 0)
        return true;
    *bound = strtoll(text.ptr, &end, 10);
    return end == text.ptr + text.len && *bound >= -INT32_MAX && *bound <= INT32_MAX;
}

static int parse_slice(lq_batch *batch, lq_str *rest, lq_error *err)
{
    lq_str whole, bounds, start, end;
    bool closed = lq_str_cut(rest, ']', &whole);

    bounds = lq_str_from(whole, 1);
    lq_str_cut(&bounds, ':', &start);
    lq_str_cut(&bounds, ':', &end);
    if (!closed || !parse_bound(start, &batch->start) || !parse_bound(end, &batch->end) ||
        !parse_bound(bounds, &batch->step) || batch->step < 1)
        return lq_fail(err, LQ_E_INPUT,
                       "'%.*s%s' is not a slice: write [START:END:STEP], with a step above 0",
                       LQ_STR_ARG(whole), closed ? "]" : "");
    return 0;
}

/* Up to white space or an opening parenthesis. */
static lq_str first_word(lq_str text)
{
    size_t len = 0;

    while (len < text.len && text.ptr[len] != '(' && !isspace((unsigned char)text.ptr[len]))
        len++;
    return lq_str_upto(text, len);
}

/* The word's place in the list, from 1; or 0. */
static int find_word(lq_str word, const char *const words[3])
{
    for (int i = 0; i < 3; i++)
        if (lq_is_word(word, words[i]))
            return i + 1;
    return 0;
}

/* A last word is always an item, so a file may be called "table". */
static int parse_qualifiers(lq_batch *batch, lq_str rest, lq_error *err)
{
    static const char *const kinds[] = { "files", "dirs", "any" };

    for (;;) {
        lq_str word = first_word(rest = lq_str_trim(rest));
        int kind = find_word(word, kinds), rc = 0;

        batch->list = rest;
        if (word.len == rest.len || !(kind || lq_is_word(word, "table") || rest.ptr[0] == '['))
            return 0;
        if (rest.ptr[0] == '[') {
            rc = parse_slice(batch, &rest, err);
        } else if (batch->source != (kind ? LQ_ITEMS_MATCHING : LQ_ITEMS_FROM) || batch->match) {
            rc = lq_fail(err, LQ_E_INPUT,
                         "'%.*s' belongs after '%s'; to use it as an item, put the list in ( )",
                         LQ_STR_ARG(word), kind ? "matching" : "from");
        } else {
            rest = lq_str_from(rest, word.len);
            batch->match = (lq_match_kind)kind;
            rc = kind ? 0 : parse_table(batch, &rest, err);
        }
        if (rc < 0)
            return -1;
    }
}

int lq_batch_parse(lq_batch *batch, lq_str arguments, lq_error *err)
{
    static const char *const sources[] = { "in", "from", "matching" };

    batch->copies = batch->step = 1;
    batch->end = INT32_MAX;
    batch->form = standard_form;
    arguments = lq_str_trim(arguments);
    for (size_t at = 0; at < arguments.len; at++) {
        lq_str word = first_word(lq_str_from(arguments, at));

        if ((batch->source = (lq_item_source)find_word(word, sources)) != LQ_ITEMS_NONE) {
            if (at + word.len == arguments.len)
                return lq_fail(err, LQ_E_INPUT, "nothing follows '%.*s'", LQ_STR_ARG(word));
            if (parse_head(batch, lq_str_upto(arguments, at), err) < 0)
                return -1;
            return parse_qualifiers(batch, lq_str_from(arguments, at + word.len), err);
        }
        at += word.len;
    }
    return parse_count(batch, arguments, err);
}

void lq_batch_free(lq_batch *batch)
{
    free(batch->variables.items);
    lq_rows_free(&batch->rows);
}

int64_t lq_batch_jobs(const lq_batch *batch)
{
    if (batch->source == LQ_ITEMS_NONE)
        return batch->copies;
    return (batch->end - batch->start + batch->step - 1) / batch->step * batch->copies;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

size_t lq_batch_split(const lq_batch *batch, lq_str row, lq_str *fields, size_t count)
{
    lq_table_form form = batch->form;
    size_t found = 0;
    bool more = true;

    if (form.blanks_separate && memchr(row.ptr, LQ_UNIT_SEPARATOR, row.len))
        form = (lq_table_form){ .separator = LQ_UNIT_SEPARATOR, .trim = true };
    if (form.separator == '\0')
        form = (lq_table_form){ .separator = ',', .blanks_separate = true, .trim = form.trim };
    for (; more && found < count; found++) {
        size_t len = 0;

        row = form.trim ? lq_str_trim(row) : row;
        while (len < row.len && (found + 1 == count || !(row.ptr[len] == form.separator ||
                                                         (form.blanks_separate && is_blank(row.ptr[len])))))
            len++;
        fields[found] = form.trim ? lq_str_trim(lq_str_upto(row, len)) : lq_str_upto(row, len);
        more = len < row.len;
        row = lq_str_from(row, len + more);
    }
    for (size_t i = found; i < count; i++)
        fields[i] = LQ_STR("");
    return found;
}
