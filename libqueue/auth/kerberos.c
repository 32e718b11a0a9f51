/* KERBEROS: we show a ticket for the daemon's host, and it shows that it could read it. */
#include <krb5.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>

#include "auth/method.h"
#include "cedar/trace.h"
#include "cedar/wait.h"
#include "util/library.h"

enum { GRANT = 1, MUTUAL = 3, PROCEED = 4 };

/* clang-format off */
#define FUNCTIONS(X) \
    X(krb5_init_context) X(krb5_free_context) X(krb5_get_error_message) X(krb5_free_error_message) \
    X(krb5_cc_default) X(krb5_cc_get_principal) X(krb5_cc_close) X(krb5_sname_to_principal) \
    X(krb5_get_credentials) X(krb5_free_creds) X(krb5_free_cred_contents) X(krb5_mk_req_extended) \
    X(krb5_free_data_contents) X(krb5_rd_rep) X(krb5_free_ap_rep_enc_part) X(krb5_auth_con_free)
/* clang-format on */

typedef struct {
    struct {
        FUNCTIONS(LQ_FUNCTION)
    } api;
    struct sockaddr_storage peer;
    socklen_t peer_size;
    char service[LQ_HOST_SIZE], host[NI_MAXHOST];

    krb5_context context;
    krb5_ccache cache;
    krb5_creds wanted, *ticket;
    krb5_auth_context conversation;
    krb5_data request;
    krb5_error_code status;
} attempt;

/* As in HTCondor, the ticket is for the name that the daemon's address has in DNS. */
static krb5_error_code name_daemon(attempt *state)
{
    char name[NI_MAXHOST];

    if (getnameinfo((struct sockaddr *)&state->peer, state->peer_size, name, sizeof name, NULL, 0,
                    NI_NAMEREQD) == 0)
        memcpy(state->host, name, sizeof name);
    return state->api.krb5_sname_to_principal(state->context, state->host, state->service, KRB5_NT_SRV_HST,
                                              &state->wanted.server);
}

static void make_request(void *argument)
{
    attempt *s = argument;
    krb5_error_code status = s->api.krb5_init_context(&s->context);

    if (status == 0)
        status = s->api.krb5_cc_default(s->context, &s->cache);
    if (status == 0)
        status = s->api.krb5_cc_get_principal(s->context, s->cache, &s->wanted.client);
    if (status == 0)
        status = name_daemon(s);
    if (status == 0)
        status = s->api.krb5_get_credentials(s->context, 0, s->cache, &s->wanted, &s->ticket);
    if (status == 0)
        status = s->api.krb5_mk_req_extended(s->context, &s->conversation,
                                             AP_OPTS_MUTUAL_REQUIRED | AP_OPTS_USE_SUBKEY, NULL, s->ticket,
                                             &s->request);
    s->status = status;
}

static void discard(void *argument)
{
    attempt *state = argument;

    if (state->context) {
        state->api.krb5_free_data_contents(state->context, &state->request);
        state->api.krb5_auth_con_free(state->context, state->conversation);
        state->api.krb5_free_creds(state->context, state->ticket);
        state->api.krb5_free_cred_contents(state->context, &state->wanted);
        if (state->cache)
            state->api.krb5_cc_close(state->context, state->cache);
        state->api.krb5_free_context(state->context);
    }
    free(state);
}

static int explain(const attempt *state, lq_error *err)
{
    const char *words = state->api.krb5_get_error_message(state->context, state->status);
    bool lacks_ticket =
        state->cache && (!state->wanted.client || state->status == KRB5KRB_AP_ERR_TKT_EXPIRED);

    lq_fail(err, LQ_E_DENIED, "%s%s", words, lacks_ticket ? ", so run kinit" : "");
    state->api.krb5_free_error_message(state->context, words);
    return -1;
}

/* The daemon takes anything that we send next for approval, so a bad reply ends the connection. */
static void check_reply(attempt *state, lq_stream *stream)
{
    krb5_ap_rep_enc_part *content = NULL;
    lq_buf bytes = { 0 };

    if (lq_get_int(stream) == PROCEED)
        lq_get_block(stream, &bytes);
    lq_get_end(stream);

    const krb5_data reply = { .length = (unsigned)bytes.len, .data = bytes.data };

    if (bytes.len > 0 && state->api.krb5_rd_rep(state->context, state->conversation, &reply, &content) == 0)
        state->api.krb5_free_ap_rep_enc_part(state->context, content);
    else
        lq_stream_fail(stream, LQ_E_DENIED, "it did not prove that it is %s/%s", state->service, state->host);
    lq_buf_free(&bytes);
}

static int present(lq_exchange *exchange, attempt *state, lq_error *err)
{
    lq_stream *stream = exchange->stream;

    lq_trace("showing a ticket for %s/%s", state->service, state->host);
    lq_method_offer(exchange);
    lq_send_int(stream, PROCEED);
    lq_put_int(stream, PROCEED);
    lq_put_block(stream, state->request.data, state->request.length);
    lq_put_end(stream);
    if (lq_method_confirm(exchange, err) < 0)
        return -1;
    if (lq_receive_int(stream) != MUTUAL)
        return lq_fail(err, LQ_E_DENIED, "it refused our ticket for %s/%s; check its keytab and the clocks",
                       state->service, state->host);
    check_reply(state, stream);
    lq_send_int(stream, GRANT);
    if (lq_receive_int(stream) != GRANT)
        return lq_fail(err, LQ_E_DENIED, "its KERBEROS_MAP_FILE does not list our realm");
    return 0;
}

static int prepare(const lq_exchange *exchange, attempt *state, lq_error *err)
{
    const char *service;

    if (lq_config_string(exchange->config, "KERBEROS_SERVER_SERVICE", &service, err) < 0)
        return -1;
    snprintf(state->service, sizeof state->service, "%s", service ? service : "host");
    snprintf(state->host, sizeof state->host, "%s", lq_method_host(exchange));
    state->peer_size = sizeof state->peer;
    if (getpeername(exchange->stream->fd, (struct sockaddr *)&state->peer, &state->peer_size) < 0)
        return lq_fail(err, LQ_E_NETWORK, "the connection was lost");
    return lq_library_load("libkrb5.so.3", FUNCTIONS(LQ_FUNCTION_NAME), &state->api, err);
}

int lq_prove_kerberos(lq_exchange *exchange, lq_error *err)
{
    attempt *state = calloc(1, sizeof *state);

    if (!state)
        return lq_fail_memory(err);

    int rc = prepare(exchange, state, err);

    if (rc == 0 && lq_wait_for_call(make_request, discard, state, exchange->stream->timeout_ms, err) < 0)
        return lq_fail_prefix(err, "while asking for a ticket");
    if (rc == 0)
        rc = state->status != 0 ? explain(state, err) : present(exchange, state, err);
    discard(state);
    return rc;
}
