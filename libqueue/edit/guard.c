/*
 * A guard compares a job's fingerprint, the text of each attribute that the plan read, with the one in a
 * table. The table is a nested ad, which the schedd does not go through for each job; but unparse() sees only
 * the ad that it stands in, so the fingerprint is made outside. A schedd that prints some value otherwise
 * than we expect only costs time: jobs that fail the guard are read again.
 */
#include "edit/guard.h"

#include <stdlib.h>

#include "classad/tree.h"
#include "edit/factory.h"
#include "edit/fetch.h"
#include "edit/lend.h"
#include "edit/plan.h"
#include "edit/value.h"

/* The schedd compares a constraint's whole text with the one before, for every job in the queue. */
enum { LONGEST_GUARD = 48 << 10 };

typedef struct {
    int32_t cluster, first, last;
    size_t print; /* index of the fingerprint */
} run;

typedef struct {
    const lq_plan *plan;
    struct {
        run *items;
        size_t count, cap;
    } runs;
    struct {
        const lq_entry **items; /* one for each distinct fingerprint */
        size_t count, cap;
    } samples;
} table;

static bool is_lent(const lq_plan *plan, const lq_name *name)
{
    return plan->lender && lq_is_word(lq_name_str(name), "Requirements");
}

static bool looks_alike(const lq_plan *plan, const lq_entry *a, const lq_entry *b)
{
    for (size_t i = 0; a->inherits == b->inherits && i < plan->reads.count; i++)
        if (lq_ad_get(a->ad, plan->reads.items[i]) != lq_ad_get(b->ad, plan->reads.items[i]) &&
            !(a->inherits && is_lent(plan, plan->reads.items[i])))
            return false;
    return a->inherits == b->inherits;
}

static bool add_job(table *t, const lq_entry *job)
{
    run *last = t->runs.count > 0 ? &t->runs.items[t->runs.count - 1] : NULL;
    size_t print = last ? last->print : 0;

    if (!last || !looks_alike(t->plan, job, t->samples.items[print]))
        for (print = 0; print < t->samples.count && !looks_alike(t->plan, job, t->samples.items[print]);)
            print++;
    if (print == t->samples.count && !LQ_PUSH(&t->samples, job))
        return false;
    if (!last || last->print != print || last->cluster != job->id.cluster || last->last != job->id.proc - 1)
        return LQ_PUSH(&t->runs, ((run){ job->id.cluster, job->id.proc, job->id.proc, print }));
    last->last++;
    return true;
}

static void print_expected(lq_buf *out, const lq_plan *plan, const lq_entry *job)
{
    lq_buf text = { 0 };

    for (size_t i = 0; i < plan->reads.count; i++) {
        const lq_expr *expr = lq_expr_of(lq_ad_get(job->ad, plan->reads.items[i]));

        lq_buf_text(&text, i > 0 ? ";" : "");
        if (job->inherits && is_lent(plan, plan->reads.items[i]))
            lq_buf_char(&text, '^');
        else if (expr)
            lq_expr_print_indented(&text, expr);
    }
    lq_expr_print_string(out, lq_buf_view(&text));
    out->failed |= text.failed;
    lq_buf_free(&text);
}

static void print_actual(lq_buf *out, const lq_plan *plan)
{
    bool is_joined = plan->reads.count != 1 || plan->lender;

    lq_buf_text(out, is_joined ? "strcat(" : "");
    for (size_t i = 0; i < plan->reads.count; i++) {
        lq_buf_text(out, i > 0 ? ",\";\"," : "");
        if (is_lent(plan, plan->reads.items[i])) {
            lq_print_inherits(out, plan->lender);
            lq_buf_text(out, "?\"^\":");
        }
        lq_buf_printf(out, "unparse(%s)", plan->reads.items[i]->text);
    }
    lq_buf_text(out, is_joined ? ")" : "");
}

/* A job that lies between runs has left or was not selected. In a factory, later ones may have come. */
static void print_runs(lq_buf *out, const run *runs, size_t count)
{
    size_t half = count / 2;

    if (count == 1) {
        lq_buf_printf(out, "(ProcId>=%d&&ProcId<=%d?g%zu:0)", runs->first, runs->last, runs->print);
        return;
    }
    lq_buf_printf(out, "(ProcId<%d?", runs[half].first);
    print_runs(out, runs, half);
    lq_buf_char(out, ':');
    print_runs(out, runs + half, count - half);
    lq_buf_char(out, ')');
}

static void print_table(lq_buf *out, const table *t)
{
    for (size_t i = 0; i < t->samples.count; i++) {
        lq_buf_printf(out, "%cg%zu=", i > 0 ? ';' : '[', i);
        print_expected(out, t->plan, t->samples.items[i]);
    }
    for (size_t i = 0, end = 0; i < t->runs.count; i = end) {
        const run *first = &t->runs.items[i];

        while (end < t->runs.count && t->runs.items[end].cluster == first->cluster)
            end++;
        lq_buf_printf(out, ";c%d=", first->cluster);
        if (end - i == 1 && lq_target_has_cluster(&t->plan->target, first->cluster))
            lq_buf_printf(out, "g%zu", first->print);
        else
            print_runs(out, first, end - i);
    }
    lq_buf_text(out, "][strcat(\"c\",ClusterId)]");
}

/* Cluster ids can wrap round, so a new cluster might take any id that is free. */
static bool leaves_no_id_free(const table *t)
{
    for (size_t i = 1; i < t->runs.count; i++)
        if (t->runs.items[i].cluster - t->runs.items[i - 1].cluster > 1)
            return false;
    return true;
}

static void print_guard(lq_buf *out, const table *t, bool has_factory)
{
    const lq_target *target = &t->plan->target;
    bool is_owners = target->owners && !target->ids;
    /* Only factories add jobs to a cluster, so an owner's jobs within the bounds are exactly these. */
    bool alike =
        t->samples.count == 1 && is_owners && !target->constraint && !has_factory && leaves_no_id_free(t);

    /* Before a table, the bounds are there only to spare it most jobs. */
    if (alike || !is_owners)
        lq_buf_printf(out, "ClusterId<=%d&&ClusterId>=%d", t->runs.items[t->runs.count - 1].cluster,
                      t->runs.items[0].cluster);
    lq_target_constraint(out, target);
    lq_buf_text(out, "&&");
    if (alike)
        print_expected(out, t->plan, t->samples.items[0]);
    else
        print_table(out, t);
    lq_buf_text(out, "=?=");
    print_actual(out, t->plan);
}

int lq_guard_make(const lq_plan *plan, lq_guard *guard, lq_error *err)
{
    enum { MOST_SAMPLES = 400 };
    table t = { .plan = plan };
    int32_t factory = 0; /* its jobs are read again in any case, since there may be new ones */
    bool pays = plan->jobs >= LQ_MANY_JOBS || plan->sampled, ok = true;

    for (size_t i = 0; i < plan->reads.count; i++)
        pays &= lq_name_is_plain(lq_name_str(plan->reads.items[i]));
    for (const lq_entry *entry = plan->entries.items; ok && pays && entry < lq_plan_end(plan); entry++) {
        if (entry->id.proc == LQ_CLUSTER_AD)
            factory = lq_entry_is_edited_factory(entry) ? entry->id.cluster : factory;
        else if (entry->id.cluster != factory)
            ok = add_job(&t, entry) && lq_ids_add_one(&guard->ids, entry->id, err) == 0;
        pays = t.samples.count <= MOST_SAMPLES;
    }
    if (ok && pays && t.runs.count > 0)
        print_guard(&guard->constraint, &t, factory != 0);
    if (guard->constraint.len == 0 || guard->constraint.len > LONGEST_GUARD)
        guard->ids.count = 0;
    free(t.runs.items);
    free(t.samples.items);
    return ok ? lq_buf_check(&guard->constraint, err) : lq_fail_memory(err);
}

int lq_guard_narrow(lq_guard *guard, lq_queue *queue, lq_store *store, lq_error *err)
{
    guard->ids.count = 0;
    return lq_list_ids(queue, NULL, &guard->constraint, store, &guard->ids, err);
}

void lq_guard_free(lq_guard *guard)
{
    lq_buf_free(&guard->constraint);
    free(guard->ids.items);
}
