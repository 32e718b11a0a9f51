#include "better-analyze/page.h"

#define RESET "\033[0m"
#define ELLIPSIS "..."

enum { HANGING = 2 };

/* The bytes of the first `*columns` characters. It lowers *columns if the text has fewer. */
static size_t measure(lq_str text, size_t *columns)
{
    size_t len = 0, seen = 0;

    for (; len < text.len; len++)
        if ((text.ptr[len] & 0xc0) != 0x80 && seen++ == *columns)
            return len;
    *columns = seen;
    return len;
}

/* Empty the draft into `safe`, as one line. */
static lq_str take_draft(struct ba_page *page, lq_buf *safe)
{
    lq_buf_visible(safe, lq_buf_view(&page->draft));
    for (size_t i = 0; i < safe->len; i++)
        if (safe->data[i] == '\n' || safe->data[i] == '\t')
            safe->data[i] = ' ';
    page->out.failed |= page->draft.failed || safe->failed;
    page->draft.len = 0;
    return lq_buf_view(safe);
}

static void add(struct ba_page *page, lq_str text, const char *style)
{
    size_t columns = SIZE_MAX;
    bool styled = page->colour && *style;

    measure(text, &columns);
    page->column += columns;
    lq_buf_text(&page->out, styled ? style : "");
    lq_buf_str(&page->out, text);
    lq_buf_text(&page->out, styled ? RESET : "");
}

static void pad(struct ba_page *page, size_t columns)
{
    lq_buf_repeat(&page->out, ' ', columns);
    page->column += columns;
}

void ba_end_line(struct ba_page *page)
{
    while (page->out.len > 0 && page->out.data[page->out.len - 1] == ' ' && page->column > 0) {
        page->out.len--;
        page->column--;
    }
    lq_buf_char(&page->out, '\n');
    page->lines += page->column > 0 ? (page->column + page->width - 1) / page->width : 1;
    page->column = 0;
}

void ba_paragraph(struct ba_page *page, size_t indent, const char *style)
{
    lq_buf safe = { 0 };
    lq_str rest = take_draft(page, &safe);

    for (size_t margin = indent; rest.len > 0; margin = indent + HANGING) {
        size_t columns = page->width - margin, len = measure(rest, &columns), end = len;

        while (len < rest.len && end > 0 && rest.ptr[end] != ' ')
            end--;
        end = end > 0 ? end : len;
        pad(page, margin);
        add(page, (lq_str){ rest.ptr, end }, style);
        ba_end_line(page);
        rest = lq_str_trim(lq_str_from(rest, end));
    }
    lq_buf_free(&safe);
}

void ba_say(struct ba_page *page, size_t indent, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    lq_buf_vprintf(&page->draft, format, args);
    va_end(args);
    ba_paragraph(page, indent, BA_PLAIN);
}

void ba_cell(struct ba_page *page, size_t width, const char *style)
{
    lq_buf safe = { 0 };
    lq_str text = take_draft(page, &safe);
    size_t columns = width;

    if (width > strlen(ELLIPSIS) && measure(text, &columns) < text.len) {
        safe.len = measure(text, &(size_t){ width - strlen(ELLIPSIS) });
        lq_buf_text(&safe, ELLIPSIS);
    }
    add(page, lq_buf_view(&safe), style);
    pad(page, width - columns);
    lq_buf_free(&safe);
}

void ba_put(struct ba_page *page, size_t width, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    lq_buf_vprintf(&page->draft, format, args);
    va_end(args);
    ba_cell(page, width, BA_PLAIN);
}

struct ba_mark ba_mark(const struct ba_page *page)
{
    return (struct ba_mark){ page->out.len, page->lines };
}

void ba_rewind(struct ba_page *page, struct ba_mark mark)
{
    page->out.len = mark.len;
    page->lines = mark.lines;
}

void ba_page_free(struct ba_page *page)
{
    lq_buf_free(&page->out);
    lq_buf_free(&page->draft);
}
