/* The prompt: readline, its history and its completion. */
#include <fcntl.h>
#include <locale.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

#include "common/complete.h"
#include "qshell/qshell.h"
#include "queue/cancel.h"
#include "queue/state.h"

enum { KEPT_HISTORY = 2000, LONGEST_IN_PROMPT = 40 };

/* readline's callbacks take no context. */
static struct {
    struct qshell *shell;
    lq_buf prompt, earlier_lines;
    jmp_buf start_again;
    locale_t plain; /* readline adopts the user's locale, under which commands would compare names wrongly */
} state;

static void add_shortened(lq_buf *out, const char *text)
{
    size_t len = strnlen(text, LONGEST_IN_PROMPT);

    while (len > 0 && (text[len] & 0xc0) == 0x80)
        len--;
    lq_buf_visible(out, (lq_str){ text, len });
    lq_buf_text(out, text[len] ? "..." : "");
}

static const char *first_prompt(void)
{
    const struct session *session = state.shell->cli->session;
    lq_buf *prompt = &state.prompt;

    prompt->len = 0;
    add_shortened(prompt, session->name ? session->name : session->pool ? session->pool : "htq");
    if (!selection_is_empty(&session->selection)) {
        lq_buf_text(prompt, " [");
        add_shortened(prompt, lq_buf_cstr(&state.shell->selected));
        lq_buf_char(prompt, ']');
    }
    lq_buf_text(prompt, "> ");
    return lq_buf_cstr(prompt);
}

/* Ctrl-C drops what has been typed. Readline would go on with a search, or from its place in the history. */
static int after_signal(void)
{
    if (lq_cancel_check(&(lq_error){ 0 }) == 0)
        return 0;
    rl_cleanup_after_signal();
    rl_crlf();
    longjmp(state.start_again, 1);
}

/* As readline wants them: what they have in common, and then each unless there is just one. */
static char **list_matches(const struct completions *found, bool labels)
{
    const char *first = found->items[0].text;
    char **matches = calloc(found->count + 2, sizeof(char *));
    size_t common = strlen(first);

    for (size_t i = 0; matches && found->count > 1 && i < found->count; i++) {
        while (strncmp(found->items[i].text, first, common) != 0 || (first[common] & 0xc0) == 0x80)
            common--;
        if (!(matches[i + 1] = strdup(labels ? found->items[i].label : found->items[i].text)))
            break;
    }
    if (matches && !(matches[0] = strndup(first, common))) {
        for (size_t i = 1; matches[i]; i++)
            free(matches[i]);
        free((void *)matches);
        return NULL;
    }
    return matches;
}

static char **complete(const char *text, int start, int end)
{
    struct completions found = { 0 };
    lq_buf line = { 0 };
    char **matches = NULL;

    (void)text;
    rl_attempted_completion_over = 1;
    rl_sort_completion_matches = 0;
    lq_buf_add(&line, state.earlier_lines.data, state.earlier_lines.len);
    lq_buf_add(&line, rl_line_buffer, (size_t)end);
    lq_cancel(false);
    session_next_command(state.shell->cli->session);
    uselocale(state.plain);
    if (!line.failed)
        complete_line(state.shell->cli, qshell_commands, lq_buf_view(&line), (size_t)(end - start), &found);
    uselocale(LC_GLOBAL_LOCALE);
    if (found.count > 0) {
        rl_completion_suppress_append = rl_completion_suppress_quote = found.items[0].open;
        /* These three only ever insert what the matches share. */
        matches = list_matches(&found, strchr("?!@", rl_completion_type));
    }
    completions_free(&found);
    lq_buf_free(&line);
    return matches;
}

/* The path stays empty if the history cannot be kept from others. */
static void open_history(const struct cli *cli, lq_buf *path)
{
    lq_error err;
    int fd = -1;

    using_history();
    /* Lines with the time mark where each command starts, so that one of several lines comes back whole. */
    history_comment_char = '#';
    history_write_timestamps = history_multiline_entries = 1;
    stifle_history(KEPT_HISTORY);
    if (lq_state_folder(path, &err) == 0) {
        lq_buf_text(path, "/history");
        fd = path->failed ? -1 : open(lq_buf_cstr(path), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    }
    if (fd >= 0 && fchmod(fd, 0600) == 0) {
        history_truncate_file(lq_buf_cstr(path), KEPT_HISTORY);
        read_history(lq_buf_cstr(path));
    } else {
        cli_note(cli, "the history will not last, since there is no private place for it");
        path->len = 0;
    }
    if (fd >= 0)
        close(fd);
}

static void remember(lq_buf *text, lq_buf *path)
{
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    const char *line = lq_buf_cstr(text);

    if (!*line || *line == ' ' || (last && strcmp(last->line, line) == 0))
        return;
    add_history(line);
    /* At once, so that shells that run side by side lose none of each other's. */
    if (path->len > 0)
        append_history(1, lq_buf_cstr(path));
}

/* Gather a command's lines. False after Ctrl-D. */
static bool read_command(lq_buf *text)
{
    (void)setjmp(state.start_again);
    for (text->len = 0;; lq_buf_char(text, '\n')) {
        lq_cancel(false);

        char *line = readline(text->len > 0 ? "> " : first_prompt());

        if (!line)
            return false;
        lq_buf_text(text, line);
        free(line);
        if (!qshell_is_unfinished(lq_buf_view(text)))
            return true;
    }
}

void qshell_prompt(struct qshell *shell)
{
    static char word_breaks[] = " \t\n\"';";
    lq_buf history = { 0 }, *text = &state.earlier_lines;
    lq_error err;

    state.shell = shell;
    state.plain = newlocale(LC_ALL_MASK, "C", NULL);
    rl_readline_name = "qshell";
    rl_outstream = shell->cli->terminal ? stdout : stderr;
    rl_attempted_completion_function = complete;
    rl_completer_word_break_characters = word_breaks;
    rl_completer_quote_characters = "'\"";
    rl_signal_event_hook = after_signal;
    rl_change_environment = 0;
    open_history(shell->cli, &history);
    /* Now, so that its warnings do not turn up in the middle of a completion. */
    cli_config(shell->cli, &err);
    while (!shell->leaving && read_command(text)) {
        remember(text, &history);
        lq_cancel(false);
        uselocale(state.plain);
        if (lq_buf_check(text, &err) < 0 || qshell_run_text(shell, lq_buf_view(text), &err) < 0)
            cli_report(shell->cli, &err);
        uselocale(LC_GLOBAL_LOCALE);
    }
    clear_history();
    if (state.plain)
        freelocale(state.plain);
    lq_buf_free(&history);
    lq_buf_free(text);
    lq_buf_free(&state.prompt);
}
