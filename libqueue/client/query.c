#include "client/query.h"

#include <stdlib.h>

/* The schedd compares a constraint's whole text with the one before, for every job in the queue. */
enum { MAX_ID_TEXT = 16 << 10 };

/* The first to the last listed proc of each cluster. */
static void print_hulls(lq_buf *out, const lq_ids *ids)
{
    lq_ids hulls = { 0 };

    for (size_t i = 0; i < ids->count && !out->failed; i++)
        if (hulls.count > 0 && hulls.items[hulls.count - 1].cluster == ids->items[i].cluster)
            hulls.items[hulls.count - 1].last = ids->items[i].last;
        else
            out->failed = !LQ_PUSH(&hulls, ids->items[i]);
    lq_ids_constraint(out, &hulls);
    free(hulls.items);
}

static void print_ids(lq_buf *out, const lq_ids *ids)
{
    lq_ids_constraint(out, ids);
    if (out->len > MAX_ID_TEXT) {
        out->len = 0;
        print_hulls(out, ids);
    }
    if (out->len > MAX_ID_TEXT) {
        out->len = 0;
        lq_buf_printf(out, "(ClusterId>=%d&&ClusterId<=%d)", ids->items[0].cluster,
                      ids->items[ids->count - 1].cluster);
    }
}

int lq_query_prepare(lq_query_text *text, const lq_query *query, const char *always, lq_store *store,
                     lq_error *err)
{
    text->query = query;
    if (query->constraint &&
        !(text->parsed = lq_expr_parse(store, lq_str_of(query->constraint), LQ_SYNTAX_OLD, err)))
        return lq_fail_prefix(err, "bad constraint");
    /* The constraint goes last and bare: a string may end in a backslash only at the very end. */
    if (query->ids) {
        (text->flat ? lq_ids_flat_constraint : print_ids)(&text->constraint, query->ids);
        lq_buf_text(&text->constraint, query->constraint ? "=!=true?false:" : "");
    }
    lq_buf_text(&text->constraint, query->constraint ? query->constraint : query->ids ? "" : "true");
    if (query->projection) {
        for (size_t i = 0; i < query->projection->count; i++) {
            lq_str name = lq_name_str(query->projection->items[i]);

            /* The list has no quoting, and no daemon's ad has any other kind of name. */
            if (lq_name_is_plain(name))
                lq_buf_printf(&text->projection, "%s ", name.ptr);
        }
        lq_buf_text(&text->projection, always);
    }
    return lq_buf_check(&text->constraint, err) < 0 ? -1 : lq_buf_check(&text->projection, err);
}

void lq_query_text_free(lq_query_text *text)
{
    lq_buf_free(&text->constraint);
    lq_buf_free(&text->projection);
}

void lq_query_send(lq_stream *stream, lq_query_text *text, lq_buf *ad)
{
    lq_add_line(ad, "Requirements = %s", lq_buf_cstr(&text->constraint));
    if (text->projection.len > 0)
        lq_add_line(ad, "Projection = \"%s\"", lq_buf_cstr(&text->projection));
    if (text->query->limit > 0)
        lq_add_line(ad, "LimitResults = %zu", text->query->limit);
    lq_put_ad(stream, ad);
    lq_put_end(stream);
}

bool lq_query_takes(const lq_query *query, const lq_ad *job)
{
    lq_job_id id;

    return !query->ids || (lq_ad_job_id(job, &id) && lq_ids_contain(query->ids, id));
}

void lq_keep_ad(lq_stream *stream, lq_ads *ads, const lq_ad *ad)
{
    if (ad && !LQ_PUSH(ads, ad))
        lq_stream_fail(stream, LQ_E_MEMORY, "out of memory");
}

int lq_sort_from(lq_ads *ads, size_t first, lq_error *err)
{
    size_t count = ads->count - first;

    return count < 2 ? 0 : lq_ads_sort_by_id(&(lq_ads){ ads->items + first, count, count }, err);
}
