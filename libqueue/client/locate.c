/* Finding a schedd: from its address, its address file or the collector. */
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>

#include "cedar/trace.h"
#include "cedar/wait.h"
#include "client/schedd.h"
#include "queue/pool.h"

enum { MAX_FILE = 1 << 20, LOOKUP_MS = 20000 };

typedef struct {
    lq_config *config;
    lq_store *store;
    lq_buf address, name, version;
} search;

/* The name that the configuration gives to this machine's schedd. */
static int local_name(lq_config *config, lq_buf *out, lq_error *err)
{
    const char *name, *host, *short_host;

    if (lq_config_string(config, "SCHEDD_NAME", &name, err) < 0)
        return -1;
    if (name && strchr(name, '@')) {
        lq_buf_text(out, name);
        return 0;
    }
    if (lq_config_string(config, "FULL_HOSTNAME", &host, err) < 0 ||
        lq_config_string(config, "HOSTNAME", &short_host, err) < 0)
        return -1;
    host = host ? host : "localhost";
    if (name && strcasecmp(name, host) != 0 && (!short_host || strcasecmp(name, short_host) != 0))
        lq_buf_printf(out, "%s@", name);
    lq_buf_text(out, host);
    return 0;
}

static void add_string(search *state, lq_buf *out, lq_str line, lq_str start)
{
    lq_error ignored;
    lq_str value;

    if (out->len == 0 && lq_str_has_caseprefix(line, start) &&
        lq_attr_string(lq_attr_from_line(state->store, line, &ignored), &value))
        lq_buf_str(out, value);
}

/* An address file starts with a bare address. Newer ones go on as an ad, which is all that an ad file is. */
static int read_file(search *state, const char *setting, lq_error *err)
{
    const char *path;
    lq_buf text = { 0 };

    if (lq_config_string(state->config, setting, &path, err) < 0)
        return -1;
    if (!path)
        return lq_fail(err, LQ_E_NETWORK, "%s is not set", setting);

    lq_trace("reading %s", path);

    int rc = lq_buf_read_text(&text, path, MAX_FILE, err);

    for (lq_str rest = lq_buf_view(&text), line; rc == 0 && lq_str_next_line(&rest, &line);) {
        if (state->address.len == 0 && lq_str_has_caseprefix(line, LQ_STR("<")))
            lq_buf_str(&state->address, line);
        if (state->version.len == 0 && lq_str_has_caseprefix(line, LQ_STR("$CondorVersion:")))
            lq_buf_str(&state->version, line);
        add_string(state, &state->address, line, LQ_STR("MyAddress ="));
        add_string(state, &state->name, line, LQ_STR("Name ="));
    }
    lq_buf_free(&text);
    return rc == 0 && state->address.len == 0 ? lq_fail(err, LQ_E_NETWORK, "%s holds no address", path) : rc;
}

/* A submitter's ad has its own name, and its schedd's beside that. */
static void read_ad(search *state, const lq_ad *ad)
{
    bool is_submitter = lq_ad_find(ad, "ScheddName");
    lq_str address = lq_reply_text(ad, "ScheddIpAddr");

    state->name.len = state->version.len = 0;
    lq_buf_str(&state->address, is_submitter && address.len > 0 ? address : lq_reply_text(ad, "MyAddress"));
    if (state->address.len == 0)
        lq_buf_str(&state->address, address);
    lq_buf_str(&state->name, lq_reply_text(ad, is_submitter ? "ScheddName" : "Name"));
    lq_buf_str(&state->version, lq_reply_text(ad, "CondorVersion"));
}

/* 1 if the collector knows a schedd of this name, 0 if it does not. */
static int look_up(search *state, const char *pool, lq_str name, lq_error *err)
{
    lq_buf constraint = { 0 };
    const lq_names wanted = { 0 };
    lq_ads found = { 0 };
    int rc = -1;

    lq_buf_text(&constraint, "Name == ");
    lq_expr_print_string(&constraint, name);

    const lq_query query = { .constraint = lq_buf_cstr(&constraint), .projection = &wanted };

    if (lq_buf_check(&constraint, err) == 0 &&
        lq_pool_ads(state->config, pool, LQ_SCHEDD_ADS, &query, state->store, &found, err) == 0)
        rc = found.count > 0;
    if (rc > 0)
        read_ad(state, found.items[0]);
    free(found.items);
    lq_buf_free(&constraint);
    return rc;
}

static int find_local(search *state, const char *pool, lq_error *err)
{
    lq_error why;
    bool has_address = read_file(state, "SCHEDD_ADDRESS_FILE", &why) == 0;

    if (has_address && state->name.len == 0)
        read_file(state, "SCHEDD_DAEMON_AD_FILE", err);
    if (state->name.len == 0 && local_name(state->config, &state->name, err) < 0)
        return -1;

    int found = has_address ? 1 : look_up(state, pool, lq_buf_view(&state->name), err);

    if (found == 0)
        lq_fail(err, LQ_E_NETWORK, "the collector knows no schedd named %s", lq_buf_cstr(&state->name));
    if (found > 0)
        return 0;
    if (err->code == LQ_E_INPUT)
        err->code = LQ_E_NETWORK;
    return lq_fail_prefix(err, "cannot find this machine's schedd (%s)", why.message);
}

/* A schedd goes by its host's full name, and people type short ones. */
static int full_name(lq_config *config, const char *name, lq_buf *out, lq_error *err)
{
    struct addrinfo *found = NULL;
    lq_endpoint host = { 0 };
    const char *domain;

    if (lq_config_string(config, "DEFAULT_DOMAIN_NAME", &domain, err) < 0)
        return -1;
    snprintf(host.host, sizeof host.host, "%s", name);
    if (!strchr(name, '@') && !(found = lq_host_numbers(&host, true, LOOKUP_MS, err)) && lq_may_wait(err) < 0)
        return -1;
    if (found && found->ai_canonname)
        name = found->ai_canonname;
    lq_buf_text(out, name);
    if (domain && !strpbrk(name, "@."))
        lq_buf_printf(out, ".%s", domain + (domain[0] == '.'));
    if (found)
        freeaddrinfo(found);
    return lq_buf_check(out, err);
}

static int find_named(search *state, const char *name, const char *pool, lq_error *err)
{
    lq_buf full = { 0 }, local = { 0 };
    int found = -1;

    if (full_name(state->config, name, &full, err) < 0 ||
        (!pool && local_name(state->config, &local, err) < 0))
        found = -1;
    else if (!pool && lq_str_casecmp(lq_buf_view(&full), lq_buf_view(&local)) == 0)
        found = find_local(state, NULL, err) < 0 ? -1 : 1;
    else if ((found = look_up(state, pool, lq_buf_view(&full), err)) == 0 && strcmp(name, full.data) != 0)
        found = look_up(state, pool, lq_str_of(name), err);
    lq_buf_free(&full);
    lq_buf_free(&local);
    if (found == 0)
        return lq_fail(err, LQ_E_NETWORK, "the collector knows no schedd named %s", name);
    return found < 0 ? lq_fail_prefix(err, "cannot find the schedd %s", name) : 0;
}

static int find(search *state, const char *name, const char *pool, lq_error *err)
{
    if (!name && !pool && lq_config_string(state->config, "SCHEDD_HOST", &name, err) < 0)
        return -1;
    if (!name)
        return find_local(state, pool, err);
    if (name[0] != '<' && (!strchr(name, ':') || strchr(name, '@')))
        return find_named(state, name, pool, err);
    lq_buf_text(&state->address, name);
    lq_buf_text(&state->name, name);
    return 0;
}

static void search_free(search *state)
{
    lq_store_free(state->store);
    lq_buf_free(&state->address);
    lq_buf_free(&state->name);
    lq_buf_free(&state->version);
}

static bool find_again(lq_peer *peer)
{
    lq_error ignored;
    search state = { .config = peer->config, .store = lq_store_new(&ignored) };
    bool moved = state.store && find(&state, peer->sought_name, peer->sought_pool, &ignored) == 0 &&
                 !lq_str_equal(lq_str_trim(lq_buf_view(&state.address)), lq_str_of(peer->address_text)) &&
                 !state.address.failed && lq_peer_move(peer, lq_buf_view(&state.address), 0, &ignored) == 0;

    if (moved)
        peer->version = lq_peer_keep(peer, lq_buf_view(&state.version));
    search_free(&state);
    return moved;
}

static lq_schedd *make_schedd(search *state, lq_error *err)
{
    lq_schedd *schedd = state->address.failed || state->name.failed ? NULL : calloc(1, sizeof *schedd);

    if (!schedd) {
        lq_fail_memory(err);
        return NULL;
    }
    if (lq_peer_init(&schedd->peer, state->config, "schedd", lq_buf_view(&state->address), 0, err) < 0) {
        lq_schedd_free(schedd);
        return NULL;
    }
    schedd->peer.version = lq_peer_keep(&schedd->peer, lq_buf_view(&state->version));
    lq_buf_cstr(&state->name);
    schedd->name = state->name;
    state->name = (lq_buf){ 0 };
    return schedd;
}

lq_schedd *lq_schedd_locate(lq_config *config, const char *name, const char *pool, lq_error *err)
{
    search state = { .config = config, .store = lq_store_new(err) };
    lq_schedd *schedd = state.store && find(&state, name, pool, err) == 0 ? make_schedd(&state, err) : NULL;

    if (schedd) {
        lq_peer *peer = &schedd->peer;

        peer->sought_name = lq_peer_keep(peer, lq_str_of(name ? name : ""));
        peer->sought_pool = lq_peer_keep(peer, lq_str_of(pool ? pool : ""));
        /* A name that was not kept would lead to another schedd. */
        if (!name == !peer->sought_name && !pool == !peer->sought_pool)
            peer->find_again = find_again;
    }
    search_free(&state);
    return schedd;
}

lq_schedd *lq_schedd_from_ad(lq_config *config, const lq_ad *ad, lq_error *err)
{
    search state = { .config = config };

    read_ad(&state, ad);

    lq_schedd *schedd = make_schedd(&state, err);

    search_free(&state);
    return schedd;
}

const char *lq_schedd_address(const lq_schedd *schedd)
{
    return schedd->peer.address_text;
}

const char *lq_schedd_version(const lq_schedd *schedd)
{
    return schedd->peer.version;
}
