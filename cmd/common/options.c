/* Reading a command line by a command's table, with stock's abbreviations. */
#include "common/cli.h"

enum { OPTION_HELP = -2, OPTION_VERSION = -3, HELP_COLUMN = 24 };

const struct option_spec cli_shared_options[] = {
    { OPTION_HELP, "help", 1, NULL, true, "Show this text" },
    { OPTION_VERSION, "version", 1, NULL, false, "Show the version" },
    { 0 },
};

int cli_usage_error(const struct cli *cli, lq_error *err, const char *format, ...)
{
    char cause[sizeof err->message / 2];
    va_list args;

    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    return lq_fail(err, LQ_E_INPUT, "%s\nTry: " HTQ_PROGRAM_PREFIX "%s -help", cause, cli->command->name);
}

static const struct option_spec *find_option(const struct option_spec *options, const char *word)
{
    bool whole = word[1] == '-';
    const char *name = word + 1 + whole;
    size_t len = strcspn(name, ":");

    for (const struct option_spec *option = options; option->name; option++) {
        size_t needed = whole ? strlen(option->name) : option->shortest;

        if (len > 0 && len >= needed && strncmp(name, option->name, len) == 0 &&
            (!name[len] || option->suffix || option->id == OPTION_LACKING))
            return option;
    }
    return NULL;
}

const struct option_spec *cli_find_option(const struct command *command, const char *word)
{
    const struct option_spec *option = word[0] == '-' ? find_option(command->options, word) : NULL;

    return option || word[0] != '-' ? option : find_option(cli_shared_options, word);
}

bool cli_is_option(const struct cli *cli, const char *word)
{
    return cli_find_option(cli->command, word);
}

const struct command *cli_find_command(const struct command *const *commands, const char *name)
{
    bool prefixed = lq_str_has_caseprefix(lq_str_of(name), LQ_STR(HTQ_PROGRAM_PREFIX));

    for (; *commands; commands++)
        if (strcmp((*commands)->name, name) == 0 ||
            (prefixed && strcmp((*commands)->name, name + strlen(HTQ_PROGRAM_PREFIX)) == 0))
            return *commands;
    return NULL;
}

static void list_options(lq_buf *out, const struct option_spec *options)
{
    for (const struct option_spec *option = options; option->name; option++) {
        if (!option->help)
            continue;

        size_t start = out->len;

        lq_buf_printf(out, "  -%s %s", option->name, option->argument ? option->argument : "");
        lq_buf_repeat(out, ' ', out->len - start < HELP_COLUMN ? HELP_COLUMN - (out->len - start) : 1);
        lq_buf_printf(out, "%s\n", option->help);
    }
}

static int answer(struct cli *cli, int id, lq_error *err)
{
    const struct command *command = cli->command;
    lq_buf out = { 0 };

    if (id == OPTION_VERSION) {
        lq_buf_printf(&out, HTQ_PROGRAM_PREFIX "%s (htq) " HTQ_VERSION "\n", command->name);
    } else {
        lq_buf_printf(&out, "%s\nOptions:\n", command->usage);
        list_options(&out, command->options);
        list_options(&out, cli_shared_options);
    }

    int rc = cli_write(cli, &out, err);

    lq_buf_free(&out);
    return rc < 0 ? -1 : 1;
}

static int read_option(struct cli *cli, struct word *word, lq_error *err)
{
    const struct option_spec *option = cli_find_option(cli->command, word->text);
    const char *colon = strchr(word->text, ':');

    if (!option)
        return cli_usage_error(cli, err, "%s is not an option", word->text);
    if (option->id == OPTION_LACKING)
        return lq_fail(err, LQ_E_INPUT, "-%s is an option of the stock tool that htq lacks", option->name);
    if (option->argument && !*cli->args)
        return cli_usage_error(cli, err, "-%s needs an argument: %s", option->name, option->argument);
    word->id = option->id;
    word->suffix = colon ? colon + 1 : NULL;
    word->value = option->argument ? *cli->args++ : NULL;
    return 0;
}

int cli_parse(struct cli *cli, cli_handler *handler, void *context, lq_error *err)
{
    while (*cli->args) {
        struct word word = { .id = WORD_BARE, .text = *cli->args++ };

        if (word.text[0] == '-' && word.text[1] && read_option(cli, &word, err) < 0)
            return -1;
        if (word.id == OPTION_HELP || word.id == OPTION_VERSION)
            return answer(cli, word.id, err);
        if (handler(cli, &word, context, err) < 0)
            return -1;
    }
    return 0;
}
