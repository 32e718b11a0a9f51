#include "classad/reader.h"

#include <stdlib.h>

#include "queue/cancel.h"

void lq_reader_close(lq_reader *reader)
{
    lq_text_close(&reader->file);
    free(reader->attrs.items);
    lq_buf_free(&reader->window);
    lq_buf_free(&reader->scratch);
    lq_table_free(&reader->spellings);
    lq_arena_free(&reader->arena);
}

size_t lq_reader_line(const lq_reader *reader)
{
    const char *at = reader->window.data;
    size_t line = reader->lines_ahead + 1;

    while (at && (at = memchr(at, '\n', (size_t)(reader->rest.ptr - at)))) {
        at++;
        line++;
    }
    return line;
}

int lq_reader_locate(lq_reader *reader, size_t line, lq_error *err)
{
    reader->located = true;
    return lq_fail_prefix(err, "%s, line %zu", reader->file.name, line);
}

int lq_reader_check_length(size_t len, lq_error *err)
{
    if (len > LQ_LONGEST_ATTRIBUTE)
        return lq_fail(err, LQ_E_INPUT, "an attribute is longer than the limit of %d bytes",
                       LQ_LONGEST_ATTRIBUTE);
    return 0;
}

int lq_reader_check_depth(unsigned depth, lq_error *err)
{
    if (depth > LQ_DEEPEST_VALUE)
        return lq_fail(err, LQ_E_INPUT, "values nest deeper than the limit of %d", LQ_DEEPEST_VALUE);
    return 0;
}

int lq_reader_check_skipped(lq_str line, lq_error *err)
{
    line = lq_str_trim(line);
    if (memchr(line.ptr, '\r', line.len))
        return lq_fail(err, LQ_E_INPUT, "lines end in CR alone; save the file with LF or CRLF");
    return 0;
}

int lq_reader_more(lq_reader *reader, lq_error *err)
{
    lq_buf *window = &reader->window;
    size_t kept = reader->rest.len;

    if (lq_reader_check_length(kept, err) < 0)
        return -1;
    if (reader->file.ended)
        return 0;
    reader->lines_ahead = lq_reader_line(reader) - 1;
    if (kept > 0)
        memmove(window->data, reader->rest.ptr, kept);
    window->len = kept;

    /* Callers scan what was kept again, so doubling it keeps their work linear. */
    int rc = lq_text_read(&reader->file, window, kept + 1, err);

    reader->rest = lq_buf_view(window);
    reader->located = rc < 0;
    return rc < 0 ? -1 : window->len > kept;
}

int lq_reader_add(lq_reader *reader, const lq_attr *attr, lq_error *err)
{
    if (!attr)
        return -1;
    if (reader->attrs.count == LQ_MOST_ATTRIBUTES)
        return lq_fail(err, LQ_E_INPUT, "an ad has more than the limit of %d attributes", LQ_MOST_ATTRIBUTES);
    return LQ_PUSH(&reader->attrs, attr) ? 0 : lq_fail_memory(err);
}

int lq_reader_end_ad(lq_reader *reader, lq_error *err)
{
    if (reader->attrs.count == 0)
        return 0;

    const lq_ad *ad = lq_ad_new(reader->store, reader->attrs.items, reader->attrs.count, err);

    reader->attrs.count = 0;
    return ad && LQ_PUSH(reader->ads, ad) ? lq_cancel_check(err) : lq_fail_memory(err);
}

static bool is_spelling(const void *item, const void *key)
{
    const lq_spelling *spelling = item;

    return lq_str_equal((lq_str){ spelling->text, spelling->len }, *(const lq_str *)key);
}

/* The store's own line for this attribute, unless old syntax cannot spell its name, strings or reals. */
static const lq_attr *shared(lq_store *store, const lq_attr *attr)
{
    lq_str name = lq_name_str(lq_attr_name(attr));
    lq_error ignored;
    const lq_attr *line =
        lq_name_is_plain(name) ? lq_attr_from_text(store, name, lq_attr_text(attr), &ignored) : NULL;
    const lq_expr *again = line ? lq_attr_expr(line, NULL) : NULL;

    return again && lq_expr_same(again, lq_attr_expr(attr, NULL)) ? line : attr;
}

static lq_spelling *look_up(lq_reader *reader, lq_str text, lq_spelling_parser *parse, lq_error *err)
{
    uint32_t hash = lq_hash(text.ptr, text.len);
    lq_spelling *spelling = lq_table_find(&reader->spellings, hash, is_spelling, &text);

    if (spelling)
        return spelling;

    const lq_attr *attr = parse(reader, text, err);

    if (!attr)
        return NULL;
    spelling = lq_arena_alloc(&reader->arena, sizeof *spelling + text.len);
    if (!spelling || !lq_table_add(&reader->spellings, hash, spelling)) {
        lq_fail_memory(err);
        return NULL;
    }
    *spelling = (lq_spelling){ .attr = shared(reader->store, attr), .len = text.len };
    memcpy(spelling->text, text.ptr, text.len);
    return spelling;
}

int lq_reader_add_spelled(lq_reader *reader, lq_str text, lq_spelling_parser *parse, lq_error *err)
{
    lq_spelling *last = reader->last, *spelling = last ? last->follower : NULL;

    if ((!spelling || !is_spelling(spelling, &text)) && !(spelling = look_up(reader, text, parse, err)))
        return -1;
    if (last)
        last->follower = spelling;
    reader->last = spelling;
    return lq_reader_add(reader, spelling->attr, err);
}

const lq_attr *lq_reader_attr(lq_reader *reader, lq_str name, const lq_expr *value, lq_error *err)
{
    if (!value) {
        lq_fail_prefix(err, "%.*s", LQ_STR_ARG(name));
        return NULL;
    }
    if (name.len == 0) {
        lq_fail(err, LQ_E_INPUT, "an attribute has no name");
        return NULL;
    }

    const lq_name *interned = lq_name_of(name);

    if (interned)
        return lq_attr_from_expr(reader->store, interned, value, err);
    lq_fail_memory(err);
    return NULL;
}

static const lq_expr *keep(lq_store *store, const lq_expr *node, lq_error *err)
{
    lq_arena *arena = lq_store_arena(store);
    const lq_expr *copy = lq_arena_copy(arena, node, sizeof *node);

    if (copy && !arena->failed)
        return copy;
    lq_fail_memory(err);
    return NULL;
}

const lq_expr *lq_reader_literal(lq_reader *reader, lq_value value, lq_error *err)
{
    if (value.type == LQ_STRING)
        value.string.ptr = lq_arena_text(lq_store_arena(reader->store), value.string);
    return keep(reader->store, &(lq_expr){ .kind = LQ_EXPR_LITERAL, .literal = value }, err);
}

void lq_parts_add_item(lq_parts *parts, const lq_expr *item, lq_error *err)
{
    parts->failed = !item || (!LQ_PUSH(&parts->list, item) && lq_fail_memory(err) < 0);
}

void lq_parts_add_attr(lq_parts *parts, const lq_attr *attr, lq_error *err)
{
    parts->failed = !attr || (!LQ_PUSH(&parts->ad, attr) && lq_fail_memory(err) < 0);
}

const lq_expr *lq_parts_finish(lq_parts *parts, lq_store *store, lq_expr_kind kind, lq_error *err)
{
    lq_expr node = { .kind = kind, .count = (uint32_t)parts->list.count };

    if (!parts->failed && kind == LQ_EXPR_AD)
        parts->failed = !(node.ad = lq_ad_new(store, parts->ad.items, parts->ad.count, err));
    else if (!parts->failed && node.count > 0)
        node.args = lq_arena_copy(lq_store_arena(store), parts->list.items, node.count * sizeof *node.args);
    free(parts->list.items);
    free(parts->ad.items);
    return parts->failed ? NULL : keep(store, &node, err);
}
