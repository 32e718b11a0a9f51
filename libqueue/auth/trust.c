/* A certificate must name the host, and lead to a CA or to an entry of HTCondor's known_hosts file. */
#include "auth/trust.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "auth/keys.h"
#include "auth/method.h"
#include "cedar/trace.h"

enum { MAX_FILE = 16 << 20 };

typedef struct {
    lq_config *config;
    const char *host;
    X509_STORE_CTX *offered;
    bool trusts_first_use;
    int fault; /* of the last verification */
    X509 *top; /* the certificate at which that stopped */
    lq_buf path, known_hosts;
} judgement;

bool lq_next_path(lq_str *list, lq_buf *path)
{
    lq_str item;

    path->len = 0;
    if (!lq_str_next_item(list, ",", &item))
        return false;
    lq_buf_str(path, lq_str_trim(item));
    lq_buf_cstr(path);
    return !path->failed;
}

int lq_fail_openssl(lq_error *err, const char *what, const char *object)
{
    unsigned long code = ERR_peek_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);

    ERR_clear_error();
    return lq_fail(err, LQ_E_DENIED, "cannot %s %s: %s", what, object,
                   reason ? reason : "no reason is given");
}

static int check_name(const judgement *state, lq_error *err)
{
    X509 *leaf = X509_STORE_CTX_get0_cert(state->offered);
    char subject[128];
    bool skip = false;

    if (lq_config_bool(state->config, "SSL_SKIP_HOST_CHECK", &skip, err) < 0)
        return -1;
    if (skip || X509_check_ip_asc(leaf, state->host, 0) == 1 ||
        (state->host[0] != '.' && /* which OpenSSL would take for any host of that domain */
         X509_check_host(leaf, state->host, 0, X509_CHECK_FLAG_ALWAYS_CHECK_SUBJECT, NULL) == 1))
        return 0;
    X509_NAME_oneline(X509_get_subject_name(leaf), subject, sizeof subject);
    return lq_fail(err, LQ_E_DENIED, "its certificate (%s) is not for the host %s", subject, state->host);
}

static bool verifies(judgement *state, X509_STORE *anchors, unsigned long flags)
{
    X509_STORE_CTX *run = X509_STORE_CTX_new();
    bool ok = false;

    state->fault = X509_V_ERR_OUT_OF_MEM;
    if (run &&
        X509_STORE_CTX_init(run, anchors, X509_STORE_CTX_get0_cert(state->offered),
                            X509_STORE_CTX_get0_untrusted(state->offered)) &&
        X509_VERIFY_PARAM_set1(X509_STORE_CTX_get0_param(run), X509_STORE_CTX_get0_param(state->offered))) {
        X509_STORE_CTX_set_flags(run, flags);
        ok = X509_verify_cert(run) == 1;
        state->fault = X509_STORE_CTX_get_error(run);
        X509_free(state->top);
        if ((state->top = X509_STORE_CTX_get_current_cert(run)))
            X509_up_ref(state->top);
    }
    X509_STORE_CTX_free(run);
    return ok;
}

static bool lacks_anchor(const judgement *state)
{
    return state->top && (state->fault == X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT ||
                          state->fault == X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN ||
                          state->fault == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT ||
                          state->fault == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY ||
                          state->fault == X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE);
}

/* Of several files, HTCondor takes the last that can be read. */
static int load_configured(lq_config *config, X509_STORE *anchors, lq_error *err)
{
    const char *files, *folder;
    lq_buf path = { 0 }, chosen = { 0 };
    int rc = 0;

    if (lq_config_string(config, "AUTH_SSL_CLIENT_CAFILE", &files, err) < 0 ||
        lq_config_string(config, "AUTH_SSL_CLIENT_CADIR", &folder, err) < 0)
        return -1;
    for (lq_str rest = lq_str_of(files ? files : ""); lq_next_path(&rest, &path);) {
        if (access(path.data, R_OK) != 0) {
            lq_trace("passing over %s: %s", path.data, strerror(errno));
            continue;
        }
        chosen.len = 0;
        lq_buf_str(&chosen, lq_buf_view(&path));
    }
    if (chosen.len > 0 && X509_STORE_load_file(anchors, lq_buf_cstr(&chosen)) != 1)
        rc = lq_fail_openssl(err, "read the CAs of", chosen.data);
    else if (folder && X509_STORE_load_path(anchors, folder) != 1)
        rc = lq_fail_openssl(err, "read the CAs of", folder);
    lq_buf_free(&path);
    lq_buf_free(&chosen);
    return rc;
}

/* 1 if a CA vouches for it, else 0 or -1. The system's CAs take long to read, so they come second. */
static int check_authorities(judgement *state, lq_error *err)
{
    X509_STORE *anchors = X509_STORE_new();
    bool use_system = true;
    int rc = anchors ? lq_config_bool(state->config, "AUTH_SSL_CLIENT_USE_DEFAULT_CAS", &use_system, err)
                     : lq_fail_memory(err);

    if (rc == 0 && (rc = load_configured(state->config, anchors, err)) == 0)
        rc = verifies(state, anchors, 0) ||
             (use_system && lacks_anchor(state) && X509_STORE_set_default_paths(anchors) == 1 &&
              verifies(state, anchors, 0));
    X509_STORE_free(anchors);
    return rc;
}

static int read_known_hosts(judgement *state, lq_error *err)
{
    if (lq_own_path(state->config, "SEC_KNOWN_HOSTS", "known_hosts", "SEC_SYSTEM_KNOWN_HOSTS", &state->path,
                    err) < 0)
        return -1;
    if (access(state->path.data, F_OK) != 0)
        return 0;
    return lq_buf_read_text(&state->known_hosts, state->path.data, MAX_FILE, err);
}

typedef struct {
    size_t line; /* of the host's first entry for SSL; 0 if it has none */
    bool refuses;
    bool seen; /* it has an entry for some method */
    lq_str certificate;
} entry;

/* Lines are `[!]HOST METHOD DETAIL`. */
static entry find_entry(judgement *state)
{
    entry found = { 0 };
    size_t number = 0;

    for (lq_str rest = lq_buf_view(&state->known_hosts), line; lq_str_next_line(&rest, &line);) {
        lq_str host, method, detail;

        number++;
        if (!lq_str_next_item(&line, " \t", &host) || !lq_str_next_item(&line, " \t", &method) ||
            !lq_str_next_item(&line, " \t", &detail) ||
            !lq_is_word(lq_str_from(host, host.ptr[0] == '!'), state->host))
            continue;
        if (lq_is_word(method, "SSL"))
            return (entry){ number, host.ptr[0] == '!', true, detail };
        found.seen = true;
    }
    return found;
}

/* Add a line, unless the file has it. False if that cannot be done. */
static bool record(judgement *state, const char *mark, lq_str detail)
{
    lq_str text = lq_buf_view(&state->known_hosts);
    char *slash = strrchr(state->path.data, '/');
    lq_buf line = { 0 };

    lq_buf_printf(&line, "\n%s%s SSL %.*s\n", mark, state->host, LQ_STR_ARG(detail));

    bool done = !line.failed && memmem(text.ptr, text.len, line.data + 1, line.len - 2);

    if (!done && !line.failed) {
        lq_str added = lq_str_from(lq_buf_view(&line), text.len == 0 || text.ptr[text.len - 1] == '\n');

        if (slash) {
            *slash = '\0';
            mkdir(state->path.data, S_IRWXU);
            *slash = '/';
        }

        int fd = open(state->path.data, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);

        done = fd >= 0 && write(fd, added.ptr, added.len) == (ssize_t)added.len;
        done = fd >= 0 && close(fd) == 0 && done;
    }
    lq_buf_free(&line);
    return done;
}

static void encode(lq_buf *out, X509 *certificate)
{
    uint8_t *der = NULL;
    int len = i2d_X509(certificate, &der);

    if (len > 0 && lq_buf_reserve(out, LQ_BASE64_SIZE((size_t)len)))
        out->len = (size_t)EVP_EncodeBlock((uint8_t *)out->data, der, len);
    else
        out->failed = true;
    OPENSSL_free(der);
}

static int refuse(const judgement *state, lq_error *err)
{
    return lq_fail(err, LQ_E_DENIED, "its certificate is not valid: %s",
                   X509_verify_cert_error_string(state->fault));
}

/* The entry stands in for a CA. Signatures and dates are still checked. */
static int check_below_top(judgement *state, lq_error *err)
{
    X509_STORE *anchors = X509_STORE_new();
    bool ok = anchors && X509_STORE_add_cert(anchors, state->top) == 1 &&
              verifies(state, anchors, X509_V_FLAG_PARTIAL_CHAIN);

    X509_STORE_free(anchors);
    return ok ? 0 : refuse(state, err);
}

/* We never prompt. The entry is left as a comment, which does not keep HTCondor's tools from asking. */
static int refuse_stranger(judgement *state, lq_str encoded, lq_error *err)
{
    uint8_t digest[EVP_MAX_MD_SIZE];
    char fingerprint[3 * EVP_MAX_MD_SIZE] = "";
    unsigned len;

    if (X509_digest(state->top, EVP_sha256(), digest, &len) == 1)
        OPENSSL_buf2hexstr_ex(fingerprint, sizeof fingerprint, NULL, digest, len, ':');
    if (!record(state, "#", encoded))
        return lq_fail(err, LQ_E_DENIED, "its certificate is from an unknown CA; set AUTH_SSL_CLIENT_CAFILE");
    return lq_fail(err, LQ_E_DENIED,
                   "its certificate is from an unknown CA; set AUTH_SSL_CLIENT_CAFILE or, if its "
                   "administrator confirms the SHA-256 fingerprint %s, remove the # before %s in %s",
                   fingerprint, state->host, state->path.data);
}

static int check_known_hosts(judgement *state, lq_str encoded, lq_error *err)
{
    entry known = find_entry(state);
    const char *path = state->path.data;

    if (known.line > 0 && (known.refuses || !lq_str_equal(known.certificate, encoded)))
        return lq_fail(err, LQ_E_DENIED, "its certificate is from an unknown CA, and %s, line %zu %s", path,
                       known.line,
                       known.refuses ? "refuses the host with a !" : "lists another for the host");
    if (known.line == 0 && (known.seen || !state->trusts_first_use))
        return refuse_stranger(state, encoded, err);
    if (check_below_top(state, err) < 0)
        return -1;
    if (known.line == 0 && !record(state, "", encoded))
        return lq_fail(err, LQ_E_DENIED, "cannot add its certificate to %s", path);
    lq_trace("%s vouches for the certificate of %s", path, state->host);
    return 0;
}

static int judge(judgement *state, lq_error *err)
{
    lq_buf encoded = { 0 };
    int vouched;

    if (lq_config_bool(state->config, "BOOTSTRAP_SSL_SERVER_TRUST", &state->trusts_first_use, err) < 0 ||
        check_name(state, err) < 0 || (vouched = check_authorities(state, err)) < 0)
        return -1;
    if (vouched) {
        lq_trace("a CA vouches for the certificate of %s", state->host);
        /* So that a stranger who comes later is not taken for a first use. */
        if (state->trusts_first_use && read_known_hosts(state, err) == 0)
            record(state, "", LQ_STR("@trusted"));
        return 0;
    }
    if (!lacks_anchor(state))
        return refuse(state, err);
    encode(&encoded, state->top);

    int rc = lq_buf_check(&encoded, err) < 0 || read_known_hosts(state, err) < 0
                 ? -1
                 : check_known_hosts(state, lq_buf_view(&encoded), err);

    lq_buf_free(&encoded);
    return rc;
}

int lq_trust_check(lq_config *config, const char *host, X509_STORE_CTX *offered, lq_error *err)
{
    judgement state = { .config = config, .host = host, .offered = offered };
    int rc = judge(&state, err);

    X509_free(state.top);
    lq_buf_free(&state.path);
    lq_buf_free(&state.known_hosts);
    ERR_clear_error();
    return rc;
}
