/* A command's streams, messages and exit status. */
#include "common/cli.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>

#include "common/complete.h"
#include "common/session.h"

int cli_write_styled(struct cli *cli, lq_buf *text, lq_error *err)
{
    lq_str bytes = lq_buf_view(text);

    text->len = 0;
    if (lq_buf_check(text, err) < 0)
        return -1;
    if (bytes.len > 0)
        cli_progress_end(cli);
    if (fwrite(bytes.ptr, 1, bytes.len, cli->out) == bytes.len && fflush(cli->out) == 0)
        return 0;
    cli->session->output_closed |= errno == EPIPE;
    return lq_fail(err, LQ_E_FAILED, "cannot write the output: %s", strerror(errno));
}

int cli_write(struct cli *cli, lq_buf *text, lq_error *err)
{
    if (!cli->terminal)
        return cli_write_styled(cli, text, err);

    lq_buf safe = { .failed = text->failed };

    lq_buf_visible(&safe, lq_buf_view(text));
    text->len = 0;

    int rc = cli_write_styled(cli, &safe, err);

    lq_buf_free(&safe);
    return rc;
}

void cli_note(const struct cli *cli, const char *format, ...)
{
    lq_buf text = { 0 }, safe = { 0 };
    va_list args;

    va_start(args, format);
    lq_buf_vprintf(&text, format, args);
    va_end(args);
    lq_buf_visible(&safe, lq_buf_view(&text));
    cli_progress_end(cli);
    fprintf(cli->err, HTQ_PROGRAM_PREFIX "%s: %s\n", cli->command->name,
            text.failed || safe.failed ? "out of memory" : lq_buf_cstr(&safe));
    lq_buf_free(&text);
    lq_buf_free(&safe);
}

int cli_report(const struct cli *cli, const lq_error *err)
{
    static const enum exit_status statuses[] = {
        [LQ_E_INPUT] = EXIT_USAGE,
        [LQ_E_NO_MATCH] = EXIT_NO_MATCH,
        [LQ_E_CONFLICT] = EXIT_CONFLICT,
    };

    if (!cli->session->output_closed)
        cli_note(cli, "%s", err->message);
    if (err->code < LQ_COUNT(statuses) && statuses[err->code] != EXIT_DONE)
        return (int)statuses[err->code];
    return EXIT_FAILED;
}

static void quote_controls(lq_buf *out, lq_str word)
{
    lq_buf_text(out, "$'");
    for (size_t i = 0; i < word.len; i++) {
        unsigned char c = (unsigned char)word.ptr[i];

        if (c < ' ' || c > '~' || c == '\'' || c == '\\')
            lq_buf_printf(out, "\\%03o", c);
        else
            lq_buf_char(out, (char)c);
    }
    lq_buf_char(out, '\'');
}

bool cli_has_controls(lq_str text)
{
    lq_buf safe = { 0 };

    lq_buf_visible(&safe, text);

    bool differs = !lq_str_equal(lq_buf_view(&safe), text);

    lq_buf_free(&safe);
    return differs || memchr(text.ptr, '\n', text.len) || memchr(text.ptr, '\t', text.len);
}

void cli_quote(lq_buf *out, lq_str word)
{
    /* zsh expands a word that starts with "=". */
    bool plain = word.len > 0 && word.ptr[0] != '=';

    for (size_t i = 0; plain && i < word.len; i++)
        plain = (unsigned char)word.ptr[i] < 0x80 &&
                (isalnum((unsigned char)word.ptr[i]) || (word.ptr[i] && strchr("_-+=.,/:@%", word.ptr[i])));
    if (plain) {
        lq_buf_str(out, word);
    } else if (word.len > 0 && cli_has_controls(word)) {
        quote_controls(out, word);
    } else {
        lq_buf_char(out, '\'');
        for (size_t i = 0; i < word.len; i++)
            lq_buf_str(out, word.ptr[i] == '\'' ? LQ_STR("'\\''") : (lq_str){ word.ptr + i, 1 });
        lq_buf_char(out, '\'');
    }
}

/* For the test that holds the options against the manual. */
static int list_options(struct cli *cli, lq_error *err)
{
    const struct option_spec *tables[] = { cli->command->options, cli_shared_options };
    lq_buf out = { 0 };

    for (size_t i = 0; i < LQ_COUNT(tables); i++)
        for (const struct option_spec *option = tables[i]; option->name; option++)
            if (option->id != OPTION_LACKING)
                lq_buf_printf(&out, "%s\n", option->name);

    int rc = cli_write(cli, &out, err);

    lq_buf_free(&out);
    return rc;
}

static int run_program(struct cli *cli, char **args)
{
    bool completes = *args && strcmp(*args, "--complete") == 0;
    lq_error err;

    if (!completes && !(*args && strcmp(*args, "--list-options") == 0))
        return cli_run(cli, cli->command, args);
    cli->args = args + 1;
    return (completes ? complete_for_script : list_options)(cli, &err) < 0 ? cli_report(cli, &err)
                                                                           : EXIT_DONE;
}

static void carry_on(int signal)
{
    (void)signal;
}

int cli_main(const struct command *command, char **argv)
{
    struct session session = { 0 };
    struct cli cli = { .command = command, .session = &session };

    /* A closed pipe must not cut work short. SIG_IGN would pass on to the programs that we start. */
    signal(SIGPIPE, carry_on);
    /* Commands buffer their own output, in larger pieces than stdio would. */
    setvbuf(stdout, NULL, _IONBF, 0);
    session_look_at_terminal(&cli);
    session_next_command(&session);

    int status = run_program(&cli, argv[0] ? argv + 1 : argv);

    if (session.output_closed)
        status = 128 + SIGPIPE;
    session_free(&session);
    return status;
}
