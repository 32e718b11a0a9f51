/* Looking up host names. */
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>

#include "cedar/address.h"
#include "cedar/trace.h"
#include "cedar/wait.h"

typedef struct {
    lq_endpoint endpoint;
    int flags, status;
    struct addrinfo *found;
} lookup;

static void look_up(void *argument)
{
    lookup *task = argument;
    const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV | task->flags };
    char port[sizeof "65535"];

    snprintf(port, sizeof port, "%u", task->endpoint.port);
    task->status = getaddrinfo(task->endpoint.host, port, &hints, &task->found);
}

static void discard(void *argument)
{
    lookup *task = argument;

    if (task->found)
        freeaddrinfo(task->found);
    free(task);
}

static int look_up_name(lookup *result, int timeout_ms, lq_error *err)
{
    lookup *task = malloc(sizeof *task);

    if (!task)
        return lq_fail_memory(err);
    *task = *result;
    if (lq_wait_for_call(look_up, discard, task, timeout_ms, err) < 0)
        return -1;
    *result = *task;
    free(task);
    return result->status == 0 ? 0 : lq_fail(err, LQ_E_NETWORK, "%s", gai_strerror(result->status));
}

struct addrinfo *lq_host_numbers(const lq_endpoint *endpoint, bool canonical, int timeout_ms, lq_error *err)
{
    lookup task = { .endpoint = *endpoint, .flags = AI_NUMERICHOST };

    look_up(&task);
    if (task.status == 0)
        return task.found;
    lq_trace("looking up %s", endpoint->host);
    task.flags = canonical ? AI_CANONNAME : 0;
    if (look_up_name(&task, timeout_ms, err) < 0)
        lq_fail_prefix(err, "cannot look up %s", endpoint->host);
    return task.found;
}
