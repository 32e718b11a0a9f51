/* What an edit cannot do for some of its jobs. None of this bears on the plan itself. */
#include "edit/remarks.h"

#include <math.h>
#include <stdlib.h>

#include "edit/factory.h"
#include "edit/group.h"
#include "edit/plan.h"
#include "edit/value.h"

enum { RUNNING = 2, HELD = 5, TRANSFERRING = 6, SUSPENDED = 7, MOST_FILES = 3, NO_MORE_ITEMS = 2 };

static const struct {
    lq_remark remark;
    const char *request, *usage;
} usages[] = {
    { LQ_REMARK_MEMORY, "RequestMemory", "MemoryUsage" },
    { LQ_REMARK_DISK, "RequestDisk", "DiskUsage_RAW" },
};

static bool is_about_slots(const lq_name *name)
{
    lq_str text = lq_name_str(name);

    return lq_str_has_caseprefix(text, LQ_STR("Request")) || lq_str_has_caseprefix(text, LQ_STR("Require")) ||
           lq_str_has_caseprefix(text, LQ_STR("GPUsM"));
}

int lq_remarks_inputs(const lq_edit *edit, const lq_target *target, const lq_names *changed, lq_names *inputs,
                      lq_error *err)
{
    int rc = lq_names_add_list(inputs, edit->releases ? "JobStatus" : "", err);

    for (size_t i = 0; rc == 0 && i < changed->count; i++) {
        rc = is_about_slots(changed->items[i])
                 ? lq_names_add_list(inputs, "JobStatus DAGManJobId JobSubmitFile", err)
                 : 0;
        for (size_t k = 0; rc == 0 && k < LQ_COUNT(usages); k++)
            if (lq_is_word(lq_name_str(changed->items[i]), usages[k].request))
                rc = lq_names_add_list(inputs, usages[k].usage, err);
    }
    /* Each name costs the schedd a little for every job, and an owner's edit takes in whole clusters. */
    if (rc < 0 || (!target->ids && !target->constraint))
        return rc;
    return lq_names_add_list(inputs, "DAGManJobId " LQ_FACTORY_MARK " JobMaterializePaused", err);
}

static int note_usage(const lq_entry *entry, const lq_change *change, lq_remarks *remarks, lq_error *err)
{
    double used, requested;

    for (size_t i = 0; i < LQ_COUNT(usages); i++) {
        lq_remark remark = usages[i].remark;

        if (!lq_is_word(lq_name_str(change->name), usages[i].request) ||
            !lq_attr_number(lq_ad_find(entry->ad, usages[i].usage), entry->ad, &used) ||
            !lq_attr_number(change->after, entry->ad, &requested) || !(used > requested && used < 0x1p62))
            continue;
        if ((double)remarks->most_used[remark] < used)
            remarks->most_used[remark] = (int64_t)ceil(used);
        return lq_ids_add_one(&remarks->ids[remark], entry->id, err);
    }
    return 0;
}

static int note_node(const lq_entry *entry, lq_remarks *remarks, lq_error *err)
{
    lq_texts *files = &remarks->submit_files;
    lq_str file;
    bool is_new = files->count < MOST_FILES && lq_attr_string(lq_ad_find(entry->ad, "JobSubmitFile"), &file);

    for (size_t i = 0; is_new && i < files->count; i++)
        is_new = strcmp(files->items[i], file.ptr) != 0;
    if (is_new && !LQ_PUSH(files, file.ptr))
        return lq_fail_memory(err);
    return lq_ids_add_one(&remarks->ids[LQ_REMARK_DAG], entry->id, err);
}

static int note_job(const lq_plan *plan, const lq_entry *entry, bool first, lq_remarks *remarks,
                    lq_error *err)
{
    const lq_group *group = entry->group;
    int64_t status = lq_ad_int(entry->ad, "JobStatus");
    bool moves = false;

    for (const lq_change *change = group->changes.items; change < group->changes.items + group->changes.count;
         change++) {
        moves |= is_about_slots(change->name) && !lq_same_value(change->before, change->after);
        if (note_usage(entry, change, remarks, err) < 0)
            return -1;
    }
    if (moves && (status == RUNNING || status == TRANSFERRING || status == SUSPENDED) &&
        lq_ids_add_one(&remarks->ids[LQ_REMARK_RUNNING], entry->id, err) < 0)
        return -1;
    if (status == HELD && !group->at_cap && lq_ids_add_one(&remarks->ids[LQ_REMARK_HELD], entry->id, err) < 0)
        return -1;
    if (first && lq_is_factory(entry->ad) && lq_ad_int(entry->ad, "JobMaterializePaused") != NO_MORE_ITEMS) {
        const lq_entry *cluster = lq_plan_find(plan, (lq_job_id){ entry->id.cluster, LQ_CLUSTER_AD });

        if ((!cluster || !cluster->group) &&
            lq_ids_add(&remarks->ids[LQ_REMARK_FACTORY],
                       (lq_id_range){ entry->id.cluster, LQ_CLUSTER_AD, INT32_MAX }, err) < 0)
            return -1;
    }
    return lq_ad_find(entry->ad, "DAGManJobId") ? note_node(entry, remarks, err) : 0;
}

int lq_plan_remarks(const lq_plan *plan, lq_remarks *remarks, lq_error *err)
{
    int32_t cluster = 0;

    for (const lq_entry *entry = plan->entries.items; entry < lq_plan_end(plan); entry++) {
        if (entry->id.proc == LQ_CLUSTER_AD || !lq_entry_changes(entry))
            continue;
        if (note_job(plan, entry, entry->id.cluster != cluster, remarks, err) < 0)
            return -1;
        cluster = entry->id.cluster;
    }
    return 0;
}

void lq_remarks_free(lq_remarks *remarks)
{
    for (size_t i = 0; i < LQ_REMARKS; i++)
        free(remarks->ids[i].items);
    free(remarks->submit_files.items);
}
