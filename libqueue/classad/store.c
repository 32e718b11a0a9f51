/* The store, and the lines that it holds. */
#include "classad/store.h"

#include <stdlib.h>

#include "queue/expr.h"

enum { QUOTED_LINE = 60 };

lq_store *lq_store_new(lq_error *err)
{
    lq_store *store = calloc(1, sizeof *store);

    if (!store)
        lq_fail_memory(err);
    return store;
}

lq_arena *lq_store_arena(lq_store *store)
{
    return &store->arena;
}

void lq_store_free(lq_store *store)
{
    if (!store)
        return;
    lq_table_free(&store->lines);
    lq_table_free(&store->layouts);
    lq_arena_free(&store->arena);
    free(store);
}

static bool is_line(const void *item, const void *key)
{
    const lq_attr *attr = item;
    const lq_str *line = key;

    return attr->len == line->len && memcmp(attr->line, line->ptr, line->len) == 0;
}

static lq_attr *add_line(lq_store *store, lq_str line, uint32_t hash, lq_error *err)
{
    const char *equals = line.len < UINT32_MAX ? memchr(line.ptr, '=', line.len) : NULL;
    size_t split = equals ? (size_t)(equals - line.ptr) : 0;
    lq_str name = lq_str_trim((lq_str){ line.ptr, split });

    if (name.len == 0) {
        lq_fail(err, LQ_E_INPUT, "expected NAME = VALUE, not \"%.*s\"",
                line.len < QUOTED_LINE ? (int)line.len : QUOTED_LINE, line.ptr);
        return NULL;
    }

    lq_str value = lq_str_trim(lq_str_from(line, split + 1));
    lq_attr *attr = lq_arena_alloc(&store->arena, sizeof *attr);

    if (attr)
        *attr = (lq_attr){ .name = lq_name_of(name),
                           .store = store,
                           .len = (uint32_t)line.len,
                           .value = (uint32_t)(value.ptr - line.ptr),
                           .line = lq_arena_text(&store->arena, line) };
    if (!attr || !attr->name || !attr->line || !lq_table_add(&store->lines, hash, attr)) {
        lq_fail_memory(err);
        return NULL;
    }
    return attr;
}

const lq_attr *lq_attr_from_line(lq_store *store, lq_str line, lq_error *err)
{
    lq_attr *last = store->last_line;
    lq_attr *attr = last ? last->follower : NULL;

    /* Ads repeat each other, so most lines are found without hashing. */
    if (!attr || !is_line(attr, &line)) {
        uint32_t hash = lq_hash(line.ptr, line.len);

        attr = lq_table_find(&store->lines, hash, is_line, &line);
        if (!attr && !(attr = add_line(store, line, hash, err)))
            return NULL;
        if (last)
            last->follower = attr;
    }
    store->last_line = attr;
    return attr;
}

const lq_attr *lq_attr_from_text(lq_store *store, lq_str name, lq_str text, lq_error *err)
{
    lq_buf line = { 0 };
    const lq_attr *attr = NULL;

    lq_buf_str(&line, name);
    lq_buf_text(&line, " = ");
    lq_buf_str(&line, text);
    if (name.len == 0 || memchr(name.ptr, '=', name.len))
        lq_fail(err, LQ_E_INPUT, "\"%.*s\" is not an attribute name", LQ_STR_ARG(name));
    else if (lq_buf_check(&line, err) == 0)
        attr = lq_attr_from_line(store, lq_buf_view(&line), err);
    lq_buf_free(&line);
    return attr;
}

const lq_attr *lq_attr_from_expr(lq_store *store, const lq_name *name, const lq_expr *expr, lq_error *err)
{
    lq_attr made = { .name = name, .store = store, .expr = expr };
    const lq_attr *attr = lq_arena_copy(&store->arena, &made, sizeof made);

    if (!attr)
        lq_fail_memory(err);
    return attr;
}

const lq_name *lq_attr_name(const lq_attr *attr)
{
    return attr->name;
}

/* The text and the tree are each made from the other on first use; to callers nothing changes. */
static lq_attr *lazy(const lq_attr *attr)
{
    return (lq_attr *)attr;
}

static void print_text(lq_attr *attr)
{
    lq_buf text = { 0 };

    lq_expr_print(&text, attr->expr, LQ_SYNTAX_OLD);
    if (!text.failed && text.len < UINT32_MAX)
        attr->line = lq_arena_text(&attr->store->arena, lq_buf_view(&text));
    attr->len = attr->line ? (uint32_t)text.len : 0;
    lq_buf_free(&text);
}

lq_str lq_attr_text(const lq_attr *attr)
{
    if (!attr->line)
        print_text(lazy(attr));
    /* Out of memory it is empty, which nothing takes for a value. */
    return attr->line ? (lq_str){ attr->line + attr->value, attr->len - attr->value } : LQ_STR("");
}

const lq_expr *lq_attr_expr(const lq_attr *attr, lq_error *err)
{
    if (!attr->expr) {
        lq_error ignored;

        lazy(attr)->expr =
            lq_expr_parse(attr->store, lq_attr_text(attr), LQ_SYNTAX_OLD, err ? err : &ignored);
    }
    return attr->expr;
}

static const lq_value *literal_of(const lq_attr *attr, lq_type type)
{
    const lq_expr *expr = attr ? lq_attr_expr(attr, NULL) : NULL;

    return expr && expr->kind == LQ_EXPR_LITERAL && expr->literal.type == type ? &expr->literal : NULL;
}

bool lq_attr_int(const lq_attr *attr, int64_t *value)
{
    const lq_value *literal = literal_of(attr, LQ_INT);

    if (literal)
        *value = literal->integer;
    return literal != NULL;
}

bool lq_attr_bool(const lq_attr *attr, bool *value)
{
    const lq_value *literal = literal_of(attr, LQ_BOOL);

    if (literal)
        *value = literal->boolean;
    return literal != NULL;
}

bool lq_attr_string(const lq_attr *attr, lq_str *value)
{
    const lq_value *literal = literal_of(attr, LQ_STRING);

    if (literal)
        *value = literal->string;
    return literal != NULL;
}
