/* `use` in a submit file: the site's templates, and the built-in levels of strictness. */
#include <ctype.h>
#include <stdlib.h>

#include "submit/submission.h"

#define WARNINGS(value)                                                                                      \
    "SubmitWarnEmptyMatches = " value "\nSubmitFailEmptyMatches = " value                                    \
    "\nSubmitWarnDuplicateMatches = " value "\nSubmitWarnEmptyFields = " value "\n"

static const struct {
    const char *name, *text;
} strictness[] = {
    { "FALSE", WARNINGS("false") "SubmitFailEmptyFields = false" },
    { "TRUE", WARNINGS("true") "SubmitFailEmptyFields = false" },
    { "HARSH", WARNINGS("true") "SubmitFailEmptyFields = true" },
};

/* What the configuration defines is put in now, and the rest is left for the submit file. */
static int find_site_template(lq_config *config, lq_str name, lq_buf *text, lq_error *err)
{
    lq_macros *macros = lq_config_macros(config);
    char setting[LQ_MACRO_MAX_NAME];
    const char *names;
    lq_macro *macro;

    snprintf(setting, sizeof setting, "SUBMIT_TEMPLATE_%.*s", LQ_STR_ARG(name));
    if (lq_config_string(config, "SUBMIT_TEMPLATE_NAMES", &names, err) < 0 ||
        lq_macros_find(macros, lq_str_of(setting), &macro, err) < 0)
        return -1;
    if (!macro || !names || !lq_list_has(lq_str_of(names), name))
        return 0;
    return lq_macros_expand_partly(macros, macro->value, LQ_DREW_UNDEFINED, text, err) < 0 ? -1 : 1;
}

/* 1 after appending its text, 0 if there is no such template, or -1. */
static int find_template(lq_reader *reader, lq_str category, lq_str name, lq_buf *text, lq_error *err)
{
    if (lq_is_word(category, "TEMPLATE"))
        return find_site_template(((lq_submission *)reader)->site->config, name, text, err);
    for (size_t i = 0; i < LQ_COUNT(strictness) && lq_is_word(category, "STRICT"); i++) {
        if (lq_is_word(name, strictness[i].name)) {
            lq_buf_text(text, strictness[i].text);
            return 1;
        }
    }
    return 0;
}

/*
 * $(1) is the first argument, $(1?) whether it is given, $(1+) it and the rest, and $(1:text) has a default.
 * $(0) is all of them, and $(0#) their number.
 */
static void add_argument(lq_buf *out, lq_str reference, lq_str arguments)
{
    char *mark;
    long index = strtol(reference.ptr, &mark, 10), count = 0;
    lq_str value = index == 0 ? arguments : LQ_STR(""), fallback = reference, item;
    bool takes_rest = *mark == '+' || *mark == '#';

    lq_str_cut(&fallback, ':', &item);
    for (lq_str rest = arguments; lq_str_next_item(&rest, ",", &item);)
        if (++count == index)
            value = takes_rest ? lq_str_from(arguments, (size_t)(item.ptr - arguments.ptr)) : item;
    value = lq_str_trim(value.len > 0 || index == 0 ? value : fallback);
    if (index == 0 && takes_rest)
        lq_buf_int(out, count);
    else if (*mark == '?')
        lq_buf_int(out, value.len > 0);
    else
        lq_buf_str(out, value);
}

/* From the right, so that a default may itself name an argument. */
static int fill_in(lq_buf *text, lq_str arguments, lq_error *err)
{
    lq_buf rest = { 0 };

    for (size_t at = text->len; at-- > 0 && !text->failed && text->len <= LQ_MACRO_MAX_VALUE;) {
        const char *start = lq_buf_cstr(text) + at;
        size_t end = at + 2;

        if (strncmp(start, "$(", 2) != 0 || !isdigit((unsigned char)start[2]))
            continue;
        for (size_t open = 1; end < text->len && (open -= text->data[end] == ')') > 0; end++)
            open += text->data[end] == '(';
        if (end == text->len)
            continue;
        rest.len = 0;
        add_argument(&rest, (lq_str){ start + 2, end - at - 2 }, arguments);
        lq_buf_text(&rest, text->data + end + 1);
        text->len = at;
        text->failed = rest.failed;
        lq_buf_str(text, lq_buf_view(&rest));
    }
    lq_buf_free(&rest);
    if (text->len > LQ_MACRO_MAX_VALUE)
        return lq_fail(err, LQ_E_INPUT, "the template grows past the limit of %d MiB",
                       LQ_MACRO_MAX_VALUE >> 20);
    return lq_buf_check(text, err);
}

static int apply(lq_reader *reader, lq_str category, lq_str *list, lq_place place, lq_error *err)
{
    lq_buf text = { 0 };
    lq_str name, arguments;
    int rc = lq_cut_template(list, &name, &arguments, err) < 0
                 ? -1
                 : find_template(reader, category, name, &text, err);

    if (rc == 0)
        rc = lq_fail(err, LQ_E_INPUT, "there is no template %.*s:%.*s", LQ_STR_ARG(category),
                     LQ_STR_ARG(name));
    if (rc > 0)
        rc = fill_in(&text, arguments, err) < 0 ? -1
                                                : lq_reader_read_text(reader, lq_buf_view(&text), place, err);
    lq_buf_free(&text);
    return rc;
}

int lq_submit_use(lq_reader *reader, const lq_statement *statement, lq_error *err)
{
    lq_buf category = { 0 };
    int rc = lq_macros_expand(reader->macros, statement->words, &category, err);

    for (lq_str list = statement->value; rc == 0 && list.len > 0;)
        rc = apply(reader, lq_buf_view(&category), &list, statement->place, err);
    lq_buf_free(&category);
    return rc;
}
