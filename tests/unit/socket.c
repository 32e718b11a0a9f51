/* Connecting, and waits that must end. */
#include <arpa/inet.h>
#include <unistd.h>

#include "cedar/address.h"
#include "cedar/stream.h"
#include "cedar/wait.h"
#include "queue/cancel.h"
#include "support/link.h"
#include "support/unit.h"

enum { FOR_EVER = 3600000 };

static int listen_at(lq_endpoint *endpoint)
{
    struct sockaddr_in self = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    int listener = socket(AF_INET, SOCK_STREAM, 0);

    assert_int_equal(bind(listener, (struct sockaddr *)&self, sizeof self), 0);
    assert_int_equal(listen(listener, 0), 0);
    assert_int_equal(getsockname(listener, (struct sockaddr *)&self, &(socklen_t){ sizeof self }), 0);
    *endpoint = (lq_endpoint){ "127.0.0.1", ntohs(self.sin_port) };
    return listener;
}

static void a_silent_alternative_gives_way(void **state)
{
    lq_address address = { .count = 1 };
    lq_endpoint peer;
    lq_error err;
    int full = listen_at(&address.endpoints[0]), open = listen_at(&address.endpoints[1]);
    /* With this one unaccepted, the kernel ignores further calls. */
    int filler = lq_address_connect(&address, FOR_EVER, &err);

    (void)state;
    assert_int_equal(lq_wait(&(struct pollfd){ full, POLLIN, 0 }, 1, FOR_EVER, &err), 1);
    assert_int_equal(lq_address_connect(&address, 10, &err), -1);
    assert_non_null(strstr(err.message, "no answer in 0.01 seconds"));
    lq_cancel(true);
    assert_int_equal(lq_address_connect(&address, FOR_EVER, &err), -1);
    assert_int_equal(err.code, LQ_E_CANCELLED);
    lq_cancel(false);
    address.count = 2;

    int fd = lq_address_connect(&address, FOR_EVER, &err);

    assert_int_equal(lq_socket_peer(fd, &peer, &(bool){ false }, &err), 0);
    assert_int_equal(peer.port, address.endpoints[1].port);
    close(fd);
    close(filler);
    close(open);
    close(full);
}

static void read_a_byte(void *ends)
{
    assert_int_equal(read(*(int *)ends, &(char){ 0 }, 1), 1);
}

static void write_a_byte(void *ends)
{
    assert_int_equal(write(*(int *)ends, "", 1), 1);
}

static void an_abandoned_call_is_discarded_when_it_ends(void **state)
{
    static int ends[2];
    lq_error err;

    (void)state;
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    assert_int_equal(lq_wait_for_call(read_a_byte, write_a_byte, &ends[0], 10, &err), -1);
    assert_int_equal(err.code, LQ_E_NETWORK);
    assert_int_equal(lq_wait(&(struct pollfd){ ends[1], POLLIN, 0 }, 1, 1, &err), 0);
    write_a_byte(&ends[1]);
    read_a_byte(&ends[1]);
}

static void a_list_must_end_with_its_message(void **state)
{
    test_link link = link_open(FOR_EVER);
    lq_error err;

    (void)state;
    lq_send_int(link.daemon, 0);
    lq_put_int(link.daemon, 0);
    lq_send_int(link.daemon, 1);
    link_hang_up(link.daemon);
    for (int rc = 0; rc >= -1; rc--) {
        lq_get_int(link.client);
        lq_get_exact_end(link.client);
        assert_int_equal(lq_stream_check(link.client, &err), rc);
    }
    assert_non_null(strstr(err.message, "past its end"));
    link_close(&link);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_silent_alternative_gives_way),
        cmocka_unit_test(an_abandoned_call_is_discarded_when_it_ends),
        cmocka_unit_test(a_list_must_end_with_its_message),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
