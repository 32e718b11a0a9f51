/* Reading the text files that people save. */
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { CHUNK = 1 << 16 };

static int unreadable(const lq_text_file *file, const char *cause, lq_error *err)
{
    return lq_fail(err, LQ_E_INPUT, "cannot read %s: %s", file->name, cause);
}

int lq_text_open(lq_text_file *file, const char *path, lq_error *err)
{
    bool is_input = strcmp(path, "-") == 0;

    *file = (lq_text_file){ .name = is_input ? "standard input" : path,
                            .fd = is_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC),
                            .is_input = is_input };
    return file->fd < 0 ? unreadable(file, strerror(errno), err) : 0;
}

int lq_text_read(lq_text_file *file, lq_buf *buf, size_t wanted, lq_error *err)
{
    static const char mark[] = { '\xef', '\xbb', '\xbf' };
    size_t start = buf->len;

    while (!file->ended && buf->len - start < wanted + sizeof mark) {
        if (!lq_buf_reserve(buf, CHUNK))
            return lq_fail_memory(err);

        ssize_t got = read(file->fd, buf->data + buf->len, CHUNK);

        if (got < 0)
            return unreadable(file, strerror(errno), err);
        if (memchr(buf->data + buf->len, '\0', (size_t)got))
            return unreadable(file, "it holds NUL bytes, as UTF-16 does; save it as UTF-8 text", err);
        buf->len += (size_t)got;
        file->ended = got == 0;
    }
    if (!file->started && buf->len - start >= sizeof mark &&
        memcmp(buf->data + start, mark, sizeof mark) == 0) {
        buf->len -= sizeof mark;
        memmove(buf->data + start, buf->data + start + sizeof mark, buf->len - start);
    }
    file->started = true;
    return 0;
}

void lq_text_close(lq_text_file *file)
{
    if (!file->is_input)
        close(file->fd);
}

int lq_text_read_all(lq_text_file *file, lq_buf *buf, size_t limit, lq_error *err)
{
    size_t start = buf->len;

    if (lq_text_read(file, buf, limit + 1, err) < 0)
        return -1;
    if (buf->len - start > limit)
        return lq_fail(err, LQ_E_INPUT, "cannot read %s: it is longer than the limit of %zu bytes",
                       file->name, limit);
    return 0;
}

int lq_buf_read_text(lq_buf *buf, const char *path, size_t limit, lq_error *err)
{
    lq_text_file file;

    if (lq_text_open(&file, path, err) < 0)
        return -1;

    int rc = lq_text_read_all(&file, buf, limit, err);

    lq_text_close(&file);
    return rc;
}
