/* qshell: many commands in one process, from a prompt, a file, standard input or -c. */
#include "qshell/qshell.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "common/commands.h"
#include "common/words.h"
#include "queue/cancel.h"

enum { COMMAND = 1, DEBUG, LONGEST_COMMAND = 16 << 20, MOST_LINES = 1000, INTERRUPTED = 128 + SIGINT };

static bool is_cancelled(void)
{
    return lq_cancel_check(&(lq_error){ 0 }) < 0;
}

static void page_before_question(void *context)
{
    qshell_pager_flush(((struct qshell *)context)->pager, false);
}

static int run_command(struct qshell *shell, char **words, lq_error *err)
{
    const struct command *command = cli_find_command(qshell_commands, words[0]);
    struct cli cli = *shell->cli;

    if (!command)
        return lq_fail(err, LQ_E_INPUT, "%s is not a command\nTry: help", words[0]);
    session_next_command(cli.session);
    session_look_at_terminal(&cli);
    cli.interactive &= shell->at_prompt;
    shell->pager = cli.interactive ? qshell_pager_new(&cli) : NULL;
    shell->status = cli_run(&cli, command, words + 1);

    bool cancelled = is_cancelled();

    qshell_pager_flush(shell->pager, cancelled && shell->status != EXIT_DONE);
    qshell_pager_free(shell->pager);
    shell->pager = NULL;
    /* Ctrl-C in the pager is the pager's business. */
    lq_cancel(cancelled);
    return 0;
}

/* Split all of the text. What it ends in is left in `words`. */
static int check(struct words *words, lq_str text, lq_error *err)
{
    do {
        if (words_split(words, &text, err) < 0)
            return -1;
        if (words->special)
            return lq_fail(err, LQ_E_INPUT, "%c needs quotes: there are no pipes or redirections here",
                           words->special);
    } while (text.len > 0);
    return 0;
}

static bool is_open(const struct words *words)
{
    return words->open && words->open != '#';
}

bool qshell_is_unfinished(lq_str text)
{
    struct words words = { 0 };
    bool unfinished = check(&words, text, &(lq_error){ 0 }) == 0 && is_open(&words);

    words_free(&words);
    return unfinished;
}

int qshell_run_text(struct qshell *shell, lq_str text, lq_error *err)
{
    struct words words = { 0 };
    int rc = check(&words, text, err);

    if (rc == 0 && is_open(&words))
        rc = lq_fail(err, LQ_E_INPUT,
                     words.open == '\\' ? "nothing follows the backslash" : "a quote is not closed");
    shell->status = EXIT_DONE;
    while (rc == 0 && text.len > 0 && shell->status == EXIT_DONE && !shell->leaving && !is_cancelled())
        if ((rc = words_split(&words, &text, err)) == 0 && words.count > 0)
            rc = run_command(shell, words.items, err);
    words_free(&words);
    return rc;
}

struct script {
    FILE *file;
    const char *name;
    unsigned line;
};

/* Append a line without its end. 0 if there are no more, else 1. */
static int read_line(struct script *script, lq_buf *text, lq_error *err)
{
    size_t start = text->len;
    int c;

    script->line++;
    while ((c = getc(script->file)) != EOF && c != '\n') {
        if (c == '\r') {
            if ((c = getc(script->file)) == '\n' || c == EOF)
                break;
            return lq_fail(err, LQ_E_INPUT, "a carriage return stands inside the line");
        }
        if (c == '\0' || text->len >= LONGEST_COMMAND)
            return lq_fail(err, LQ_E_INPUT, "this is not UTF-8 text with commands of at most 16 MiB");
        lq_buf_char(text, (char)c);
        if (script->line == 1 && lq_str_equal(lq_buf_view(text), LQ_STR("\xef\xbb\xbf")))
            text->len = 0;
    }
    if (ferror(script->file))
        return is_cancelled() ? lq_cancel_check(err) : lq_fail(err, LQ_E_INPUT, "%s", strerror(errno));
    return lq_buf_check(text, err) < 0 ? -1 : c != EOF || text->len > start;
}

/* The lines of one command. 0 if there are no more, else 1. */
static int read_command(struct script *script, lq_buf *text, lq_error *err)
{
    int rc = read_line(script, text, err);

    for (int more = 0; rc > 0 && qshell_is_unfinished(lq_buf_view(text)); more++) {
        if (more == MOST_LINES)
            return lq_fail(err, LQ_E_INPUT, "the command goes on for over %d lines; is a quote not closed?",
                           MOST_LINES);
        lq_buf_char(text, '\n');
        /* What is left of a command that was cut short may select more than all of it would. */
        if ((rc = read_line(script, text, err)) == 0) {
            text->len--;
            return 1;
        }
    }
    return rc;
}

static int run_script(struct qshell *shell, struct script *script, lq_error *err)
{
    lq_buf text = { 0 };
    unsigned line = 0;
    int rc = 1;

    for (; rc > 0 && shell->status == EXIT_DONE && !shell->leaving && !is_cancelled(); text.len = 0) {
        line = script->line + 1;
        if ((rc = read_command(script, &text, err)) > 0 &&
            qshell_run_text(shell, lq_buf_view(&text), err) < 0)
            rc = -1;
    }
    lq_buf_free(&text);
    if (rc < 0)
        return lq_fail_prefix(err, "%s, line %u", script->name, line);
    if (shell->status != EXIT_DONE && !shell->cli->session->output_closed)
        cli_note(shell->cli, "%s, line %u: stopped here", script->name, line);
    return 0;
}

static int run_file(struct qshell *shell, const char *path, lq_error *err)
{
    if (!path || strcmp(path, "-") == 0) {
        /* As in sh, a command that reads standard input gets all that follows its line. */
        setvbuf(stdin, NULL, _IONBF, 0);
        return run_script(shell, &(struct script){ stdin, "standard input" }, err);
    }

    struct script script = { fopen(path, "re"), path };

    if (!script.file)
        return lq_fail(err, LQ_E_INPUT, "cannot read %s: %s", path, strerror(errno));

    int rc = run_script(shell, &script, err);

    fclose(script.file);
    return rc;
}

struct source {
    const char *text, *path;
};

static int take_word(struct cli *cli, const struct word *word, void *context, lq_error *err)
{
    struct source *source = context;

    if (word->id == DEBUG)
        cli_debug(cli);
    else if (source->text || source->path)
        return cli_usage_error(cli, err, "give one script, or one -c with its commands in quotes");
    else if (word->id == COMMAND)
        source->text = word->value;
    else
        source->path = word->text;
    return 0;
}

static void cancel(int signal)
{
    (void)signal;
    lq_cancel(true);
}

static int run(struct cli *cli)
{
    struct qshell shell = { .cli = cli };
    struct source source = { 0 };
    struct sigaction before;
    lq_error err;
    int rc = cli_parse(cli, take_word, &source, &err);

    cli->session->context = &shell;
    cli->session->before_question = page_before_question;
    if (sigaction(SIGINT, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(SIGINT, &(struct sigaction){ .sa_handler = cancel }, NULL);
    shell.at_prompt = rc == 0 && !source.text && !source.path && isatty(STDIN_FILENO);
    if (shell.at_prompt)
        qshell_prompt(&shell);
    else if (rc == 0 && source.text)
        rc = qshell_run_text(&shell, lq_str_of(source.text), &err);
    else if (rc == 0)
        rc = run_file(&shell, source.path, &err);
    if (rc < 0)
        shell.status = cli_report(cli, &err);
    cli->session->context = NULL;
    lq_buf_free(&shell.selected);
    return shell.at_prompt ? EXIT_DONE : is_cancelled() ? INTERRUPTED : shell.status;
}

static const struct option_spec options[] = {
    { COMMAND, "c", 1, "COMMANDS", false, "Run these commands" },
    { DEBUG, "debug", 1, NULL, true, "Trace the exchanges with daemons" },
    { 0 },
};

const struct command cmd_qshell = {
    .name = "qshell",
    .usage = "Usage: " HTQ_PROGRAM_PREFIX "qshell [-c COMMANDS | SCRIPT]\n"
             "Run htq's commands at a prompt with completion, where `help` lists them.\n"
             "Commands from -c, a script or a pipe stop at the first failure.\n",
    .options = options,
    .run = run,
    .offers = OFFER_FILE,
};
