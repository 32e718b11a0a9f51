/* Text that is laid out for a width. Whatever goes in, no control character comes out but our own colours. */
#ifndef BETTER_ANALYZE_PAGE_H
#define BETTER_ANALYZE_PAGE_H

#include "queue/buf.h"

#define BA_PLAIN ""
#define BA_BOLD "\033[1m"
#define BA_RED "\033[1;31m"
#define BA_GREEN "\033[1;32m"
#define BA_YELLOW "\033[1;33m"

struct ba_page {
    lq_buf out;
    lq_buf draft; /* of the next paragraph or cell */
    size_t width;
    size_t lines; /* as a terminal would show them */
    size_t column;
    bool colour;
};

struct ba_mark {
    size_t len, lines;
};

/* Add the draft as a paragraph, with its later lines further in, and empty it. */
void ba_paragraph(struct ba_page *page, size_t indent, const char *style);
/* The same, after adding to the draft. */
void ba_say(struct ba_page *page, size_t indent, const char *format, ...) LQ_PRINTF(3, 4);
/* Add the draft to the line, cut or padded to `width` columns unless that is 0. */
void ba_cell(struct ba_page *page, size_t width, const char *style);
void ba_put(struct ba_page *page, size_t width, const char *format, ...) LQ_PRINTF(3, 4);
void ba_end_line(struct ba_page *page);

struct ba_mark ba_mark(const struct ba_page *page);
/* Take back all that was added since. */
void ba_rewind(struct ba_page *page, struct ba_mark mark);
void ba_page_free(struct ba_page *page);

#endif
