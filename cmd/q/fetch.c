/* Getting the jobs of one schedd or file, by the cheapest route. */
#include <stdlib.h>

#include "q/read.h"

/* The schedd compares a constraint's whole text for every job that it walks, so we apply a long one. */
enum { LONGEST_SENT = 16 << 10 };

typedef struct {
    struct q_request *request;
    struct cli *cli;
    lq_schedd *schedd;
    lq_store *store;
    struct q_listing *listing;
    lq_buf constraint;
    lq_ids ids;
    lq_error *err;
} fetching;

static lq_query query_of(fetching *f, const lq_ids *ids)
{
    return (lq_query){ .ids = ids,
                       .constraint = f->constraint.len > 0 ? lq_buf_cstr(&f->constraint) : NULL,
                       .projection = q_output_projection(&f->request->output) };
}

static int sort_by_id(fetching *f)
{
    static const char *const keys[] = {
        [LQ_LIST_JOBSETS] = "JobSetId", [LQ_LIST_AUTOCLUSTERS] = "AutoClusterId", [LQ_LIST_GROUPS] = "Id"
    };
    const char *key = keys[f->request->kind];
    lq_ads *ads = &f->listing->ads;
    lq_order order = { 0 };

    if (!key)
        return lq_ads_sort_by_id(ads, f->err);

    int rc = lq_order_add(&order, lq_str_of(key), false, false, f->err);

    if (rc == 0)
        rc = lq_order_sort(&order, ads->items, ads->count, sizeof *ads->items, f->err);
    lq_order_free(&order);
    return rc;
}

/* With -sort, the limit takes the first in that order. The totals are of those that it leaves. */
static int apply_limit(fetching *f)
{
    const struct q_output *output = &f->request->output;
    lq_ads *ads = &f->listing->ads;

    if (output->limit == 0 || ads->count <= output->limit)
        return 0;
    if (lq_order_sort(&output->format.order, ads->items, ads->count, sizeof *ads->items, f->err) < 0)
        return -1;
    ads->count = output->limit;
    return sort_by_id(f);
}

static bool wants_summary(const struct q_request *request)
{
    const lq_print_format *format = &request->output.format;

    /* Among many schedds, one with no job at all gets no heading. */
    return format->summary_kind != LQ_NO_SUMMARY ||
           (request->global && (format->rows.headed || !format->no_title));
}

static int count(fetching *f, bool whole_queue)
{
    struct q_listing *listing = f->listing;

    if (apply_limit(f) < 0)
        return -1;
    if (!wants_summary(f->request))
        return 0;
    listing->summary = q_count(listing->summary, &listing->ads, whole_queue, f->store, f->err);
    return listing->summary ? 0 : -1;
}

static int ask_for_all(fetching *f, lq_listing *question)
{
    struct q_request *request = f->request;

    lq_constraint_require(&f->constraint, lq_buf_cstr(&request->named));
    lq_constraint_require(&f->constraint, lq_buf_cstr(&request->constraint));
    *question = (lq_listing){ query_of(f, request->ids), request->kind, request->mine };
    return lq_buf_check(&f->constraint, f->err);
}

/* The schedd counts, limits or groups. */
static int by_query(fetching *f)
{
    struct q_request *request = f->request;
    struct q_listing *listing = f->listing;
    bool sorted = request->output.sorted && request->kind != LQ_LIST_NOTHING;
    lq_listing asked;

    if (ask_for_all(f, &asked) < 0)
        return -1;
    asked.query.limit = sorted ? 0 : request->output.limit;
    asked.brief = request->kind == LQ_LIST_NOTHING && !request->ids && !asked.query.constraint &&
                  asked.query.limit == 0;
    if (!(listing->summary = lq_schedd_list(f->schedd, &asked, f->store, &listing->ads, f->err)) ||
        (asked.brief && !(listing->summary = q_count_all(listing->summary, f->store, f->err))) ||
        sort_by_id(f) < 0)
        return -1;
    return request->kind >= LQ_LIST_AUTOCLUSTERS ? count(f, false) : apply_limit(f);
}

static int find_unmatchable(fetching *f, lq_query *query)
{
    if (analyze_unmatchable(f->cli, &f->request->slots, NULL, f->schedd, query, &f->ids, f->err) < 0)
        return -1;
    lq_ids_normalize(&f->ids);
    *query = (lq_query){ .ids = &f->ids, .projection = query->projection };
    return 0;
}

static int read_jobs(fetching *f, const struct q_named *named)
{
    enum { SHORT = 64 };
    struct q_request *request = f->request;
    bool sifted = !named->known && request->named.len > LONGEST_SENT;

    if (request->mine)
        lq_require_my_jobs(&f->constraint, f->listing->summary);
    /* The schedd visits every node of a constraint, except in a nested ad. */
    if (!sifted && !named->known && request->named.len > 0)
        lq_buf_printf(&f->constraint, request->named.len > SHORT ? "[ x = %s ].x" : "(%s)",
                      lq_buf_cstr(&request->named));
    lq_constraint_require(&f->constraint, lq_buf_cstr(&request->constraint));
    if (lq_buf_check(&f->constraint, f->err) < 0 ||
        (sifted && lq_names_add_list(&request->output.needed.names,
                                     "Owner User AccountingGroup DAGManJobId JobBatchId", f->err) < 0))
        return -1;

    lq_query query = query_of(f, named->known ? &named->ids : request->ids);
    bool for_batches = request->batched && !sifted && request->output.limit == 0;

    if ((request->unmatchable && find_unmatchable(f, &query) < 0) ||
        q_read(f->schedd, &query, named, for_batches, f->store, f->listing, f->err) < 0)
        return -1;
    return sifted ? lq_ads_select(&f->listing->ads, NULL, lq_buf_cstr(&request->named), f->store, f->err) : 0;
}

/*
 * The question that comes before reading the queue. A far schedd is asked for the jobs themselves instead, up
 * to as many as it can send in the time that a second connection would take. Returns 1 if those were all.
 */
static int ask_first(fetching *f, struct q_named *named)
{
    enum { MOST_IN_PART = 20000, MOST_WHOLE = 1000, MOST_RANGES = 256 };
    struct q_request *request = f->request;
    struct q_listing *listing = f->listing;
    lq_listing question = { .kind = LQ_LIST_NOTHING, .mine = request->mine, .brief = true }, all;
    lq_names projection = { 0 };
    int rc = ask_for_all(f, &all);

    if (rc == 0 && q_names_clusters(request))
        rc = q_ask_for_clusters(request, &projection, &question, f->err);
    all.query.limit = all.query.projection ? MOST_IN_PART : MOST_WHOLE;
    if (!request->unmatchable && request->named.len <= LONGEST_SENT &&
        request->selection.ids.count <= MOST_RANGES)
        question.from_afar = &all;
    if (rc < 0 || !(listing->summary = lq_schedd_list(f->schedd, &question, f->store, &listing->ads, f->err)))
        rc = -1;
    else if (question.from_afar && lq_schedd_is_far(f->schedd))
        rc = listing->ads.count < all.query.limit;
    else if (question.kind == LQ_LIST_CLUSTERS)
        rc = q_learn_named(named, &listing->ads, &request->selection.ids, f->err);
    if (rc == 0)
        listing->ads.count = f->constraint.len = 0;
    free(projection.items);
    return rc;
}

static int by_reading(fetching *f)
{
    struct q_request *request = f->request;
    bool whole_queue = !request->mine && !request->ids && !request->unmatchable && request->named.len == 0 &&
                       request->constraint.len == 0 && request->output.limit == 0;
    struct q_named named = { 0 };
    int rc = 0;

    if (request->mine || q_names_clusters(request) || (!whole_queue && wants_summary(request)))
        rc = ask_first(f, &named);
    if (rc >= 0)
        rc = rc > 0 ? sort_by_id(f) : read_jobs(f, &named);
    q_named_free(&named);
    return rc < 0 ? -1 : count(f, whole_queue);
}

static int finish(fetching *f, int rc)
{
    lq_buf_free(&f->constraint);
    free(f->ids.items);
    return rc;
}

int q_fetch(struct q_request *request, struct cli *cli, lq_schedd *schedd, lq_store *store,
            struct q_listing *listing, lq_error *err)
{
    fetching f = { request, cli, schedd, store, listing, .err = err };
    bool limited = request->output.limit > 0 && !request->output.sorted && !request->unmatchable;

    return finish(&f, request->kind != LQ_LIST_JOBS || limited ? by_query(&f) : by_reading(&f));
}

static int from_file(fetching *f, lq_ads *all)
{
    struct q_request *request = f->request;
    lq_ads *ads = &f->listing->ads;

    if (lq_ads_load(f->store, request->file, request->file_form, NULL, all, f->err) < 0)
        return -1;
    for (size_t i = 0; i < all->count; i++)
        if (!LQ_PUSH(ads, all->items[i]))
            return lq_fail_memory(f->err);
    lq_constraint_require(&f->constraint, lq_buf_cstr(&request->named));
    lq_constraint_require(&f->constraint, lq_buf_cstr(&request->constraint));
    if (lq_buf_check(&f->constraint, f->err) < 0 ||
        lq_ads_select(ads, request->ids, lq_buf_cstr(&f->constraint), f->store, f->err) < 0 ||
        sort_by_id(f) < 0)
        return -1;
    if (request->unmatchable) {
        if (analyze_unmatchable(f->cli, &request->slots, ads, NULL, NULL, &f->ids, f->err) < 0)
            return -1;
        lq_ids_normalize(&f->ids);
        if (lq_ads_select(ads, &f->ids, NULL, f->store, f->err) < 0)
            return -1;
    }
    return count(f, false);
}

int q_fetch_file(struct q_request *request, struct cli *cli, lq_store *store, lq_ads *all,
                 struct q_listing *listing, lq_error *err)
{
    fetching f = { request, cli, NULL, store, listing, .err = err };

    return finish(&f, from_file(&f, all));
}

void q_listing_free(struct q_listing *listing)
{
    free(listing->ads.items);
    lq_buf_free(&listing->title);
}
