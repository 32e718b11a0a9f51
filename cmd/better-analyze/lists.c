/* The reports with one line for each group or batch. */
#include <stdlib.h>

#include "better-analyze/report.h"

enum { IDS_WIDTH = 24, NAMED_RANGES = 2 };

int ba_print_summary(struct ba_report *r)
{
    struct ba_page *page = &r->page;

    ba_put(page, 0, "%-*s %7s %-9s %7s %9s  REASON", IDS_WIDTH, "JOBS", "COUNT", "VERDICT", "FIT_NOW",
           "FIT_EMPTY");
    ba_end_line(page);
    for (size_t i = 0; i < r->study->groups.count; i++) {
        struct ba_case c;

        if (ba_open_case(r, r->entries[i].group, false, &c) < 0)
            return -1;
        lq_ids_print(&page->draft, &c.group->ids, NAMED_RANGES);
        ba_cell(page, IDS_WIDTH, BA_PLAIN);
        ba_put(page, 0, " %7zu ", c.group->count);
        lq_buf_printf(&page->draft, "%-9s", ba_verdicts[c.analysis.verdict].key);
        ba_cell(page, 0, ba_verdicts[c.analysis.verdict].style);
        ba_put(page, 0, " %7zu %9zu  ", c.analysis.fit_now, c.analysis.fit_when_empty);
        ba_reason(&page->draft, r, &c);
        ba_cell(page, 0, BA_PLAIN);
        ba_end_line(page);
    }
    return 0;
}

/* A job, or a run of like jobs, with what makes it part of a batch. */
typedef struct {
    const lq_attr *name, *owner;
    int64_t id;   /* of the DAG or the cluster, where there is no name */
    size_t place; /* of its group among the entries */
    size_t first, jobs;
} member;

typedef struct {
    member *items;
    size_t count, cap;
} members;

static int compare_batches(const member *a, const member *b)
{
    const uintptr_t x[] = { (uintptr_t)a->name, (uintptr_t)a->owner, (uintptr_t)a->id },
                    y[] = { (uintptr_t)b->name, (uintptr_t)b->owner, (uintptr_t)b->id };

    return memcmp(x, y, sizeof x);
}

static int by_place(const void *first, const void *second)
{
    const member *a = first, *b = second;

    if (a->place != b->place)
        return a->place < b->place ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

static int by_batch(const void *a, const void *b)
{
    int order = compare_batches(a, b);

    return order != 0 ? order : by_place(a, b);
}

static int list_members(const struct ba_report *r, members *all)
{
    const struct ba_study *s = r->study;
    const lq_name *batch = lq_name_of(LQ_STR("JobBatchName")), *owner = lq_name_of(LQ_STR("Owner")),
                  *dag = lq_name_of(LQ_STR("DAGManJobId")), *cluster = lq_name_of(LQ_STR("ClusterId"));
    size_t *places = malloc(s->groups.count * sizeof *places);
    bool ok = batch && owner && dag && cluster && places;

    for (size_t i = 0; ok && i < s->groups.count; i++)
        places[r->entries[i].group] = i;
    for (size_t i = 0; ok && i < s->jobs.count; i++) {
        const lq_ad *job = s->jobs.items[i];
        member m = { lq_ad_get(job, batch), lq_ad_get(job, owner), 0, places[s->groups.group_of[i]], i, 1 };
        member *last = all->count > 0 ? &all->items[all->count - 1] : NULL;

        if (!m.name && !lq_attr_int(lq_ad_get(job, dag), &m.id))
            lq_attr_int(lq_ad_get(job, cluster), &m.id);
        if (last && last->place == m.place && compare_batches(last, &m) == 0)
            last->jobs++;
        else
            ok = LQ_PUSH(all, m);
    }
    free(places);
    return ok ? 0 : lq_fail_memory(r->err);
}

/* The members of one batch, worst first. */
typedef struct {
    const member *items;
    size_t count;
} batch;

static int worst_first(const void *a, const void *b)
{
    return by_place(((const batch *)a)->items, ((const batch *)b)->items);
}

static int name_worst_jobs(struct ba_report *r, batch b, size_t *count, size_t *others)
{
    lq_ids ids = { 0 };
    int rc = 0;

    for (const member *m = b.items; m < b.items + b.count; m++) {
        *(m->place == b.items->place ? count : others) += m->jobs;
        for (size_t i = 0; rc == 0 && m->place == b.items->place && i < m->jobs; i++) {
            lq_job_id id;

            if (lq_ad_job_id(r->study->jobs.items[m->first + i], &id))
                rc = lq_ids_add(&ids, (lq_id_range){ id.cluster, id.proc, id.proc }, r->err);
        }
    }
    lq_ids_normalize(&ids);
    ba_name_jobs(&r->page.draft, r, &ids, *count);
    free(ids.items);
    return rc;
}

static int print_batch(struct ba_report *r, batch b)
{
    struct ba_page *page = &r->page;
    size_t count = 0, others = 0;
    struct ba_case c;
    lq_str name;

    if (ba_open_case(r, r->entries[b.items->place].group, false, &c) < 0)
        return -1;
    if (lq_attr_string(b.items->name, &name))
        lq_buf_printf(&page->draft, "%s: ", name.ptr);
    if (name_worst_jobs(r, b, &count, &others) < 0)
        return -1;
    ba_cell(page, 0, ba_verdicts[c.analysis.verdict].style);
    lq_buf_char(&page->draft, ' ');
    ba_verdict(&page->draft, r, &c, count);
    if (others > 0)
        lq_buf_printf(&page->draft, " (%zu more of the batch differ%s)", others, others == 1 ? "s" : "");
    ba_cell(page, 0, BA_PLAIN);
    ba_end_line(page);
    return 0;
}

int ba_print_why(struct ba_report *r)
{
    members all = { 0 };
    struct {
        batch *items;
        size_t count, cap;
    } batches = { 0 };
    int rc = list_members(r, &all);

    if (rc == 0 && all.count > 0)
        qsort(all.items, all.count, sizeof *all.items, by_batch);
    for (size_t i = 0; rc == 0 && i < all.count; i++)
        if (i > 0 && compare_batches(&all.items[i - 1], &all.items[i]) == 0)
            batches.items[batches.count - 1].count++;
        else if (!LQ_PUSH(&batches, ((batch){ &all.items[i], 1 })))
            rc = lq_fail_memory(r->err);
    if (rc == 0 && batches.count > 0)
        qsort(batches.items, batches.count, sizeof *batches.items, worst_first);
    for (size_t i = 0; rc == 0 && i < batches.count; i++)
        rc = print_batch(r, batches.items[i]);
    free(batches.items);
    free(all.items);
    return rc;
}
