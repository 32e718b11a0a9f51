/*
 * SSL and SCITOKENS: a TLS handshake whose records travel in our messages, turn by turn. SSL may show a
 * certificate of ours; SCITOKENS sends a bearer token once the daemon's certificate has been believed.
 */
#include <endian.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdlib.h>
#include <unistd.h>

#include "auth/keys.h"
#include "auth/method.h"
#include "auth/tokenfile.h"
#include "auth/trust.h"
#include "cedar/trace.h"
#include "util/library.h"

enum { READY = 0, SENDING = 1, RECEIVING = 2, QUITTING = 3, HOLDING = 4 };
enum { MAX_TURNS = 16, SECRET_SIZE = 256 };

/* clang-format off */
#define FUNCTIONS(X) \
    X(TLS_client_method) X(SSL_CTX_new) X(SSL_CTX_free) X(SSL_CTX_set_options) X(SSL_CTX_set_cipher_list) \
    X(SSL_CTX_set_verify) X(SSL_CTX_set_cert_verify_callback) X(SSL_CTX_set_default_passwd_cb_userdata) \
    X(SSL_CTX_use_certificate_chain_file) X(SSL_CTX_use_PrivateKey_file) X(SSL_new) X(SSL_free) \
    X(SSL_set_bio) X(SSL_connect) X(SSL_get_error) X(SSL_read) X(SSL_write)
/* clang-format on */

typedef struct {
    struct {
        FUNCTIONS(LQ_FUNCTION)
    } api;
    lq_exchange *exchange;
    SSL_CTX *context;
    SSL *ssl;
    BIO *in, *out;
    bool has_certificate;
    enum { UNSEEN, BELIEVED, REFUSED } theirs;
    lq_error refusal;
} tunnel;

static int verify(X509_STORE_CTX *offered, void *argument)
{
    tunnel *tls = argument;
    int rc = lq_trust_check(tls->exchange->config, lq_method_host(tls->exchange), offered, &tls->refusal);

    tls->theirs = rc == 0 ? BELIEVED : REFUSED;
    X509_STORE_CTX_set_error(offered, rc == 0 ? X509_V_OK : X509_V_ERR_CERT_REJECTED);
    return rc == 0;
}

static int make_context(tunnel *tls, lq_error *err)
{
    static char no_passphrase[] = "";
    const char *ciphers;

    if (lq_config_string(tls->exchange->config, "AUTH_SSL_CIPHERLIST", &ciphers, err) < 0 ||
        lq_library_load("libssl.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION), FUNCTIONS(LQ_FUNCTION_NAME),
                        &tls->api, err) < 0)
        return -1;
    ERR_clear_error();
    if (!(tls->context = tls->api.SSL_CTX_new(tls->api.TLS_client_method())))
        return lq_fail_openssl(err, "start", "TLS");
    tls->api.SSL_CTX_set_options(tls->context, SSL_OP_NO_SSLv3 | SSL_OP_NO_TLSv1 | SSL_OP_NO_TLSv1_1);
    tls->api.SSL_CTX_set_verify(tls->context, SSL_VERIFY_PEER, NULL);
    tls->api.SSL_CTX_set_cert_verify_callback(tls->context, verify, tls);
    /* Otherwise OpenSSL would prompt for one. */
    tls->api.SSL_CTX_set_default_passwd_cb_userdata(tls->context, no_passphrase);
    if (ciphers && tls->api.SSL_CTX_set_cipher_list(tls->context, ciphers) != 1)
        return lq_fail_openssl(err, "use", "AUTH_SSL_CIPHERLIST");
    return 0;
}

static int use_pair(tunnel *tls, const char *certificate, const char *key, lq_error *err)
{
    if (access(certificate, R_OK) != 0 || access(key, R_OK) != 0) {
        lq_trace("passing over %s or %s, which cannot be read", certificate, key);
        return 0;
    }
    if (tls->api.SSL_CTX_use_certificate_chain_file(tls->context, certificate) != 1)
        return lq_fail_openssl(err, "use the certificate", certificate);
    if (tls->api.SSL_CTX_use_PrivateKey_file(tls->context, key, SSL_FILETYPE_PEM) != 1)
        return lq_fail_openssl(err, "use (with no passphrase) the key", key);
    lq_trace("our certificate is %s", certificate);
    tls->has_certificate = true;
    return 0;
}

static int load_certificate(tunnel *tls, lq_error *err)
{
    lq_config *config = tls->exchange->config;
    const char *certificates, *keys;
    bool use_proxy = false, required = false;
    lq_buf certificate = { 0 }, key = { 0 };
    int rc = 0;

    if (lq_config_bool(config, "AUTH_SSL_USE_CLIENT_PROXY_ENV_VAR", &use_proxy, err) < 0 ||
        lq_config_bool(config, "AUTH_SSL_REQUIRE_CLIENT_CERTIFICATE", &required, err) < 0 ||
        lq_config_string(config, "AUTH_SSL_CLIENT_CERTFILE", &certificates, err) < 0 ||
        lq_config_string(config, "AUTH_SSL_CLIENT_KEYFILE", &keys, err) < 0)
        return -1;
    if (use_proxy && getenv("X509_USER_PROXY"))
        certificates = keys = getenv("X509_USER_PROXY");

    lq_str left[] = { lq_str_of(certificates ? certificates : ""), lq_str_of(keys ? keys : "") };

    while (rc == 0 && lq_next_path(&left[0], &certificate) && lq_next_path(&left[1], &key))
        rc = use_pair(tls, certificate.data, key.data, err);
    lq_buf_free(&certificate);
    lq_buf_free(&key);
    if (rc == 0 && !tls->has_certificate && (required || tls->exchange->needs_name))
        return lq_fail(err, LQ_E_DENIED,
                       "AUTH_SSL_CLIENT_CERTFILE and _KEYFILE name no certificate of yours");
    return rc;
}

static int make_connection(tunnel *tls, lq_error *err)
{
    tls->in = BIO_new(BIO_s_mem());
    tls->out = BIO_new(BIO_s_mem());
    if (!tls->in || !tls->out || !(tls->ssl = tls->api.SSL_new(tls->context))) {
        BIO_free(tls->in);
        BIO_free(tls->out);
        return lq_fail_memory(err);
    }
    tls->api.SSL_set_bio(tls->ssl, tls->in, tls->out);
    return 0;
}

static void speak(tunnel *tls, int status)
{
    lq_stream *stream = tls->exchange->stream;
    char *records;
    long len = BIO_get_mem_data(tls->out, &records);

    lq_put_int(stream, status);
    lq_put_block(stream, records, (size_t)len);
    lq_put_end(stream);
    (void)BIO_reset(tls->out);
}

/* The daemon's status. Any failure reads as QUITTING. */
static int hear(tunnel *tls)
{
    lq_stream *stream = tls->exchange->stream;
    int64_t status = lq_get_int(stream);
    lq_buf records = { 0 };

    lq_get_block(stream, &records);
    lq_get_end(stream);
    if (records.len > 0 && BIO_write(tls->in, records.data, (int)records.len) != (int)records.len)
        lq_stream_fail(stream, LQ_E_MEMORY, "out of memory");
    lq_buf_free(&records);
    return stream->failed || status < SENDING || status > HOLDING ? QUITTING : (int)status;
}

static int advance(tunnel *tls)
{
    int result = tls->api.SSL_connect(tls->ssl);

    /* A cipher without certificates would end the handshake with nothing checked. */
    if (result == 1)
        return tls->theirs == BELIEVED ? HOLDING : QUITTING;
    return tls->api.SSL_get_error(tls->ssl, result) == SSL_ERROR_WANT_READ ? RECEIVING : QUITTING;
}

static int refused_by_daemon(const tunnel *tls, lq_error *err)
{
    return lq_fail(err, LQ_E_DENIED, "%s",
                   tls->has_certificate
                       ? "it refused our certificate, which may have expired or be from a CA "
                         "that it does not know"
                       : "it broke off TLS, and may want a certificate from us");
}

static int shake_hands(tunnel *tls, lq_error *err)
{
    int ours = RECEIVING, theirs = RECEIVING;

    for (int turn = 0; ours != HOLDING || theirs != HOLDING; turn++) {
        if (turn % 2 == 0)
            speak(tls, ours = turn < MAX_TURNS ? advance(tls) : QUITTING);
        else if ((theirs = hear(tls)) == QUITTING)
            return refused_by_daemon(tls, err);
        if (ours == QUITTING && tls->theirs != REFUSED)
            return lq_fail_openssl(err, "agree on", "TLS");
        if (ours == QUITTING) {
            *err = tls->refusal;
            return -1;
        }
    }
    return 0;
}

/* The daemon ends by sending a key that only the older ciphers use. */
static int open_tunnel(tunnel *tls, lq_error *err)
{
    lq_stream *stream = tls->exchange->stream;
    uint8_t secret[SECRET_SIZE];

    if (make_connection(tls, err) < 0)
        return -1;
    lq_method_offer(tls->exchange);
    lq_send_int(stream, READY);
    if (lq_method_confirm(tls->exchange, err) < 0)
        return -1;
    if (lq_receive_int(stream) != READY)
        return lq_fail(err, LQ_E_DENIED, "it cannot load its own certificate");
    if (shake_hands(tls, err) < 0)
        return -1;
    if (hear(tls) == QUITTING)
        return refused_by_daemon(tls, err);

    bool ok = tls->api.SSL_read(tls->ssl, secret, sizeof secret) > 0;

    speak(tls, ok ? HOLDING : QUITTING);
    return ok ? 0 : lq_fail_openssl(err, "read from", "TLS");
}

static void close_tunnel(tunnel *tls)
{
    if (tls->context) {
        tls->api.SSL_free(tls->ssl);
        tls->api.SSL_CTX_free(tls->context);
    }
}

int lq_prove_ssl(lq_exchange *exchange, lq_error *err)
{
    tunnel tls = { .exchange = exchange };
    int rc = make_context(&tls, err) < 0 || load_certificate(&tls, err) < 0 ? -1 : open_tunnel(&tls, err);

    close_tunnel(&tls);
    return rc;
}

static int send_token(tunnel *tls, lq_token *token, lq_error *err)
{
    uint32_t len = htobe32((uint32_t)token->signature.len);
    lq_buf record = { 0 };

    lq_buf_reserve(&record, sizeof len + token->signature.len);
    lq_buf_add(&record, &len, sizeof len);
    lq_buf_str(&record, lq_buf_view(&token->signature));

    bool ok = !record.failed && tls->api.SSL_write(tls->ssl, record.data, (int)record.len) > 0;

    lq_secret_free(&record);
    speak(tls, ok ? HOLDING : QUITTING);
    if (!ok)
        return lq_fail_openssl(err, "write to", "TLS");
    if (hear(tls) != HOLDING)
        return lq_fail(err, LQ_E_DENIED,
                       "it refused the token in %s; check the issuer and audience, and that it maps them",
                       lq_buf_cstr(&token->file));
    return 0;
}

int lq_prove_scitoken(lq_exchange *exchange, lq_error *err)
{
    tunnel tls = { .exchange = exchange };
    lq_token token = { 0 };
    int rc = lq_bearer_token_find(&token, exchange->config, err) < 0 || make_context(&tls, err) < 0 ||
                     open_tunnel(&tls, err) < 0
                 ? -1
                 : send_token(&tls, &token, err);

    close_tunnel(&tls);
    lq_token_free(&token);
    return rc;
}
