/* FS: we make a folder that the daemon names, and it looks at who owns it. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "auth/method.h"
#include "cedar/address.h"

enum { MAX_PATH = 1024 };

/*
 * A relay could pass our proof on to another daemon, unless the folder's name says whom we dialled. Newer
 * daemons end the name in "_" for us to add that, some put it in themselves, and old ones do neither.
 */
static int bind_to_peer(const lq_exchange *exchange, lq_str name, const lq_endpoint *peer, lq_buf *suffix,
                        lq_error *err)
{
    const char *setting;
    bool enforce = true;
    lq_buf expected = { 0 };

    if (lq_config_string(exchange->config, "SEC_FS_ENFORCE_CHANNEL_BINDING", &setting, err) < 0 ||
        lq_config_bool(exchange->config, "SEC_FS_ENFORCE_CHANNEL_BINDING", &enforce, err) < 0)
        return -1;
    if (!enforce || (!setting && lq_str_has_caseprefix(name, LQ_STR("FS_XXX"))))
        return 0;
    if (name.ptr[name.len - 1] == '_') {
        lq_endpoint_print(suffix, peer);
        if (exchange->sock[0])
            lq_buf_printf(suffix, "?sock=%s", exchange->sock);
        if (strchr(lq_buf_cstr(suffix), '/'))
            return lq_fail(err, LQ_E_DENIED, "its shared-port id cannot be part of a folder's name");
        return lq_buf_check(suffix, err);
    }
    lq_buf_printf(&expected, "FS_%s_%u_", peer->host, peer->port);

    bool bound = !expected.failed && lq_str_has_caseprefix(name, lq_buf_view(&expected));

    lq_buf_free(&expected);
    return bound ? 0 : lq_fail(err, LQ_E_DENIED, "the folder that it asks for does not name its address");
}

static int make_folder(const lq_exchange *exchange, lq_buf *path, lq_buf *suffix, lq_error *err)
{
    const char *text = lq_buf_cstr(path), *slash = strrchr(text, '/');
    lq_endpoint peer;
    bool is_local;

    if (lq_socket_peer(exchange->stream->fd, &peer, &is_local, err) < 0)
        return -1;
    if (!is_local)
        return lq_fail(err, LQ_E_DENIED, "it is on another machine");
    if (path->len == 0)
        return lq_fail(err, LQ_E_DENIED, "it could not choose a folder");
    if (path->len > MAX_PATH || text[0] != '/' || strncmp(slash, "/FS_", 4) != 0)
        return lq_fail(err, LQ_E_DENIED, "it asks for a folder that is not named FS_*: %.100s", text);
    if (bind_to_peer(exchange, lq_str_of(slash + 1), &peer, suffix, err) < 0)
        return -1;
    lq_buf_str(path, lq_buf_view(suffix));
    text = lq_buf_cstr(path);
    if (lq_buf_check(path, err) < 0)
        return -1;
    if (mkdir(text, S_IRWXU) < 0)
        return lq_fail(err, LQ_E_DENIED, "cannot make %s: %s", text, strerror(errno));
    /* The mode must be exact, whatever the umask. If this fails the daemon says no. */
    fchmodat(AT_FDCWD, text, S_IRWXU, AT_SYMLINK_NOFOLLOW);
    return 0;
}

int lq_prove_fs(const lq_exchange *exchange, lq_error *err)
{
    lq_stream *stream = exchange->stream;
    lq_buf path = { 0 }, suffix = { 0 };

    lq_buf_str(&path, lq_get_string(stream));
    lq_get_end(stream);

    int rc = lq_stream_check(stream, err) < 0 ? -1 : make_folder(exchange, &path, &suffix, err);

    lq_put_int(stream, rc);
    if (rc == 0 && suffix.len > 0)
        lq_put_string(stream, lq_buf_view(&suffix));
    lq_put_end(stream);

    int64_t verdict = lq_receive_int(stream);

    if (rc == 0) {
        rmdir(path.data);
        if (verdict != 0)
            rc = lq_fail(err, LQ_E_DENIED, "it did not accept the folder %s", path.data);
    }
    lq_buf_free(&path);
    lq_buf_free(&suffix);
    return rc;
}
