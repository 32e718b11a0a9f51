/*
 * A connection that carries messages of typed values.
 *
 * Failure is sticky: after the first one nothing more is sent, every value reads as zero or empty, and
 * lq_stream_check gives the cause. Messages are buffered until a reply is awaited or enough have gathered.
 */
#ifndef CEDAR_STREAM_H
#define CEDAR_STREAM_H

#include "cedar/cipher.h"
#include "queue/classad.h"

/* Also of all the lines of an ad, and of what is skipped at the end of a message. */
enum { LQ_MAX_STRING = 64 << 20 };

typedef struct {
    int fd, timeout_ms;
    const char *timeout_setting; /* for the message */
    bool failed;
    bool closed_by_peer; /* which is how daemons often say no */
    lq_error error;

    lq_buf message; /* being composed */
    lq_buf out;     /* packets to send */
    lq_cipher sender;

    lq_buf in;      /* packets received */
    size_t at, end; /* the unread text of the current packet */
    size_t next;    /* where the next packet starts */
    bool last;      /* the current packet ends its message */
    size_t packets; /* of that message, so far */
    lq_buf joined;  /* a value that straddled packets */
    lq_attrs lines; /* of the ad being read */
    lq_cipher receiver;

    bool recording;
    lq_buf sent, received;

    void (*chore)(void *context);
    void *chore_context;

    size_t bytes_out, bytes_in, turns; /* for the trace */
    bool spoke_last;
} lq_stream;

/* Takes the socket, even on failure. No wait for the peer lasts longer than `timeout_ms`. */
lq_stream *lq_stream_new(int fd, int timeout_ms, lq_error *err);
void lq_stream_free(lq_stream *stream);
/* Send what is left and wait for the peer to close, so that it is sure to have read it. */
void lq_stream_finish(lq_stream *stream);

void lq_stream_fail(lq_stream *stream, lq_code code, const char *format, ...) LQ_PRINTF(3, 4);
void lq_stream_flush(lq_stream *stream);
/* Leave work for after the next send, while the peer is busy; or for when the stream is freed. */
void lq_stream_defer(lq_stream *stream, void (*chore)(void *context), void *context);

static inline int lq_stream_check(const lq_stream *stream, lq_error *err)
{
    if (stream->failed)
        *err = stream->error;
    return stream->failed ? -1 : 0;
}

/* Keep the packets from here on, for lq_stream_secure. */
void lq_stream_record(lq_stream *stream);
/* End the handshake between two messages, and encrypt the rest unless `key` is NULL. */
void lq_stream_secure(lq_stream *stream, const uint8_t *key);

void lq_put_bytes(lq_stream *stream, const void *bytes, size_t len);
void lq_put_int(lq_stream *stream, int64_t value);
void lq_put_string(lq_stream *stream, lq_str text);
/* An ad is put together with lq_add_line, one `Name = value` at a time. lq_put_ad frees it. */
void lq_add_line(lq_buf *ad, const char *format, ...) LQ_PRINTF(2, 3);
void lq_put_ad(lq_stream *stream, lq_buf *ad);
void lq_put_end(lq_stream *stream);

/* Text is lent until the next call on the stream. lq_get_bytes gives NULL on failure. */
const char *lq_get_bytes(lq_stream *stream, size_t len);
int64_t lq_get_int(lq_stream *stream);
/* NUL-terminated. */
lq_str lq_get_string(lq_stream *stream);
/* NULL on failure. */
const lq_ad *lq_get_ad(lq_stream *stream, lq_store *store);
/* Skip what is left of the message. */
void lq_get_end(lq_stream *stream);
/* Fail if anything is left. After a list, that would mean that a damaged byte had been taken for its end. */
void lq_get_exact_end(lq_stream *stream);

/* A whole message of one integer. */
void lq_send_int(lq_stream *stream, int64_t value);
int64_t lq_receive_int(lq_stream *stream);
/* A whole message of one ad. */
const lq_ad *lq_receive_ad(lq_stream *stream, lq_store *store);

/* The value of a string attribute of a daemon's reply, NUL-terminated; empty if there is none. */
lq_str lq_reply_text(const lq_ad *reply, const char *name);

/* For values.c: move on to the message's next packet. */
bool lq_stream_next_packet(lq_stream *stream);

#endif
