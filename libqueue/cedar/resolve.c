/* Looking up host names. The C library cannot be interrupted there, so it runs on a thread of its own. */
#include <errno.h>
#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "cedar/address.h"
#include "cedar/trace.h"
#include "cedar/wait.h"

typedef struct {
    char host[LQ_HOST_SIZE], port[sizeof "65535"];
    struct addrinfo hints, *found;
    int status, done_fd;
    atomic_bool abandoned; /* by one side; the other then frees this */
} lookup;

static void release(lookup *task)
{
    if (task->found)
        freeaddrinfo(task->found);
    close(task->done_fd);
    free(task);
}

static void *run(void *argument)
{
    lookup *task = argument;

    task->status = getaddrinfo(task->host, task->port, &task->hints, &task->found);
    eventfd_write(task->done_fd, 1);
    if (atomic_exchange(&task->abandoned, true))
        release(task);
    return NULL;
}

/* Signals must keep going to the caller's thread. */
static int start(pthread_t *thread, lookup *task)
{
    sigset_t all, before;

    if ((task->done_fd = eventfd(0, EFD_CLOEXEC)) < 0)
        return errno;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    int cause = pthread_create(thread, NULL, run, task);

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return cause;
}

/* Takes the task. */
static struct addrinfo *await(lookup *task, int timeout_ms, lq_error *err)
{
    struct addrinfo *found = NULL;
    pthread_t thread;
    int cause = start(&thread, task);
    int ready = cause ? lq_fail(err, LQ_E_FAILED, "%s", strerror(cause))
                      : lq_wait(&(struct pollfd){ task->done_fd, POLLIN, 0 }, 1, timeout_ms, err);

    if (ready > 0) {
        pthread_join(thread, NULL);
        found = task->found;
        task->found = NULL;
        if (!found)
            lq_fail(err, LQ_E_NETWORK, "%s", gai_strerror(task->status));
    } else if (cause == 0) {
        if (ready == 0)
            lq_fail(err, LQ_E_NETWORK, "no answer in %g seconds", timeout_ms / 1000.0);
        pthread_detach(thread);
        if (!atomic_exchange(&task->abandoned, true))
            return NULL;
    }
    release(task);
    return found;
}

struct addrinfo *lq_host_numbers(const lq_endpoint *endpoint, bool canonical, int timeout_ms, lq_error *err)
{
    struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV | AI_NUMERICHOST };
    struct addrinfo *found;
    char port[sizeof "65535"];

    snprintf(port, sizeof port, "%u", endpoint->port);
    if (getaddrinfo(endpoint->host, port, &hints, &found) == 0)
        return found;

    lookup *task = calloc(1, sizeof *task);

    if (!task) {
        lq_fail_memory(err);
        return NULL;
    }
    memcpy(task->host, endpoint->host, sizeof task->host);
    memcpy(task->port, port, sizeof port);
    task->hints = hints;
    task->hints.ai_flags = AI_NUMERICSERV | (canonical ? AI_CANONNAME : 0);
    lq_trace("looking up %s", endpoint->host);
    if (!(found = await(task, timeout_ms, err)))
        lq_fail_prefix(err, "cannot look up %s", endpoint->host);
    return found;
}
