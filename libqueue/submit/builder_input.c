/* What steps read from the submit file and the site, and what they say about it. */
#include <stdlib.h>

#include "classad/tree.h"
#include "config/functions.h"
#include "submit/build.h"

lq_str lq_build_copy(lq_builder *b, lq_str text)
{
    const char *copy = lq_arena_text(&b->scratch, text);

    return lq_build_have(b, copy) ? (lq_str){ copy, text.len } : LQ_STR("");
}

lq_str lq_build_take(lq_builder *b, lq_buf *text)
{
    lq_str copy = lq_build_copy(b, lq_buf_view(text));

    lq_build_have(b, !text->failed);
    text->len = 0;
    return copy;
}

lq_str lq_build_format(lq_builder *b, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    lq_buf_vprintf(&b->value, format, args);
    va_end(args);
    return lq_build_take(b, &b->value);
}

lq_given lq_given_line(lq_builder *b, lq_definition *line)
{
    lq_given given = { .line = line };

    if (!line || b->failed)
        return given;
    if (lq_build_ok(b, lq_description_value(b->description, line, &b->value, &b->error)) && b->value.len > 0)
        given.text = lq_build_take(b, &b->value);
    b->value.len = 0;
    b->step->repeatable &= !line->varies;
    return given;
}

lq_given lq_given_key(lq_builder *b, lq_str key)
{
    return lq_given_line(b, lq_description_find(b->description, key));
}

lq_given lq_given_keyword(lq_builder *b, const lq_keyword *keyword)
{
    struct lq_keyword_state *state = &b->keywords[keyword - lq_keywords];
    lq_given given = lq_given_line(b, state->line);

    if (b->id.proc == 0)
        state->in_first = given.text.ptr != NULL;
    else if (state->in_first && !given.text.ptr && keyword->attr && !(keyword->flags & LQ_KW_RESETS))
        lq_warn(b, &given, "it is empty for job %d.%d, which therefore keeps the value of job %d.0",
                b->id.cluster, b->id.proc, b->id.cluster);
    return given;
}

lq_given lq_given_for(lq_builder *b, const char *name)
{
    return lq_given_keyword(b, lq_keyword_find(lq_str_of(name), false));
}

lq_given lq_about(lq_builder *b, const char *name)
{
    return (lq_given){ .line = b->keywords[lq_keyword_find(lq_str_of(name), false) - lq_keywords].line };
}

lq_given lq_given_setting(lq_builder *b, const char *name)
{
    lq_given given = { .setting = name };
    const char *value;

    if (!b->failed && lq_build_ok(b, lq_config_string(b->site.config, name, &value, &b->error)) && value)
        given.text = lq_str_of(value);
    return given;
}

bool lq_site_allows(lq_builder *b, const char *setting, bool otherwise)
{
    lq_given given = lq_given_setting(b, setting);

    return lq_given_bool(b, &given, otherwise);
}

bool lq_given_bool(lq_builder *b, const lq_given *given, bool otherwise)
{
    int rc = given->text.ptr && !b->failed ? lq_text_to_bool(given->text.ptr, &otherwise, &b->error) : 1;

    if (lq_build_ok(b, rc) && rc == 0)
        lq_refuse(b, given, "'%s' is neither true nor false", given->text.ptr);
    return otherwise;
}

int64_t lq_given_int(lq_builder *b, const lq_given *given, int64_t otherwise)
{
    int rc = given->text.ptr && !b->failed ? lq_text_to_int(given->text.ptr, &otherwise, &b->error) : 1;

    if (lq_build_ok(b, rc) && rc == 0)
        lq_refuse(b, given, "'%s' is not a whole number", given->text.ptr);
    return otherwise;
}

bool lq_keyword_is_true(lq_builder *b, const char *name)
{
    lq_given given = lq_given_for(b, name);

    return lq_given_bool(b, &given, false);
}

const lq_expr *lq_given_expr(lq_builder *b, const lq_given *given)
{
    lq_error err;

    if (!given->text.ptr || b->failed)
        return NULL;

    const lq_expr *expr = lq_expr_parse_scratch(&b->scratch, given->text, LQ_SYNTAX_OLD, &err);

    if (!expr && lq_build_have(b, err.code != LQ_E_MEMORY))
        lq_refuse(b, given, "'%.200s' is not an expression: %s", given->text.ptr, err.message);
    return expr;
}

lq_str lq_unquoted(lq_str text)
{
    text = lq_str_trim(text);
    if (text.len >= 2 && text.ptr[0] == '"' && text.ptr[text.len - 1] == '"')
        return (lq_str){ text.ptr + 1, text.len - 2 };
    return text;
}

static void LQ_PRINTF(4, 0)
    compose(lq_builder *b, lq_error *message, const lq_given *about, const char *format, va_list args)
{
    lq_buf text = { 0 };

    lq_buf_vprintf(&text, format, args);
    lq_error_set(message, LQ_E_INPUT, "%s", lq_buf_cstr(&text));
    lq_buf_free(&text);
    if (about && about->line) {
        lq_str key = about->line->key;
        bool forced = lq_str_has_caseprefix(key, LQ_STR("MY."));

        key = lq_str_from(key, forced ? LQ_STR("MY.").len : 0);
        lq_error_add_prefix(message, "%s%.*s", forced ? "+" : "", LQ_STR_ARG(key));
        if (about->line->place.file)
            lq_place_fail(about->line->place, message);
    } else if (about && about->setting) {
        lq_error_add_prefix(message, "the site's %s", about->setting);
    } else if (b->options.submit_file) {
        lq_error_add_prefix(message, "%s", b->options.submit_file);
    }
}

void lq_refuse(lq_builder *b, const lq_given *about, const char *format, ...)
{
    va_list args;

    if (b->failed)
        return;
    va_start(args, format);
    compose(b, &b->error, about, format, args);
    va_end(args);
    b->failed = true;
}

typedef struct {
    const void *line, *format;
} warning;

static bool is_warning(const void *item, const void *key)
{
    return memcmp(item, key, sizeof(warning)) == 0;
}

void lq_warn(lq_builder *b, const lq_given *about, const char *format, ...)
{
    warning key = { about ? about->line : NULL, format };
    uint32_t hash = lq_hash(&key, sizeof key);
    lq_error message;
    va_list args;

    if (b->failed || !b->options.warn || lq_table_find(&b->warned, hash, is_warning, &key))
        return;

    warning *kept = lq_arena_copy(&b->lasting, &key, sizeof key);

    lq_build_have(b, kept && lq_table_add(&b->warned, hash, kept));
    va_start(args, format);
    compose(b, &message, about, format, args);
    va_end(args);
    b->options.warn(b->options.context, message.message);
}

void lq_strs_add(lq_builder *b, lq_strs *list, lq_str item)
{
    if (list->count == list->cap) {
        size_t cap = list->cap * 2 + 8;
        lq_str *items = lq_arena_alloc(&b->scratch, cap * sizeof *items);

        if (!lq_build_have(b, items))
            return;
        if (list->count > 0)
            memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
        list->cap = cap;
    }
    list->items[list->count++] = item;
}

lq_strs lq_strs_split(lq_builder *b, lq_str text, const char *separators)
{
    lq_strs list = { 0 };

    while (text.len > 0) {
        lq_str item = { text.ptr, 0 };

        /* Long lists of files have one separator, which memchr finds faster. */
        if (separators[1] == '\0' ? !lq_str_cut(&text, separators[0], &item)
                                  : !lq_str_next_item(&text, separators, &item))
            text.len = 0;
        if ((item = lq_str_trim(item)).len > 0)
            lq_strs_add(b, &list, item);
    }
    return list;
}

bool lq_strs_has(const lq_strs *list, lq_str item, bool any_case)
{
    for (size_t i = 0; i < list->count; i++)
        if (any_case ? lq_str_casecmp(list->items[i], item) == 0 : lq_str_equal(list->items[i], item))
            return true;
    return false;
}

static int by_text(const void *a, const void *b)
{
    return lq_str_casecmp(*(const lq_str *)a, *(const lq_str *)b);
}

void lq_strs_sort(lq_strs *list)
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, by_text);
}

lq_str lq_strs_join(lq_builder *b, const lq_strs *list, const char *separator)
{
    for (size_t i = 0; i < list->count; i++) {
        lq_buf_text(&b->value, i > 0 ? separator : "");
        lq_buf_str(&b->value, list->items[i]);
    }
    return lq_build_take(b, &b->value);
}
