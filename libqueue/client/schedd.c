/* The schedd's commands that do not open its queue. */
#include "client/schedd.h"

#include <stdlib.h>
#include <unistd.h>

#include "queue/listing.h"
#include "queue/pool.h"

enum { RESCHEDULE = 421, QUERY_JOBS = 516, QUERY_JOBS_AS_USER = 519 };
enum { FAR_MS = 50 };

const char *lq_schedd_name(const lq_schedd *schedd)
{
    return schedd->name.len > 0 ? schedd->name.data : "";
}

void lq_schedd_free(lq_schedd *schedd)
{
    if (!schedd)
        return;
    lq_peer_free(&schedd->peer);
    lq_buf_free(&schedd->name);
    lq_buf_free(&schedd->my_jobs);
    free(schedd);
}

void lq_schedd_reschedule(lq_schedd *schedd)
{
    const char *version = lq_schedd_version(schedd);
    lq_error ignored;

    /* From 25.14 on it is ignored. */
    if (!version || strverscmp(version, "$CondorVersion: 25.14") < 0)
        lq_stream_free(lq_peer_command(&schedd->peer, RESCHEDULE, true, &ignored));
}

/* Read a query's reply. The ad that ends it, which is returned, has a number for its Owner. */
static const lq_ad *read_reply(lq_stream *stream, const lq_listing *listing, lq_store *store, lq_ads *ads)
{
    const lq_ad *ad;

    while ((ad = lq_receive_ad(stream, store)) && !lq_attr_int(lq_ad_find(ad, "Owner"), &(int64_t){ 0 }))
        if (ads && lq_query_takes(&listing->query, ad))
            lq_keep_ad(stream, ads, ad);
    if (ad && lq_ad_int(ad, "ErrorCode") != 0)
        lq_stream_fail(stream, LQ_E_DENIED, "it refused the query: %s", lq_reply_text(ad, "ErrorString").ptr);
    return ad;
}

/* Where we cannot authenticate but may read, the schedd takes our word for who we are. */
static lq_stream *open_as_user(lq_peer *peer, lq_buf *request, lq_error *err)
{
    lq_stream *stream = lq_peer_command(peer, QUERY_JOBS_AS_USER, true, err);
    const char *user;
    lq_error ignored;

    lq_add_line(request, "MyJobs = (Owner == Me)");
    if (stream || (err->code != LQ_E_DENIED && !peer->hung_up) ||
        lq_config_string(peer->config, "USERNAME", &user, &ignored) < 0 ||
        !(stream = lq_peer_command(peer, QUERY_JOBS, false, &ignored)))
        return stream;

    lq_buf_text(request, "Me = ");
    lq_expr_print_string(request, lq_str_of(user ? user : "unknown"));
    lq_buf_char(request, '\0');
    return stream;
}

static void add_options(lq_buf *request, const lq_listing *listing)
{
    static const char *const options[][2] = {
        [LQ_LIST_NOTHING] = { "SummaryOnly = true" },
        [LQ_LIST_CLUSTERS] = { "IncludeClusterAd = true", "NoProcAds = true" },
        [LQ_LIST_CLUSTERS_AND_JOBS] = { "IncludeClusterAd = true" },
        [LQ_LIST_JOBSETS] = { "IncludeJobsetAds = true", "NoProcAds = true" },
        [LQ_LIST_AUTOCLUSTERS] = { "QueryDefaultAutocluster = true", "MaxReturnedJobIds = 2" },
        [LQ_LIST_GROUPS] = { "ProjectionIsGroupBy = true", "MaxReturnedJobIds = 2" },
    };

    for (size_t i = 0; i < LQ_COUNT(*options) && options[listing->kind][i]; i++)
        lq_add_line(request, "%s", options[listing->kind][i]);
    if (listing->brief)
        lq_add_line(request, "LimitResults = 0");
}

bool lq_schedd_is_far(const lq_schedd *schedd)
{
    return schedd->peer.opening_ms >= FAR_MS;
}

static int send_listing(lq_stream *stream, const lq_listing *listing, lq_buf *request, lq_store *store,
                        lq_error *err)
{
    const char *always = listing->kind < LQ_LIST_AUTOCLUSTERS ? "ClusterId ProcId" : "";
    lq_query_text text = { .flat = true };

    /* Older schedds, 23.0 among them, do not know NoProcAds. */
    if (listing->kind == LQ_LIST_CLUSTERS || listing->kind == LQ_LIST_JOBSETS)
        lq_buf_text(&text.constraint, "ProcId isnt undefined?false:");

    int rc = lq_query_prepare(&text, &listing->query, always, store, err);

    if (rc == 0) {
        add_options(request, listing);
        lq_query_send(stream, &text, request);
        lq_stream_flush(stream);
    }
    lq_query_text_free(&text);
    return rc;
}

const lq_ad *lq_schedd_list(lq_schedd *schedd, const lq_listing *listing, lq_store *store, lq_ads *ads,
                            lq_error *err)
{
    size_t before = ads ? ads->count : 0;
    const lq_ad *summary = NULL;
    lq_buf request = { 0 };
    lq_stream *stream = listing->mine ? open_as_user(&schedd->peer, &request, err)
                                      : lq_peer_command(&schedd->peer, QUERY_JOBS, false, err);

    if (listing->from_afar && lq_schedd_is_far(schedd))
        listing = listing->from_afar;
    if (stream && send_listing(stream, listing, &request, store, err) == 0 &&
        (!listing->meanwhile || listing->meanwhile(listing->context, err) == 0)) {
        summary = read_reply(stream, listing, store, ads);
        summary = lq_peer_check(&schedd->peer, stream, err) < 0 ? NULL : summary;
    }
    lq_stream_free(stream);
    lq_buf_free(&request);
    if (ads && !summary)
        ads->count = before;
    return summary;
}

int lq_schedd_clusters(lq_schedd *schedd, const lq_query *query, lq_store *store, lq_ads *clusters,
                       lq_error *err)
{
    size_t before = clusters->count;

    if (!lq_schedd_list(schedd, &(lq_listing){ *query, LQ_LIST_CLUSTERS }, store, clusters, err))
        return -1;
    return lq_sort_from(clusters, before, err);
}

void lq_require_my_jobs(lq_buf *constraint, const lq_ad *summary)
{
    lq_str name = lq_reply_text(summary, "MyName");

    if (name.len == 0)
        return;
    lq_buf_printf(constraint, "%s(%s == ", constraint->len > 0 ? " && " : "",
                  strchr(name.ptr, '@') ? "User" : "Owner");
    lq_expr_print_string(constraint, name);
    lq_buf_char(constraint, ')');
}

/*
 * HTCondor 23 names us without a domain, and tells a query that we are a superuser only if we have ever
 * submitted. It lets root and its own account edit every job all the same.
 */
static int is_unlisted_superuser(lq_config *config, const lq_ad *reply, bool *answer, lq_error *err)
{
    lq_str name = lq_reply_text(reply, "MyName");
    const char *superusers;

    *answer = false;
    if (strchr(name.ptr, '@') || lq_ad_int(reply, "MyJobs") > 0 || lq_ad_int(reply, "MySchedulerJobs") > 0)
        return 0;
    if (lq_config_string(config, "QUEUE_SUPER_USERS", &superusers, err) < 0)
        return -1;
    *answer = geteuid() == 0 || lq_list_has(lq_str_of(superusers ? superusers : ""), name);
    return 0;
}

int lq_schedd_summary(lq_schedd *schedd, lq_queue_summary *summary, lq_error *err)
{
    const lq_listing listing = { .kind = LQ_LIST_NOTHING, .mine = true, .brief = true };
    const lq_ad *reply = lq_schedd_list(schedd, &listing, schedd->peer.store, NULL, err);
    lq_buf *mine = &schedd->my_jobs;
    bool edits_all;

    if (!reply || is_unlisted_superuser(schedd->peer.config, reply, &edits_all, err) < 0)
        return -1;
    mine->len = 0;
    lq_require_my_jobs(mine, reply);
    summary->listed_jobs = mine->len > 0 ? lq_buf_cstr(mine) : NULL;
    summary->my_jobs = edits_all ? NULL : summary->listed_jobs;
    summary->jobs =
        (uint64_t)lq_ad_int(reply, "AllusersJobs") + (uint64_t)lq_ad_int(reply, "AllusersSchedulerJobs");
    return lq_buf_check(mine, err);
}
