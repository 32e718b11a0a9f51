/* Queries to the pool's collectors. */
#include "auth/peer.h"
#include "cedar/trace.h"
#include "cedar/wait.h"
#include "client/query.h"
#include "queue/pool.h"

enum { DEFAULT_PORT = 9618, MAX_FILE = 1 << 20 };
/* A collector that is switched off says nothing. This is time for three tries by TCP. */
enum { FAIL_OVER_MS = 4000 };

typedef struct {
    int command;
    const char *type;
    const char *always; /* added to a projection; enough for lq_schedd_from_ad */
} ad_kind;

static const ad_kind kinds[] = {
    [LQ_SLOT_ADS] = { 5, "Machine", "Name" },
    [LQ_SCHEDD_ADS] = { 6, "Scheduler", "Name MyAddress CondorVersion" },
    [LQ_SUBMITTER_ADS] = { 12, "Submitter", "Name ScheddName ScheddIpAddr CondorVersion" },
    [LQ_NEGOTIATOR_ADS] = { 50, "Negotiator", "Name MyAddress CondorVersion" },
};

static int ask(lq_peer *collector, const ad_kind *kind, lq_query_text *text, lq_store *store, lq_ads *ads,
               lq_error *err)
{
    lq_stream *stream = lq_peer_command(collector, kind->command, false, err);
    lq_buf request = { 0 };
    int64_t more;

    if (!stream)
        return -1;
    lq_trace("asking for %s ads where %s", kind->type, lq_buf_cstr(&text->constraint));
    lq_add_line(&request, "MyType = \"Query\"");
    lq_add_line(&request, "TargetType = \"%s\"", kind->type);
    lq_query_send(stream, text, &request);
    while ((more = lq_get_int(stream)) == 1)
        lq_keep_ad(stream, ads, lq_get_ad(stream, store));
    if (more != 0)
        lq_stream_fail(stream, LQ_E_NETWORK, "its answer is not in HTCondor's protocol");
    lq_get_exact_end(stream);

    int rc = lq_peer_check(collector, stream, err);

    lq_stream_free(stream);
    return rc;
}

/* A personal pool's collector has port 0: it takes any, and writes down which. */
static int find_collector(lq_peer *collector, lq_config *config, lq_str address, lq_error *err)
{
    const char *path = NULL;
    int64_t port = DEFAULT_PORT;
    lq_buf text = { 0 };
    lq_str rest = address, place = address;

    lq_str_next_item(&rest, "?", &place);
    if (lq_config_int(config, "COLLECTOR_PORT", &port, err) < 0)
        return -1;

    bool any_port = memchr(place.ptr, ':', place.len)
                        ? place.len > 2 && lq_is_word(lq_str_from(place, place.len - 2), ":0")
                        : port == 0;
    int rc = any_port ? lq_config_string(config, "COLLECTOR_ADDRESS_FILE", &path, err) : 0;

    if (path && (rc = lq_buf_read_text(&text, path, MAX_FILE, err)) < 0) {
        err->code = LQ_E_NETWORK;
        lq_fail_prefix(err, "cannot find the collector's port");
    }
    rest = lq_buf_view(&text);
    if (rest.len > 0)
        lq_str_next_line(&rest, &address);
    if (rc == 0)
        rc = lq_peer_init(collector, config, "collector", address,
                          port > 0 && port <= UINT16_MAX ? (uint16_t)port : 0, err);
    lq_buf_free(&text);
    return rc;
}

static int ask_in_turn(lq_config *config, lq_str collectors, const ad_kind *kind, lq_query_text *text,
                       lq_store *store, lq_ads *ads, lq_error *err)
{
    size_t before = ads->count;
    lq_buf failures = { 0 };
    int rc = lq_fail(err, LQ_E_INPUT, "no collector is known: set COLLECTOR_HOST or give -pool");

    for (lq_str address; lq_str_next_item(&collectors, ", \t\n", &address);) {
        lq_peer collector = { 0 };

        rc = find_collector(&collector, config, address, err);
        if (lq_str_trim(collectors).len > 1 && collector.connect_ms > FAIL_OVER_MS)
            collector.connect_ms = FAIL_OVER_MS;
        if (rc == 0)
            rc = ask(&collector, kind, text, store, ads, err);
        lq_peer_free(&collector);
        if (rc == 0)
            break;
        ads->count = before;
        lq_buf_printf(&failures, "%s%s", failures.len > 0 ? "; " : "", err->message);
        lq_fail(err, err->code, "%s", lq_buf_cstr(&failures));
        if (lq_may_wait(err) < 0)
            break;
    }
    lq_buf_free(&failures);
    return rc;
}

int lq_pool_ads(lq_config *config, const char *pool, lq_ad_kind kind, const lq_query *query, lq_store *store,
                lq_ads *ads, lq_error *err)
{
    lq_query_text text = { 0 };
    int rc = -1;

    if ((pool || lq_config_string(config, "COLLECTOR_HOST", &pool, err) == 0) &&
        lq_query_prepare(&text, query, kinds[kind].always, store, err) == 0)
        rc = ask_in_turn(config, lq_str_of(pool ? pool : ""), &kinds[kind], &text, store, ads, err);
    lq_query_text_free(&text);
    return rc;
}
