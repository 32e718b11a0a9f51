/* What the readers of the four forms share: a window on the file, and the ad being gathered. */
#ifndef CLASSAD_READER_H
#define CLASSAD_READER_H

#include "queue/adfile.h"
#include "queue/expr.h"
#include "util/file.h"
#include "util/table.h"

/* One attribute as the file spells it. Jobs repeat each other, so each spelling is parsed once. */
typedef struct lq_spelling {
    const lq_attr *attr;
    struct lq_spelling *follower; /* the one that came next last time */
    size_t len;
    char text[];
} lq_spelling;

typedef struct {
    lq_store *store;
    lq_value_hook *hook;
    lq_ads *ads;
    lq_attrs attrs; /* of the ad being gathered */

    lq_text_file file;
    lq_buf window;
    lq_str rest;        /* the unread end of the window; after a failure it starts at the fault */
    size_t lines_ahead; /* the number of lines before the window */
    bool located;       /* the error names the file already */
    bool is_restd;      /* it has held an envelope of htcondor-restd */

    lq_table spellings;
    lq_spelling *last;
    lq_arena arena;
    lq_buf scratch;
} lq_reader;

enum { LQ_LONGEST_ATTRIBUTE = 1 << 24, LQ_MOST_ATTRIBUTES = 1 << 20, LQ_DEEPEST_VALUE = 100 };

/* As lq_ads_read, for a file that is open. It closes it. */
int lq_ads_read_open(lq_store *store, const lq_text_file *file, lq_form form, lq_value_hook *hook,
                     lq_ads *ads, lq_error *err);

void lq_reader_close(lq_reader *reader);
/* Lengthen `rest`, which may move. 1 if it grew, 0 at the end of the file, or -1. */
int lq_reader_more(lq_reader *reader, lq_error *err);
/* The number of the line on which `rest` starts. */
size_t lq_reader_line(const lq_reader *reader);
/* Put the file's name and this line before the message. -1. */
int lq_reader_locate(lq_reader *reader, size_t line, lq_error *err);
/* Fail if one attribute takes this many bytes of the file. */
int lq_reader_check_length(size_t len, lq_error *err);
/* Fail if lists and ads of JSON, or elements of XML, nest this deep. */
int lq_reader_check_depth(unsigned depth, lq_error *err);

/* Fail if a line that is to be skipped hides others, because they end in CR alone. */
int lq_reader_check_skipped(lq_str line, lq_error *err);

/* Add to the ad being gathered. NULL passes a failure on. */
int lq_reader_add(lq_reader *reader, const lq_attr *attr, lq_error *err);
int lq_reader_end_ad(lq_reader *reader, lq_error *err);

typedef const lq_attr *lq_spelling_parser(lq_reader *reader, lq_str text, lq_error *err);

/* Add the attribute that this text spells, calling `parse` only if the text is new. */
int lq_reader_add_spelled(lq_reader *reader, lq_str text, lq_spelling_parser *parse, lq_error *err);

/* For the forms that hold trees. They give NULL on failure, and a NULL value passes a failure on. */
const lq_attr *lq_reader_attr(lq_reader *reader, lq_str name, const lq_expr *value, lq_error *err);
const lq_expr *lq_reader_literal(lq_reader *reader, lq_value value, lq_error *err);

/* The items of a list or the attributes of a nested ad. Starts as { 0 }. */
typedef struct {
    struct {
        const lq_expr **items;
        size_t count, cap;
    } list;
    lq_attrs ad;
    bool failed;
} lq_parts;

void lq_parts_add_item(lq_parts *parts, const lq_expr *item, lq_error *err);
void lq_parts_add_attr(lq_parts *parts, const lq_attr *attr, lq_error *err);
/* Make an LQ_EXPR_LIST or an LQ_EXPR_AD, and release the parts. */
const lq_expr *lq_parts_finish(lq_parts *parts, lq_store *store, lq_expr_kind kind, lq_error *err);

int lq_read_long(lq_reader *reader, lq_error *err);
int lq_read_new(lq_reader *reader, lq_error *err);
int lq_read_json(lq_reader *reader, lq_error *err);
int lq_read_xml(lq_reader *reader, lq_error *err);

/* The attribute of a JSON object that has exactly one member. The text ends in a NUL. */
const lq_attr *lq_json_member(lq_reader *reader, lq_str object, lq_error *err);

/* Before a member of a top-level object: 1 if it is an envelope's ad, which has then been entered. */
int lq_envelope_open(lq_reader *reader, lq_error *err);
/* Turn the envelope's other members, those outside [first, end) of `attrs`, into what they stand for. */
int lq_envelope_close(lq_reader *reader, size_t first, size_t end, lq_error *err);

#endif
