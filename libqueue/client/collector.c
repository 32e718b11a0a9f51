/* Queries to the pool's collectors. */
#include "auth/peer.h"
#include "client/query.h"

enum { QUERY_SLOTS = 5, DEFAULT_PORT = 9618 };

static int ask(lq_peer *collector, lq_ad_type type, lq_query_text *text, lq_store *store, lq_ads *ads,
               lq_error *err)
{
    lq_stream *stream = lq_peer_command(collector, type.command, false, err);
    lq_buf request = { 0 };

    if (!stream)
        return -1;
    lq_add_line(&request, "MyType = \"Query\"");
    lq_add_line(&request, "TargetType = \"%s\"", type.name);
    lq_query_send(stream, text, &request);
    while (lq_get_int(stream) != 0)
        lq_keep_ad(stream, ads, lq_get_ad(stream, store));
    lq_get_end(stream);

    int rc = lq_peer_check(collector, stream, err);

    lq_stream_free(stream);
    return rc;
}

static int ask_in_turn(lq_config *config, lq_str collectors, lq_ad_type type, lq_query_text *text,
                       lq_store *store, lq_ads *ads, lq_error *err)
{
    size_t before = ads->count;
    int64_t port = DEFAULT_PORT;
    lq_buf failures = { 0 };
    int rc = -1;

    if (lq_config_int(config, "COLLECTOR_PORT", &port, err) < 0)
        return -1;
    lq_fail(err, LQ_E_INPUT, "no collector is known: set COLLECTOR_HOST or give -pool");
    for (lq_str address; rc < 0 && lq_str_next_item(&collectors, ", \t", &address);) {
        lq_peer collector = { 0 };

        ads->count = before;
        rc = lq_peer_init(&collector, config, "collector", address, port <= UINT16_MAX ? (uint16_t)port : 0,
                          err);
        if (rc == 0)
            rc = ask(&collector, type, text, store, ads, err);
        if (rc < 0)
            lq_buf_printf(&failures, "%s%s", failures.len > 0 ? "; " : "", err->message);
        lq_peer_free(&collector);
    }
    if (rc < 0 && failures.len > 0) {
        ads->count = before;
        lq_fail(err, err->code, "%s", lq_buf_cstr(&failures));
    }
    lq_buf_free(&failures);
    return rc;
}

int lq_collector_ads(lq_config *config, const char *pool, lq_ad_type type, const lq_query *query,
                     lq_store *store, lq_ads *ads, lq_error *err)
{
    lq_query_text text = { 0 };
    int rc = -1;

    if ((pool || lq_config_string(config, "COLLECTOR_HOST", &pool, err) == 0) &&
        lq_query_prepare(&text, query, "Name", store, err) == 0)
        rc = ask_in_turn(config, lq_str_of(pool ? pool : ""), type, &text, store, ads, err);
    lq_query_text_free(&text);
    return rc;
}

int lq_collector_slots(lq_config *config, const char *pool, const lq_query *query, lq_store *store,
                       lq_ads *slots, lq_error *err)
{
    return lq_collector_ads(config, pool, (lq_ad_type){ QUERY_SLOTS, "Machine" }, query, store, slots, err);
}
