/* IDTOKENS: each side shows that it knows the token's signature, which is never sent. */
#include <openssl/evp.h>
#include <openssl/rand.h>

#include "auth/keys.h"
#include "auth/method.h"
#include "auth/tokenfile.h"
#include "cedar/trace.h"

enum { NONCE_SIZE = 256, PROOF_SIZE = 20 };

typedef struct {
    lq_token token;
    uint8_t key[LQ_KEY_SIZE];
    uint8_t nonce[NONCE_SIZE];
} secrets;

typedef struct {
    int64_t status;
    lq_buf subject, server, our_nonce, nonce, proof;
} challenge;

static void put_name(lq_stream *stream, lq_str name)
{
    lq_put_int(stream, (int64_t)name.len);
    lq_put_string(stream, name);
}

static void get_name(lq_stream *stream, lq_buf *name)
{
    lq_get_int(stream);
    lq_buf_str(name, lq_get_string(stream));
}

static void get_challenge(lq_stream *stream, challenge *got)
{
    got->status = lq_get_int(stream);
    if (got->status == 0) {
        get_name(stream, &got->subject);
        get_name(stream, &got->server);
        lq_get_block(stream, &got->our_nonce);
        lq_get_block(stream, &got->nonce);
        lq_get_block(stream, &got->proof);
    }
    lq_get_end(stream);
}

/* The daemon's proof covers its name and our nonce as well. */
static bool make_proof(uint8_t proof[PROOF_SIZE], secrets *ours, challenge *got, bool of_daemon)
{
    lq_buf text = { 0 };

    lq_buf_str(&text, lq_buf_view(&ours->token.subject));
    if (of_daemon)
        lq_buf_printf(&text, " %s", lq_buf_cstr(&got->server));
    lq_buf_char(&text, '\0');
    lq_buf_add(&text, ours->nonce, of_daemon ? NONCE_SIZE : 0);
    lq_buf_str(&text, lq_buf_view(&got->nonce));

    bool ok = !text.failed && EVP_Q_mac(NULL, "HMAC", NULL, "SHA1", NULL, ours->key, LQ_KEY_SIZE,
                                        (uint8_t *)text.data, text.len, proof, PROOF_SIZE, NULL);

    lq_buf_free(&text);
    return ok;
}

static int answer(uint8_t proof[PROOF_SIZE], secrets *ours, challenge *got, lq_error *err)
{
    const char *file = lq_buf_cstr(&ours->token.file);

    if (got->status != 0)
        return lq_fail(err, LQ_E_DENIED, "it does not accept the token in %s", file);
    if (!make_proof(proof, ours, got, true))
        return lq_fail(err, LQ_E_FAILED, "OpenSSL cannot compute HMAC-SHA1");
    if (got->nonce.len != NONCE_SIZE || got->proof.len != PROOF_SIZE ||
        CRYPTO_memcmp(proof, got->proof.data, PROOF_SIZE) != 0)
        return lq_fail(err, LQ_E_DENIED, "it does not hold the key that signed the token in %s", file);
    return make_proof(proof, ours, got, false) ? 0 : lq_fail_memory(err);
}

static int prepare(secrets *ours, const lq_exchange *exchange, lq_error *err)
{
    lq_token *token = &ours->token;

    if (lq_token_find(token, exchange->config, lq_reply_text(exchange->policy, "TrustDomain"),
                      lq_reply_text(exchange->policy, "IssuerKeys"), err) < 0)
        return -1;
    if (!lq_token_key(ours->key, lq_buf_view(&token->body), lq_buf_view(&token->signature)) ||
        RAND_bytes(ours->nonce, NONCE_SIZE) != 1)
        return lq_fail(err, LQ_E_FAILED, "OpenSSL cannot derive the token's key");
    return 0;
}

static int converse(lq_exchange *exchange, secrets *ours, challenge *got, lq_error *err)
{
    lq_stream *stream = exchange->stream;
    uint8_t proof[PROOF_SIZE] = { 0 };

    lq_trace("using the token of %s in %s", lq_buf_cstr(&ours->token.subject),
             lq_buf_cstr(&ours->token.file));
    lq_method_offer(exchange);
    lq_put_int(stream, 0);
    put_name(stream, lq_buf_view(&ours->token.subject));
    lq_put_string(stream, lq_buf_view(&ours->token.body));
    lq_put_block(stream, ours->nonce, NONCE_SIZE);
    lq_put_end(stream);
    if (lq_method_confirm(exchange, err) < 0)
        return -1;
    get_challenge(stream, got);

    int rc = lq_stream_check(stream, err) < 0 ? -1 : answer(proof, ours, got, err);

    /* After a failure the message keeps its shape, with empty fields. */
    lq_put_int(stream, rc);
    put_name(stream, rc < 0 ? LQ_STR("") : lq_buf_view(&ours->token.subject));
    lq_put_block(stream, got->nonce.data, rc < 0 ? 0 : NONCE_SIZE);
    lq_put_block(stream, proof, rc < 0 ? 0 : PROOF_SIZE);
    lq_put_end(stream);
    return rc;
}

int lq_prove_token(lq_exchange *exchange, lq_error *err)
{
    secrets ours = { 0 };
    challenge got = { 0 };
    int rc = prepare(&ours, exchange, err) < 0 ? -1 : converse(exchange, &ours, &got, err);
    lq_buf *fields[] = { &got.subject, &got.server, &got.our_nonce, &got.nonce, &got.proof };

    for (size_t i = 0; i < LQ_COUNT(fields); i++)
        lq_buf_free(fields[i]);
    lq_token_free(&ours.token);
    OPENSSL_cleanse(ours.key, sizeof ours.key);
    return rc;
}
