/* The exchange that opens every command: policy, authentication, key, permission. */
#include <openssl/evp.h>
#include <openssl/rand.h>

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
    lq_buf reasons; /* why each method failed */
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
    if ((state->answer = ask(state->peer, state->stream, state->request->command, &ad)))
        return 0;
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

/* Run the daemon's choices until one works or none is left. False if we had none in common to start with. */
static bool try_methods(handshake *state)
{
    const lq_policy *policy = &state->peer->policy;
    const lq_exchange exchange = { state->peer->config, state->stream, state->peer->address.sock,
                                   state->answer };
    lq_str common = lq_reply_text(state->answer, "AuthMethodsList");
    int64_t left = 0;
    lq_error why;

    for (size_t i = 0; i < policy->count; i++)
        if (lq_list_has(common, lq_str_of(policy->methods[i]->name)))
            left |= policy->methods[i]->bit;
        else
            lq_buf_printf(&state->reasons, "; %s: it does not offer that", policy->methods[i]->name);

    bool in_common = left != 0;

    while (!state->session.authenticated) {
        lq_send_int(state->stream, left);

        int64_t chosen = lq_receive_int(state->stream);
        size_t i = 0;

        while (i < policy->count && policy->methods[i]->bit != (chosen & left ? chosen : 0))
            i++;
        if (i == policy->count)
            break;
        left &= ~chosen;
        state->session.authenticated = policy->methods[i]->prove(&exchange, &why) == 0;
        if (!state->session.authenticated)
            lq_buf_printf(&state->reasons, "; %s: %s", policy->methods[i]->name, why.message);
    }
    return in_common;
}

static int explain(handshake *state, lq_error *err)
{
    return lq_fail(err, LQ_E_DENIED, "cannot authenticate: %s",
                   state->reasons.len > 2 ? lq_buf_cstr(&state->reasons) + 2 : "it chose no method of ours");
}

static int authenticate(handshake *state, lq_error *err)
{
    lq_stream *stream = state->stream;
    bool required = state->request->authentication == LQ_REQUIRED, daemon_requires = true;

    if (!says(state->answer, "Authentication", "YES"))
        return required ? lq_fail(err, LQ_E_DENIED, "it will not authenticate us, and that is required") : 0;

    bool in_common = try_methods(state);

    if (state->session.authenticated && lq_receive_int(stream) != 0)
        lq_stream_fail(stream, LQ_E_NETWORK, "it wants a kind of key that is not supported");
    /* With no method in common it hangs up. */
    if ((in_common || !stream->closed_by_peer) && lq_stream_check(stream, err) < 0)
        return lq_fail_prefix(err, "while authenticating");
    if (state->session.authenticated)
        return 0;
    lq_attr_bool(lq_ad_find(state->answer, "AuthRequired"), &daemon_requires);
    state->request->may_go_anonymous = !required && !daemon_requires;
    return state->request->may_go_anonymous ? 0 : explain(state, err);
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

static int get_permission(handshake *state, lq_error *err)
{
    const lq_ad *result = lq_receive_ad(state->stream, state->peer->store);

    if (!result && state->request->may_go_anonymous)
        return explain(state, err);
    if (lq_stream_check(state->stream, err) < 0)
        return lq_fail_prefix(err, "at the end of the handshake");
    state->request->may_go_anonymous = false;
    if (!says(result, "ReturnCode", "AUTHORIZED")) {
        lq_str user = lq_reply_text(result, "User");

        return lq_fail(err, LQ_E_DENIED, "permission denied to %s%s",
                       user.len > 0 ? user.ptr : "an unauthenticated user",
                       state->session.authenticated ? "" : lq_buf_cstr(&state->reasons));
    }
    state->session.id = lq_reply_text(result, "Sid").ptr;
    state->session.ends_ms = lq_now_ms() + SESSION_SECONDS * 1000;
    state->session.commands = lq_reply_text(result, "ValidCommands");
    if (state->stream->sender.context && state->session.id[0] && !strpbrk(state->session.id, "\"\\"))
        state->peer->session = state->session;
    return 0;
}

int lq_handshake(lq_peer *peer, lq_stream *stream, lq_request *request, lq_error *err)
{
    handshake state = { .peer = peer, .stream = stream, .request = request };
    char point[LQ_BASE64_SIZE(LQ_POINT_SIZE)];
    EVP_PKEY *ours = lq_key_offer(point);
    int rc = -1;

    if (!ours)
        lq_fail(err, LQ_E_FAILED, "OpenSSL cannot make a P-256 key");
    else if (propose(&state, point, err) == 0 && authenticate(&state, err) == 0 &&
             secure(&state, ours, err) == 0)
        rc = get_permission(&state, err);
    EVP_PKEY_free(ours);
    OPENSSL_cleanse(state.session.key, LQ_KEY_SIZE);
    lq_buf_free(&state.reasons);
    return rc;
}
