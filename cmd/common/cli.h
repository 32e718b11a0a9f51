/* What all commands share: options, messages, output and exit statuses. A command keeps no globals. */
#ifndef CMD_CLI_H
#define CMD_CLI_H

#include <stdio.h>

#include "queue/buf.h"
#include "queue/config.h"

enum exit_status { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_NO_MATCH, EXIT_CONFLICT };

struct option_spec {
    int id;               /* above 0; the command's own */
    const char *name;     /* without the dash */
    unsigned shortest;    /* letters needed after one dash, as in stock; two dashes need them all */
    const char *argument; /* the label of its one argument; NULL if it takes none */
    bool suffix;          /* it may be followed by ":TEXT" */
    const char *help;     /* NULL keeps an alias out of -help */
};

/* An option of the stock tool that we know and refuse by name. */
enum { OPTION_LACKING = -1 };

struct cli;

struct command {
    const char *name;
    const char *usage;                 /* the lines of -help above the options */
    const struct option_spec *options; /* ends with { 0 }; -help and -version are added */
    int (*run)(struct cli *cli);
};

struct cli {
    const struct command *command;
    char **args; /* those not read yet, ending in NULL */
    FILE *out, *err;
    bool terminal; /* `out` is one */
    bool colour;
    lq_config *config; /* see cli_config */
};

enum { WORD_BARE = 0 };

struct word {
    int id;             /* WORD_BARE, or the option's */
    const char *text;   /* as typed */
    const char *value;  /* the option's argument */
    const char *suffix; /* after the colon; NULL if there is none */
};

/* Handles one word of the command line, and may take more from cli->args. 0 or -1. */
typedef int cli_handler(struct cli *cli, const struct word *word, void *context, lq_error *err);

/* Pass each word to the handler, in order. 1 after answering -help or -version, else 0 or -1. */
int cli_parse(struct cli *cli, cli_handler *handler, void *context, lq_error *err);
/* Whether the word is one of the command's options. */
bool cli_is_option(const struct cli *cli, const char *word);
/* Fail with the cause and a pointer to -help. */
int cli_usage_error(const struct cli *cli, lq_error *err, const char *format, ...) LQ_PRINTF(3, 4);

/* HTCondor's configuration, loaded on first use. */
lq_config *cli_config(struct cli *cli, lq_error *err);

/* Write and empty the buffer. On a terminal, control characters are spelled out. */
int cli_write(struct cli *cli, lq_buf *text, lq_error *err);
/* The same for text with colours of our own, in which the caller has made the rest visible. */
int cli_write_styled(struct cli *cli, lq_buf *text, lq_error *err);
/* One line on standard error, after the program's name, with control characters spelled out. */
void cli_note(const struct cli *cli, const char *format, ...) LQ_PRINTF(2, 3);
/* Print the error, and return the exit status for it. */
int cli_report(const struct cli *cli, const lq_error *err);

/* Run a command as a program. */
int cli_main(const struct command *command, char **argv);

#endif
