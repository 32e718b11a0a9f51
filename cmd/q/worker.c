/* A reply is a header, then ads as lines that end in NUL, with an empty line after each ad. */
#include "q/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "queue/cancel.h"

enum { CANCEL_CHECK_MS = 200 };

typedef struct {
    bool failed, has_summary; /* the summary comes first */
    size_t ads;
    lq_error error;
} header;

static bool send_ad(FILE *out, lq_buf *text, const lq_ad *ad)
{
    for (size_t i = 0; i < lq_ad_count(ad); i++) {
        lq_buf_str(text, lq_name_str(lq_ad_name_at(ad, i)));
        lq_buf_char(text, '=');
        lq_buf_str(text, lq_attr_text(lq_ad_attr_at(ad, i)));
        lq_buf_char(text, '\0');
    }
    lq_buf_char(text, '\0');

    size_t len = text->len;

    text->len = 0;
    return !text->failed && fwrite(text->data, 1, len, out) == len;
}

/* Nothing is freed, since the process is about to end. */
static _Noreturn void work(struct q_request *request, struct cli *cli, lq_schedd *schedd, FILE *out)
{
    struct q_listing listing = { 0 };
    header head = { 0 };
    lq_buf text = { 0 };
    lq_store *store = lq_store_new(&head.error);

    head.failed = !store || q_fetch(request, cli, schedd, store, &listing, &head.error) < 0;
    head.has_summary = !head.failed && listing.summary;
    head.ads = head.failed ? 0 : listing.ads.count;

    bool ok = fwrite(&head, sizeof head, 1, out) == 1 &&
              (!head.has_summary || send_ad(out, &text, listing.summary));

    for (size_t i = 0; ok && i < head.ads; i++)
        ok = send_ad(out, &text, listing.ads.items[i]);
    fflush(out);
    _exit(0);
}

int q_worker_start(struct q_worker *worker, struct q_request *request, struct cli *cli, lq_schedd *schedd,
                   lq_error *err)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return lq_fail(err, LQ_E_FAILED, "cannot make a pipe: %s", strerror(errno));
    worker->pid = fork();
    if (worker->pid == 0) {
        FILE *out = fdopen(ends[1], "w");

        /* Its siblings hold the other end of the pipe too, so a write would never fail. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (out)
            work(request, cli, schedd, out);
        _exit(1);
    }
    worker->reply = worker->pid > 0 ? fdopen(ends[0], "r") : NULL;
    if (!worker->reply) {
        lq_error_set(err, LQ_E_FAILED, "cannot start a process: %s", strerror(errno));
        close(ends[0]);
        q_worker_stop(worker);
    }
    close(ends[1]);
    return worker->reply ? 0 : -1;
}

void q_worker_stop(struct q_worker *worker)
{
    if (worker->pid > 0) {
        kill(worker->pid, SIGKILL);
        while (waitpid(worker->pid, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    if (worker->reply)
        fclose(worker->reply);
    *worker = (struct q_worker){ 0 };
}

typedef struct {
    FILE *in;
    lq_store *store;
    char *line;
    size_t size;
    lq_attrs lines;
} receiver;

static int cut_short(lq_error *err)
{
    return lq_cancel_check(err) < 0 ? -1 : lq_fail(err, LQ_E_FAILED, "the process that asked it ended early");
}

static const lq_ad *receive_ad(receiver *state, lq_error *err)
{
    ssize_t len;

    state->lines.count = 0;
    while ((len = getdelim(&state->line, &state->size, '\0', state->in)) > 0 &&
           state->line[len - 1] == '\0') {
        if (len == 1)
            return lq_ad_new(state->store, state->lines.items, state->lines.count, err);

        const lq_attr *attr = lq_attr_from_line(state->store, (lq_str){ state->line, (size_t)len - 1 }, err);

        if (!attr || (!LQ_PUSH(&state->lines, attr) && lq_fail_memory(err) < 0))
            return NULL;
    }
    cut_short(err);
    return NULL;
}

static int receive(receiver *state, struct q_listing *listing, lq_error *err)
{
    struct pollfd ready = { .fd = fileno(state->in), .events = POLLIN };
    header head;

    /* The worker's own waits have limits. */
    while (poll(&ready, 1, CANCEL_CHECK_MS) <= 0)
        if (lq_cancel_check(err) < 0)
            return -1;
    if (fread(&head, sizeof head, 1, state->in) != 1)
        return cut_short(err);
    if (head.failed) {
        *err = head.error;
        return -1;
    }
    if (head.has_summary && !(listing->summary = receive_ad(state, err)))
        return -1;
    while (listing->ads.count < head.ads) {
        const lq_ad *ad = receive_ad(state, err);

        if (!ad || (!LQ_PUSH(&listing->ads, ad) && lq_fail_memory(err) < 0))
            return -1;
    }
    return 0;
}

int q_worker_collect(struct q_worker *worker, lq_store *store, struct q_listing *listing, lq_error *err)
{
    receiver state = { worker->reply, store };
    int rc = receive(&state, listing, err);

    free(state.line);
    free(state.lines.items);
    q_worker_stop(worker);
    return rc;
}
