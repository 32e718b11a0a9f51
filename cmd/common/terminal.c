/* What commands do only on a terminal: questions, and a line of progress. */
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <unistd.h>

#include "common/session.h"
#include "queue/clock.h"

#define ERASE_LINE "\r\033[K"

enum { USUAL_WIDTH = 80, DUE_MS = 1000 };

/* A signal shows the line, because the command may be in a long wait by the time that it is due. */
static struct {
    char line[256];
    volatile sig_atomic_t len, shown;
    bool active;
} progress;

static bool is_dumb(void)
{
    const char *term = getenv("TERM");

    return term && strcmp(term, "dumb") == 0;
}

void session_look_at_terminal(struct cli *cli)
{
    const char *no_colour = getenv("NO_COLOR");
    struct winsize size = { 0 };

    cli->out = stdout;
    cli->err = stderr;
    cli->terminal = isatty(STDOUT_FILENO);
    cli->colour = cli->terminal && !(no_colour && *no_colour) && !is_dumb();
    cli->interactive = cli->terminal && isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
    cli->width = 0;
    if (cli->terminal)
        cli->width = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_WIDTH;
}

static void show_progress(int signal)
{
    (void)signal;
    if (progress.len > 0 && write(STDERR_FILENO, progress.line, (size_t)progress.len) > 0)
        progress.shown = true;
}

void cli_progress(struct cli *cli, const char *format, ...)
{
    char text[sizeof progress.line - sizeof ERASE_LINE];
    lq_buf safe = { 0 };
    va_list args;

    if (!cli->terminal || is_dumb() || !isatty(STDERR_FILENO))
        return;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    lq_buf_visible(&safe, lq_str_of(text));

    /* A line that wraps could not be erased. */
    int room = (int)(cli->width < sizeof text ? cli->width : sizeof text) - 1;
    int64_t wait = cli->session->started_ms + DUE_MS - lq_now_ms();

    progress.len = 0;
    snprintf(progress.line, sizeof progress.line, ERASE_LINE "%.*s", room, lq_buf_cstr(&safe));
    progress.len = (sig_atomic_t)strlen(progress.line);
    progress.active = true;
    lq_buf_free(&safe);
    if (wait <= 0) {
        show_progress(0);
    } else {
        sigaction(SIGALRM, &(struct sigaction){ .sa_handler = show_progress, .sa_flags = SA_RESTART }, NULL);
        setitimer(ITIMER_REAL, &(struct itimerval){ .it_value = { wait / 1000, wait % 1000 * 1000 } }, NULL);
    }
}

void cli_progress_end(const struct cli *cli)
{
    if (!cli->terminal || !progress.active)
        return;
    progress.len = 0;
    setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
    if (progress.shown)
        fputs(ERASE_LINE, stderr);
    progress.shown = progress.active = false;
}

bool cli_confirm(struct cli *cli, const char *question)
{
    lq_buf text = { 0 };
    char c = 0;

    cli_progress_end(cli);
    if (cli->session->before_question)
        cli->session->before_question(cli->session->context);
    lq_buf_visible(&text, lq_str_of(question));
    fprintf(cli->err, "%s [y/N] ", lq_buf_cstr(&text));
    text.len = 0;
    /* Byte by byte, to leave what follows to the next reader. Ctrl-C and Ctrl-D mean no. */
    while (read(STDIN_FILENO, &c, 1) == 1 && c != '\n')
        lq_buf_char(&text, c);
    if (c != '\n')
        fputc('\n', cli->err);

    lq_str answer = lq_str_trim(lq_buf_view(&text));
    bool yes = c == '\n' && (lq_is_word(answer, "y") || lq_is_word(answer, "yes"));

    lq_buf_free(&text);
    cli->session->started_ms = lq_now_ms();
    return yes;
}
