/* Why a listing came out empty: a constraint on an attribute that no job has is probably a slip. */
#include <stdlib.h>

#include "q/request.h"

/* Each name that no job has costs the schedd a walk of its queue. */
enum { MOST_ASKED = 4 };

/* 1 if some job meets it, and that job is appended whole; 0 or -1. */
static int find_one(lq_schedd *schedd, const char *constraint, lq_store *store, lq_ads *found)
{
    const lq_listing listing = { .query = { .constraint = constraint, .limit = 1 } };
    size_t before = found->count;
    lq_error ignored;

    return lq_schedd_list(schedd, &listing, store, found, &ignored) ? found->count > before : -1;
}

static bool any_has(const lq_ads *jobs, const lq_name *name)
{
    for (size_t i = 0; i < jobs->count; i++)
        if (lq_ad_get(jobs->items[i], name))
            return true;
    return false;
}

static bool schedd_lacks(lq_schedd *schedd, const lq_name *name, lq_store *store, lq_ads *samples)
{
    char constraint[128];

    return lq_name_is_plain(lq_name_str(name)) &&
           snprintf(constraint, sizeof constraint, "%s isnt undefined", name->text) <
               (int)sizeof constraint &&
           find_one(schedd, constraint, store, samples) == 0;
}

static void tell(const struct cli *cli, const lq_name *name, const lq_ad *sample)
{
    for (size_t slips = 1; slips <= 2 && slips <= name->len / 4; slips++)
        for (size_t i = 0; i < lq_ad_count(sample); i++)
            if (lq_within_slips(lq_name_str(name), lq_name_str(lq_ad_name_at(sample, i)), slips)) {
                cli_note(cli, "no job has an attribute %s: did you mean %s?", name->text,
                         lq_ad_name_at(sample, i)->text);
                return;
            }
    cli_note(cli, "no job has an attribute %s", name->text);
}

void q_hint(struct q_request *request, struct cli *cli, lq_schedd *schedd, lq_store *store, const lq_ads *all)
{
    lq_str constraint = lq_buf_view(&request->selection.constraint);
    lq_names names = { 0 };
    lq_ads samples = { 0 };
    const lq_expr *expr;
    lq_error ignored;

    if (!cli->terminal || constraint.len == 0 || request->kind != LQ_LIST_JOBS)
        return;
    if ((expr = lq_expr_parse(store, constraint, LQ_SYNTAX_OLD, &ignored)))
        lq_expr_refs(expr, LQ_REF_BARE | LQ_REF_MY, &names, &ignored);
    if (schedd)
        find_one(schedd, NULL, store, &samples);

    const lq_ads *known = schedd ? &samples : all;

    for (size_t i = 0, asked = 0; known->count > 0 && i < names.count && asked < MOST_ASKED; i++) {
        const lq_name *name = names.items[i];

        if (any_has(known, name) || lq_is_word(lq_name_str(name), "CurrentTime"))
            continue;
        asked++;
        if (!schedd || schedd_lacks(schedd, name, store, &samples))
            tell(cli, name, known->items[0]);
    }
    free(names.items);
    free(samples.items);
}
