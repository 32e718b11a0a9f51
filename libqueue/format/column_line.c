/* One column of a print format: an expression, and keywords for its looks. */
#include <stdio.h>
#include <stdlib.h>

#include "format/column.h"

bool lq_line_next(lq_line_words *words)
{
    lq_str rest = lq_str_trim(words->rest);

    if (rest.len == 0)
        return false;
    words->start = rest.ptr;
    words->quoted = rest.ptr[0] == '"' || rest.ptr[0] == '\'';
    if (!words->quoted) {
        words->rest = rest;
        return lq_str_next_item(&words->rest, " \t\r\n", &words->word);
    }

    const char *end = memchr(rest.ptr + 1, rest.ptr[0], rest.len - 1);

    words->word = (lq_str){ rest.ptr + 1, end ? (size_t)(end - rest.ptr) - 1 : rest.len - 1 };
    words->rest = lq_str_from(rest, words->word.len + 1 + (end != NULL));
    return true;
}

bool lq_line_at(const lq_line_words *words, const char *keyword)
{
    return !words->quoted && lq_str_equal(words->word, lq_str_of(keyword));
}

typedef struct {
    lq_columns *columns;
    const lq_column_style *style;
    lq_arena *arena;
    lq_line_words words;
    lq_column looks;
    lq_str name, pattern; /* ptr is NULL for none */
    bool own_pattern, own_width, negative, automatic, fits;
} draft;

typedef int keyword_reader(draft *column, lq_error *err);

static int read_as(draft *column, lq_error *err)
{
    const char *name = column->words.quoted ? lq_format_unescape(column->arena, column->words.word)
                                            : lq_arena_text(column->arena, column->words.word);

    if (!name)
        return lq_fail_memory(err);
    column->name = lq_str_of(name);
    return 0;
}

static int read_printf(draft *column, lq_error *err)
{
    (void)err;
    column->pattern = column->words.word;
    column->own_pattern = true;
    return 0;
}

static int read_renderas(draft *column, lq_error *err)
{
    const lq_renderer *renderer = lq_renderer_named(column->words.word, column->columns->show);

    if (!renderer)
        return lq_fail(err, LQ_E_INPUT, "there is no function %.*s to print with",
                       LQ_STR_ARG(column->words.word));
    column->looks.renderer = renderer;
    if (!column->own_pattern && renderer->pattern) {
        column->pattern = lq_str_of(renderer->pattern);
        column->own_pattern = true;
    }
    return 0;
}

static int read_printas(draft *column, lq_error *err)
{
    column->pattern = (lq_str){ 0 };
    column->own_pattern = false;

    int rc = read_renderas(column, err);

    column->own_pattern = true;
    return rc;
}

static int read_or(draft *column, lq_error *err)
{
    lq_str word = column->words.word;

    if (word.len == 0 || !strchr(" ?*.-_#0", word.ptr[0]))
        return lq_fail(err, LQ_E_INPUT, "OR takes one or two of ?*.-_#0 or a space, not \"%.*s\"",
                       LQ_STR_ARG(word));
    column->looks.filler = word.ptr[0];
    column->looks.fills = word.len > 1 && word.ptr[1] == word.ptr[0];
    return 0;
}

static int read_width(draft *column, lq_error *err)
{
    lq_str word = column->words.word;
    char digits[16], *end;

    if (lq_line_at(&column->words, "AUTO")) {
        column->automatic = true;
        column->looks.cuts = false;
        return 0;
    }
    snprintf(digits, sizeof digits, "%.*s", LQ_STR_ARG(word));

    long width = strtol(digits, &end, 10);

    if (end == digits || *end || labs(width) > LQ_WIDEST_COLUMN)
        return lq_fail(err, LQ_E_INPUT, "WIDTH takes AUTO or a number up to %d, not \"%.*s\"",
                       LQ_WIDEST_COLUMN, LQ_STR_ARG(word));
    column->own_width = true;
    column->looks.width = (size_t)labs(width);
    column->negative = width < 0;
    column->looks.left |= column->negative;
    column->looks.cuts |= column->style->cuts;
    if (!column->own_pattern) {
        column->pattern = (lq_str){ 0 };
        column->own_pattern = true;
    }
    return 0;
}

typedef struct {
    const char *word;
    keyword_reader *read; /* of the word after it; NULL if it only sets a flag */
    size_t flag;
    bool value;
} keyword;

static const keyword *find_keyword(const lq_line_words *words)
{
    static const keyword keywords[] = {
        { "AS", read_as },
        { "OR", read_or },
        { "PRINTAS", read_printas },
        { "PRINTF", read_printf },
        { "RENDERAS", read_renderas },
        { "WIDTH", read_width },
        { "ALWAYS", NULL, offsetof(draft, looks.always), true },
        { "FIT", NULL, offsetof(draft, fits), true },
        { "LEFT", NULL, offsetof(draft, looks.left), true },
        { "NOPREFIX", NULL, offsetof(draft, looks.no_prefix), true },
        { "NOSUFFIX", NULL, offsetof(draft, looks.no_suffix), true },
        { "RIGHT", NULL, offsetof(draft, looks.left), false },
        { "TRUNCATE", NULL, offsetof(draft, looks.cuts), true },
    };

    for (size_t i = 0; i < LQ_COUNT(keywords); i++)
        if (lq_line_at(words, keywords[i].word))
            return &keywords[i];
    return NULL;
}

/* Read the keywords, and cut *expression off before the first. */
static int read_keywords(draft *column, lq_str *expression, lq_str *stray, lq_error *err)
{
    bool started = false;

    while (lq_line_next(&column->words) && (column->words.quoted || column->words.word.ptr[0] != '#')) {
        const keyword *found = find_keyword(&column->words);

        if (!found && started)
            *stray = column->words.word;
        else if (!found)
            expression->len = (size_t)(column->words.rest.ptr - expression->ptr);
        else if (!found->read)
            *(bool *)((char *)column + found->flag) = found->value;
        else if (!lq_line_next(&column->words))
            return lq_fail(err, LQ_E_INPUT, "%s needs a word after it", found->word);
        else if (found->read(column, err) < 0)
            return -1;
        started |= found != NULL;
    }
    *expression = lq_str_trim(*expression);
    return 0;
}

/* A width with no pattern stands for the usual one, of that width. */
static int choose_pattern(draft *column, lq_error *err)
{
    lq_column *looks = &column->looks;
    bool labelled = column->style->label != NULL;

    if (column->pattern.ptr)
        return lq_pattern_parse(&looks->pattern, column->pattern, column->arena, err);
    if (looks->renderer && !labelled)
        return 0;
    if (lq_pattern_parse(&looks->pattern, lq_str_of(column->style->pattern), column->arena, err) < 0)
        return -1;
    looks->pattern.width = looks->width;
    looks->pattern.left = column->style->cuts ? column->negative : looks->left;
    if (looks->cuts && looks->width > 0 && labelled)
        looks->pattern.precision = (int)looks->width;
    return 0;
}

int lq_columns_add_line(lq_columns *columns, lq_str line, const lq_column_style *style, lq_str *stray,
                        lq_error *err)
{
    draft column = {
        columns, style, lq_columns_arena(columns, err), { .rest = line }, .pattern = lq_str_of(style->pattern)
    };
    lq_column *looks = &column.looks;
    lq_str expression = { line.ptr, 0 };

    if (!column.arena || read_keywords(&column, &expression, stray, err) < 0)
        return -1;
    looks->cuts &= !column.fits;
    looks->grows = column.automatic || !column.own_width;
    if (choose_pattern(&column, err) < 0)
        return -1;

    lq_str name = column.name.len > 0 ? column.name : expression;

    if (style->label) {
        looks->width = 0;
        if (lq_pattern_label(&looks->pattern, name, style->label, column.arena, err) < 0)
            return -1;
    } else if (!column.own_width) {
        looks->width = name.len;
        looks->left = true;
    }
    if (style->headed && !style->label && !(looks->heading = lq_arena_text(column.arena, name)))
        return lq_fail_memory(err);
    return lq_columns_add(columns, *looks, expression, err);
}
