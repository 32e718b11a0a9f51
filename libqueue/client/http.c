#include "client/http.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cedar/trace.h"
#include "cedar/wait.h"
#include "util/library.h"

enum { MAX_BODY = 1 << 30, MAX_REDIRECTS = 5, QUOTED = 200, SLICE_MS = 50 };
/* A REST server says nothing until it has read the whole queue. */
enum { CONNECT_SECONDS = 20, SILENT_SECONDS = 120, TOTAL_SECONDS = 600 };

/* clang-format off */
#define FUNCTIONS(X) \
    X(curl_easy_init) X(curl_easy_setopt) X(curl_easy_getinfo) X(curl_easy_strerror) X(curl_easy_cleanup) \
    X(curl_multi_init) X(curl_multi_add_handle) X(curl_multi_perform) X(curl_multi_poll) \
    X(curl_multi_info_read) X(curl_multi_remove_handle) X(curl_multi_cleanup)
/* clang-format on */

typedef struct {
    struct {
        FUNCTIONS(LQ_FUNCTION)
    } api;
    CURL *easy;
    CURLM *multi;
    int fd, write_errno;
    size_t size;
    char reason[CURL_ERROR_SIZE];
} transfer;

/* The parentheses keep libcurl's macro of that name out of it. */
#define SET(state, option, value) (((state)->api.curl_easy_setopt)((state)->easy, option, value) == CURLE_OK)

/* The size is counted here as well, after decompression and where the server announces none. */
static size_t keep(const char *bytes, size_t one, size_t len, void *argument)
{
    transfer *state = argument;

    (void)one;
    if ((state->size += len) > MAX_BODY)
        return 0;
    errno = ENOSPC;
    if (write(state->fd, bytes, len) == (ssize_t)len)
        return len;
    state->write_errno = errno;
    return 0;
}

static bool limit_schemes(transfer *state, bool secure)
{
#if LIBCURL_VERSION_NUM >= 0x075500
    return SET(state, CURLOPT_PROTOCOLS_STR, secure ? "https" : "http,https");
#else
    return SET(state, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTPS | (secure ? 0 : CURLPROTO_HTTP)));
#endif
}

/* The curl program reads these variables; the library does not. */
static bool name_authorities(transfer *state)
{
    const char *file = getenv("CURL_CA_BUNDLE") ? getenv("CURL_CA_BUNDLE") : getenv("SSL_CERT_FILE");
    const char *folder = getenv("SSL_CERT_DIR");

    return (!file || SET(state, CURLOPT_CAINFO, file)) && (!folder || SET(state, CURLOPT_CAPATH, folder));
}

static bool configure(transfer *state, const char *url)
{
#if LIBCURL_VERSION_NUM >= 0x075700
    /* Giving up must not wait for a look-up. */
    (void)SET(state, CURLOPT_QUICK_EXIT, 1L);
#endif
    return SET(state, CURLOPT_ERRORBUFFER, state->reason) && SET(state, CURLOPT_URL, url) &&
           limit_schemes(state, lq_str_has_caseprefix(lq_str_of(url), LQ_STR("https:"))) &&
           name_authorities(state) && SET(state, CURLOPT_FOLLOWLOCATION, 1L) &&
           SET(state, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS) &&
           SET(state, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS) &&
           SET(state, CURLOPT_LOW_SPEED_LIMIT, 1L) &&
           SET(state, CURLOPT_LOW_SPEED_TIME, (long)SILENT_SECONDS) &&
           SET(state, CURLOPT_TIMEOUT, (long)TOTAL_SECONDS) &&
           SET(state, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)MAX_BODY) &&
           SET(state, CURLOPT_ACCEPT_ENCODING, "") && SET(state, CURLOPT_USERAGENT, "htq/" HTQ_VERSION) &&
           SET(state, CURLOPT_WRITEFUNCTION, keep) && SET(state, CURLOPT_WRITEDATA, state);
}

/* A REST server explains a refusal in its body. */
static int check_status(transfer *state, lq_error *err)
{
    char body[QUOTED + 1] = "";
    long status = 0;

    (state->api.curl_easy_getinfo)(state->easy, CURLINFO_RESPONSE_CODE, &status);
    lq_trace("HTTP status %ld, %zu bytes", status, state->size);
    if (status == 200)
        return 0;
    if (pread(state->fd, body, QUOTED, 0) <= 0 || body[0] != '{')
        body[0] = '\0';

    lq_str words = lq_str_trim(lq_str_of(body));

    return lq_fail(err, status == 401 || status == 403 ? LQ_E_DENIED : LQ_E_NETWORK,
                   "the server answered with status %ld%s%.*s", status, words.len > 0 ? ": " : "",
                   LQ_STR_ARG(words));
}

static int conclude(transfer *state, CURLcode result, lq_error *err)
{
    if (state->size > MAX_BODY || result == CURLE_FILESIZE_EXCEEDED)
        return lq_fail(err, LQ_E_INPUT, "it is longer than the limit of %d MiB", MAX_BODY >> 20);
    if (state->write_errno)
        return lq_fail(err, LQ_E_FAILED, "cannot keep it: %s", strerror(state->write_errno));
    if (result != CURLE_OK)
        return lq_fail(err, result == CURLE_URL_MALFORMAT ? LQ_E_INPUT : LQ_E_NETWORK, "%s",
                       state->reason[0] ? state->reason : state->api.curl_easy_strerror(result));
    return check_status(state, err);
}

static int run(transfer *state, lq_error *err)
{
    const CURLMsg *ending;
    int running = 1;

    while (state->api.curl_multi_perform(state->multi, &running) == CURLM_OK && running > 0) {
        if (lq_may_wait(err) < 0)
            return -1;
        state->api.curl_multi_poll(state->multi, NULL, 0, SLICE_MS, NULL);
    }
    ending = state->api.curl_multi_info_read(state->multi, &running);
    return ending ? conclude(state, ending->data.result, err) : lq_fail_memory(err);
}

int lq_http_get(const char *url, lq_error *err)
{
    transfer state = { 0 };
    int rc = -1;

    if (lq_library_load("libcurl.so.4", FUNCTIONS(LQ_FUNCTION_NAME), &state.api, err) < 0)
        return -1;
    if ((state.fd = memfd_create("download", MFD_CLOEXEC)) < 0)
        return lq_fail(err, LQ_E_FAILED, "cannot keep it: %s", strerror(errno));
    if ((state.easy = state.api.curl_easy_init()) && (state.multi = state.api.curl_multi_init()) &&
        configure(&state, url) && state.api.curl_multi_add_handle(state.multi, state.easy) == CURLM_OK) {
        rc = run(&state, err);
        state.api.curl_multi_remove_handle(state.multi, state.easy);
    } else {
        lq_fail(err, LQ_E_FAILED, "libcurl cannot be set up; it may be older than the one we were built for");
    }
    state.api.curl_easy_cleanup(state.easy);
    state.api.curl_multi_cleanup(state.multi);
    if (rc == 0 && lseek(state.fd, 0, SEEK_SET) == 0)
        return state.fd;
    close(state.fd);
    return -1;
}
