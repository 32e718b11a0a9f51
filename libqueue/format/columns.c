/* Working out cells, and laying them out in rows. */
#include <ctype.h>
#include <stdlib.h>

#include "format/attribute.h"
#include "format/column.h"

lq_arena *lq_columns_arena(lq_columns *columns, lq_error *err)
{
    if (!columns->store && !(columns->store = lq_store_new(err)))
        return NULL;
    return lq_store_arena(columns->store);
}

int lq_columns_add(lq_columns *columns, lq_column looks, lq_str expression, lq_error *err)
{
    enum { QUOTED = 200 };
    lq_arena *arena = lq_columns_arena(columns, err);

    if (!arena)
        return -1;
    if (!(looks.expr = lq_expr_parse(columns->store, expression, LQ_SYNTAX_OLD, err)))
        return lq_fail_prefix(err, "bad expression \"%.*s\"",
                              expression.len < QUOTED ? (int)expression.len : QUOTED, expression.ptr);
    if (looks.width == 0) {
        looks.width = looks.pattern.width;
        looks.left |= looks.pattern.left;
    }
    if (!LQ_PUSH(columns, looks))
        return lq_fail_memory(err);

    lq_column *column = &columns->items[columns->count - 1];
    const char *more = looks.renderer && looks.renderer->reads ? looks.renderer->reads : "";

    if (lq_reads_add(&column->inputs, looks.expr, err) < 0 ||
        lq_names_add_list(&column->inputs.names, more, err) < 0)
        return -1;
    if (!(column->seen = lq_arena_alloc(arena, (column->inputs.names.count + 1) * sizeof *column->seen)))
        return lq_fail_memory(err);
    column->repeats = !column->inputs.any && !lq_format_is_random(looks.expr);
    columns->headed |= looks.heading != NULL;
    return lq_reads_merge(&columns->reads, &column->inputs, err);
}

lq_column *lq_columns_find(const lq_columns *columns, const char *renderer)
{
    for (size_t i = 0; i < columns->count; i++)
        if (columns->items[i].renderer && strcmp(columns->items[i].renderer->name, renderer) == 0)
            return &columns->items[i];
    return NULL;
}

void lq_columns_free(lq_columns *columns)
{
    for (size_t i = 0; i < columns->count; i++) {
        lq_buf_free(&columns->items[i].text);
        free(columns->items[i].inputs.names.items);
    }
    free(columns->items);
    free(columns->reads.names.items);
    lq_store_free(columns->store);
    lq_arena_free(&columns->scratch);
    lq_buf_free(&columns->rendered);
}

/* Whether the cell is right for this ad as it stands. If not, it is about to be. */
static bool recall(lq_column *column, const lq_ad *ad)
{
    bool same = column->remembered;
    size_t count = column->inputs.names.count;

    for (size_t i = 0; i < count; i++) {
        const lq_attr *attr = lq_ad_get(ad, column->inputs.names.items[i]);

        same = same && attr == column->seen[i];
        column->seen[i] = attr;
    }
    if (same)
        return true;
    column->remembered = column->repeats;
    for (size_t i = 0; i < count && column->remembered; i++) {
        const lq_expr *expr = column->seen[i] ? lq_attr_expr(column->seen[i], NULL) : NULL;

        column->remembered = !expr || expr->kind == LQ_EXPR_LITERAL;
    }
    return false;
}

/* A value must not start a row or a column of its own. */
static void spell_out(lq_buf *out, lq_str text)
{
    while (text.len > 0) {
        size_t len = 0;

        while (len < text.len && text.ptr[len] != '\n' && text.ptr[len] != '\t')
            len++;
        lq_buf_visible(out, (lq_str){ text.ptr, len });
        if (len < text.len)
            lq_buf_printf(out, "\\x%02x", (unsigned)text.ptr[len++]);
        text = lq_str_from(text, len);
    }
}

/* Stock measures strings without their quotes, reals in new syntax, and other types only as it prints. */
static size_t claim_of(lq_column *column, const lq_value *value)
{
    size_t len = column->text.len;

    if (column->is_number || column->pattern.conversion == LQ_AS_TEXT)
        return len;
    if (value->type == LQ_STRING)
        return value->string.len;
    if (column->pattern.conversion == LQ_AS_NOTHING || (value->type != LQ_INT && value->type != LQ_REAL))
        return 0;
    lq_value_print(&column->text, value, LQ_SYNTAX_NEW);

    size_t claim = column->text.len - len;

    column->text.len = len;
    return claim;
}

static void show(const lq_columns *columns, lq_column *column, const lq_pattern *pattern, lq_value value)
{
    lq_buf safe = { 0 };

    if (columns->visible && value.type == LQ_STRING) {
        spell_out(&safe, value.string);
        value.string = lq_buf_view(&safe);
    }
    column->text.len = 0;
    column->text.failed |= safe.failed;
    column->valid = lq_pattern_print(pattern, &column->text, &value);
    column->is_number = pattern->conversion >= LQ_AS_INT && pattern->conversion <= LQ_AS_DATE;
    column->claim = column->valid && column->grows ? claim_of(column, &value) : 0;
    lq_buf_free(&safe);
}

void lq_column_set(const lq_columns *columns, lq_column *column, lq_value value)
{
    show(columns, column, &column->pattern, value);
    column->valid &= value.type != LQ_UNDEFINED;
    column->remembered = false;
}

static lq_value rendered(lq_columns *columns)
{
    return (lq_value){ .type = LQ_STRING, .string = lq_buf_view(&columns->rendered) };
}

static void render(lq_columns *columns, lq_column *column, const lq_ad *ad, lq_value value)
{
    const lq_renderer *renderer = column->renderer;
    lq_rendering r = { columns, column, ad, &columns->scratch, value, &columns->rendered };
    bool spells = renderer->kind == LQ_SPELLS_VALUE || renderer->kind == LQ_SPELLS_NUMBER;
    bool suits = renderer->kind != LQ_SPELLS_NUMBER || lq_format_real(&value, &(double){ 0 });

    if ((!suits && !column->always) || !renderer->render(&r)) {
        column->valid = false;
        column->claim = 0;
        return;
    }
    show(columns, column, spells ? &(lq_pattern){ 0 } : &column->pattern,
         renderer->kind == LQ_GIVES_NUMBER ? r.value : rendered(columns));
    if (spells && column->pattern.conversion != LQ_AS_DATE)
        column->claim = 0;
}

/* The expression in place of its value. */
static lq_value unevaluated(lq_columns *columns, const lq_column *column, const lq_attr *attr)
{
    if (attr)
        lq_print_value(&columns->rendered, attr, LQ_SYNTAX_OLD);
    else if (column->expr->kind == LQ_EXPR_REF || column->expr->kind == LQ_EXPR_ROOT)
        lq_buf_text(&columns->rendered, "undefined");
    else
        lq_expr_print(&columns->rendered, column->expr, LQ_SYNTAX_OLD);
    return rendered(columns);
}

void lq_column_fill(lq_columns *columns, lq_column *column, const lq_ad *ad)
{
    if (recall(column, ad))
        return;

    bool is_name = column->expr->kind == LQ_EXPR_REF && column->expr->count == 0;
    const lq_attr *attr = is_name ? lq_ad_get(ad, column->expr->name) : NULL;
    const lq_expr *held = attr ? lq_attr_expr(attr, NULL) : NULL;
    lq_conversion conversion = column->pattern.conversion;
    lq_value value = held && held->kind == LQ_EXPR_LITERAL && held->literal.type != LQ_RELTIME
                         ? held->literal
                         : lq_eval(held ? held : column->expr, ad, NULL, &columns->scratch);

    columns->rendered.len = 0;
    if (column->renderer)
        render(columns, column, ad, value);
    else if (conversion == LQ_AS_RAW || (conversion == LQ_AS_STRING && attr && value.type != LQ_STRING))
        show(columns, column, &column->pattern, unevaluated(columns, column, attr));
    else
        show(columns, column, &column->pattern, value);
    column->text.failed |= columns->scratch.failed || columns->rendered.failed;
    lq_arena_reset(&columns->scratch);
}

void lq_columns_fill(lq_columns *columns, const lq_ad *ad)
{
    for (size_t i = 0; i < columns->count; i++)
        lq_column_fill(columns, &columns->items[i], ad);
}

void lq_columns_fit(lq_columns *columns, const lq_ad *ad)
{
    for (size_t i = 0; i < columns->count; i++) {
        lq_column *column = &columns->items[i];

        if (!column->grows)
            continue;
        lq_column_fill(columns, column, ad);
        if (column->claim > column->width)
            column->width = column->claim;
    }
}

static void separate(lq_buf *out, const char *separator, bool omitted)
{
    for (; separator && !omitted && *separator; separator++)
        lq_buf_char(out, *separator);
}

static void pad(lq_buf *out, size_t used, size_t width)
{
    if (used < width)
        lq_buf_repeat(out, ' ', width - used);
}

/* How much of the text fits. People would rather lose a character than see half of it. */
static size_t fitting(const lq_columns *columns, const char *text, size_t room)
{
    while (columns->visible && room > 0 && ((unsigned char)text[room] & 0xc0) == 0x80)
        room--;
    return room;
}

static void end_row(const lq_columns *columns, lq_buf *out, size_t start)
{
    if (columns->limit > 0 && out->len - start > columns->limit)
        out->len = start + fitting(columns, out->data + start, columns->limit);
    separate(out, columns->after_row, false);
}

void lq_columns_head(const lq_columns *columns, lq_buf *out)
{
    size_t start = out->len, count = columns->count;

    if (!columns->headed)
        return;
    while (!columns->items[count - 1].heading)
        count--;
    separate(out, columns->before_row, false);
    for (size_t i = 0; i < count; i++) {
        const lq_column *column = &columns->items[i];
        const char *heading = column->heading ? column->heading : "";

        if (column->hidden)
            continue;
        separate(out, columns->before_column, i == 0 || column->no_prefix);
        lq_buf_text(out, heading);
        pad(out, strlen(heading), column->width);
        separate(out, columns->after_column, i + 1 == columns->count || column->no_suffix);
    }
    end_row(columns, out, start);
}

static void fill_in(lq_column *column)
{
    size_t count = !column->fills      ? column->filler && column->filler != ' '
                   : column->width < 3 ? column->width > 0
                                       : column->width;

    column->text.len = 0;
    lq_buf_repeat(&column->text, column->filler, count);
    if (column->filler == '?' && column->text.len >= 3) {
        column->text.data[0] = '[';
        column->text.data[count - 1] = ']';
    }
}

static void print_cell(const lq_columns *columns, lq_column *column, lq_buf *out)
{
    if (!column->valid)
        fill_in(column);

    size_t len = column->text.len;
    bool left = column->left && !(column->valid && column->is_number);

    if (column->grows && len > column->width)
        column->width = len;
    if (column->cuts && column->width > 0 && len > column->width)
        len = fitting(columns, column->text.data, column->width);
    pad(out, len, left ? 0 : column->width);
    lq_buf_add(out, column->text.data, len);
    pad(out, len, left ? column->width : 0);
    out->failed |= column->text.failed;
}

void lq_columns_print(lq_columns *columns, lq_buf *out)
{
    size_t start = out->len;

    separate(out, columns->before_row, false);
    for (size_t i = 0; i < columns->count; i++) {
        lq_column *column = &columns->items[i];

        if (column->hidden)
            continue;
        separate(out, columns->before_column, i == 0 || column->no_prefix);
        column->start = out->len - start;
        print_cell(columns, column, out);
        separate(out, columns->after_column, i + 1 == columns->count || column->no_suffix);
    }
    end_row(columns, out, start);
    if (columns->trims && out->len > start && out->data[out->len - 1] == '\n') {
        while (out->len > start && isspace((unsigned char)out->data[out->len - 1]))
            out->len--;
        lq_buf_char(out, '\n');
    }
}

void lq_columns_row(lq_columns *columns, lq_buf *out, const lq_ad *ad)
{
    lq_columns_fill(columns, ad);
    lq_columns_print(columns, out);
}
