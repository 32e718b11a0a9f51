/*
 * Output that outgrows the screen is kept in a file and paged once the command has let go of the schedd.
 * Notes that follow it wait until the pager has ended, where they cannot be missed.
 */
#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "qshell/qshell.h"

enum { CANNOT_RUN = 126, NOT_FOUND = 127 };

struct qshell_pager {
    FILE *out, *err;
    unsigned rows, width, row, column;
    bool in_escape;
    lq_buf shown, notes;
    FILE *held; /* all of the output, once it is too long */
};

static bool still_fits(struct qshell_pager *pager, const char *bytes, size_t len)
{
    for (size_t i = 0; i < len && pager->row + 1 < pager->rows; i++) {
        unsigned char c = (unsigned char)bytes[i];

        if (c == '\033' || pager->in_escape) {
            pager->in_escape = c != 'm';
        } else if (c == '\n' || ((c & 0xc0) != 0x80 && ++pager->column > pager->width)) {
            pager->row++;
            pager->column = c != '\n';
        }
    }
    return pager->row + 1 < pager->rows;
}

static ssize_t write_out(void *cookie, const char *bytes, size_t len)
{
    struct qshell_pager *pager = cookie;

    if (!pager->held && still_fits(pager, bytes, len))
        lq_buf_add(&pager->shown, bytes, len);
    else if (!pager->held && (pager->held = tmpfile()))
        fwrite(lq_buf_cstr(&pager->shown), 1, pager->shown.len, pager->held);

    FILE *to = pager->held ? pager->held : stdout;

    return fwrite(bytes, 1, len, to) == len && fflush(to) == 0 ? (ssize_t)len : 0;
}

static ssize_t write_err(void *cookie, const char *bytes, size_t len)
{
    struct qshell_pager *pager = cookie;

    if (!pager->held)
        return (ssize_t)fwrite(bytes, 1, len, stderr);
    lq_buf_add(&pager->notes, bytes, len);
    return (ssize_t)len;
}

static FILE *open_stream(struct qshell_pager *pager, cookie_write_function_t *write)
{
    FILE *stream = fopencookie(pager, "w", (cookie_io_functions_t){ .write = write });

    if (stream)
        setvbuf(stream, NULL, _IONBF, 0);
    return stream;
}

struct qshell_pager *qshell_pager_new(struct cli *cli)
{
    const char *program = getenv("PAGER");
    struct qshell_pager *pager;
    struct winsize size;

    if ((program && !*program) || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0 ||
        !(pager = calloc(1, sizeof *pager)))
        return NULL;
    pager->rows = size.ws_row;
    pager->width = cli->width;
    if (!(pager->out = open_stream(pager, write_out)) || !(pager->err = open_stream(pager, write_err))) {
        qshell_pager_free(pager);
        return NULL;
    }
    cli->out = pager->out;
    cli->err = pager->err;
    return pager;
}

static bool run_pager(FILE *text)
{
    char name[] = "sh", option[] = "-c";
    char script[] = "export LESS=\"${LESS-FRX}\"; eval \"${PAGER:-$(command -v less || echo more)}\"";
    posix_spawn_file_actions_t actions;
    int status = 0;
    pid_t pid;

    if (posix_spawn_file_actions_init(&actions) != 0)
        return false;

    bool started =
        posix_spawn_file_actions_adddup2(&actions, fileno(text), STDIN_FILENO) == 0 &&
        posix_spawn(&pid, "/bin/sh", &actions, NULL, (char *[]){ name, option, script, NULL }, environ) == 0;

    posix_spawn_file_actions_destroy(&actions);
    while (started && waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return started && WEXITSTATUS(status) != CANNOT_RUN && WEXITSTATUS(status) != NOT_FOUND;
}

static void show(FILE *text, size_t already_shown)
{
    char block[BUFSIZ];

    if (fseek(text, 0, SEEK_SET) != 0 || run_pager(text) || fseek(text, (long)already_shown, SEEK_SET) != 0)
        return;
    for (size_t len; (len = fread(block, 1, sizeof block, text)) > 0 && fwrite(block, 1, len, stdout) == len;)
        continue;
}

void qshell_pager_flush(struct qshell_pager *pager, bool discard)
{
    if (!pager)
        return;
    if (pager->held && !discard)
        show(pager->held, pager->shown.len);
    if (pager->held)
        fclose(pager->held);
    fputs(lq_buf_cstr(&pager->notes), stderr);
    pager->held = NULL;
    pager->shown.len = pager->notes.len = 0;
    pager->row = pager->column = 0;
}

void qshell_pager_free(struct qshell_pager *pager)
{
    if (!pager)
        return;
    if (pager->out)
        fclose(pager->out);
    if (pager->err)
        fclose(pager->err);
    lq_buf_free(&pager->shown);
    lq_buf_free(&pager->notes);
    free(pager);
}
