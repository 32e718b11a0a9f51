/* Constraints: joining them, and selecting among ads that are already in hand, as a schedd would. */
#include "queue/expr.h"
#include "queue/jobid.h"

void lq_constraint_require(lq_buf *all, const char *condition)
{
    if (condition && *condition)
        lq_buf_printf(all, "%s(%s)", all->len > 0 ? " && " : "", condition);
}

int lq_ads_select(lq_ads *ads, const lq_ids *ids, const char *constraint, lq_store *store, lq_error *err)
{
    const lq_expr *wanted =
        lq_expr_parse(store, lq_str_of(constraint && *constraint ? constraint : "true"), LQ_SYNTAX_OLD, err);
    lq_arena scratch = { 0 };
    size_t kept = 0;

    if (!wanted)
        return -1;
    for (size_t i = 0; i < ads->count && !scratch.failed; i++) {
        lq_job_id id;

        if (ids && !(lq_ad_job_id(ads->items[i], &id) && lq_ids_contain(ids, id)))
            continue;
        lq_arena_reset(&scratch);

        lq_value verdict = lq_eval(wanted, ads->items[i], NULL, &scratch);

        if (lq_value_is_true(&verdict))
            ads->items[kept++] = ads->items[i];
    }
    ads->count = kept;

    int rc = scratch.failed ? lq_fail_memory(err) : 0;

    lq_arena_free(&scratch);
    return rc;
}
