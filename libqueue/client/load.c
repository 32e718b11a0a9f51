/* Ads from a file or a URL. */
#include "cedar/trace.h"
#include "classad/reader.h"
#include "client/http.h"
#include "queue/pool.h"

/* A URL for messages, without the parts that may hold a password or a token. */
static void print_url(lq_buf *out, const char *url)
{
    const char *host = strstr(url, "//") + 2, *at = memrchr(host, '@', strcspn(host, "/?#"));

    lq_buf_add(out, url, (size_t)(host - url));
    host = at ? at + 1 : host;
    lq_buf_add(out, host, strcspn(host, "?#"));
}

int lq_ads_load(lq_store *store, const char *source, lq_form form, lq_value_hook *hook, lq_ads *ads,
                lq_error *err)
{
    lq_buf name = { 0 };

    if (!lq_str_has_caseprefix(lq_str_of(source), LQ_STR("http://")) &&
        !lq_str_has_caseprefix(lq_str_of(source), LQ_STR("https://")))
        return lq_ads_read(store, source, form, hook, ads, err);
    print_url(&name, source);
    lq_trace("fetching %s", lq_buf_cstr(&name));

    const lq_text_file file = { .name = lq_buf_cstr(&name), .fd = lq_http_get(source, err) };
    int rc = file.fd < 0 ? lq_fail_prefix(err, "cannot fetch %s", file.name)
                         : lq_ads_read_open(store, &file, form, hook, ads, err);

    lq_buf_free(&name);
    return rc;
}
