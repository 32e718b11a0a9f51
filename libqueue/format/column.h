/* Making columns: patterns, renderers, and lines of a print format. */
#ifndef FORMAT_COLUMN_H
#define FORMAT_COLUMN_H

#include "queue/columns.h"

/* The text with its backslash escapes replaced. NULL when memory runs out. */
const char *lq_format_unescape(lq_arena *arena, lq_str text);
int lq_pattern_parse(lq_pattern *pattern, lq_str text, lq_arena *arena, lq_error *err);
/* Put "LABEL" and the separator before what it prints. */
int lq_pattern_label(lq_pattern *pattern, lq_str label, const char *separator, lq_arena *arena,
                     lq_error *err);
/* False, and nothing is appended, if the value does not suit the conversion. */
bool lq_pattern_print(const lq_pattern *pattern, lq_buf *out, const lq_value *value);

bool lq_format_is_random(const lq_expr *expr);
bool lq_format_real(const lq_value *value, double *real);
bool lq_format_int(const lq_value *value, int64_t *integer);
void lq_format_duration(lq_buf *out, int64_t seconds);
void lq_format_date(lq_buf *out, int64_t seconds);

typedef struct {
    const lq_columns *columns;
    const lq_column *column;
    const lq_ad *ad;
    lq_arena *scratch;
    lq_value value; /* of the column's expression; the result too, of a renderer that gives a number */
    lq_buf *out;    /* for any other result */
} lq_rendering;

/* A function of PRINTAS. */
typedef struct lq_renderer {
    const char *name;
    bool (*render)(lq_rendering *r); /* false if there is nothing to show */
    enum {
        LQ_GIVES_STRING,
        LQ_GIVES_NUMBER,
        LQ_SPELLS_VALUE, /* the last two pass the pattern by, and widen their column only as they print */
        LQ_SPELLS_NUMBER
    } kind;
    const char *pattern; /* NULL for none */
    const char *reads;   /* the attributes that it looks up, or NULL */
    unsigned when;       /* the lq_show bits that choose it over later ones of its name */
} lq_renderer;

/* Ends with { 0 }. */
extern const lq_renderer lq_job_renderers[];

/* NULL if there is none. */
const lq_renderer *lq_renderer_named(lq_str name, unsigned show);

/* For what should last as long as the columns. NULL when memory runs out. */
lq_arena *lq_columns_arena(lq_columns *columns, lq_error *err);
/* Add a column whose looks are filled in. */
int lq_columns_add(lq_columns *columns, lq_column looks, lq_str expression, lq_error *err);

/* A line of a print format, word by word. Start with only `rest`. */
typedef struct {
    lq_str rest, word;
    const char *start; /* of the word, with its quote */
    bool quoted;
} lq_line_words;

bool lq_line_next(lq_line_words *words);
/* Whether the current word is this one, unquoted and in capitals. */
bool lq_line_at(const lq_line_words *words, const char *keyword);

typedef struct {
    const char *pattern; /* for a column that names none */
    const char *label;   /* the separator, if columns have labels in place of headings */
    bool headed, cuts;
} lq_column_style;

/* Add the column that one line describes. *stray is set to a word that means nothing, if there is one. */
int lq_columns_add_line(lq_columns *columns, lq_str line, const lq_column_style *style, lq_str *stray,
                        lq_error *err);

#endif
