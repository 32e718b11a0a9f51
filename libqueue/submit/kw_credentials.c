/* Proxies and tokens. The schedd reads them itself; the job only says where they are. */
#include <errno.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdlib.h>
#include <unistd.h>

#include "submit/build.h"

/* A proxy lasts as long as the shortest-lived certificate of its chain. */
static void check_proxy(lq_builder *b, const lq_given *about, const char *path)
{
    lq_given least = lq_given_setting(b, "CRED_MIN_TIME_LEFT");
    time_t needed = b->time + lq_given_int(b, &least, 0);
    BIO *file = BIO_new_file(path, "r");
    size_t count = 0;

    if (!file)
        lq_refuse(b, about, "cannot read the proxy %s: %s", path, strerror(errno));
    for (X509 *certificate; file && (certificate = PEM_read_bio_X509(file, NULL, NULL, NULL)); count++) {
        if (ASN1_TIME_cmp_time_t(X509_get0_notAfter(certificate), needed) < 0)
            lq_refuse(b, about, "the proxy %s has expired, or is about to", path);
        X509_free(certificate);
    }
    if (count == 0)
        lq_refuse(b, about, "%s holds no certificate", path);
    BIO_free(file);
    ERR_clear_error();
}

void lq_step_proxy(lq_builder *b)
{
    lq_given given = lq_given_for(b, "x509userproxy");

    if (lq_keyword_is_true(b, "use_x509userproxy") && !given.text.ptr) {
        const char *usual = getenv("X509_USER_PROXY");

        given = lq_about(b, "use_x509userproxy");
        given.text = usual ? lq_str_of(usual) : lq_build_format(b, "/tmp/x509up_u%u", geteuid());
    }
    if (!given.text.ptr)
        return;

    lq_str path = lq_job_path(b, given.text);

    if (!lq_str_equal(path, lq_job_string(b, "x509userproxy")))
        check_proxy(b, &given, path.ptr);
    lq_set_string(b, "x509userproxy", path);
}

void lq_step_scitokens(lq_builder *b)
{
    lq_given use = lq_given_for(b, "use_scitokens"), file = lq_given_for(b, "scitokens_file");
    const char *usual = getenv("BEARER_TOKEN_FILE");
    bool automatic = lq_is_word(use.text, "auto");

    if (!automatic && !lq_given_bool(b, &use, file.text.ptr != NULL))
        return;
    if (!file.text.ptr && usual && *usual)
        file.text = lq_str_of(usual);
    if (!file.text.ptr && !automatic)
        lq_refuse(b, &use, "it needs scitokens_file, or BEARER_TOKEN_FILE in the environment");
    lq_set_given(b, "ScitokensFile", LQ_FORM_PATH, &file);
}

/* For a key SERVICE_oauth_permissions_HANDLE or the like, what follows the last fixed word. */
static bool oauth_suffix(lq_str key, lq_str service, lq_str *suffix)
{
    static const char *const words[] = { "_oauth_permissions", "_oauth_resource", "_oauth_options" };

    for (size_t i = 0; lq_str_has_caseprefix(key, service) && i < LQ_COUNT(words); i++) {
        if (lq_str_has_caseprefix(lq_str_from(key, service.len), lq_str_of(words[i]))) {
            *suffix = lq_str_from(key, service.len + strlen(words[i]));
            return true;
        }
    }
    return false;
}

static void add_token(lq_builder *b, lq_strs *tokens, lq_str name)
{
    if (!lq_strs_has(tokens, name, true))
        lq_strs_add(b, tokens, name);
}

static void add_tokens_of(lq_builder *b, lq_strs *tokens, lq_str service)
{
    bool any = false;
    lq_str suffix;

    for (size_t i = 0; i < b->lines.count; i++) {
        lq_definition *line = b->lines.items[i];

        if (!oauth_suffix(line->key, service, &suffix))
            continue;
        any = line->used = true;
        add_token(b, tokens,
                  lq_build_format(b, "%.*s%s%.*s", (int)service.len, line->key.ptr, suffix.len > 0 ? "*" : "",
                                  LQ_STR_ARG(lq_str_from(suffix, suffix.len > 0))));
    }
    if (!any)
        add_token(b, tokens, service);
}

void lq_step_oauth(lq_builder *b)
{
    /* With any of these, condor_submit stores a credential for every job. */
    static const char *const producers[] = { "SEC_CREDENTIAL_PRODUCER",
                                             "SUBMIT_ADD_LOCAL_CREDMON_PROVIDER_NAMES",
                                             "LOCAL_CREDMON_PROVIDER_NAMES", "LOCAL_CREDMON_PROVIDER_NAME",
                                             "CLIENT_CREDMON_PROVIDER_NAMES" };
    lq_strs services = lq_strs_split(b, lq_given_for(b, "use_oauth_services").text, "," LQ_SPACES),
            tokens = { 0 };

    for (size_t i = 0; i < LQ_COUNT(producers); i++)
        if (lq_given_setting(b, producers[i]).text.ptr &&
            (i == 0 || (b->release >= LQ_RELEASE(24, 5) &&
                        lq_site_allows(b, "SUBMIT_ADD_LOCAL_CREDMON_PROVIDERS", true))))
            b->unsupported = "credentials that this site makes for every job";
    for (size_t i = 0; i < services.count; i++)
        add_tokens_of(b, &tokens, services.items[i]);
    if (tokens.count == 0)
        return;
    lq_strs_sort(&tokens);
    lq_set_string(b, "OAuthServicesNeeded", lq_strs_join(b, &tokens, ","));
    b->unsupported = "OAuth services";
}
