/* FS and FS_REMOTE: we make a folder that the daemon names, and it looks at who owns it. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "auth/method.h"
#include "cedar/trace.h"

enum { MAX_PATH = 1024 };

typedef struct {
    lq_exchange *exchange;
    bool remote;
    lq_endpoint peer;
    lq_buf path, suffix;
} proof;

static bool starts_with_number(const char *name)
{
    char field[INET6_ADDRSTRLEN];
    struct in6_addr number;

    snprintf(field, sizeof field, "%.*s", (int)strcspn(name, "_"), name);
    return inet_pton(AF_INET, field, &number) == 1 || inet_pton(AF_INET6, field, &number) == 1;
}

/*
 * A relay could pass our proof on to another daemon, unless the folder's name says whom we dialled. Newer
 * daemons end the name in "_" for us to add that, some put it in themselves, and old ones do neither.
 */
static int bind_to_peer(proof *state, const char *name, lq_error *err)
{
    const lq_exchange *exchange = state->exchange;
    const char *setting;
    bool enforce = true;
    char expected[LQ_HOST_SIZE + sizeof "_65535_"];

    if (lq_config_string(exchange->config, "SEC_FS_ENFORCE_CHANNEL_BINDING", &setting, err) < 0 ||
        lq_config_bool(exchange->config, "SEC_FS_ENFORCE_CHANNEL_BINDING", &enforce, err) < 0)
        return -1;
    if (!enforce || (!setting && !starts_with_number(name)))
        return 0;
    if (state->path.data[state->path.len - 1] == '_') {
        lq_endpoint_print(&state->suffix, &state->peer);
        if (exchange->address->sock[0])
            lq_buf_printf(&state->suffix, "?sock=%s", exchange->address->sock);
        if (strchr(lq_buf_cstr(&state->suffix), '/'))
            return lq_fail(err, LQ_E_DENIED, "its shared-port id cannot be part of a folder's name");
        return lq_buf_check(&state->suffix, err);
    }
    snprintf(expected, sizeof expected, "%s_%u_", state->peer.host, state->peer.port);
    if (strncmp(name, expected, strlen(expected)) != 0)
        return lq_fail(err, LQ_E_DENIED, "the folder that it asks for does not name its address");
    return 0;
}

static int make_folder(proof *state, lq_error *err)
{
    const char *text = lq_buf_cstr(&state->path), *prefix = state->remote ? "FS_REMOTE_" : "FS_";

    if (state->path.len == 0)
        return lq_fail(err, LQ_E_DENIED, "it could not choose a folder; check its FS_%s_DIR",
                       state->remote ? "REMOTE" : "LOCAL");

    const char *name = text[0] == '/' ? strrchr(text, '/') + 1 : "";

    /* A folder for one method must not serve as proof for the other. */
    if (state->path.len > MAX_PATH || strncmp(name, prefix, strlen(prefix)) != 0 ||
        (!state->remote && lq_str_has_caseprefix(lq_str_of(name), LQ_STR("FS_REMOTE_"))))
        return lq_fail(err, LQ_E_DENIED, "it asks for a folder that is not named %s*: %.100s", prefix, text);
    if (bind_to_peer(state, name + strlen(prefix), err) < 0)
        return -1;
    lq_buf_str(&state->path, lq_buf_view(&state->suffix));
    text = lq_buf_cstr(&state->path);
    if (lq_buf_check(&state->path, err) < 0)
        return -1;
    if (mkdir(text, S_IRWXU) < 0)
        return lq_fail(err, LQ_E_DENIED, "cannot make %s: %s", text, strerror(errno));
    /* The mode must be exact, whatever the umask. It may be so already, so the daemon is left to judge. */
    if (fchmodat(AT_FDCWD, text, S_IRWXU, AT_SYMLINK_NOFOLLOW) < 0)
        lq_trace("cannot set the mode of %s: %s", text, strerror(errno));
    return 0;
}

static void remove_folder(void *path)
{
    rmdir(path);
    free(path);
}

static int converse(proof *state, lq_error *err)
{
    lq_stream *stream = state->exchange->stream;

    lq_buf_str(&state->path, lq_get_string(stream));
    lq_get_end(stream);

    int rc = lq_stream_check(stream, err) < 0 ? -1 : make_folder(state, err);

    lq_put_int(stream, rc);
    if (rc == 0 && state->suffix.len > 0)
        lq_put_string(stream, lq_buf_view(&state->suffix));
    lq_put_end(stream);

    int64_t verdict = lq_receive_int(stream);

    if (rc < 0)
        return -1;
    if (verdict != 0)
        rc = lq_fail(err, LQ_E_DENIED, "it did not accept the folder %s", state->path.data);
    lq_stream_defer(stream, remove_folder, state->path.data);
    state->path = (lq_buf){ 0 };
    return rc;
}

static int prove(lq_exchange *exchange, bool remote, lq_error *err)
{
    proof state = { .exchange = exchange, .remote = remote };
    bool is_local;

    if (lq_socket_peer(exchange->stream->fd, &state.peer, &is_local, err) < 0)
        return -1;
    if (!remote && !is_local)
        return lq_fail(err, LQ_E_DENIED, "it is on another machine");
    lq_method_offer(exchange);

    int rc = lq_method_confirm(exchange, err) < 0 ? -1 : converse(&state, err);

    lq_buf_free(&state.path);
    lq_buf_free(&state.suffix);
    return rc;
}

int lq_prove_fs(lq_exchange *exchange, lq_error *err)
{
    return prove(exchange, false, err);
}

int lq_prove_fs_remote(lq_exchange *exchange, lq_error *err)
{
    return prove(exchange, true, err);
}
