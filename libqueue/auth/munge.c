/* MUNGE: the local munged vouches for our account, and the daemon's munged checks that. */
#include <openssl/rand.h>
#include <stdlib.h>

#include "auth/method.h"
#include "cedar/wait.h"
#include "util/library.h"

/* Declared here, since many hosts that have libmunge lack its header. */
int munge_encode(char **credential, void *context, const void *payload, int len);
const char *munge_strerror(int status);

#define FUNCTIONS(X) X(munge_encode) X(munge_strerror)

typedef struct {
    struct {
        FUNCTIONS(LQ_FUNCTION)
    } api;
    uint8_t payload[24]; /* a key that only the older ciphers use */
    char *credential;
    int status;
} request;

static void encode(void *argument)
{
    request *task = argument;

    task->status = task->api.munge_encode(&task->credential, NULL, task->payload, sizeof task->payload);
}

static void discard(void *argument)
{
    request *task = argument;

    free(task->credential);
    free(task);
}

static int present(lq_exchange *exchange, const request *task, lq_error *err)
{
    if (task->status != 0)
        return lq_fail(err, LQ_E_DENIED, "munged gave no credential (%s); is it running here?",
                       task->api.munge_strerror(task->status));
    lq_method_offer(exchange);
    lq_put_int(exchange->stream, 0);
    lq_put_string(exchange->stream, lq_str_of(task->credential));
    lq_put_end(exchange->stream);
    if (lq_method_confirm(exchange, err) < 0)
        return -1;
    if (lq_receive_int(exchange->stream) != 0)
        return lq_fail(err, LQ_E_DENIED,
                       "it refused our credential; the two machines need one munge key, clock and account");
    return 0;
}

int lq_prove_munge(lq_exchange *exchange, lq_error *err)
{
    request *task = calloc(1, sizeof *task);

    if (!task)
        return lq_fail_memory(err);

    int rc = lq_library_load("libmunge.so.2", FUNCTIONS(LQ_FUNCTION_NAME), &task->api, err);

    if (rc == 0 && RAND_bytes(task->payload, sizeof task->payload) != 1)
        rc = lq_fail(err, LQ_E_FAILED, "OpenSSL has no random numbers");
    if (rc == 0 && lq_wait_for_call(encode, discard, task, exchange->stream->timeout_ms, err) < 0)
        return lq_fail_prefix(err, "while asking munged");
    if (rc == 0)
        rc = present(exchange, task, err);
    discard(task);
    return rc;
}
