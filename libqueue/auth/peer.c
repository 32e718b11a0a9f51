#include "auth/peer.h"

#include <openssl/crypto.h>
#include <stdio.h>
#include <sys/socket.h>

#include "cedar/trace.h"
#include "cedar/wait.h"
#include "queue/cancel.h"

enum { SHARED_PORT_CONNECT = 75, DEFAULT_TIMEOUT = 20, MAX_TIMEOUT = 86400 };

static int64_t clamp(int64_t number)
{
    return number < 1 ? 1 : number > MAX_TIMEOUT ? MAX_TIMEOUT : number;
}

const char *lq_peer_keep(lq_peer *peer, lq_str text)
{
    return text.len > 0 ? lq_arena_text(lq_store_arena(peer->store), text) : NULL;
}

/* These settings are true, false or "auto". */
static int banned_family(lq_config *config)
{
    bool four = true, six = true;
    lq_error automatic;

    lq_config_bool(config, "ENABLE_IPV4", &four, &automatic);
    lq_config_bool(config, "ENABLE_IPV6", &six, &automatic);
    return !six ? AF_INET6 : !four ? AF_INET : AF_UNSPEC;
}

int lq_peer_move(lq_peer *peer, lq_str address, uint16_t default_port, lq_error *err)
{
    lq_address parsed = { .banned_family = banned_family(peer->config) };
    const char *network = NULL, *text;

    /* By default our network is named after this host, which takes a look-up. */
    if (address.len > 0 && memmem(address.ptr, address.len, "PrivNet", strlen("PrivNet")) &&
        lq_config_string(peer->config, "PRIVATE_NETWORK_NAME", &network, err) < 0)
        return -1;
    if (lq_address_parse(&parsed, address, default_port, network, err) < 0)
        return lq_fail_prefix(err, "cannot use the %s's address", peer->kind);
    if (!(text = lq_peer_keep(peer, lq_str_trim(address))))
        return lq_fail_memory(err);
    peer->address = parsed;
    peer->address_text = text;
    peer->session.id = NULL;
    peer->label.len = 0;
    lq_buf_printf(&peer->label, "the %s at ", peer->kind);
    lq_endpoint_print(&peer->label, parsed.endpoints);
    lq_buf_cstr(&peer->label);
    return lq_buf_check(&peer->label, err);
}

int lq_peer_init(lq_peer *peer, lq_config *config, const char *kind, lq_str address, uint16_t default_port,
                 lq_error *err)
{
    int64_t seconds = DEFAULT_TIMEOUT, multiplier = 1;

    peer->config = config;
    peer->kind = kind;
    peer->timeout_setting = strcmp(kind, "collector") == 0 ? "QUERY_TIMEOUT" : "Q_QUERY_TIMEOUT";
    if (lq_config_int(config, peer->timeout_setting, &seconds, err) < 0 ||
        lq_config_int(config, "TIMEOUT_MULTIPLIER", &multiplier, err) < 0 ||
        lq_config_int(config, "TOOL_TIMEOUT_MULTIPLIER", &multiplier, err) < 0 ||
        lq_policy_load(&peer->policy, config, err) < 0 || !(peer->store = lq_store_new(err)))
        return -1;
    peer->timeout_ms = (int)clamp(clamp(seconds > 0 ? seconds : DEFAULT_TIMEOUT) * clamp(multiplier)) * 1000;
    peer->connect_ms = peer->timeout_ms;
    return lq_peer_move(peer, address, default_port, err);
}

void lq_peer_free(lq_peer *peer)
{
    lq_buf_free(&peer->label);
    lq_store_free(peer->store);
    OPENSSL_cleanse(&peer->session, sizeof peer->session);
}

int lq_peer_check(const lq_peer *peer, const lq_stream *stream, lq_error *err)
{
    return lq_stream_check(stream, err) < 0 ? lq_fail_prefix(err, "%s", peer->label.data) : 0;
}

static lq_stream *dial(const lq_peer *peer, lq_error *err)
{
    int fd = lq_address_connect(&peer->address, peer->connect_ms, err);
    lq_stream *stream = fd < 0 ? NULL : lq_stream_new(fd, peer->timeout_ms, err);

    if (stream)
        stream->timeout_setting = peer->timeout_setting;
    if (stream && peer->address.sock[0]) {
        lq_put_int(stream, SHARED_PORT_CONNECT);
        lq_put_string(stream, lq_str_of(peer->address.sock));
        lq_put_string(stream, LQ_STR("htq"));
        lq_put_int(stream, -1); /* no deadline */
        lq_put_int(stream, 0);  /* no more arguments */
        lq_put_end(stream);
        /* The socket is handed on while we make our key. */
        lq_stream_flush(stream);
    }
    return stream;
}

/* A session serves only the commands that the daemon listed: others may have stricter rules. */
static bool can_resume(const lq_session *session, const lq_request *request)
{
    char number[16];

    snprintf(number, sizeof number, "%d", request->command);
    return session->id && lq_now_ms() < session->ends_ms &&
           (session->authenticated || request->authentication != LQ_REQUIRED) &&
           lq_list_has(session->commands, lq_str_of(number));
}

static lq_stream *negotiate(lq_peer *peer, lq_request *request, lq_error *err)
{
    lq_stream *stream = dial(peer, err);

    peer->hung_up = request->declined = false;
    if (stream && lq_handshake(peer, stream, request, err) == 0)
        return stream;
    peer->hung_up = stream && stream->closed_by_peer;
    lq_stream_free(stream);
    return NULL;
}

static lq_stream *open_command(lq_peer *peer, lq_request *request, lq_error *err)
{
    lq_stream *stream;
    lq_error ignored;

    if (can_resume(&peer->session, request)) {
        int resumed =
            (stream = dial(peer, err)) ? lq_handshake_resume(peer, stream, request->command, err) : -1;

        if (resumed > 0)
            return stream;

        /* A daemon may also hang up on a session that it has dropped. */
        bool refused = resumed == 0 || (stream && stream->closed_by_peer);

        lq_stream_free(stream);
        if (!refused)
            return NULL;
        lq_trace("it no longer knows our session");
        peer->session.id = NULL;
    }
    do
        stream = negotiate(peer, request, err);
    while (!stream && request->declined);
    /* HTCondor 23 hangs up when authentication fails, even where it was only preferred. */
    if (!stream && request->may_go_anonymous) {
        request->authentication = LQ_NEVER;
        stream = negotiate(peer, request, &ignored);
    }
    return stream;
}

/* A daemon that was restarted usually has a new address. */
static lq_stream *open_wherever(lq_peer *peer, lq_request request, lq_error *err)
{
    lq_request first = request;
    lq_stream *stream = open_command(peer, &first, err);

    if (!stream && err->code == LQ_E_NETWORK && peer->find_again && peer->find_again(peer)) {
        lq_trace("the %s has moved to %s", peer->kind, peer->address_text);
        stream = open_command(peer, &request, err);
    }
    lq_buf_free(&first.reasons);
    lq_buf_free(&request.reasons);
    if (!stream)
        lq_cancel_check(err);
    return stream;
}

lq_stream *lq_peer_command(lq_peer *peer, int command, bool identify, lq_error *err)
{
    const lq_policy *policy = &peer->policy;
    lq_request request = { command, identify ? LQ_REQUIRED : policy->authentication, identify };
    lq_stream *stream = NULL;
    int64_t start = lq_now_ms();

    lq_trace("command %d to the %s at %s", command, peer->kind, peer->address_text);
    if (identify && policy->authentication == LQ_NEVER)
        lq_fail(err, LQ_E_DENIED, "this needs authentication, which SEC_CLIENT_AUTHENTICATION forbids");
    else if (policy->count == 0 && request.authentication == LQ_REQUIRED)
        lq_fail(err, LQ_E_DENIED,
                "cannot authenticate: no configured method (%s) is supported; set "
                "SEC_CLIENT_AUTHENTICATION_METHODS",
                policy->configured);
    else
        stream = open_wherever(peer, request, err);
    peer->opening_ms = lq_now_ms() - start;
    if (!stream)
        lq_fail_prefix(err, "%s", peer->label.data);
    return stream;
}
