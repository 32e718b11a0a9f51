#include "qedit/report.h"

#include <inttypes.h>
#include <stdlib.h>

#include "qedit/diff.h"
#include "qedit/digest.h"
#include "qedit/fit.h"

enum { MOST_OWNERS = 4 };

/* One of stock's lines. It counts factories only when they have no job. */
struct line {
    const lq_name *name, *typed;
    bool removes;
    uint64_t jobs, factories;
};

typedef struct {
    struct line *items;
    size_t count, cap;
} lines;

uint64_t qedit_count_jobs(const lq_ids *ids)
{
    uint64_t count = lq_ids_size(ids);

    for (size_t i = 0; i < ids->count; i++)
        count -= ids->items[i].first == LQ_CLUSTER_AD;
    return count;
}

static bool count_in(lines *all, struct line more)
{
    for (struct line *line = all->items; line < all->items + all->count; line++) {
        if (line->name->key == more.name->key && line->removes == more.removes) {
            line->jobs += more.jobs;
            line->factories += more.factories;
            return true;
        }
    }
    return LQ_PUSH(all, more);
}

static int in_stock_order(const void *a, const void *b)
{
    const struct line *x = a, *y = b;

    return x->removes != y->removes ? x->removes - y->removes : strcmp(x->typed->text, y->typed->text);
}

static void add_counts(lq_buf *out, const lq_plan *plan, bool dry_run)
{
    const lq_edit *edit = plan->edit;
    bool derived_too = edit->repair || edit->head.add.count + edit->head.drop.count > 0;
    lines all = { 0 };

    for (const lq_assignment *item = edit->all.items; item < edit->all.items + edit->all.count; item++)
        out->failed |= !count_in(&all, (struct line){ item->name, item->typed, !item->value });
    for (size_t i = 0; i < plan->groups.count; i++) {
        const lq_group *group = plan->groups.items[i];
        uint64_t jobs = qedit_count_jobs(&group->ids), factories = lq_ids_size(&group->ids) - jobs;

        for (const lq_change *change = group->changes.items;
             change < group->changes.items + group->changes.count; change++)
            if (group->ids.count > 0 && !change->hidden && (change->named || derived_too))
                out->failed |= !count_in(
                    &all, (struct line){ change->name, change->name, !change->after, jobs, factories });
    }
    if (all.count > 1)
        qsort(all.items, all.count, sizeof *all.items, in_stock_order);
    for (const struct line *line = all.items; line < all.items + all.count; line++)
        lq_buf_printf(out, "%s%s attribute \"%s\" for %" PRIu64 " matching jobs.\n", dry_run ? "Can " : "",
                      line->removes ? "Unset" : "Set", line->typed->text,
                      plan->sampled    ? plan->jobs
                      : line->jobs > 0 ? line->jobs
                                       : line->factories);
    free(all.items);
}

static void add_owner(lq_attrs *owners, const lq_entry *entry)
{
    const lq_attr *user = lq_ad_find(entry->ad, "User");
    size_t i = 0;

    user = user ? user : lq_ad_find(entry->ad, "Owner");
    while (user && i < owners->count && !lq_str_equal(lq_attr_text(owners->items[i]), lq_attr_text(user)))
        i++;
    if (user && i == owners->count && !LQ_PUSH(owners, user))
        owners->count = 0;
}

size_t qedit_print_owners(lq_buf *out, const lq_plan *plan, const lq_ids *ids)
{
    lq_attrs owners = { 0 };
    lq_str name;

    for (size_t g = 0; g < (ids ? 1 : plan->groups.count); g++) {
        const lq_ids *some = ids ? ids : &plan->groups.items[g]->ids;

        for (size_t i = 0; (ids || plan->groups.items[g]->changes.count > 0) && i < some->count; i++) {
            const lq_entry *entry =
                lq_plan_find(plan, (lq_job_id){ some->items[i].cluster, some->items[i].first });

            if (entry)
                add_owner(&owners, entry);
        }
    }
    for (size_t i = 0; i < owners.count && i < MOST_OWNERS; i++) {
        lq_buf_text(out, i == 0 ? "" : i + 1 < owners.count ? ", " : " and ");
        if (lq_attr_string(owners.items[i], &name))
            lq_buf_visible(out, (lq_str){ name.ptr, strcspn(name.ptr, "@") });
    }
    if (owners.count > MOST_OWNERS)
        lq_buf_printf(out, " and %zu more", owners.count - MOST_OWNERS);
    free(owners.items);
    return owners.count;
}

static void add_heading(lq_buf *out, const struct work *work, const lq_ids *ids, bool all)
{
    uint64_t jobs = qedit_count_jobs(ids);
    lq_buf owners = { 0 };

    lq_ids_print(out, ids, all ? 0 : MOST_RANGES);
    if (work->request->dry_run && qedit_print_owners(&owners, work->plan, ids) > 0)
        lq_buf_printf(out, " (%" PRIu64 " job%s of %s)", jobs, jobs == 1 ? "" : "s", lq_buf_cstr(&owners));
    else if (ids->count > 1)
        lq_buf_printf(out, " (%" PRIu64 " job%s)", jobs, jobs == 1 ? "" : "s");
    if (jobs < lq_ids_size(ids))
        lq_buf_text(out, jobs > 0 ? " and jobs to come" : ", jobs to come");
    lq_buf_free(&owners);
}

static int add_diff(lq_buf *out, struct work *work, const struct fits *fits, bool all, lq_error *err)
{
    const lq_plan *plan = work->plan;
    struct digest digest = { 0 };
    lq_buf text = { 0 };

    for (size_t i = 0; i < plan->groups.count; i++) {
        diff_lines(&text, plan->groups.items[i], work->cli->colour);
        digest_add(&digest, &text, &plan->groups.items[i]->ids);
    }

    int rc = digest_finish(&digest, err);
    size_t shown = all || digest.count <= MOST_TOPICS ? digest.count : MOST_TOPICS;

    for (size_t i = 0; rc == 0 && i < shown; i++) {
        add_heading(out, work, &digest.items[i].ids, all);
        lq_buf_printf(out, "\n%s", digest.items[i].text);
        qedit_print_fit(out, fits, &digest.items[i].ids, false);
    }
    if (shown < digest.count)
        lq_buf_printf(out, "... and %zu more groups of jobs; -verbose shows all\n", digest.count - shown);
    lq_buf_free(&text);
    digest_free(&digest);
    return rc;
}

static int add_json(lq_buf *out, const lq_plan *plan, const struct fits *fits, lq_error *err)
{
    struct digest digest = { 0 };
    lq_buf text = { 0 };

    for (size_t i = 0; i < plan->groups.count; i++) {
        if (plan->groups.items[i]->changes.count + plan->groups.items[i]->notes.count > 0)
            diff_json(&text, plan->groups.items[i]);
        digest_add(&digest, &text, &plan->groups.items[i]->ids);
    }

    int rc = digest_finish(&digest, err);

    lq_buf_char(out, '[');
    for (size_t i = 0; rc == 0 && i < digest.count; i++) {
        const struct topic *topic = &digest.items[i];

        lq_buf_printf(out, "%s\n  {\"jobs\": [", i > 0 ? "," : "");
        for (size_t k = 0; k < topic->ids.count; k++) {
            lq_buf_text(out, k > 0 ? ", \"" : "\"");
            lq_ids_print(out, &(lq_ids){ &topic->ids.items[k], 1, 1 }, 0);
            lq_buf_char(out, '"');
        }
        lq_buf_printf(out, "], \"count\": %" PRIu64 ", %s", qedit_count_jobs(&topic->ids), topic->text);
        qedit_print_fit(out, fits, &topic->ids, true);
        lq_buf_char(out, '}');
    }
    lq_buf_text(out, digest.count > 0 ? "\n]\n" : "]\n");
    lq_buf_free(&text);
    digest_free(&digest);
    return rc;
}

static void add_undo_hint(lq_buf *out, const struct work *work)
{
    const char *const options[][2] = { { "name", work->request->name }, { "pool", work->request->pool } };

    lq_buf_printf(out, "Undo with: " HTQ_PROGRAM_PREFIX "qedit -undo %" PRId64, work->number);
    for (size_t i = 0; i < LQ_COUNT(options); i++) {
        if (options[i][1]) {
            lq_buf_printf(out, " -%s ", options[i][0]);
            cli_quote(out, lq_str_of(options[i][1]));
        }
    }
    lq_buf_char(out, '\n');
}

int qedit_preview(struct work *work, lq_error *err)
{
    lq_buf out = { 0 };
    int rc = work->request->json ? 0 : add_diff(&out, work, &(struct fits){ 0 }, work->request->verbose, err);

    if (rc == 0)
        rc = cli_write_styled(work->cli, &out, err);
    lq_buf_free(&out);
    return rc;
}

bool qedit_shows_diff(const struct work *work)
{
    return work->request->verbose || work->request->dry_run || work->request->from || work->cli->terminal;
}

int qedit_report(struct work *work, lq_error *err)
{
    const struct request *request = work->request;
    bool all = request->verbose || request->dry_run, diff = qedit_shows_diff(work);
    lq_buf out = { 0 };
    struct fits fits = { 0 };
    int rc = qedit_count_slots(work, &fits, err);

    if (rc == 0 && request->json) {
        rc = add_json(&out, work->plan, &fits, err);
    } else if (rc == 0) {
        add_counts(&out, work->plan, request->dry_run);
        if (diff && !work->shown)
            rc = add_diff(&out, work, &fits, all, err);
        if ((diff || work->partly) && work->made && work->number > 0)
            add_undo_hint(&out, work);
    }
    if (rc == 0)
        rc = cli_write_styled(work->cli, &out, err);
    lq_buf_free(&out);
    work->answered = true;
    qedit_fits_free(&fits);
    return rc < 0 ? -1 : qedit_notes(work, diff || request->json, err);
}
