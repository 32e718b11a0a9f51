/* The schedd's commands that do not open its queue. */
#include "client/schedd.h"

#include <stdlib.h>
#include <unistd.h>

enum { RESCHEDULE = 421, QUERY_JOBS = 516, QUERY_JOBS_AS_USER = 519 };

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
    lq_error ignored;

    lq_stream_free(lq_peer_command(&schedd->peer, RESCHEDULE, true, &ignored));
}

static int64_t number(const lq_ad *ad, const char *name)
{
    int64_t value = 0;

    lq_attr_int(lq_ad_find(ad, name), &value);
    return value;
}

/* Read a query's reply and hang up. The ad that ends it, which is returned, has a number for its Owner. */
static const lq_ad *read_reply(lq_schedd *schedd, lq_stream *stream, const lq_query *query, lq_store *store,
                               lq_ads *ads, lq_error *err)
{
    const lq_ad *ad;

    while ((ad = lq_receive_ad(stream, store)) && !lq_attr_int(lq_ad_find(ad, "Owner"), &(int64_t){ 0 }))
        if (ads && !lq_ad_find(ad, "ProcId") && lq_query_takes(query, ad))
            lq_keep_ad(stream, ads, ad);
    if (ad && number(ad, "ErrorCode") != 0)
        lq_stream_fail(stream, LQ_E_DENIED, "it refused the query: %s", lq_reply_text(ad, "ErrorString").ptr);
    if (lq_peer_check(&schedd->peer, stream, err) < 0)
        ad = NULL;
    lq_stream_free(stream);
    return ad;
}

int lq_schedd_clusters(lq_schedd *schedd, const lq_query *query, lq_store *store, lq_ads *clusters,
                       lq_error *err)
{
    size_t before = clusters->count;
    lq_query_text text = { 0 };
    lq_buf request = { 0 };
    lq_stream *stream;
    int rc = -1;

    if (lq_query_prepare(&text, query, "ClusterId ProcId", store, err) == 0 &&
        (stream = lq_peer_command(&schedd->peer, QUERY_JOBS, false, err))) {
        lq_add_line(&request, "IncludeClusterAd = true");
        lq_add_line(&request, "NoProcAds = true");
        lq_query_send(stream, &text, &request);
        if (read_reply(schedd, stream, query, store, clusters, err))
            rc = lq_sort_from(clusters, before, err);
    }
    lq_query_text_free(&text);
    if (rc < 0)
        clusters->count = before;
    return rc;
}

/* Where we cannot authenticate but may read, the schedd takes our word for who we are. */
static lq_stream *open_summary(lq_peer *peer, lq_buf *request, lq_error *err)
{
    lq_stream *stream = lq_peer_command(peer, QUERY_JOBS_AS_USER, true, err);
    const char *user;
    lq_error ignored;

    if (stream || (err->code != LQ_E_DENIED && !peer->hung_up) ||
        lq_config_string(peer->config, "USERNAME", &user, &ignored) < 0 ||
        !(stream = lq_peer_command(peer, QUERY_JOBS, false, &ignored)))
        return stream;

    lq_buf_text(request, "Me = ");
    lq_expr_print_string(request, lq_str_of(user ? user : "unknown"));
    lq_buf_char(request, '\0');
    return stream;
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
    if (strchr(name.ptr, '@') || number(reply, "MyJobs") > 0 || number(reply, "MySchedulerJobs") > 0)
        return 0;
    if (lq_config_string(config, "QUEUE_SUPER_USERS", &superusers, err) < 0)
        return -1;
    *answer = geteuid() == 0 || lq_list_has(lq_str_of(superusers ? superusers : ""), name);
    return 0;
}

int lq_schedd_summary(lq_schedd *schedd, lq_queue_summary *summary, lq_error *err)
{
    lq_buf request = { 0 }, *mine = &schedd->my_jobs;
    lq_stream *stream = open_summary(&schedd->peer, &request, err);
    const lq_ad *reply;
    bool edits_all;

    if (!stream)
        return -1;
    lq_add_line(&request, "MyJobs = (Owner == Me)");
    lq_add_line(&request, "SummaryOnly = true");
    lq_add_line(&request, "LimitResults = 0");
    lq_put_ad(stream, &request);
    lq_put_end(stream);
    if (!(reply = read_reply(schedd, stream, NULL, schedd->peer.store, NULL, err)) ||
        is_unlisted_superuser(schedd->peer.config, reply, &edits_all, err) < 0)
        return -1;

    lq_str name = lq_reply_text(reply, "MyName");

    mine->len = 0;
    lq_buf_printf(mine, "(%s == ", strchr(name.ptr, '@') ? "User" : "Owner");
    lq_expr_print_string(mine, name);
    lq_buf_char(mine, ')');
    summary->listed_jobs = name.len > 0 ? lq_buf_cstr(mine) : NULL;
    summary->my_jobs = edits_all ? NULL : summary->listed_jobs;
    summary->jobs =
        (uint64_t)number(reply, "AllusersJobs") + (uint64_t)number(reply, "AllusersSchedulerJobs");
    return lq_buf_check(mine, err);
}
