/* A command's streams, messages and exit status. */
#include "common/cli.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

lq_config *cli_config(struct cli *cli, lq_error *err)
{
    if (cli->config || !(cli->config = lq_config_load("TOOL", err)))
        return cli->config;
    for (lq_str rest = lq_config_warnings(cli->config), line; lq_str_next_line(&rest, &line);)
        cli_note(cli, "warning: %.*s", LQ_STR_ARG(line));
    return cli->config;
}

int cli_write_styled(struct cli *cli, lq_buf *text, lq_error *err)
{
    lq_str bytes = lq_buf_view(text);

    text->len = 0;
    if (lq_buf_check(text, err) < 0)
        return -1;
    if (fwrite(bytes.ptr, 1, bytes.len, cli->out) != bytes.len || fflush(cli->out) != 0)
        return lq_fail(err, LQ_E_FAILED, "cannot write the output: %s", strerror(errno));
    return 0;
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

    cli_note(cli, "%s", err->message);
    if (err->code < LQ_COUNT(statuses) && statuses[err->code] != EXIT_DONE)
        return (int)statuses[err->code];
    return EXIT_FAILED;
}

int cli_main(const struct command *command, char **argv)
{
    const char *no_colour = getenv("NO_COLOR"), *term = getenv("TERM");
    struct cli cli = { .command = command,
                       .args = argv[0] ? argv + 1 : argv,
                       .out = stdout,
                       .err = stderr,
                       .terminal = isatty(STDOUT_FILENO) };

    cli.colour = cli.terminal && !(no_colour && *no_colour) && !(term && strcmp(term, "dumb") == 0);
    /* Commands buffer their own output, in larger pieces than stdio would. */
    setvbuf(stdout, NULL, _IONBF, 0);

    int status = command->run(&cli);

    lq_config_free(cli.config);
    return status;
}
