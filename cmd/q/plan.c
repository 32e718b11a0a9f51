/*
 * Which jobs to ask for. As in stock, a job is listed if any id, owner or submitter names it and every
 * constraint holds. Naming none of them means the caller's own jobs.
 */
#include <stdlib.h>

#include "q/request.h"

static void start_alternative(lq_buf *any)
{
    lq_buf_text(any, any->len > 0 ? " || " : "");
}

static void add_submitter(lq_buf *any, lq_str name)
{
    const lq_str nice = LQ_STR("nice-user.");

    if (lq_str_has_caseprefix(name, nice))
        name = lq_str_from(name, nice.len);
    start_alternative(any);
    lq_buf_text(any, "(AccountingGroup ?: Owner) == ");
    lq_expr_print_string(any, (lq_str){ name.ptr, strcspn(name.ptr, "@") });
}

static void print_among(lq_buf *out, const char *value, const lq_id_range *clusters, size_t count)
{
    size_t half = count / 2;

    if (count == 1) {
        lq_buf_printf(out, "%s==%d", value, clusters->cluster);
        return;
    }
    lq_buf_printf(out, "(%s<%d?", value, clusters[half].cluster);
    print_among(out, value, clusters, half);
    lq_buf_char(out, ':');
    print_among(out, value, clusters + half, count - half);
    lq_buf_char(out, ')');
}

/* A cluster's id, or its first job's, also names the nodes of the DAG that it may be. */
static void add_nodes(lq_buf *any, const lq_ids *ids)
{
    lq_ids dags = { 0 };

    for (size_t i = 0; i < ids->count; i++)
        if (ids->items[i].first <= 0 && !LQ_PUSH(&dags, ids->items[i]))
            any->failed = true;
    if (dags.count > 0) {
        start_alternative(any);
        lq_buf_text(any, "(DAGManJobId ?: JobBatchId) isnt undefined && ((");
        print_among(any, "DAGManJobId", dags.items, dags.count);
        lq_buf_text(any, ") is true || ");
        print_among(any, "int(split(JobBatchId, \".\")[0])", dags.items, dags.count);
        lq_buf_text(any, ")");
    }
    free(dags.items);
}

static void choose_kind(struct q_request *request)
{
    if (request->factory && !request->batched) {
        if (request->factory & Q_CLUSTERS_ONLY)
            lq_constraint_require(&request->constraint, "ProcId is undefined");
        if (request->factory & Q_FACTORIES_ONLY)
            lq_constraint_require(&request->constraint, "JobMaterializeDigestFile isnt undefined");
        if (!request->kind)
            request->kind = request->factory & Q_CLUSTERS_ONLY ? LQ_LIST_CLUSTERS : LQ_LIST_CLUSTERS_AND_JOBS;
    }
    if (request->totals && !request->unmatchable && request->kind < LQ_LIST_AUTOCLUSTERS)
        request->kind = LQ_LIST_NOTHING;
}

static int add_needs(struct q_request *request, lq_error *err)
{
    const struct {
        bool when;
        const char *names;
    } needs[] = {
        { request->output.format.summary_kind != LQ_NO_SUMMARY, "JobStatus JobUniverse" },
        { request->view == Q_VIEW_HOLD_CODES, "HoldReasonCode HoldReasonSubCode" },
        { request->batched,
          "JobStatus JobUniverse Owner JobBatchName DAGManJobId DAG_NodesDone DAG_NodesTotal "
          "TotalSubmitProcs JobMaterializeNextProcId" },
        { request->kind == LQ_LIST_JOBSETS, "JobSetId" },
    };

    /* In a grouping, each name would split the groups. */
    for (size_t i = 0; i < LQ_COUNT(needs) && request->kind != LQ_LIST_GROUPS; i++)
        if (needs[i].when && lq_names_add_list(&request->output.needed.names, needs[i].names, err) < 0)
            return -1;
    return 0;
}

int q_plan(struct q_request *request, lq_config *config, lq_error *err)
{
    struct selection *selection = &request->selection;
    lq_ids *ids = &selection->ids;

    if (request->unmatchable && (request->kind || request->factory))
        return lq_fail(err, LQ_E_INPUT, "-unmatchable lists only jobs, not groups or factories");
    if (request->file && request->kind >= LQ_LIST_AUTOCLUSTERS)
        return lq_fail(err, LQ_E_INPUT, "only a schedd can group jobs, and -jobads asks none");
    lq_ids_normalize(ids);
    for (size_t i = 0; i < request->submitters.count; i++)
        add_submitter(&selection->owners, lq_str_of(request->submitters.items[i]));
    request->only_ids = ids->count > 0 && selection->owners.len == 0;
    request->mine = !request->all_users && ids->count == 0 && selection->owners.len == 0 &&
                    request->kind < LQ_LIST_AUTOCLUSTERS;
    if (request->mine && config && lq_config_bool(config, "CONDOR_Q_ONLY_MY_JOBS", &request->mine, err) < 0)
        return -1;
    request->partial =
        selection->constraint.len > 0 || request->state || request->unmatchable || request->output.limit > 0;
    for (size_t i = 0; i < ids->count; i++)
        request->partial |= !lq_range_is_whole(ids->items[i]);
    if (request->dag || request->batched || request->batching > Q_VIEW_JOBS)
        add_nodes(&selection->owners, ids);
    request->ids = ids->count > 0 && selection->owners.len == 0 ? ids : NULL;
    if (ids->count > 0 && !request->ids) {
        lq_ids_flat_constraint(&request->named, ids);
        start_alternative(&request->named);
    }
    lq_buf_str(&request->named, lq_buf_view(&selection->owners));
    lq_constraint_require(&request->constraint, lq_buf_cstr(&selection->constraint));
    lq_constraint_require(&request->constraint, lq_buf_cstr(&request->narrowing));
    lq_constraint_require(&request->constraint, lq_buf_cstr(&request->output.format.where));
    choose_kind(request);
    if (selection->owners.failed || request->named.failed || request->narrowing.failed ||
        request->constraint.failed)
        return lq_fail_memory(err);
    return add_needs(request, err);
}
