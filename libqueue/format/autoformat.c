/* Columns from the command line: -af, -aaf and -format. */
#include "format/column.h"

/* Where the letters ask for several, the first of these wins. */
static const char *pattern_for(const char *letters)
{
    static const struct {
        const char *letters, *pattern;
    } choices[] = { { "ro", "%r" }, { "V", "%V" }, { "Y", "%Y" }, { "T", "%T" } };

    for (size_t i = 0; i < LQ_COUNT(choices); i++)
        if (strpbrk(letters, choices[i].letters))
            return choices[i].pattern;
    return "%v";
}

static void set_separators(lq_columns *columns, const char *letters)
{
    columns->before_row = strchr(letters, 'g') ? "\n" : NULL;
    columns->before_column = " ";
    columns->after_column = NULL;
    columns->after_row = "\n";
    for (; *letters; letters++) {
        if (*letters == ',' || *letters == 'n')
            columns->after_column = *letters == ',' ? "," : "\n";
        if (*letters == 't' || *letters == 'g')
            columns->before_column = *letters == 't' ? "\t" : NULL;
    }
}

static int add_id(lq_columns *columns, bool labelled, lq_arena *arena, lq_error *err)
{
    lq_column looks = { .heading = columns->headed ? " ID" : NULL,
                        .left = true,
                        .grows = columns->headed,
                        .renderer = lq_renderer_named(LQ_STR("JOB_ID"), 0) };

    if (lq_pattern_parse(&looks.pattern, labelled ? LQ_STR("ID = %v") : LQ_STR("%v"), arena, err) < 0)
        return -1;
    return lq_columns_add(columns, looks, LQ_STR("ClusterId"), err);
}

static int add_expression(lq_columns *columns, const char *letters, lq_str text, lq_arena *arena,
                          lq_error *err)
{
    enum { LONGEST_IMPLIED_HEADING = 16 };
    lq_column looks = { .left = true, .grows = columns->headed };

    if (lq_pattern_parse(&looks.pattern, lq_str_of(pattern_for(letters)), arena, err) < 0 ||
        (!columns->headed && strchr(letters, 'l') &&
         lq_pattern_label(&looks.pattern, text, " = ", arena, err) < 0) ||
        lq_columns_add(columns, looks, text, err) < 0)
        return -1;
    if (!columns->headed)
        return 0;

    lq_column *added = &columns->items[columns->count - 1];
    bool simple = added->expr->kind == LQ_EXPR_LITERAL || added->expr->kind == LQ_EXPR_REF;

    if (!strchr(letters, 'h') && !simple && text.len > LONGEST_IMPLIED_HEADING)
        text = LQ_STR("(expr)");
    added->width = text.len;
    return (added->heading = lq_arena_text(arena, text)) ? 0 : lq_fail_memory(err);
}

int lq_columns_add_auto(lq_columns *columns, const char *letters, char *const *expressions, size_t count,
                        lq_error *err)
{
    const char *unknown = letters + strspn(letters, "jlhVroTY,tng");
    lq_arena *arena = lq_columns_arena(columns, err);

    if (!arena)
        return -1;
    if (*unknown)
        return lq_fail(err, LQ_E_INPUT, "'%c' is not a modifier of -af: use any of jlhVroTY,tng", *unknown);
    set_separators(columns, letters);
    columns->headed |= strchr(letters, 'h') != NULL;
    if (strchr(letters, 'j') && add_id(columns, strchr(letters, 'l') != NULL, arena, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (add_expression(columns, letters, lq_str_of(expressions[i]), arena, err) < 0)
            return lq_fail_prefix(err, "-af");
    return 0;
}

int lq_columns_append(lq_columns *columns, const char *letters, char *const *lines, size_t count,
                      lq_error *err)
{
    const lq_column_style style = { .pattern = pattern_for(letters), .headed = columns->headed };
    lq_column *last = columns->count > 0 ? &columns->items[columns->count - 1] : NULL;

    if (*letters && (letters[1] || !strchr("VrTY", *letters)))
        return lq_fail(err, LQ_E_INPUT, "-aaf takes one modifier of VrTY, not \"%s\"", letters);
    /* It no longer has the rest of the line to itself. */
    if (last && last->width == 0 && !last->grows) {
        last->width = 3;
        last->left = last->grows = true;
    }
    for (size_t i = 0; i < count; i++) {
        lq_str stray = { 0 };

        if (lq_columns_add_line(columns, lq_str_of(lines[i]), &style, &stray, err) < 0)
            return lq_fail_prefix(err, "-aaf");
        if (stray.len > 0)
            return lq_fail(err, LQ_E_INPUT, "-aaf: %.*s means nothing here", LQ_STR_ARG(stray));
    }
    return 0;
}

int lq_columns_add_printf(lq_columns *columns, const char *pattern, const char *expression, lq_error *err)
{
    lq_arena *arena = lq_columns_arena(columns, err);
    lq_column looks = { 0 };

    if (!arena || lq_pattern_parse(&looks.pattern, lq_str_of(pattern), arena, err) < 0 ||
        lq_columns_add(columns, looks, lq_str_of(expression), err) < 0)
        return lq_fail_prefix(err, "-format");
    return 0;
}
