#include "qedit/digest.h"

#include <stdlib.h>

static bool add_ids(lq_ids *to, const lq_ids *from)
{
    for (size_t i = 0; i < from->count; i++)
        if (!LQ_PUSH(to, from->items[i]))
            return false;
    return true;
}

void digest_add(struct digest *digest, lq_buf *text, const lq_ids *ids)
{
    if (text->len > 0 && ids->count > 0) {
        struct topic topic = { .text = lq_arena_text(&digest->texts, lq_buf_view(text)) };

        digest->failed |=
            !topic.text || !LQ_PUSH(digest, topic) || !add_ids(&digest->items[digest->count - 1].ids, ids);
    }
    digest->failed |= text->failed;
    text->len = 0;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(((const struct topic *)a)->text, ((const struct topic *)b)->text);
}

static int by_first_job(const void *a, const void *b)
{
    const lq_id_range *x = ((const struct topic *)a)->ids.items, *y = ((const struct topic *)b)->ids.items;
    int order = lq_job_id_compare((lq_job_id){ x->cluster, x->first }, (lq_job_id){ y->cluster, y->first });

    return order != 0 ? order : by_text(a, b);
}

int digest_finish(struct digest *digest, lq_error *err)
{
    size_t kept = 0;

    if (digest->failed)
        return lq_fail_memory(err);
    if (digest->count == 0)
        return 0;
    qsort(digest->items, digest->count, sizeof *digest->items, by_text);
    for (size_t i = 1; i < digest->count; i++) {
        if (by_text(&digest->items[kept], &digest->items[i]) != 0) {
            digest->items[++kept] = digest->items[i];
            continue;
        }
        digest->failed |= !add_ids(&digest->items[kept].ids, &digest->items[i].ids);
        free(digest->items[i].ids.items);
    }
    digest->count = kept + 1;
    for (size_t i = 0; i < digest->count; i++)
        lq_ids_normalize(&digest->items[i].ids);
    qsort(digest->items, digest->count, sizeof *digest->items, by_first_job);
    return digest->failed ? lq_fail_memory(err) : 0;
}

void digest_free(struct digest *digest)
{
    for (size_t i = 0; i < digest->count; i++)
        free(digest->items[i].ids.items);
    free(digest->items);
    lq_arena_free(&digest->texts);
}
