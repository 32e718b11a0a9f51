/* The exchange that opens every command: policy, authentication, key, permission. */
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <stdlib.h>

#include "auth/keys.h"
#include "auth/peer.h"
#include "cedar/trace.h"
#include "cedar/wait.h"

enum { AUTHENTICATE = 60010, NONCE_SIZE = 33, SESSION_SECONDS = 60 };

/* Daemons fit their messages to this. HTCondor 23 crashes on a token from a client that names none. */
static const char version[] = "$CondorVersion: 23.9.6 2024-08-08 BuildID: htq $";

typedef struct {
    lq_peer *peer;
    lq_stream *stream;
    lq_request *request;
    const lq_ad *answer;
    lq_session session;
    const lq_method *method; /* the last that was run */
} handshake;

static const lq_ad *ask(lq_peer *peer, lq_stream *stream, int command, lq_buf *ad)
{
    lq_add_line(ad, "Command = %d", command);
    lq_add_line(ad, "RemoteVersion = \"%s\"", version);
    lq_add_line(ad, "CryptoMethods = \"AES\"");
    lq_stream_record(stream);
    lq_put_int(stream, AUTHENTICATE);
    lq_put_ad(stream, ad);
    lq_put_end(stream);

    const lq_ad *answer = lq_receive_ad(stream, peer->store);

    if (answer && lq_reply_text(answer, "RemoteVersion").len > 0)
        peer->version = lq_reply_text(answer, "RemoteVersion").ptr;
    return answer;
}

static bool says(const lq_ad *ad, const char *name, const char *value)
{
    return lq_is_word(lq_reply_text(ad, name), value);
}

int lq_handshake_resume(lq_peer *peer, lq_stream *stream, int command, lq_error *err)
{
    uint8_t nonce[NONCE_SIZE], text[LQ_BASE64_SIZE(NONCE_SIZE)];
    lq_buf ad = { 0 };

    if (RAND_bytes(nonce, sizeof nonce) != 1)
        return lq_fail(err, LQ_E_FAILED, "OpenSSL has no random numbers");
    EVP_EncodeBlock(text, nonce, sizeof nonce);
    lq_add_line(&ad, "UseSession = \"YES\"");
    lq_add_line(&ad, "ResumeResponse = true");
    lq_add_line(&ad, "Sid = \"%s\"", peer->session.id);
    lq_add_line(&ad, "Nonce = \"%s\"", text);

    const lq_ad *answer = ask(peer, stream, command, &ad);

    if (answer && !says(answer, "ReturnCode", "AUTHORIZED"))
        return 0;
    lq_stream_secure(stream, peer->session.key);
    if (answer)
        lq_trace("our session is resumed");
    return lq_stream_check(stream, err) < 0 ? lq_fail_prefix(err, "while resuming the session") : 1;
}

static lq_level protection(const lq_policy *policy)
{
    return policy->encryption > policy->integrity ? policy->encryption : policy->integrity;
}

static int propose(handshake *state, const char *point, lq_error *err)
{
    const lq_policy *policy = &state->peer->policy;
    lq_level wanted = policy->count > 0 ? state->request->authentication : LQ_NEVER;
    /* HTCondor 23 reads only the older attribute, and has no key without authentication. */
    lq_level for_key = wanted != LQ_NEVER && protection(policy) > wanted ? protection(policy) : wanted;
    lq_buf ad = { 0 };

    lq_buf_text(&ad, "AuthMethods = \"");
    for (size_t i = 0; i < policy->count; i++)
        lq_buf_printf(&ad, "%s%s", i > 0 ? "," : "", policy->methods[i]->name);
    lq_add_line(&ad, "\"");
    lq_add_line(&ad, "Authentication = \"%s\"", lq_level_name(for_key));
    lq_add_line(&ad, "AuthenticationNew = \"%s\"", lq_level_name(wanted));
    lq_add_line(&ad, "Encryption = \"%s\"", lq_level_name(policy->encryption));
    lq_add_line(&ad, "Integrity = \"%s\"", lq_level_name(policy->integrity));
    lq_add_line(&ad, "ECDHPublicKey = \"%s\"", point);
    lq_add_line(&ad, "NewSession = \"YES\"");
    lq_add_line(&ad, "Enact = \"NO\"");
    lq_add_line(&ad, "SessionDuration = \"%d\"", SESSION_SECONDS);
    lq_trace("we propose authentication %s, encryption %s, integrity %s, methods %s", lq_level_name(wanted),
             lq_level_name(policy->encryption), lq_level_name(policy->integrity), policy->configured);
    if ((state->answer = ask(state->peer, state->stream, state->request->command, &ad))) {
        lq_trace("%s answers authentication %s, methods %s",
                 lq_reply_text(state->answer, "RemoteVersion").ptr,
                 lq_reply_text(state->answer, "Authentication").ptr,
                 lq_reply_text(state->answer, "AuthMethodsList").ptr);
        return 0;
    }
    if (state->stream->closed_by_peer)
        return lq_fail(err, LQ_E_NETWORK,
                       "it closed the connection at the start of the handshake: it is not running, or its "
                       "security settings exclude ours (authentication %s, encryption %s, integrity %s, "
                       "methods %s)",
                       lq_level_name(wanted), lq_level_name(policy->encryption),
                       lq_level_name(policy->integrity), policy->configured);
    lq_stream_check(state->stream, err);
    return lq_fail_prefix(err, "at the start of the handshake");
}

static void note_failure(lq_request *request, const lq_method *method, const char *why)
{
    lq_trace("%s: %s", method->name, why);
    request->tried |= method->bit;
    lq_buf_printf(&request->reasons, "; %s: %s", method->name, why);
}

/* The daemon lists the methods that we have in common, in the order that it prefers. */
static const lq_method *next_method(const handshake *state)
{
    const lq_policy *policy = &state->peer->policy;

    for (lq_str rest = lq_reply_text(state->answer, "AuthMethodsList"), word;
         lq_str_next_item(&rest, ", ", &word);)
        for (size_t i = 0; i < policy->count; i++)
            if (!(state->request->tried & policy->methods[i]->bit) &&
                lq_list_has(lq_str_of(policy->methods[i]->spellings), word))
                return policy->methods[i];
    return NULL;
}

static void try_methods(handshake *state)
{
    lq_exchange exchange = { state->peer->config, state->stream, &state->peer->address, state->answer,
                             state->request->needs_name };
    lq_stream *stream = state->stream;
    lq_error why;

    while (!stream->failed && (state->method = next_method(state))) {
        lq_trace("trying %s", state->method->name);
        exchange.bit = state->method->bit;

        int rc = state->method->prove(&exchange, &why);

        /* A number follows success: whether a key for the older ciphers is coming. */
        if (rc == 0 && lq_receive_int(stream) != 0)
            lq_stream_fail(stream, LQ_E_NETWORK, "it wants a kind of key that is not supported");
        if (lq_stream_check(stream, &why) == 0 && rc == 0) {
            state->session.authenticated = true;
            return;
        }
        note_failure(state->request, state->method, why.message);
        if (lq_may_wait(&why) < 0)
            lq_stream_fail(stream, why.code, "%s", why.message);
    }
    state->request->declined = exchange.declined;
}

static int explain(const handshake *state, lq_error *err)
{
    const lq_policy *policy = &state->peer->policy;
    lq_buf *reasons = &state->request->reasons;
    size_t left_out = 0;

    for (size_t i = 0; i < policy->count; i++)
        if (!(state->request->tried & policy->methods[i]->bit))
            lq_buf_printf(reasons, "%s%s", left_out++ > 0 ? ", " : "; ", policy->methods[i]->name);
    if (left_out > 0)
        lq_buf_printf(reasons, ": it does not offer %s", left_out > 1 ? "those" : "that");
    if (left_out == policy->count)
        lq_buf_text(reasons, "; ask its administrator what to put in SEC_CLIENT_AUTHENTICATION_METHODS");
    return lq_fail(err, LQ_E_DENIED, "cannot authenticate: %s",
                   reasons->failed ? "out of memory" : lq_buf_cstr(reasons) + 2);
}

static int authenticate(handshake *state, lq_error *err)
{
    lq_stream *stream = state->stream;
    bool required = state->request->authentication == LQ_REQUIRED, daemon_requires = true;

    if (!says(state->answer, "Authentication", "YES"))
        return required ? lq_fail(err, LQ_E_DENIED, "it will not authenticate us, and that is required") : 0;
    try_methods(state);
    if (state->method && lq_stream_check(stream, err) < 0)
        return lq_fail_prefix(err, "while authenticating with %s", state->method->name);
    if (state->session.authenticated)
        return 0;
    lq_attr_bool(lq_ad_find(state->answer, "AuthRequired"), &daemon_requires);
    state->request->may_go_anonymous = !required && !daemon_requires;
    /* We offer nothing more, and it chooses nothing. */
    lq_send_int(stream, 0);
    if (!state->request->may_go_anonymous) {
        lq_stream_flush(stream);
        return explain(state, err);
    }
    lq_receive_int(stream);
    return 0;
}

/* Once both sides have offered a key the stream is encrypted, whatever the answer says about that. */
static int secure(handshake *state, EVP_PKEY *ours, lq_error *err)
{
    lq_str point = lq_reply_text(state->answer, "ECDHPublicKey");

    if (point.len == 0 && protection(&state->peer->policy) == LQ_REQUIRED)
        return lq_fail(err, LQ_E_DENIED, "it will not encrypt the connection, and that is required");
    if (point.len > 0 && !lq_key_agree(state->session.key, ours, point))
        return lq_fail(err, LQ_E_NETWORK, "cannot agree on a key with it");
    lq_stream_secure(state->stream, point.len > 0 ? state->session.key : NULL);
    return 0;
}

static void keep_session(handshake *state, const lq_ad *result)
{
    lq_session *session = &state->session;
    long seconds = strtol(lq_reply_text(state->answer, "SessionDuration").ptr, NULL, 10);

    session->id = lq_reply_text(result, "Sid").ptr;
    session->commands = lq_reply_text(result, "ValidCommands");
    session->ends_ms =
        lq_now_ms() + 1000 * (seconds >= 0 && seconds < SESSION_SECONDS ? seconds : SESSION_SECONDS);
    if (state->stream->sender.context && session->id[0] && !strpbrk(session->id, "\"\\"))
        state->peer->session = *session;
}

static int get_permission(handshake *state, lq_error *err)
{
    const lq_ad *result = lq_receive_ad(state->stream, state->peer->store);
    const char *method = state->session.authenticated ? state->method->name : "no method";

    if (!result && state->request->may_go_anonymous && state->stream->closed_by_peer)
        return explain(state, err);
    state->request->may_go_anonymous = false;
    if (lq_stream_check(state->stream, err) < 0) {
        /* This is all that it says to an identity that its map file lacks. */
        if (state->stream->closed_by_peer && state->session.authenticated && state->request->needs_name)
            return lq_fail_prefix(err, "after %s, which it may not have mapped to a user", method);
        return lq_fail_prefix(err, "at the end of the handshake");
    }

    const char *user = lq_reply_text(result, "User").ptr;

    user = user[0] ? user : "an unauthenticated user";
    lq_trace("%s: %s, by %s; the connection is %s", lq_reply_text(result, "ReturnCode").ptr, user, method,
             state->stream->sender.context ? "encrypted" : "not encrypted");
    if (!says(result, "ReturnCode", "AUTHORIZED"))
        return lq_fail(
            err, LQ_E_DENIED,
            "permission denied to %s (by %s); its ALLOW settings or a token's limits exclude this%s", user,
            method, lq_buf_cstr(&state->request->reasons));
    keep_session(state, result);
    return 0;
}

int lq_handshake(lq_peer *peer, lq_stream *stream, lq_request *request, lq_error *err)
{
    handshake state = { .peer = peer, .stream = stream, .request = request };
    char point[LQ_BASE64_SIZE(LQ_POINT_SIZE)];
    EVP_PKEY *ours = lq_key_offer(point);
    int rc = -1;

    lq_stream_defer(stream, lq_key_prepare, NULL);
    if (!ours)
        lq_fail(err, LQ_E_FAILED, "OpenSSL cannot make a P-256 key");
    else if (propose(&state, point, err) == 0 && authenticate(&state, err) == 0 &&
             secure(&state, ours, err) == 0)
        rc = get_permission(&state, err);
    EVP_PKEY_free(ours);
    OPENSSL_cleanse(state.session.key, LQ_KEY_SIZE);
    return rc;
}
