#include <stdlib.h>

#include "qslots/qslots.h"

void qslots_put(struct qslots_record *record, const char *name, lq_value value)
{
    lq_arena *arena = lq_store_arena(record->store);
    lq_error ignored;

    if (value.type == LQ_UNDEFINED || value.type == LQ_LIST || value.type == LQ_AD)
        return;
    if (value.type == LQ_STRING)
        value.string.ptr = lq_arena_text(arena, value.string);

    const lq_name *key = lq_name_of(lq_str_of(name));
    const lq_expr *expr = lq_arena_copy(arena, &(lq_expr){ LQ_EXPR_LITERAL, .literal = value }, sizeof *expr);
    const lq_attr *attr =
        key && !arena->failed ? lq_attr_from_expr(record->store, key, expr, &ignored) : NULL;

    record->failed |= !attr || !LQ_PUSH(&record->lines, attr);
}

void qslots_put_string(struct qslots_record *record, const char *name, lq_str text)
{
    if (text.len > 0)
        qslots_put(record, name, (lq_value){ .type = LQ_STRING, .string = text });
}

int qslots_keep(struct qslots_record *record, lq_ads *ads, lq_error *err)
{
    const lq_ad *ad =
        record->failed ? NULL : lq_ad_new(record->store, record->lines.items, record->lines.count, err);

    free(record->lines.items);
    record->lines = (lq_attrs){ 0 };
    return ad && LQ_PUSH(ads, ad) ? 0 : lq_fail_memory(err);
}
