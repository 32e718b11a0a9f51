#include "cedar/wait.h"

#include <errno.h>
#include <time.h>

#include "queue/cancel.h"
#include "queue/pool.h"

/* A signal that comes just before the poll does not interrupt it. */
enum { SLICE_MS = 50 };

static int64_t last_moment = INT64_MAX;

void lq_limit_waits(int milliseconds)
{
    last_moment = milliseconds > 0 ? lq_now_ms() + milliseconds : INT64_MAX;
}

int lq_may_wait(lq_error *err)
{
    if (lq_cancel_check(err) < 0)
        return -1;
    return lq_now_ms() < last_moment ? 0 : lq_fail(err, LQ_E_NETWORK, "no answer in the time allowed");
}

int lq_wait(struct pollfd *watched, size_t count, int timeout_ms, lq_error *err)
{
    int64_t end = lq_now_ms() + timeout_ms;

    for (int64_t left = timeout_ms; left > 0; left = end - lq_now_ms()) {
        if (lq_may_wait(err) < 0)
            return -1;

        int ready = poll(watched, count, left < SLICE_MS ? (int)left : SLICE_MS);

        if (ready > 0)
            return ready;
        if (ready < 0 && errno != EINTR)
            return lq_fail(err, LQ_E_FAILED, "cannot wait: %s", strerror(errno));
    }
    /* We may have been stopped, as by Ctrl-Z, while the answer came. */
    return poll(watched, count, 0) > 0;
}
