/* Sorting ads by the values of expressions. */
#include <math.h>
#include <stdlib.h>

#include "format/column.h"

int lq_order_add(lq_order *order, lq_str expression, bool descending, bool as_text, lq_error *err)
{
    if (!order->store && !(order->store = lq_store_new(err)))
        return -1;

    lq_sort_key key = { lq_expr_parse(order->store, expression, LQ_SYNTAX_OLD, err), descending, as_text };

    if (!key.expr)
        return lq_fail_prefix(err, "bad expression to sort by \"%.*s\"", LQ_STR_ARG(expression));
    return LQ_PUSH(order, key) ? lq_reads_add(&order->reads, key.expr, err) : lq_fail_memory(err);
}

void lq_order_free(lq_order *order)
{
    free(order->items);
    free(order->reads.names.items);
    lq_store_free(order->store);
}

typedef struct {
    enum { NUMBER, STRING, OTHER } kind;
    double number;
    int64_t exact; /* tells apart integers that one double stands for */
    const char *text;
} key_value;

typedef struct {
    const lq_order *order;
    key_value *values; /* of each item's keys in turn */
    lq_arena kept, scratch;
    lq_buf printed;
} sorter;

static key_value value_of(sorter *state, const lq_sort_key *key, const lq_ad *ad)
{
    lq_value value = lq_eval(key->expr, ad, NULL, &state->scratch);
    key_value made = { .kind = OTHER, .exact = value.type == LQ_INT ? value.integer : 0 };

    if (key->as_text) {
        state->printed.len = 0;
        lq_value_print(&state->printed, &value, LQ_SYNTAX_OLD);
        value = (lq_value){ .type = LQ_STRING, .string = lq_buf_view(&state->printed) };
    }
    if (value.type == LQ_STRING && (made.text = lq_arena_text(&state->kept, value.string)))
        made.kind = STRING;
    else if (lq_format_real(&value, &made.number) && !isnan(made.number))
        made.kind = NUMBER;
    if (value.type != LQ_INT)
        lq_format_int(&value, &made.exact);
    state->kept.failed |= state->scratch.failed || state->printed.failed;
    lq_arena_reset(&state->scratch);
    return made;
}

static int compare_values(const lq_sort_key *key, const key_value *a, const key_value *b)
{
    int sign;

    if (a->kind != b->kind || a->kind == OTHER)
        return (int)a->kind - (int)b->kind;
    if (a->kind == STRING)
        sign = key->as_text ? strcmp(a->text, b->text) : strverscmp(a->text, b->text);
    else if (a->number != b->number)
        sign = a->number < b->number ? -1 : 1;
    else
        sign = (a->exact > b->exact) - (a->exact < b->exact);
    return key->descending ? -sign : sign;
}

static int compare(const void *first, const void *second, void *context)
{
    const sorter *state = context;
    size_t a = *(const size_t *)first, b = *(const size_t *)second, keys = state->order->count;

    for (size_t k = 0; k < keys; k++) {
        int sign = compare_values(&state->order->items[k], &state->values[a * keys + k],
                                  &state->values[b * keys + k]);

        if (sign != 0)
            return sign;
    }
    return (a > b) - (a < b);
}

int lq_order_sort(const lq_order *order, void *items, size_t count, size_t size, lq_error *err)
{
    if (order->count == 0 || count < 2)
        return 0;

    sorter state = { order, calloc(count, order->count * sizeof *state.values) };
    size_t *places = calloc(count, sizeof *places);
    char *bytes = items, *copy = lq_arena_copy(&state.kept, items, count * size);
    bool ok = state.values && places && copy;

    for (size_t i = 0; ok && i < count; i++) {
        places[i] = i;
        for (size_t k = 0; k < order->count; k++)
            state.values[i * order->count + k] =
                value_of(&state, &order->items[k], *(const lq_ad **)(void *)(bytes + i * size));
        ok = !state.kept.failed;
    }
    if (ok)
        qsort_r(places, count, sizeof *places, compare, &state);
    for (size_t i = 0; ok && i < count; i++)
        memcpy(bytes + i * size, copy + places[i] * size, size);
    free(state.values);
    free(places);
    lq_arena_free(&state.kept);
    lq_arena_free(&state.scratch);
    lq_buf_free(&state.printed);
    return ok ? 0 : lq_fail_memory(err);
}
