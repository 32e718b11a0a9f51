/* What the methods share, and the two that prove nothing. */
#include "auth/method.h"

#include <unistd.h>

#include "config/builtin.h"

enum { MAX_BLOCK = 1 << 20 };

/* With one method on offer the choice is known, so the method need not wait for it. */
void lq_method_offer(lq_exchange *exchange)
{
    lq_send_int(exchange->stream, exchange->bit);
}

int lq_method_confirm(lq_exchange *exchange, lq_error *err)
{
    lq_stream *stream = exchange->stream;

    if (lq_receive_int(stream) != exchange->bit && !stream->failed) {
        exchange->declined = true;
        lq_stream_fail(stream, LQ_E_DENIED, "it offers that but cannot run it");
    }
    return lq_stream_check(stream, err);
}

const char *lq_method_host(const lq_exchange *exchange)
{
    return exchange->address->alias[0] ? exchange->address->alias : exchange->address->endpoints->host;
}

void lq_put_block(lq_stream *stream, const void *bytes, size_t len)
{
    lq_put_int(stream, (int64_t)len);
    lq_put_bytes(stream, bytes, len);
}

void lq_get_block(lq_stream *stream, lq_buf *block)
{
    int64_t len = lq_get_int(stream);
    const char *bytes = len > 0 && len <= MAX_BLOCK ? lq_get_bytes(stream, (size_t)len) : NULL;

    if (bytes)
        lq_buf_add(block, bytes, (size_t)len);
    else if (len != 0)
        lq_stream_fail(stream, LQ_E_NETWORK, "its answer is not in HTCondor's protocol");
    if (block->failed)
        lq_stream_fail(stream, LQ_E_MEMORY, "out of memory");
}

int lq_own_path(lq_config *config, const char *setting, const char *entry, const char *system_setting,
                lq_buf *path, lq_error *err)
{
    const char *given;

    if (lq_config_string(config, setting, &given, err) < 0)
        return -1;
    if (!given && geteuid() != 0)
        lq_detect_home_of(NULL, path);
    if (path->len > 0)
        lq_buf_printf(path, "/.condor/%s", entry);
    else if (!given && lq_config_string(config, system_setting, &given, err) < 0)
        return -1;
    else if (!given)
        return lq_fail(err, LQ_E_DENIED, "%s is not set", setting);
    else
        lq_buf_text(path, given);
    lq_buf_cstr(path);
    return lq_buf_check(path, err);
}

static int hear_verdict(lq_exchange *exchange, lq_error *err)
{
    if (lq_method_confirm(exchange, err) < 0)
        return -1;
    return lq_receive_int(exchange->stream) == 1 ? 0 : lq_fail(err, LQ_E_DENIED, "it refused");
}

int lq_prove_anonymous(lq_exchange *exchange, lq_error *err)
{
    if (exchange->needs_name)
        return lq_fail(err, LQ_E_DENIED, "this needs a user's name");
    lq_method_offer(exchange);
    return hear_verdict(exchange, err);
}

int lq_prove_claim(lq_exchange *exchange, lq_error *err)
{
    const char *user, *domain = NULL;
    bool with_domain = true;
    lq_buf claim = { 0 };

    if (lq_config_string(exchange->config, "SEC_CLAIMTOBE_USER", &user, err) < 0 ||
        (!user && lq_config_string(exchange->config, "USERNAME", &user, err) < 0) ||
        lq_config_bool(exchange->config, "SEC_CLAIMTOBE_INCLUDE_DOMAIN", &with_domain, err) < 0 ||
        (with_domain && lq_config_string(exchange->config, "UID_DOMAIN", &domain, err) < 0))
        return -1;
    if (!user)
        return lq_fail(err, LQ_E_DENIED, "your account has no name; set SEC_CLAIMTOBE_USER");
    lq_buf_printf(&claim, "%s%s%s", user, domain ? "@" : "", domain ? domain : "");

    int rc = lq_buf_check(&claim, err);

    if (rc == 0) {
        lq_method_offer(exchange);
        lq_put_int(exchange->stream, 1);
        lq_put_string(exchange->stream, lq_buf_view(&claim));
        lq_put_end(exchange->stream);
        rc = hear_verdict(exchange, err);
    }
    lq_buf_free(&claim);
    return rc;
}
