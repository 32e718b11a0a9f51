/*
 * Getting the selected jobs. As in stock, a job is listed if any id or owner names it and every constraint
 * holds. Naming no id and no owner means the caller's own jobs.
 */
#include <stdlib.h>

#include "q/request.h"
#include "queue/client.h"
#include "queue/expr.h"

/* Ids alone stay out of the constraint, since there are faster ways to find them. */
static const lq_ids *describe(struct selection *selection, lq_buf *constraint)
{
    bool has_ids = selection->ids.count > 0;
    lq_buf named = { 0 };

    if (has_ids && selection->owners.len > 0) {
        lq_buf_char(&named, '(');
        lq_ids_constraint(&named, &selection->ids);
        lq_buf_text(&named, ") || ");
    }
    lq_buf_add(&named, selection->owners.data, selection->owners.len);
    lq_constraint_require(constraint, lq_buf_cstr(&named));
    lq_constraint_require(constraint, lq_buf_cstr(&selection->constraint));
    constraint->failed |= named.failed;
    lq_buf_free(&named);
    return has_ids && selection->owners.len == 0 ? &selection->ids : NULL;
}

static int from_file(const struct request *request, const lq_ids *ids, lq_buf *constraint, lq_store *store,
                     lq_ads *jobs, lq_error *err)
{
    if (lq_ads_read(store, request->file, request->file_form, NULL, jobs, err) < 0 ||
        lq_ads_select(jobs, ids, lq_buf_cstr(constraint), store, err) < 0)
        return -1;
    return lq_ads_sort_by_id(jobs, err);
}

static int require_my_jobs(const struct request *request, lq_config *config, lq_schedd *schedd,
                           lq_buf *constraint, lq_error *err)
{
    bool only_mine = true;
    lq_queue_summary summary = { 0 };

    if (request->all_users || request->selection.ids.count > 0 || request->selection.owners.len > 0)
        return 0;
    if (lq_config_bool(config, "CONDOR_Q_ONLY_MY_JOBS", &only_mine, err) < 0 ||
        (only_mine && lq_schedd_summary(schedd, &summary, err) < 0))
        return -1;
    lq_constraint_require(constraint, summary.listed_jobs);
    return lq_buf_check(constraint, err);
}

static const lq_names *projection_of(const struct request *request)
{
    bool all =
        request->attributes.count == 0 || (!request->whole_ads && lq_columns_read_any(request->columns));

    return all ? NULL : &request->attributes;
}

static int from_schedd(const struct request *request, struct cli *cli, const lq_ids *ids, lq_buf *constraint,
                       lq_store *store, lq_ads *jobs, lq_error *err)
{
    lq_config *config = cli_config(cli, err);
    lq_schedd *schedd = config ? lq_schedd_locate(config, request->name, request->pool, err) : NULL;
    lq_queue *queue = NULL;
    int rc = -1;

    if (schedd && require_my_jobs(request, config, schedd, constraint, err) == 0 &&
        (queue = lq_queue_read(schedd, err))) {
        lq_query query = { ids, constraint->len > 0 ? lq_buf_cstr(constraint) : NULL,
                           projection_of(request) };

        rc = lq_queue_jobs(queue, &query, store, jobs, err);
    }
    lq_queue_close(queue);
    lq_schedd_free(schedd);
    return rc;
}

int request_fetch(struct request *request, struct cli *cli, lq_store *store, lq_ads *jobs, lq_error *err)
{
    lq_buf constraint = { 0 };
    const lq_ids *ids = describe(&request->selection, &constraint);
    int rc = lq_buf_check(&constraint, err);

    if (rc == 0 && request->file)
        rc = from_file(request, ids, &constraint, store, jobs, err);
    else if (rc == 0)
        rc = from_schedd(request, cli, ids, &constraint, store, jobs, err);
    lq_buf_free(&constraint);
    return rc;
}
