#include "support/link.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <unistd.h>

#include "cedar/address.h"

test_link link_open(int timeout_ms)
{
    struct sockaddr_in self = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    lq_error err;

    if (bind(listener, (struct sockaddr *)&self, sizeof self) < 0 || listen(listener, 1) < 0 ||
        getsockname(listener, (struct sockaddr *)&self, &(socklen_t){ sizeof self }) < 0)
        abort();

    const lq_address address = { .endpoints = { { "127.0.0.1", ntohs(self.sin_port) } }, .count = 1 };
    test_link link = { .client = lq_stream_new(lq_address_connect(&address, 10000, &err), timeout_ms, &err) };

    link.daemon = lq_stream_new(accept(listener, NULL, NULL), timeout_ms, &err);
    link.store = lq_store_new(&err);
    close(listener);
    if (!link.client || !link.daemon || !link.store)
        abort();
    return link;
}

void link_close(test_link *link)
{
    lq_stream_free(link->client);
    lq_stream_free(link->daemon);
    lq_store_free(link->store);
}

void link_send_ad(lq_stream *stream, const char *lines)
{
    lq_buf ad = { 0 };

    for (lq_str rest = lq_str_of(lines), line; lq_str_next_line(&rest, &line);)
        lq_add_line(&ad, "%.*s", LQ_STR_ARG(line));
    lq_put_ad(stream, &ad);
    lq_put_end(stream);
}

void link_hang_up(lq_stream *stream)
{
    lq_stream_flush(stream);
    shutdown(stream->fd, SHUT_WR);
}
