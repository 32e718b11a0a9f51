/* Packets: cutting messages into them, and moving them through the socket. */
#include "cedar/stream.h"

#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "cedar/trace.h"
#include "cedar/wait.h"

enum {
    SEND_SIZE = 32 << 10, /* of our packets, and of a backlog worth sending */
    READ_SIZE = 128 << 10,
    LONG_REPLY = 64, /* packets */
    GATHER_NANOSECONDS = 300000,
    MAX_PACKET = 1 << 20,
    MAX_HANDSHAKE = 1 << 20,
    MAX_UNREAD = 256 << 20
};

lq_stream *lq_stream_new(int fd, int timeout_ms, lq_error *err)
{
    lq_stream *stream = calloc(1, sizeof *stream);

    if (!stream) {
        close(fd);
        lq_fail_memory(err);
        return NULL;
    }
    stream->fd = fd;
    stream->timeout_ms = timeout_ms;
    stream->timeout_setting = "Q_QUERY_TIMEOUT";
    return stream;
}

static void do_chore(lq_stream *stream)
{
    if (stream->chore)
        stream->chore(stream->chore_context);
    stream->chore = NULL;
}

void lq_stream_defer(lq_stream *stream, void (*chore)(void *context), void *context)
{
    do_chore(stream);
    stream->chore = chore;
    stream->chore_context = context;
}

void lq_stream_free(lq_stream *stream)
{
    if (!stream)
        return;
    do_chore(stream);

    lq_buf *buffers[] = { &stream->message, &stream->out,  &stream->in,
                          &stream->joined,  &stream->sent, &stream->received };

    lq_trace("closing, after %zu bytes out, %zu bytes in and %zu round trips", stream->bytes_out,
             stream->bytes_in, stream->turns);
    close(stream->fd);
    for (size_t i = 0; i < LQ_COUNT(buffers); i++)
        lq_buf_free(buffers[i]);
    lq_cipher_free(&stream->sender);
    lq_cipher_free(&stream->receiver);
    free(stream->lines.items);
    free(stream);
}

void lq_stream_fail(lq_stream *stream, lq_code code, const char *format, ...)
{
    va_list args;

    if (stream->failed)
        return;
    stream->failed = true;
    stream->at = stream->end;
    stream->error.code = code;
    va_start(args, format);
    vsnprintf(stream->error.message, sizeof stream->error.message, format, args);
    va_end(args);
}

/* After a send or a receive that moved nothing. */
static void note_stall(lq_stream *stream, int cause)
{
    if (cause == EAGAIN || cause == EINTR)
        return;
    stream->closed_by_peer = cause == ECONNRESET || cause == EPIPE;
    lq_stream_fail(stream, LQ_E_NETWORK, "%s",
                   stream->closed_by_peer ? "it closed the connection" : strerror(cause));
}

static int wait_for(lq_stream *stream, short events)
{
    struct pollfd watched = { stream->fd, events, 0 };
    lq_error why;
    int ready = lq_wait(&watched, 1, stream->timeout_ms, &why);

    if (ready < 0)
        lq_stream_fail(stream, why.code, "%s", why.message);
    else if (ready == 0)
        lq_stream_fail(stream, LQ_E_NETWORK, "no answer in %g seconds (%s)", stream->timeout_ms / 1000.0,
                       stream->timeout_setting);
    return ready > 0 ? watched.revents : 0;
}

/* Take in whatever has arrived. */
static void receive(lq_stream *stream)
{
    lq_buf *in = &stream->in;

    if (stream->at == stream->end && stream->next > 0) {
        memmove(in->data, in->data + stream->next, in->len - stream->next);
        in->len -= stream->next;
        stream->at = stream->end = stream->next = 0;
    }
    if (in->len > MAX_UNREAD) {
        lq_stream_fail(stream, LQ_E_NETWORK, "it sent far more than was asked for");
    } else if (!lq_buf_reserve(in, READ_SIZE)) {
        lq_stream_fail(stream, LQ_E_MEMORY, "out of memory");
    } else {
        ssize_t got = recv(stream->fd, in->data + in->len, READ_SIZE, MSG_DONTWAIT);

        if (got <= 0) {
            note_stall(stream, got == 0 ? ECONNRESET : errno);
            return;
        }
        in->len += (size_t)got;
        stream->bytes_in += (size_t)got;
        stream->turns += stream->spoke_last;
        stream->spoke_last = false;
    }
}

void lq_stream_flush(lq_stream *stream)
{
    lq_buf *out = &stream->out;

    for (size_t done = 0; done < out->len && !stream->failed;) {
        ssize_t sent = send(stream->fd, out->data + done, out->len - done, MSG_DONTWAIT | MSG_NOSIGNAL);

        if (sent > 0) {
            done += (size_t)sent;
            stream->bytes_out += (size_t)sent;
            stream->spoke_last = true;
            continue;
        }
        note_stall(stream, errno);
        /* The peer may have stopped reading because its replies have nowhere to go. */
        if (!stream->failed && wait_for(stream, POLLIN | POLLOUT) & POLLIN)
            receive(stream);
    }
    if (out->len > 0)
        do_chore(stream);
    out->len = 0;
}

void lq_stream_finish(lq_stream *stream)
{
    lq_stream_flush(stream);
    shutdown(stream->fd, SHUT_WR);
    while (!stream->failed && wait_for(stream, POLLIN))
        receive(stream);
}

static void add_packet(lq_stream *stream, const char *text, size_t len, bool last)
{
    size_t lead = lq_cipher_lead(&stream->sender);
    size_t body = lead + len + lq_cipher_trail(&stream->sender);
    uint32_t size = htobe32((uint32_t)body);

    if (!lq_buf_reserve(&stream->out, LQ_HEADER_SIZE + body)) {
        lq_stream_fail(stream, LQ_E_MEMORY, "out of memory");
        return;
    }

    uint8_t *packet = (uint8_t *)stream->out.data + stream->out.len;

    packet[0] = last;
    memcpy(packet + 1, &size, sizeof size);
    memcpy(packet + LQ_HEADER_SIZE + lead, text, len);
    stream->out.len += LQ_HEADER_SIZE + body;
    if (stream->recording)
        lq_buf_add(&stream->sent, packet, LQ_HEADER_SIZE + body);
    if (stream->sender.context && !lq_cipher_seal(&stream->sender, packet, len))
        lq_stream_fail(stream, LQ_E_FAILED, "cannot encrypt");
}

void lq_put_end(lq_stream *stream)
{
    lq_buf *message = &stream->message;

    if (message->failed)
        lq_stream_fail(stream, LQ_E_MEMORY, "out of memory");
    for (size_t done = 0; done < message->len && !stream->failed; done += SEND_SIZE) {
        size_t left = message->len - done;

        add_packet(stream, message->data + done, left < SEND_SIZE ? left : SEND_SIZE, left <= SEND_SIZE);
    }
    message->len = 0;
    if (stream->out.len >= SEND_SIZE)
        lq_stream_flush(stream);
}

/*
 * A long reply comes in thousands of small packets. Waking us for each is paid for by the daemon, which is
 * the slower side, so let some gather.
 */
static int wait_for_packets(lq_stream *stream)
{
    if (stream->packets > LONG_REPLY && stream->in.len < READ_SIZE)
        nanosleep(&(struct timespec){ .tv_nsec = GATHER_NANOSECONDS }, NULL);
    return wait_for(stream, POLLIN);
}

/* The next packet, once `size` bytes of it are here. */
static uint8_t *await(lq_stream *stream, size_t size)
{
    while (!stream->failed && stream->in.len - stream->next < size) {
        lq_stream_flush(stream);
        if (!stream->failed && stream->in.len - stream->next < size && wait_for_packets(stream))
            receive(stream);
    }
    return stream->failed ? NULL : (uint8_t *)stream->in.data + stream->next;
}

bool lq_stream_next_packet(lq_stream *stream)
{
    size_t lead = lq_cipher_lead(&stream->receiver), extra = lead + lq_cipher_trail(&stream->receiver);
    uint32_t body;

    stream->at = stream->end;
    if (stream->last)
        lq_stream_fail(stream, LQ_E_NETWORK, "its message ends too soon");

    uint8_t *packet = await(stream, LQ_HEADER_SIZE);

    if (!packet)
        return false;
    memcpy(&body, packet + 1, sizeof body);
    body = be32toh(body);
    if (packet[0] > 1 || body > MAX_PACKET + extra || body < extra + !packet[0] ||
        stream->received.len > MAX_HANDSHAKE)
        lq_stream_fail(stream, LQ_E_NETWORK, "its answer is not in HTCondor's protocol");
    if (!(packet = await(stream, LQ_HEADER_SIZE + (size_t)body)))
        return false;
    if (stream->recording)
        lq_buf_add(&stream->received, packet, LQ_HEADER_SIZE + (size_t)body);
    if (stream->receiver.context && !lq_cipher_open(&stream->receiver, packet, body - extra)) {
        lq_stream_fail(stream, LQ_E_NETWORK, "its answer was damaged or altered on the way");
        return false;
    }
    stream->last = packet[0];
    stream->packets = stream->last ? 0 : stream->packets + 1;
    stream->at = stream->next + LQ_HEADER_SIZE + lead;
    stream->end = stream->at + body - extra;
    stream->next += LQ_HEADER_SIZE + (size_t)body;
    return true;
}

void lq_get_end(lq_stream *stream)
{
    for (size_t skipped = 0; !stream->last && lq_stream_next_packet(stream);)
        if ((skipped += stream->end - stream->at) > LQ_MAX_STRING)
            lq_stream_fail(stream, LQ_E_NETWORK, "it sent far more than was asked for");
    stream->at = stream->end;
    stream->last = false;
}

void lq_get_exact_end(lq_stream *stream)
{
    /* Only the last packet may be empty. */
    if (stream->at == stream->end && !stream->last)
        lq_stream_next_packet(stream);
    if (stream->at < stream->end)
        lq_stream_fail(stream, LQ_E_NETWORK, "its message goes on past its end");
    lq_get_end(stream);
}

void lq_stream_record(lq_stream *stream)
{
    stream->recording = true;
}

void lq_stream_secure(lq_stream *stream, const uint8_t *key)
{
    lq_str sent = lq_buf_view(&stream->sent), received = lq_buf_view(&stream->received);

    if (stream->sent.failed || stream->received.failed)
        lq_stream_fail(stream, LQ_E_MEMORY, "out of memory");
    else if (key && !(lq_cipher_start(&stream->sender, true, key, sent, received) &&
                      lq_cipher_start(&stream->receiver, false, key, received, sent)))
        lq_stream_fail(stream, LQ_E_FAILED, "OpenSSL cannot start AES-256-GCM");
    stream->recording = false;
    stream->received.len = 0;
}
