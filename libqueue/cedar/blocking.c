/* Calls into libraries that wait for the network and cannot be interrupted. Each gets a thread. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "cedar/wait.h"

typedef struct {
    lq_task *work, *discard;
    void *argument;
    int done_fd;
    atomic_bool left; /* by one of the two threads */
} call;

static void free_call(call *state)
{
    close(state->done_fd);
    free(state);
}

static void leave(call *state)
{
    if (atomic_exchange(&state->left, true)) {
        state->discard(state->argument);
        free_call(state);
    }
}

static void *run(void *argument)
{
    call *state = argument;

    state->work(state->argument);
    eventfd_write(state->done_fd, 1);
    leave(state);
    return NULL;
}

/* Signals must keep going to the caller's thread. */
static int start(pthread_t *thread, call *state)
{
    sigset_t all, before;

    if ((state->done_fd = eventfd(0, EFD_CLOEXEC)) < 0)
        return errno;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    int cause = pthread_create(thread, NULL, run, state);

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (cause != 0)
        close(state->done_fd);
    return cause;
}

int lq_wait_for_call(lq_task *work, lq_task *discard, void *argument, int timeout_ms, lq_error *err)
{
    call *state = malloc(sizeof *state);
    pthread_t thread = { 0 };
    int cause = ENOMEM;

    if (state) {
        *state = (call){ .work = work, .discard = discard, .argument = argument };
        cause = start(&thread, state);
    }
    if (cause != 0) {
        free(state);
        discard(argument);
        return lq_fail(err, LQ_E_FAILED, "cannot start a thread: %s", strerror(cause));
    }

    int ready = lq_wait(&(struct pollfd){ state->done_fd, POLLIN, 0 }, 1, timeout_ms, err);

    if (ready > 0) {
        pthread_join(thread, NULL);
        free_call(state);
        return 0;
    }
    pthread_detach(thread);
    leave(state);
    return ready < 0 ? -1 : lq_fail(err, LQ_E_NETWORK, "no answer in %g seconds", timeout_ms / 1000.0);
}
