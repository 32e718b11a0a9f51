#include "qedit/diff.h"

#include "queue/expr.h"

enum { LONGEST_PAIR = 56 };

typedef struct {
    lq_buf *out;
    bool colour;
    size_t width;        /* of the column of names */
    const lq_name *name; /* until it has been shown */
} layout;

/* As the schedd will print it. */
static void print_value(lq_buf *out, const lq_attr *attr)
{
    const lq_expr *expr = attr ? lq_attr_expr(attr, NULL) : NULL;

    if (expr)
        lq_expr_print(out, expr, LQ_SYNTAX_OLD);
    else
        lq_buf_str(out, attr ? lq_attr_text(attr) : LQ_STR("(unset)"));
}

static void start_line(layout *l)
{
    lq_buf_text(l->out, "  ");
    lq_buf_visible(l->out, l->name ? lq_name_str(l->name) : LQ_STR(""));
    lq_buf_repeat(l->out, ' ', l->width + 2 - (l->name ? l->name->len : 0));
    l->name = NULL;
}

static void paint(const layout *l, bool is_new, const char *prefix, const char *text)
{
    lq_buf_text(l->out, !l->colour ? "" : is_new ? "\033[32m" : "\033[31m");
    lq_buf_text(l->out, prefix);
    lq_buf_visible(l->out, lq_str_of(text));
    lq_buf_text(l->out, l->colour ? "\033[0m" : "");
}

static void signed_line(layout *l, bool is_new, const char *text)
{
    start_line(l);
    paint(l, is_new, is_new ? "+ " : "- ", text);
    lq_buf_char(l->out, '\n');
}

/* A formula that holds the old value whole shows it as dots. */
static bool abridge_wrapped(lq_buf *before, lq_buf *after)
{
    char *inside = before->len > LONGEST_PAIR ? strstr(lq_buf_cstr(after), lq_buf_cstr(before)) : NULL;

    if (!inside)
        return false;
    memmove(inside + 3, inside + before->len, strlen(inside + before->len));
    memset(inside, '.', 3);
    after->len -= before->len - 3;
    before->len = 0;
    return true;
}

/* Cut two chains of && down to the stretch in which they differ, which may be nothing for one of them. */
static void abridge(lq_buf *a, lq_buf *b)
{
    static const char joint[] = " && ";
    const size_t width = sizeof joint - 1, shorter = a->len < b->len ? a->len : b->len;
    size_t head = 0, tail = 0;

    for (size_t i = 0; i < shorter && a->data[i] == b->data[i]; i++)
        if (i + 1 >= width && memcmp(a->data + i + 1 - width, joint, width) == 0)
            head = i + 1;
    for (size_t i = 1;
         i + head <= shorter + width && i <= shorter && a->data[a->len - i] == b->data[b->len - i]; i++)
        if (i >= width && memcmp(a->data + a->len - i, joint, width) == 0)
            tail = i;
    for (lq_buf *text = a; text; text = text == a ? b : NULL) {
        lq_buf brief = { .failed = text->failed };

        if (head + tail < text->len)
            lq_buf_printf(&brief, "%s%.*s%s", head > 0 ? "... && " : "", (int)(text->len - head - tail),
                          text->data + head, tail > 0 ? " && ..." : "");
        lq_buf_free(text);
        *text = brief;
    }
}

static void value_lines(layout *l, const lq_change *change)
{
    lq_buf before = { 0 }, after = { 0 };

    print_value(&before, change->before);
    print_value(&after, change->after);
    if (lq_str_equal(lq_buf_view(&before), lq_buf_view(&after))) {
        start_line(l);
        if (before.len <= LONGEST_PAIR) {
            lq_buf_visible(l->out, lq_buf_view(&before));
            lq_buf_text(l->out, ", ");
        }
        lq_buf_text(l->out, "as before\n");
    } else if (before.len + after.len <= LONGEST_PAIR) {
        start_line(l);
        paint(l, false, "", lq_buf_cstr(&before));
        lq_buf_text(l->out, " -> ");
        paint(l, true, "", lq_buf_cstr(&after));
        lq_buf_char(l->out, '\n');
    } else {
        if (!abridge_wrapped(&before, &after))
            abridge(&before, &after);
        if (before.len > 0)
            signed_line(l, false, lq_buf_cstr(&before));
        if (after.len > 0)
            signed_line(l, true, lq_buf_cstr(&after));
    }
    l->out->failed |= before.failed || after.failed;
    lq_buf_free(&before);
    lq_buf_free(&after);
}

void diff_lines(lq_buf *out, const lq_group *group, bool colour)
{
    const lq_change *first = group->changes.items, *end = first + group->changes.count;
    layout l = { .out = out, .colour = colour };

    for (const lq_change *change = first; change < end; change++)
        l.width = !change->hidden && change->name->len > l.width ? change->name->len : l.width;
    for (const lq_change *change = first; change < end; change++) {
        l.name = change->name;
        if (change->named || (!change->hidden && change->dropped.count + change->added.count == 0)) {
            value_lines(&l, change);
            continue;
        }
        for (size_t i = 0; i < change->dropped.count; i++)
            signed_line(&l, false, change->dropped.items[i]);
        for (size_t i = 0; i < change->added.count; i++)
            signed_line(&l, true, change->added.items[i]);
    }
}

static void json_value(lq_buf *out, const char *member, const lq_attr *attr)
{
    lq_buf text = { 0 };

    lq_buf_printf(out, ", \"%s\": ", member);
    print_value(&text, attr);
    if (attr)
        lq_buf_json(out, lq_buf_view(&text));
    else
        lq_buf_text(out, "null");
    out->failed |= text.failed;
    lq_buf_free(&text);
}

static void json_texts(lq_buf *out, const char *member, const lq_texts *texts)
{
    lq_buf_printf(out, ", \"%s\": [", member);
    for (size_t i = 0; i < texts->count; i++) {
        lq_buf_text(out, i > 0 ? ", " : "");
        lq_buf_json(out, lq_str_of(texts->items[i]));
    }
    lq_buf_char(out, ']');
}

void diff_json(lq_buf *out, const lq_group *group)
{
    lq_buf_text(out, "\"changes\": [");
    for (size_t i = 0, shown = 0; i < group->changes.count; i++) {
        const lq_change *change = &group->changes.items[i];

        if (change->hidden)
            continue;
        lq_buf_printf(out, "%s{\"attribute\": ", shown++ > 0 ? ", " : "");
        lq_buf_json(out, lq_name_str(change->name));
        json_value(out, "old", change->before);
        json_value(out, "new", change->after);
        json_texts(out, "dropped", &change->dropped);
        json_texts(out, "added", &change->added);
        lq_buf_char(out, '}');
    }
    lq_buf_char(out, ']');
    json_texts(out, "notes", &group->notes);
}

void diff_clauses(lq_buf *out, const lq_texts *dropped, const lq_texts *added)
{
    for (size_t i = 0; i < dropped->count; i++)
        lq_buf_printf(out, "%s%s", i > 0 ? ", " : "dropped ", dropped->items[i]);
    for (size_t i = 0; i < added->count; i++)
        lq_buf_printf(out, "%s%s",
                      i > 0                ? ", "
                      : dropped->count > 0 ? "; added "
                                           : "added ",
                      added->items[i]);
}
