/* TCP connections. */
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

#include "cedar/address.h"
#include "cedar/trace.h"
#include "cedar/wait.h"

/* An alternative that stays silent, as broken IPv6 does, gets this long before the next joins in. */
enum { HEAD_START_MS = 250, MAX_ATTEMPTS = 32 };

typedef struct {
    struct pollfd attempts[MAX_ATTEMPTS];
    size_t count;
    int winner;
    bool has_cause;
    lq_error cause; /* the first failure */
} race;

static bool name_of(const struct sockaddr *end, socklen_t size, lq_endpoint *endpoint)
{
    char port[NI_MAXSERV];

    if (getnameinfo(end, size, endpoint->host, sizeof endpoint->host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return false;
    endpoint->port = (uint16_t)strtoul(port, NULL, 10);
    return true;
}

static void note(race *state, const lq_error *why)
{
    lq_trace("%s", why->message);
    if (!state->has_cause)
        state->cause = *why;
    state->has_cause = true;
}

static void note_errno(race *state, int cause)
{
    lq_error why;

    lq_fail(&why, LQ_E_NETWORK, "cannot connect: %s", strerror(cause));
    note(state, &why);
}

static void enter(race *state, const struct addrinfo *target)
{
    int fd = socket(target->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    lq_endpoint named;

    if (name_of(target->ai_addr, target->ai_addrlen, &named))
        lq_trace("connecting to %s, port %u", named.host, named.port);
    if (fd >= 0 && (connect(fd, target->ai_addr, target->ai_addrlen) == 0 || errno == EINPROGRESS)) {
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
        state->attempts[state->count++] = (struct pollfd){ fd, POLLOUT, 0 };
        return;
    }
    note_errno(state, errno);
    if (fd >= 0)
        close(fd);
}

/* Wait until one has connected, all have failed or the time is up. -1 if we may not wait. */
static int watch(race *state, int timeout_ms, lq_error *err)
{
    while (state->winner < 0 && state->count > 0) {
        int ready = lq_wait(state->attempts, state->count, timeout_ms, err), cause = 0;
        struct pollfd *ended = state->attempts;

        if (ready <= 0)
            return ready;
        while (!ended->revents)
            ended++;
        getsockopt(ended->fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){ sizeof cause });
        if (cause == 0) {
            state->winner = ended->fd;
        } else {
            note_errno(state, cause);
            close(ended->fd);
        }
        *ended = state->attempts[--state->count];
    }
    return 0;
}

static int try_endpoint(race *state, const lq_address *address, size_t index, int timeout_ms, lq_error *err)
{
    lq_error why;
    struct addrinfo *targets = lq_host_numbers(&address->endpoints[index], false, timeout_ms, &why);
    int rc = 0;

    if (!targets) {
        note(state, &why);
        return lq_may_wait(err);
    }
    for (const struct addrinfo *target = targets; target && rc == 0 && state->winner < 0;
         target = target->ai_next) {
        if (state->count == MAX_ATTEMPTS || target->ai_family == address->banned_family)
            continue;
        enter(state, target);
        rc = watch(state, HEAD_START_MS, err);
    }
    freeaddrinfo(targets);
    return rc;
}

int lq_address_connect(const lq_address *address, int timeout_ms, lq_error *err)
{
    race state = { .winner = -1 };
    int rc = 0;

    for (size_t i = 0; i < address->count && rc == 0 && state.winner < 0; i++)
        rc = try_endpoint(&state, address, i, timeout_ms, err);
    if (rc == 0)
        rc = watch(&state, timeout_ms, err);
    for (size_t i = 0; i < state.count; i++)
        close(state.attempts[i].fd);
    if (rc < 0 || state.winner >= 0)
        return state.winner;
    if (state.count > 0)
        return lq_fail(err, LQ_E_NETWORK,
                       "cannot connect: no answer in %g seconds; a firewall may be in the way",
                       timeout_ms / 1000.0);
    if (!state.has_cause)
        return lq_fail(err, LQ_E_NETWORK, "cannot connect: it has only addresses that ENABLE_IPV%c forbids",
                       address->banned_family == AF_INET ? '4' : '6');
    *err = state.cause;
    return -1;
}

static bool name_end(int fd, bool ours, lq_endpoint *endpoint)
{
    struct sockaddr_storage storage;
    struct sockaddr *end = (struct sockaddr *)&storage;
    socklen_t size = sizeof storage;

    return (ours ? getsockname(fd, end, &size) : getpeername(fd, end, &size)) == 0 &&
           name_of(end, size, endpoint);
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
