/* The columns of -af. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "classad/tree.h"
#include "format/attribute.h"
#include "queue/format.h"
#include "queue/jobid.h"

/* Where modifiers ask for several of the first five, the later one wins. */
typedef enum { PLAIN, DURATION, DATE, QUOTED, RAW, JOB_ID } rendering;

typedef struct {
    rendering rendering;
    const char *label;   /* NULL for none */
    const char *heading; /* NULL if the column is not padded */
    size_t width;
    const lq_name *name; /* the argument taken as a name, which it need not be */
    const lq_expr *expr;

    /* The last cell. It serves the next ad too if that has the same attribute, and nothing else was read. */
    lq_buf text;
    size_t claim; /* the width that stock reserves for it, which is not always its length */
    bool blank;   /* there is nothing to show, not even the label */
    const lq_attr *source;
} column;

typedef struct {
    rendering rendering;
    bool labels, headings, job_id;
    const char *before_row, *before_column, *after_column;
} modifiers;

struct lq_columns {
    column *items;
    size_t count, cap;
    modifiers modifiers;
    bool headed;
    lq_names names;
    bool calls_eval;
    lq_store *store;
    lq_arena scratch;
};

lq_columns *lq_columns_new(lq_error *err)
{
    lq_columns *columns = calloc(1, sizeof *columns);

    if (columns && (columns->store = lq_store_new(err)) && lq_columns_set_modifiers(columns, "", err) == 0)
        return columns;
    lq_columns_free(columns);
    lq_fail_memory(err);
    return NULL;
}

void lq_columns_free(lq_columns *columns)
{
    if (!columns)
        return;
    for (size_t i = 0; i < columns->count; i++)
        lq_buf_free(&columns->items[i].text);
    free(columns->items);
    free(columns->names.items);
    lq_store_free(columns->store);
    lq_arena_free(&columns->scratch);
    free(columns);
}

static bool apply_letter(modifiers *set, char letter)
{
    static const rendering renderings[] = { DURATION, DATE, QUOTED, RAW, RAW };
    static const char rendering_letters[] = "TYVro";
    const char *found = strchr(rendering_letters, letter);

    if (found && renderings[found - rendering_letters] > set->rendering)
        set->rendering = renderings[found - rendering_letters];
    if (letter == ',' || letter == 'n')
        set->after_column = letter == ',' ? "," : "\n";
    if (letter == 't' || letter == 'g')
        set->before_column = letter == 't' ? "\t" : "";
    if (letter == 'g')
        set->before_row = "\n";
    set->labels |= letter == 'l';
    set->headings |= letter == 'h';
    set->job_id |= letter == 'j';
    return found || strchr(",ntglhj", letter);
}

int lq_columns_set_modifiers(lq_columns *columns, const char *letters, lq_error *err)
{
    modifiers *set = &columns->modifiers;

    *set = (modifiers){ .before_row = "", .before_column = " ", .after_column = "" };
    for (; *letters; letters++)
        if (!apply_letter(set, *letters))
            return lq_fail(err, LQ_E_INPUT, "'%c' is not a modifier of -af: use any of jlhVroTY,tng",
                           *letters);
    columns->headed |= set->headings;

    column id = { JOB_ID, set->labels ? "ID" : NULL, columns->headed ? " ID" : NULL, .width = 0 };

    if (set->job_id && (lq_names_add(&columns->names, LQ_STR("JobId"), err) < 0 || !LQ_PUSH(columns, id)))
        return lq_fail_memory(err);
    return 0;
}

static bool calls_eval(const lq_expr *expr)
{
    for (;; expr = expr->args[0]) {
        if (expr->kind == LQ_EXPR_CALL && strcasecmp(expr->name->text, "eval") == 0)
            return true;
        for (size_t i = 0; expr->kind == LQ_EXPR_AD && i < lq_ad_count(expr->ad); i++)
            if (calls_eval(lq_attr_expr(lq_ad_attr_at(expr->ad, i), NULL)))
                return true;
        for (size_t i = 1; i < expr->count; i++)
            if (calls_eval(expr->args[i]))
                return true;
        if (expr->count == 0)
            return false;
    }
}

int lq_columns_add(lq_columns *columns, const char *expression, lq_error *err)
{
    enum { LONGEST_IMPLIED_HEADING = 16 };
    const modifiers *set = &columns->modifiers;
    column added = { .rendering = set->rendering, .name = lq_name_of(lq_str_of(expression)) };

    if (!added.name)
        return lq_fail_memory(err);
    if (!(added.expr = lq_expr_parse(columns->store, lq_name_str(added.name), LQ_SYNTAX_OLD, err)))
        return lq_fail_prefix(err, "bad -af expression \"%.200s\"", expression);
    if (columns->headed) {
        bool simple = added.expr->kind == LQ_EXPR_LITERAL || added.expr->kind == LQ_EXPR_REF;

        added.heading = set->headings || simple || added.name->len <= LONGEST_IMPLIED_HEADING
                            ? added.name->text
                            : "(expr)";
        added.width = strlen(added.heading);
    } else if (set->labels && set->rendering != DURATION && set->rendering != DATE) {
        added.label = added.name->text;
    }
    columns->calls_eval |= calls_eval(added.expr);
    if (lq_expr_refs(added.expr, LQ_REF_BARE | LQ_REF_MY, &columns->names, err) < 0)
        return -1;
    return LQ_PUSH(columns, added) ? 0 : lq_fail_memory(err);
}

const lq_names *lq_columns_names(const lq_columns *columns)
{
    return &columns->names;
}

bool lq_columns_read_any(const lq_columns *columns)
{
    /* MY and its kin are among the names only where they stand for the ad as a whole. */
    for (size_t i = 0; i < columns->names.count && lq_words_ready(); i++) {
        lq_word word = lq_word_of(columns->names.items[i]);

        if (word == LQ_WORD_SELF || word == LQ_WORD_PARENT || word == LQ_WORD_ROOT)
            return true;
    }
    return columns->calls_eval;
}

static bool render_id(lq_buf *out, const lq_ad *ad)
{
    lq_job_id id;
    lq_str text;

    if (lq_ad_job_id(ad, &id)) {
        lq_buf_int(out, id.cluster);
        lq_buf_char(out, '.');
        lq_buf_int(out, id.proc);
        return true;
    }
    if (!lq_attr_string(lq_ad_find(ad, "JobId"), &text))
        return false;
    lq_buf_str(out, text);
    return true;
}

static bool seconds_of(const lq_value *value, rendering how, int64_t *seconds)
{
    if (value->type == LQ_INT)
        *seconds = value->integer;
    else if (value->type == LQ_BOOL)
        *seconds = value->boolean;
    else if (value->type == LQ_REAL && fabs(value->real) < 0x1p63)
        *seconds = (int64_t)value->real;
    else if (value->type == LQ_ABSTIME && how == DATE)
        *seconds = value->abstime.seconds;
    else
        return false;
    return true;
}

static bool render_time(lq_buf *out, const lq_value *value, rendering how)
{
    int64_t seconds;
    struct tm date;

    if (!seconds_of(value, how, &seconds))
        return false;
    if (how == DURATION)
        lq_buf_printf(out, "%3lld+%02d:%02d:%02d", (long long)(seconds / 86400),
                      (int)(seconds % 86400 / 3600), (int)(seconds % 3600 / 60), (int)(seconds % 60));
    else if (seconds >= 0 && localtime_r(&(time_t){ seconds }, &date))
        lq_buf_printf(out, "%2d/%-2d %02d:%02d", date.tm_mon + 1, date.tm_mday, date.tm_hour, date.tm_min);
    else
        lq_buf_text(out, "    ???    ");
    return true;
}

/* Stock measures strings without their quotes, reals in new syntax, and other types only as it prints. */
static void render_value(column *cell, const lq_value *value)
{
    cell->claim = value->type == LQ_STRING ? value->string.len : 0;
    if (cell->heading && (value->type == LQ_REAL || value->type == LQ_INT)) {
        lq_value_print(&cell->text, value, LQ_SYNTAX_NEW);
        cell->claim = cell->text.len;
        cell->text.len = 0;
    }
    if (value->type == LQ_STRING && cell->rendering == PLAIN)
        lq_buf_str(&cell->text, value->string);
    else
        lq_value_print(&cell->text, value, LQ_SYNTAX_OLD);
}

static void render_raw(column *cell, const lq_attr *attr)
{
    if (attr)
        lq_print_value(&cell->text, attr, LQ_SYNTAX_OLD);
    else if (cell->expr->kind == LQ_EXPR_REF || cell->expr->kind == LQ_EXPR_ROOT)
        lq_buf_text(&cell->text, "undefined");
    else
        lq_expr_print(&cell->text, cell->expr, LQ_SYNTAX_OLD);
}

static void render(column *cell, const lq_ad *ad, lq_arena *scratch)
{
    const lq_attr *attr = cell->name ? lq_ad_get(ad, cell->name) : NULL;

    if (attr && attr == cell->source)
        return;
    cell->text.len = 0;
    cell->source = attr;
    if (cell->rendering == JOB_ID) {
        cell->blank = !render_id(&cell->text, ad);
    } else if (cell->rendering == RAW) {
        render_raw(cell, attr);
    } else {
        const lq_expr *held = attr ? lq_attr_expr(attr, NULL) : NULL;
        lq_value value = lq_eval(held ? held : cell->expr, ad, NULL, scratch);

        if (!held || held->kind != LQ_EXPR_LITERAL)
            cell->source = NULL;
        if (cell->rendering == DURATION || cell->rendering == DATE)
            cell->blank = !render_time(&cell->text, &value, cell->rendering);
        else
            render_value(cell, &value);
        cell->text.failed |= scratch->failed;
        lq_arena_reset(scratch);
    }
    if (cell->rendering != PLAIN && cell->rendering != QUOTED)
        cell->claim = cell->text.len;
}

/* The separators that go before this column. */
static void start_cell(const lq_columns *columns, lq_buf *out, size_t index)
{
    if (index > 0)
        lq_buf_text(out, columns->modifiers.after_column);
    lq_buf_text(out, index > 0 ? columns->modifiers.before_column : columns->modifiers.before_row);
}

static void pad(lq_buf *out, size_t used, size_t width)
{
    if (used < width)
        lq_buf_repeat(out, ' ', width - used);
}

void lq_columns_head(lq_columns *columns, lq_buf *out, const lq_ads *ads)
{
    if (!columns->headed)
        return;
    for (size_t i = 0; i < columns->count; i++) {
        column *cell = &columns->items[i];
        const char *heading = cell->heading ? cell->heading : "";

        for (size_t k = 0; cell->heading && k < ads->count; k++) {
            render(cell, ads->items[k], &columns->scratch);
            if (cell->claim > cell->width)
                cell->width = cell->claim;
        }
        start_cell(columns, out, i);
        lq_buf_text(out, heading);
        pad(out, strlen(heading), cell->width);
    }
    lq_buf_char(out, '\n');
}

void lq_columns_row(lq_columns *columns, lq_buf *out, const lq_ad *ad)
{
    for (size_t i = 0; i < columns->count; i++) {
        column *cell = &columns->items[i];

        render(cell, ad, &columns->scratch);
        start_cell(columns, out, i);

        size_t start = out->len;

        if (cell->label && !cell->blank) {
            lq_buf_text(out, cell->label);
            lq_buf_text(out, " = ");
        }
        if (cell->rendering == DURATION || cell->rendering == DATE)
            pad(out, cell->text.len, cell->width);
        lq_buf_add(out, cell->text.data, cell->text.len);
        out->failed |= cell->text.failed;
        if (cell->heading && out->len - start > cell->width)
            cell->width = out->len - start;
        pad(out, out->len - start, cell->width);
    }
    lq_buf_char(out, '\n');
}
