/* From what the journal says was done to an edit that takes it back. */
#include <inttypes.h>
#include <stdlib.h>

#include "edit/assign.h"
#include "edit/factory.h"
#include "edit/group.h"
#include "edit/journal.h"
#include "edit/plan.h"
#include "edit/recipe.h"

typedef struct {
    lq_job_id id;
    size_t posting;
} item;

typedef struct {
    item *items;
    size_t count, cap;
} item_list;

static int by_job(const void *a, const void *b)
{
    const item *x = a, *y = b;
    int order = lq_job_id_compare(x->id, y->id);

    return order != 0 ? order : (x->posting > y->posting) - (x->posting < y->posting);
}

static bool spread(const lq_ids *ids, size_t posting, item_list *list)
{
    for (size_t i = 0; i < ids->count; i++) {
        lq_id_range range = ids->items[i];

        if (lq_range_is_open(range))
            range.first = range.last = LQ_ANY_PROC;
        for (int64_t proc = range.first; proc <= range.last; proc++)
            if (!LQ_PUSH(list, ((item){ { range.cluster, (int32_t)proc }, posting })))
                return false;
    }
    return true;
}

/* Every job of a cluster may inherit from its ad, even one that the edit left alone. */
static lq_id_range range_for(lq_job_id id)
{
    return (lq_id_range){ id.cluster, id.proc == LQ_ANY_PROC ? 0 : id.proc,
                          id.proc < 0 ? INT32_MAX : id.proc };
}

static int invert(const lq_ledger *ledger, const item_list *list, lq_edit *edit, lq_ids *ids, lq_error *err)
{
    lq_assignments recipe = { 0 };
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < list->count; i++) {
        const lq_posting *posting = ledger->items[list->items[i].posting];
        lq_job_id id = list->items[i].id;
        lq_assignment back = { .name = posting->name,
                               .typed = posting->name,
                               .value = posting->before,
                               .expects = true,
                               .expected = posting->after };

        rc = lq_assignments_put(&recipe, &back, err);
        if (rc < 0 || (i + 1 < list->count && lq_job_id_compare(list->items[i + 1].id, id) == 0))
            continue;
        rc = lq_recipe_add(edit, id, &recipe, err);
        recipe.count = 0;
        if (rc == 0)
            rc = lq_ids_add(ids, range_for(id), err);
    }
    free(recipe.items);
    lq_ids_normalize(ids);
    return rc < 0 ? -1 : lq_recipes_finish(edit, err);
}

int lq_journal_undo(lq_journal *journal, const lq_record *record, lq_edit *edit, lq_undo *undo, lq_error *err)
{
    lq_story story = { 0 };
    const lq_ledger *made = &story.made;
    item_list list = { 0 };
    int rc = lq_story_read(journal, record->number, edit->store, &story, err);

    for (size_t i = 0; rc == 0 && i < made->count; i++)
        if (!spread(&made->items[i]->jobs, i, &list) || !spread(&made->items[i]->clusters, i, &list))
            rc = lq_fail_memory(err);
    if (rc == 0 && list.count == 0)
        rc = lq_fail(err, LQ_E_NO_MATCH, "edit %" PRId64 " changed nothing", record->number);
    if (rc == 0) {
        qsort(list.items, list.count, sizeof *list.items, by_job);
        edit->verbatim = edit->restores = true;
        lq_ledger_same_jobs(made, &undo->same_jobs);
        rc = invert(made, &list, edit, &undo->ids, err) < 0 ? -1 : lq_buf_check(&undo->same_jobs, err);
    }
    undo->target = (lq_target){ .ids = &undo->ids, .owners = lq_buf_cstr(&undo->same_jobs) };
    undo->jobs = made->jobs;
    free(list.items);
    lq_story_free(&story);
    return rc;
}

int lq_undo_newcomers(const lq_plan *plan, lq_ids *ids, lq_error *err)
{
    for (const lq_entry *factory = plan->entries.items; factory < lq_plan_end(plan); factory++) {
        if (!lq_entry_is_edited_factory(factory))
            continue;

        const lq_entry *job = factory;

        while (job + 1 < lq_plan_end(plan) && job[1].id.cluster == factory->id.cluster)
            job++;
        for (; job > factory && !lq_entry_changes(job); job--)
            if (lq_ids_add_one(ids, job->id, err) < 0)
                return -1;
    }
    lq_ids_normalize(ids);
    return 0;
}

void lq_undo_free(lq_undo *undo)
{
    free(undo->ids.items);
    lq_buf_free(&undo->same_jobs);
}
