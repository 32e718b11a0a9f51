/* TCP connections. */
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cedar/address.h"

int lq_socket_wait(int fd, short events, int timeout_ms)
{
    struct pollfd watched = { .fd = fd, .events = events };
    int ready;

    do
        ready = poll(&watched, 1, timeout_ms);
    while (ready < 0 && errno == EINTR);
    return ready > 0 ? watched.revents : 0;
}

/* The socket, or minus an errno. */
static int connect_to(const struct addrinfo *target, int timeout_ms)
{
    int fd = socket(target->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    int failure = 0;

    if (fd < 0)
        return -errno;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    if (connect(fd, target->ai_addr, target->ai_addrlen) < 0)
        failure = errno;
    if (failure == EINPROGRESS) {
        failure = ETIMEDOUT;
        if (lq_socket_wait(fd, POLLOUT, timeout_ms))
            getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){ sizeof failure });
    }
    if (failure == 0)
        return fd;
    close(fd);
    return -failure;
}

static int connect_endpoint(const lq_endpoint *endpoint, int timeout_ms, lq_error *err)
{
    const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
    struct addrinfo *targets;
    char port[sizeof "65535"];
    int fd = -EHOSTUNREACH;

    snprintf(port, sizeof port, "%u", endpoint->port);

    int status = getaddrinfo(endpoint->host, port, &hints, &targets);

    if (status != 0)
        return lq_fail(err, LQ_E_NETWORK, "cannot look up %s: %s", endpoint->host, gai_strerror(status));
    for (const struct addrinfo *target = targets; target && fd < 0; target = target->ai_next)
        fd = connect_to(target, timeout_ms);
    freeaddrinfo(targets);
    return fd >= 0 ? fd : lq_fail(err, LQ_E_NETWORK, "cannot connect: %s", strerror(-fd));
}

int lq_address_connect(const lq_address *address, int timeout_ms, lq_error *err)
{
    lq_error later;
    int fd = -1;

    for (size_t i = 0; i < address->count && fd < 0; i++)
        fd = connect_endpoint(&address->endpoints[i], timeout_ms, i == 0 ? err : &later);
    return fd;
}

static bool name_end(int fd, bool ours, lq_endpoint *endpoint)
{
    struct sockaddr_storage storage;
    struct sockaddr *end = (struct sockaddr *)&storage;
    socklen_t size = sizeof storage;
    char port[NI_MAXSERV];

    if ((ours ? getsockname(fd, end, &size) : getpeername(fd, end, &size)) < 0 ||
        getnameinfo(end, size, endpoint->host, sizeof endpoint->host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return false;
    endpoint->port = (uint16_t)strtoul(port, NULL, 10);
    return true;
}

int lq_socket_peer(int fd, lq_endpoint *peer, bool *is_local, lq_error *err)
{
    lq_endpoint self;

    if (!name_end(fd, false, peer) || !name_end(fd, true, &self))
        return lq_fail(err, LQ_E_NETWORK, "the connection was lost");
    /* The kernel reaches each of its own addresses from that address, except within 127/8. */
    *is_local = strcmp(peer->host, self.host) == 0 || strcmp(self.host, "127.0.0.1") == 0;
    return 0;
}
