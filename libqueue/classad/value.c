/* Values that an evaluation makes in its scratch arena, within its limits. */
#include <stdlib.h>

#include "classad/eval.h"
#include "classad/times.h"

bool lq_value_is_true(const lq_value *value)
{
    return value->type == LQ_BOOL  ? value->boolean
           : value->type == LQ_INT ? value->integer != 0
                                   : value->type == LQ_REAL && value->real != 0;
}

bool lq_spend_bytes(lq_evaluation *ev, size_t size)
{
    if (size > ev->bytes)
        lq_give_up(ev);
    else
        ev->bytes -= size;
    return ev->steps >= 0;
}

void *lq_eval_alloc(lq_evaluation *ev, size_t size)
{
    void *bytes = lq_spend_bytes(ev, size) ? lq_arena_alloc(ev->scratch, size) : NULL;

    if (!bytes)
        lq_give_up(ev);
    return bytes;
}

lq_value lq_make_string(lq_evaluation *ev, lq_str text)
{
    const char *copy = lq_spend_bytes(ev, text.len + 1) ? lq_arena_text(ev->scratch, text) : NULL;

    return copy ? lq_string((lq_str){ copy, text.len }) : lq_give_up(ev);
}

lq_value lq_take_text(lq_evaluation *ev)
{
    lq_value value = ev->text.failed ? lq_give_up(ev) : lq_make_string(ev, lq_buf_view(&ev->text));

    ev->text.len = 0;
    return value;
}

lq_value lq_drop_text(lq_evaluation *ev)
{
    ev->text.len = 0;
    return LQ_ERROR_VALUE;
}

lq_value lq_to_string(lq_evaluation *ev, const lq_value *value)
{
    if (value->type == LQ_STRING || value->type == LQ_UNDEFINED || value->type == LQ_ERROR)
        return *value;
    if (ev->steps < 0)
        return LQ_ERROR_VALUE;
    if (value->type == LQ_ABSTIME)
        lq_time_print(&ev->text, value);
    else if (value->type == LQ_RELTIME)
        lq_time_print(&ev->text, &(lq_value){ .type = LQ_RELTIME, .real = lq_to_real(value).real });
    else
        lq_value_print(&ev->text, value, LQ_SYNTAX_NEW);
    return lq_take_text(ev);
}

lq_value lq_to_real(const lq_value *value)
{
    char *end;
    double real;

    switch (value->type) {
    case LQ_UNDEFINED:
    case LQ_REAL:
        return *value;
    case LQ_BOOL:
        return lq_real(value->boolean);
    case LQ_INT:
        return lq_real((double)value->integer);
    case LQ_STRING:
        real = strtod(value->string.ptr, &end);
        return end > value->string.ptr ? lq_real(real) : LQ_ERROR_VALUE;
    case LQ_ABSTIME:
        return lq_real((double)value->abstime.seconds);
    case LQ_RELTIME:
        return lq_real((double)lq_whole(value->real));
    default:
        return LQ_ERROR_VALUE;
    }
}

lq_value lq_to_int(const lq_value *value)
{
    if (value->type == LQ_INT)
        return *value;

    lq_value real = lq_to_real(value);

    return real.type == LQ_REAL ? lq_int(lq_whole(real.real)) : real;
}

static const lq_expr *node_for(lq_evaluation *ev, const lq_value *item)
{
    /* Items are shared, yet count as copies: otherwise a small list could take for ever to print. */
    if (item->type == LQ_LIST || item->type == LQ_AD)
        lq_to_string(ev, item);
    else if (item->type == LQ_STRING)
        lq_spend_bytes(ev, item->string.len);
    if (item->type == LQ_LIST)
        return item->list.items;

    lq_expr *node = lq_eval_alloc(ev, sizeof *node);

    if (node && item->type == LQ_AD)
        *node = (lq_expr){ .kind = LQ_EXPR_AD, .ad = item->ad.ad };
    else if (node && item->type == LQ_RELTIME)
        *node = (lq_expr){ .kind = LQ_EXPR_LITERAL, .literal = lq_reltime(lq_to_real(item).real) };
    else if (node)
        *node = (lq_expr){ .kind = LQ_EXPR_LITERAL, .literal = *item };
    return node;
}

void lq_list_add(lq_evaluation *ev, lq_list_maker *maker, lq_value item)
{
    const lq_expr *node = node_for(ev, &item);

    if (maker->count == maker->cap) {
        uint32_t cap = maker->cap * 2 + 4;
        const lq_expr **items = lq_eval_alloc(ev, cap * sizeof *items);

        if (!items)
            return;
        if (maker->count > 0)
            memcpy(items, maker->items, maker->count * sizeof *items);
        maker->items = items;
        maker->cap = cap;
    }
    maker->items[maker->count++] = node;
}

lq_value lq_list_finish(lq_evaluation *ev, const lq_list_maker *maker, const lq_scope *scope)
{
    lq_expr *node = lq_eval_alloc(ev, sizeof *node);

    if (!node)
        return LQ_ERROR_VALUE;
    *node = (lq_expr){ .kind = LQ_EXPR_LIST, .count = maker->count, .args = maker->items };
    return (lq_value){ .type = LQ_LIST, .list = { node, scope } };
}
