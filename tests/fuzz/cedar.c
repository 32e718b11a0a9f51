/* What comes from daemons: addresses, packets, and the values and ads in them. */
#include <endian.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cedar/address.h"
#include "cedar/stream.h"
#include "fuzz/fuzz.h"

enum { END_OF_MESSAGE = 0xfe, MOST_BYTES = 32 << 10 };

static const uint8_t key[LQ_KEY_SIZE] = { 1 };

void fuzz_address(lq_str input, lq_store *store)
{
    lq_address address;
    lq_error err = { 0 };
    lq_buf text = { 0 };

    (void)store;
    for (int lan = 0; lan <= 1; lan++) {
        if (!fuzz_accepted(lq_address_parse(&address, input, lan ? 0 : 9618, lan ? "lan" : NULL, &err), &err))
            continue;
        REQUIRE(address.count >= 1 && address.count <= LQ_MAX_ENDPOINTS);
        REQUIRE(memchr(address.sock, '\0', LQ_HOST_SIZE) && memchr(address.alias, '\0', LQ_HOST_SIZE));
        for (size_t i = 0; i < address.count; i++) {
            REQUIRE(memchr(address.endpoints[i].host, '\0', LQ_HOST_SIZE) && address.endpoints[i].port > 0);
            lq_endpoint_print(&text, &address.endpoints[i]);
        }
    }
    lq_buf_free(&text);
}

/* Cut the bytes into packets of at most `size`, as a daemon that holds the key would. */
static void frame(lq_buf *out, lq_str bytes, size_t size, lq_cipher *cipher)
{
    while (bytes.len > 0 && out->len < MOST_BYTES) {
        size_t len = bytes.len < size ? bytes.len : size, start = out->len;
        const char *end = memchr(bytes.ptr, END_OF_MESSAGE, len);

        len = end ? (size_t)(end - bytes.ptr) : len;

        uint32_t body = htobe32((uint32_t)(lq_cipher_lead(cipher) + len + lq_cipher_trail(cipher)));

        lq_buf_char(out, end ? 1 : 0);
        lq_buf_add(out, &body, sizeof body);
        lq_buf_repeat(out, '\0', lq_cipher_lead(cipher));
        lq_buf_add(out, bytes.ptr, len);
        lq_buf_repeat(out, '\0', lq_cipher_trail(cipher));
        REQUIRE(!out->failed &&
                (!cipher->context || lq_cipher_seal(cipher, (uint8_t *)out->data + start, len)));
        bytes = lq_str_from(bytes, len + (end != NULL));
    }
}

static void read_value(lq_stream *stream, char kind, lq_store *store)
{
    if (kind == 'a') {
        const lq_ad *ad = lq_get_ad(stream, store);

        for (size_t i = 0; ad && i < lq_ad_count(ad); i++)
            lq_attr_expr(lq_ad_attr_at(ad, i), NULL);
    } else if (kind == 's') {
        lq_str text = lq_get_string(stream);

        REQUIRE(text.ptr[text.len] == '\0');
    } else if (kind == 'b') {
        const char *bytes = lq_get_bytes(stream, LQ_KEY_SIZE);

        fuzz_text(store, (lq_str){ bytes, bytes ? LQ_KEY_SIZE : 0 });
    } else if (kind == 'e') {
        lq_get_end(stream);
    } else if (kind == 'x') {
        lq_get_exact_end(stream);
    } else {
        lq_get_int(stream);
    }
}

/*
 * The first line is a script, and the rest is what the daemon sends. In the script, `k` encrypts the stream
 * and a digit frames the bytes in packets of two to that power. Other letters read values.
 */
void fuzz_wire(lq_str input, lq_store *store)
{
    lq_cipher cipher = { 0 };
    lq_buf packets = { 0 };
    lq_error err = { 0 };
    lq_str line;
    int ends[2];

    if (input.len > MOST_BYTES || !lq_str_next_line(&input, &line))
        return;

    const char *script = fuzz_text(store, line), *digit = strpbrk(script, "0123456789");

    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);

    lq_stream *stream = lq_stream_new(ends[0], 1000, &err);

    REQUIRE(stream);
    if (strchr(script, 'k')) {
        REQUIRE(lq_cipher_start(&cipher, true, key, LQ_STR(""), LQ_STR("")));
        lq_stream_secure(stream, key);
    }
    if (digit) {
        frame(&packets, input, (size_t)1 << (*digit - '0'), &cipher);
        input = lq_buf_view(&packets);
    }
    REQUIRE(write(ends[1], input.ptr, input.len) == (ssize_t)input.len && close(ends[1]) == 0);
    for (const char *kind = script; *kind; kind++)
        if (!strchr("k0123456789", *kind))
            read_value(stream, *kind, store);
    fuzz_accepted(lq_stream_check(stream, &err), &err);
    lq_stream_free(stream);
    lq_cipher_free(&cipher);
    lq_buf_free(&packets);
}
