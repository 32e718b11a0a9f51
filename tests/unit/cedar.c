/* Addresses, framing and encryption. */
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cedar/address.h"
#include "support/link.h"
#include "support/unit.h"

enum { PATIENT = 20000 };

static const uint8_t key[LQ_KEY_SIZE] = { 1, 2, 3 };

static void addresses(void **state)
{
    static const struct {
        const char *text, *network, *expected;
    } cases[] = {
        { "cm.example", NULL, "cm.example:9618 " },
        { " cm.example:1234?sock=collector\r\n", NULL, "cm.example:1234 collector" },
        { "<192.0.2.7:9618?addrs=192.0.2.7-9618&alias=ap.example&noUDP&sock=schedd_8_a>", NULL,
          "192.0.2.7:9618 schedd_8_a" },
        { "<192.0.2.7:1?addrs=192.0.2.7-1+[2001-db8--1]-2>", NULL, "192.0.2.7:1 [2001:db8::1]:2 " },
        { "<[::1]:65535?sock=a%2Db+c>", NULL, "[::1]:65535 a-b+c" },
        { "[::1]", NULL, "[::1]:9618 " },
        { "<192.0.2.7:1?PrivNet=lab&PrivAddr=%3c10.0.0.1:2%3e&sock=s>", NULL, "192.0.2.7:1 s" },
        { "<192.0.2.7:1?PrivNet=lab&PrivAddr=%3c10.0.0.1:2%3e&sock=s>", "lab", "10.0.0.1:2 s" },
        { "<10.0.0.1:2?CCBID=192.0.2.1:9618%231&PrivNet=lab>", "lab", "10.0.0.1:2 " },
        { "<10.0.0.1:2?CCBID=192.0.2.1:9618%231&PrivNet=lab>", "home", "connection broker (CCB)" },
        { "<10.0.0.1:2?CCBID=192.0.2.1:9618%231>", NULL, "connection broker (CCB)" },
    };
    static const char *const malformed[] = {
        "",      "<",          "<>",          "<a:1",          "a:1>",        ":1",
        "a:0",   "a:65536",    "a:1x",        "a:99999999999", "[::1",        "[::1]x",
        "a b:1", "a:1?sock=%", "a:1?sock=%0", "a:1?sock=%00",  "a:1?addrs=b", "::1"
    };
    lq_address address;
    lq_error err;

    (void)state;
    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        lq_buf got = { 0 };

        if (lq_address_parse(&address, lq_str_of(cases[i].text), 9618, cases[i].network, &err) < 0) {
            assert_non_null(strstr(err.message, cases[i].expected));
            continue;
        }
        for (size_t k = 0; k < address.count; k++) {
            lq_endpoint_print(&got, &address.endpoints[k]);
            lq_buf_char(&got, ' ');
        }
        lq_buf_text(&got, address.sock);
        assert_string_equal(lq_buf_cstr(&got), cases[i].expected);
        lq_buf_free(&got);
    }
    for (size_t i = 0; i < LQ_COUNT(malformed); i++)
        if (lq_address_parse(&address, lq_str_of(malformed[i]), 9618, NULL, &err) == 0)
            fail_msg("accepted %s", malformed[i]);
}

static test_link open_link(bool encrypted)
{
    test_link link = link_open(PATIENT);

    lq_stream_secure(link.client, encrypted ? key : NULL);
    lq_stream_secure(link.daemon, encrypted ? key : NULL);
    return link;
}

/* A link whose daemon has sent these bytes and hung up. */
static test_link link_after(lq_str bytes, bool encrypted)
{
    test_link link = open_link(encrypted);

    lq_buf_str(&link.daemon->out, bytes);
    link_hang_up(link.daemon);
    return link;
}

static void bytes_on_the_wire(void **state)
{
    static const char expected[] = "\1\0\0\0\13\377\377\377\377\377\377\377\376hi";
    test_link link = open_link(false);

    (void)state;
    lq_put_int(link.client, -2);
    lq_put_string(link.client, LQ_STR("hi"));
    lq_put_end(link.client);
    assert_int_equal(link.client->out.len, sizeof expected);
    assert_memory_equal(link.client->out.data, expected, sizeof expected);
    link_close(&link);
}

static const char sample[] = "A = 1\nZKM = 2\nb = \"two words\"\nB = 3";

static void assert_sample(const lq_ad *ad)
{
    assert_non_null(ad);
    assert_int_equal(lq_ad_count(ad), 3);
    assert_string_equal(lq_attr_text(lq_ad_find(ad, "b")).ptr, "3");
}

static void values_straddle_packets_anywhere(void **state)
{
    test_link source = open_link(false);

    (void)state;
    link_send_ad(source.daemon, sample);

    lq_str body = lq_str_from(lq_buf_view(&source.daemon->out), LQ_HEADER_SIZE);

    for (size_t size = 1; size <= body.len; size++) {
        lq_buf packets = { 0 };

        for (size_t at = 0; at < body.len; at += size) {
            size_t len = body.len - at < size ? body.len - at : size;

            lq_buf_add(&packets, (char[]){ (char)(at + len == body.len), 0, 0, 0, (char)len },
                       LQ_HEADER_SIZE);
            lq_buf_add(&packets, body.ptr + at, len);
        }

        test_link link = link_after(lq_buf_view(&packets), false);

        assert_sample(lq_receive_ad(link.client, link.store));
        link_close(&link);
        lq_buf_free(&packets);
    }
    link_close(&source);
}

static void assert_refused(lq_str bytes, bool encrypted, const char *words)
{
    test_link link = link_after(bytes, encrypted);
    lq_error err = { 0 };

    assert_null(lq_receive_ad(link.client, link.store));
    assert_int_equal(lq_stream_check(link.client, &err), -1);
    assert_int_equal(err.code, LQ_E_NETWORK);
    if (!strstr(err.message, words))
        fail_msg("\"%s\" lacks \"%s\"", err.message, words);
    assert_int_equal(lq_get_int(link.client), 0);
    link_close(&link);
}

static void every_cut_and_every_altered_byte_is_noticed(void **state)
{
    (void)state;
    for (int encrypted = 0; encrypted < 2; encrypted++) {
        test_link source = open_link(encrypted);
        lq_buf *out = &source.daemon->out;

        link_send_ad(source.daemon, sample);
        for (size_t i = 0; i < out->len; i++) {
            assert_refused((lq_str){ out->data, i }, encrypted, "closed the connection");
            out->data[i] ^= 1;
            if (encrypted)
                assert_refused(lq_buf_view(out), true, i < LQ_HEADER_SIZE ? "" : "altered");
            out->data[i] ^= 1;
        }
        lq_stream_flush(source.daemon);
        assert_sample(lq_receive_ad(source.client, source.store));
        link_close(&source);
    }
}

static void hostile_replies(void **state)
{
    const struct {
        lq_str bytes;
        const char *words;
    } cases[] = {
        { LQ_STR("HTTP/1.1 400 Bad Request\r\n"), "not in HTCondor's protocol" },
        { LQ_STR("\1\377\377\377\377"), "not in HTCondor's protocol" },
        { LQ_STR("\0\0\0\0\0"), "not in HTCondor's protocol" },
        { LQ_STR("\1\0\0\0\1x"), "ends too soon" },
        { LQ_STR("\1\0\0\0\10\377\377\377\377\377\377\377\377"), "an ad of -1 attributes" },
        { LQ_STR("\1\0\0\0\10\0\0\1\0\0\0\0\0"), "attributes" },
        { LQ_STR("\1\0\0\0\13\0\0\0\0\0\0\0\1A=1"), "ends too soon" },
        { LQ_STR("\1\0\0\0\14\0\0\0\0\0\0\0\1x\0\0\0"), "expected NAME = VALUE" },
    };
    static const int64_t lengths[] = { 0, -1, 3, INT64_MAX, LQ_MAX_STRING + 1 };

    (void)state;
    for (size_t i = 0; i < LQ_COUNT(cases); i++)
        assert_refused(cases[i].bytes, false, cases[i].words);
    assert_refused(LQ_STR("\1\0\0\0\1x"), true, "not in HTCondor's protocol");
    for (size_t i = 0; i < LQ_COUNT(lengths); i++) {
        test_link source = open_link(true);

        lq_put_int(source.daemon, 1);
        lq_put_int(source.daemon, lengths[i]);
        lq_put_bytes(source.daemon, "A=1", 3);
        lq_put_end(source.daemon);
        assert_refused(lq_buf_view(&source.daemon->out), true, "malformed");
        link_close(&source);
    }
}

/* A child plays a daemon that starts an ad, and sends a piece of it again and again in one message. */
static test_link endless_ad(char last_byte, pid_t *child)
{
    enum { PIECE = 1 << 16 };
    test_link link = link_open(PATIENT);
    lq_buf *out = &link.daemon->out;

    if ((*child = fork()) != 0)
        return link;
    close(link.client->fd);
    lq_buf_str(out, LQ_STR("\0\0\0\0\10\0\0\0\0\0\1\0\0"));
    while (!link.daemon->failed) {
        lq_buf_str(out, LQ_STR("\0\0\1\0\0A="));
        lq_buf_repeat(out, '1', PIECE - 3);
        lq_buf_char(out, last_byte);
        lq_stream_flush(link.daemon);
    }
    _exit(0);
}

static void an_endless_string_ad_or_message_is_refused(void **state)
{
    static const struct {
        char last_byte;
        bool skips;
        const char *words;
    } cases[] = { { '1', false, "string that is malformed or over 64 MB" },
                  { '\0', false, "an ad of over 64 MB" },
                  { '\0', true, "far more than was asked for" } };

    (void)state;
    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        pid_t child;
        test_link link = endless_ad(cases[i].last_byte, &child);

        if (cases[i].skips)
            lq_get_end(link.client);
        else
            lq_get_ad(link.client, link.store);
        assert_non_null(strstr(link.client->error.message, cases[i].words));
        link_close(&link);
        assert_int_equal(waitpid(child, NULL, 0), child);
    }
}

static void a_private_attribute_follows_its_mark(void **state)
{
    test_link link = link_after(LQ_STR("\1\0\0\0\22\0\0\0\0\0\0\0\1ZKM\0A=1\0\0\0"), false);
    const lq_ad *ad = lq_receive_ad(link.client, link.store);

    (void)state;
    assert_non_null(ad);
    assert_non_null(lq_ad_find(ad, "A"));
    link_close(&link);
}

static void the_first_packet_vouches_for_the_handshake(void **state)
{
    test_link link = link_open(PATIENT);

    (void)state;
    lq_stream_record(link.client);
    lq_stream_record(link.daemon);
    lq_send_int(link.client, 1);
    link.client->out.data[LQ_HEADER_SIZE] ^= 1;
    lq_stream_flush(link.client);
    lq_receive_int(link.daemon);
    lq_stream_secure(link.client, key);
    lq_stream_secure(link.daemon, key);
    lq_send_int(link.daemon, 7);
    lq_stream_flush(link.daemon);
    assert_int_equal(lq_receive_int(link.client), 0);
    assert_non_null(strstr(link.client->error.message, "altered"));
    link_close(&link);
}

static void silence_has_a_time_limit(void **state)
{
    test_link link = link_open(20);

    (void)state;
    lq_receive_int(link.client);
    assert_string_equal(link.client->error.message, "no answer in 0.02 seconds (Q_QUERY_TIMEOUT)");
    /* And so has a peer that does not read. */
    while (!link.daemon->failed) {
        lq_buf_repeat(&link.daemon->message, 'x', 1 << 20);
        lq_put_end(link.daemon);
    }
    assert_non_null(strstr(link.daemon->error.message, "no answer"));
    link_close(&link);
}

static void writing_to_a_closed_peer_raises_no_signal(void **state)
{
    test_link link = open_link(false);

    (void)state;
    lq_stream_free(link.daemon);
    link.daemon = NULL;
    while (!link.client->failed) {
        lq_send_int(link.client, 1);
        lq_stream_flush(link.client);
    }
    assert_true(link.client->closed_by_peer);
    link_close(&link);
}

/* The peer echoes with blocking calls, and far more is sent than the sockets hold. */
static void pipelining_does_not_deadlock(void **state)
{
    enum { COUNT = 300, SIZE = 100000 };
    test_link link = open_link(false);
    pid_t echo = fork();
    lq_buf text = { 0 };

    (void)state;
    if (echo == 0) {
        char bytes[4096];
        ssize_t got;

        close(link.client->fd);
        while ((got = read(link.daemon->fd, bytes, sizeof bytes)) > 0 &&
               write(link.daemon->fd, bytes, (size_t)got) == got)
            continue;
        _exit(0);
    }
    lq_buf_repeat(&text, 'x', SIZE);
    for (int i = 0; i < COUNT; i++) {
        lq_put_string(link.client, lq_buf_view(&text));
        lq_send_int(link.client, i);
    }
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(lq_get_string(link.client).len, SIZE);
        assert_int_equal(lq_receive_int(link.client), i);
    }
    lq_buf_free(&text);
    link_close(&link);
    assert_int_equal(waitpid(echo, NULL, 0), echo);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses),
        cmocka_unit_test(bytes_on_the_wire),
        cmocka_unit_test(values_straddle_packets_anywhere),
        cmocka_unit_test(every_cut_and_every_altered_byte_is_noticed),
        cmocka_unit_test(hostile_replies),
        cmocka_unit_test(an_endless_string_ad_or_message_is_refused),
        cmocka_unit_test(a_private_attribute_follows_its_mark),
        cmocka_unit_test(the_first_packet_vouches_for_the_handshake),
        cmocka_unit_test(silence_has_a_time_limit),
        cmocka_unit_test(writing_to_a_closed_peer_raises_no_signal),
        cmocka_unit_test(pipelining_does_not_deadlock),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
