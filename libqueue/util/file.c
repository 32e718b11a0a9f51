/* Reading the text files that people save. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "queue/buf.h"

enum { CHUNK = 1 << 16 };

static int read_all(lq_buf *buf, int fd, size_t limit, lq_error *err)
{
    size_t start = buf->len;

    while (lq_buf_reserve(buf, CHUNK)) {
        ssize_t got = read(fd, buf->data + buf->len, CHUNK);

        if (got == 0)
            return 0;
        if (got < 0)
            return lq_fail(err, LQ_E_INPUT, "%s", strerror(errno));
        if (memchr(buf->data + buf->len, '\0', (size_t)got))
            return lq_fail(err, LQ_E_INPUT, "it holds NUL bytes, as UTF-16 does; save it as UTF-8 text");
        buf->len += (size_t)got;
        if (buf->len - start > limit)
            return lq_fail(err, LQ_E_INPUT, "it is longer than the limit of %zu bytes", limit);
    }
    return lq_fail_memory(err);
}

int lq_buf_read_text(lq_buf *buf, const char *path, size_t limit, lq_error *err)
{
    static const char mark[] = { '\xef', '\xbb', '\xbf' };
    bool is_input = strcmp(path, "-") == 0;
    int fd = is_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    size_t start = buf->len;
    int rc = fd < 0 ? lq_fail(err, LQ_E_INPUT, "%s", strerror(errno)) : read_all(buf, fd, limit, err);

    if (fd >= 0 && !is_input)
        close(fd);
    if (rc < 0)
        return lq_fail_prefix(err, "cannot read %s", is_input ? "standard input" : path);
    if (buf->len - start >= sizeof mark && memcmp(buf->data + start, mark, sizeof mark) == 0) {
        buf->len -= sizeof mark;
        memmove(buf->data + start, buf->data + start + sizeof mark, buf->len - start);
    }
    return 0;
}
