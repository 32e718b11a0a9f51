/* Integers, strings and ads inside messages. */
#include <endian.h>

#include "cedar/stream.h"

enum { MAX_LINES = 1 << 20 };

void lq_put_bytes(lq_stream *stream, const void *bytes, size_t len)
{
    lq_buf_add(&stream->message, bytes, len);
}

void lq_put_int(lq_stream *stream, int64_t value)
{
    uint64_t bytes = htobe64((uint64_t)value);

    lq_put_bytes(stream, &bytes, sizeof bytes);
}

void lq_put_string(lq_stream *stream, lq_str text)
{
    if (stream->sender.context)
        lq_put_int(stream, (int64_t)text.len + 1);
    lq_buf_str(&stream->message, text);
    lq_buf_char(&stream->message, '\0');
}

void lq_add_line(lq_buf *ad, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    lq_buf_vprintf(ad, format, args);
    va_end(args);
    lq_buf_char(ad, '\0');
}

void lq_put_ad(lq_stream *stream, lq_buf *ad)
{
    size_t len = ad->failed ? 0 : ad->len;
    int64_t count = 0;

    stream->message.failed |= ad->failed;
    for (size_t i = 0; i < len; i++)
        count += ad->data[i] == '\0';
    lq_put_int(stream, count);
    for (size_t at = 0; at < len; at += strlen(ad->data + at) + 1)
        lq_put_string(stream, lq_str_of(ad->data + at));
    /* Two type names that are no longer used. */
    lq_put_string(stream, LQ_STR(""));
    lq_put_string(stream, LQ_STR(""));
    lq_buf_free(ad);
}

/* Copy a value together from several packets: `len` bytes, or fewer if it ends at a NUL. */
static const char *join(lq_stream *stream, size_t len, bool ends_at_nul)
{
    lq_buf *joined = &stream->joined;

    joined->len = 0;
    while (joined->len < len && !joined->failed) {
        if (stream->at == stream->end && !lq_stream_next_packet(stream))
            return NULL;

        const char *text = stream->in.data + stream->at;
        size_t here = stream->end - stream->at;
        const char *nul = ends_at_nul ? memchr(text, '\0', here) : NULL;

        if (nul)
            len = joined->len + (size_t)(nul - text) + 1;
        if (here > len - joined->len)
            here = len - joined->len;
        lq_buf_add(joined, text, here);
        stream->at += here;
    }
    if (joined->failed)
        lq_stream_fail(stream, LQ_E_MEMORY, "out of memory");
    return stream->failed ? NULL : joined->data;
}

static inline const char *take(lq_stream *stream, size_t len)
{
    if (len > stream->end - stream->at)
        return join(stream, len, false);
    stream->at += len;
    return stream->in.data + stream->at - len;
}

static inline int64_t take_int(lq_stream *stream)
{
    const char *bytes = take(stream, sizeof(uint64_t));
    uint64_t value = 0;

    if (bytes)
        memcpy(&value, bytes, sizeof value);
    return (int64_t)be64toh(value);
}

static inline lq_str take_string(lq_stream *stream)
{
    const char *text = NULL, *nul;
    size_t size;

    if (stream->receiver.context) {
        int64_t stated = take_int(stream);

        size = (size_t)stated;
        if (stated > 0 && stated <= LQ_MAX_STRING)
            text = take(stream, size);
    } else if (stream->at < stream->end &&
               (nul = memchr(stream->in.data + stream->at, '\0', stream->end - stream->at))) {
        size = (size_t)(nul - stream->in.data) - stream->at + 1;
        text = take(stream, size);
    } else {
        text = join(stream, LQ_MAX_STRING, true);
        size = stream->joined.len;
    }
    if (text && text[size - 1] == '\0')
        return (lq_str){ text, size - 1 };
    lq_stream_fail(stream, LQ_E_NETWORK, "it sent a string that is malformed or over %d MB",
                   LQ_MAX_STRING >> 20);
    return LQ_STR("");
}

const char *lq_get_bytes(lq_stream *stream, size_t len)
{
    return take(stream, len);
}

int64_t lq_get_int(lq_stream *stream)
{
    return take_int(stream);
}

lq_str lq_get_string(lq_stream *stream)
{
    return take_string(stream);
}

const lq_ad *lq_get_ad(lq_stream *stream, lq_store *store)
{
    int64_t count = take_int(stream);
    const lq_ad *ad = NULL;
    lq_error err;
    size_t size = 0;
    bool ok = true;

    if (count < 0 || count > MAX_LINES)
        lq_stream_fail(stream, LQ_E_NETWORK, "it sent an ad of %lld attributes", (long long)count);
    stream->lines.count = 0;
    for (int64_t i = 0; i < count && ok && !stream->failed; i++) {
        lq_str line = take_string(stream);

        /* The mark before a private attribute. */
        if (line.len == 3 && memcmp(line.ptr, "ZKM", 3) == 0)
            line = take_string(stream);
        if ((size += line.len) > LQ_MAX_STRING)
            lq_stream_fail(stream, LQ_E_NETWORK, "it sent an ad of over %d MB", LQ_MAX_STRING >> 20);

        const lq_attr *attr = lq_attr_from_line(store, line, &err);

        ok = attr && (LQ_PUSH(&stream->lines, attr) || lq_fail_memory(&err) == 0);
    }
    if (ok && !stream->failed) {
        lq_get_string(stream);
        lq_get_string(stream);
        ad = lq_ad_new(store, stream->lines.items, stream->lines.count, &err);
    }
    if (!ad && !stream->failed)
        lq_stream_fail(stream, err.code == LQ_E_MEMORY ? LQ_E_MEMORY : LQ_E_NETWORK,
                       "cannot read an ad that it sent: %s", err.message);
    return stream->failed ? NULL : ad;
}

void lq_send_int(lq_stream *stream, int64_t value)
{
    lq_put_int(stream, value);
    lq_put_end(stream);
}

int64_t lq_receive_int(lq_stream *stream)
{
    int64_t value = lq_get_int(stream);

    lq_get_end(stream);
    return value;
}

const lq_ad *lq_receive_ad(lq_stream *stream, lq_store *store)
{
    const lq_ad *ad = lq_get_ad(stream, store);

    lq_get_exact_end(stream);
    return stream->failed ? NULL : ad;
}

lq_str lq_reply_text(const lq_ad *reply, const char *name)
{
    lq_str text = LQ_STR("");

    lq_attr_string(lq_ad_find(reply, name), &text);
    return text;
}
