/* What all commands share: options, messages, output and exit statuses. A command keeps no globals. */
#ifndef CMD_CLI_H
#define CMD_CLI_H

#include <stdio.h>

#include "queue/buf.h"
#include "queue/client.h"

enum exit_status { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_NO_MATCH, EXIT_CONFLICT };

/* What completion offers for a word. Those for a command's bare words may be combined. */
enum offer {
    OFFER_FILE = 1,
    OFFER_JOB = 2,
    OFFER_OWNER = 4,
    OFFER_SCHEDD = 8,
    OFFER_MACHINE = 16,
    OFFER_JOB_ATTRIBUTE = 32, /* also inside an expression */
    OFFER_SLOT_ATTRIBUTE = 64,
    OFFER_KEYWORD = 128,
    OFFER_VALUE = 256,   /* of the attribute that the word before names */
    OFFER_EDIT = 512,    /* an entry of the journal */
    OFFER_CHOICE = 1024, /* the words of the argument's label, as in "memory|disk" */
    OFFER_COMMAND = 2048 /* of the shell */
};

struct option_spec {
    int id;               /* above 0; the command's own */
    const char *name;     /* without the dash */
    unsigned shortest;    /* letters needed after one dash, as in stock; two dashes need them all */
    const char *argument; /* the label of its one argument; NULL if it takes none */
    bool suffix;          /* it may be followed by ":TEXT" */
    const char *help;     /* NULL keeps an alias out of -help */
    unsigned offers;      /* for its argument; without one, for the bare words that follow it */
};

/* An option of the stock tool that we know and refuse by name. */
enum { OPTION_LACKING = -1 };

struct cli;

struct command {
    const char *name;
    const char *usage;                 /* the lines of -help above the options */
    const struct option_spec *options; /* ends with { 0 }; -help and -version are added */
    int (*run)(struct cli *cli);
    const char *summary; /* one line, for the shell's help */
    unsigned offers;     /* for bare words */
    const char *verbs;   /* what the first bare word must be, as in "hold|release"; or NULL */
};

struct cli {
    const struct command *command;
    char **args; /* those not read yet, ending in NULL */
    FILE *out, *err;
    bool terminal; /* `out` is one */
    bool colour;
    bool interactive;        /* there is someone to ask */
    unsigned width;          /* of the terminal; 0 elsewhere */
    struct session *session; /* what outlasts one command of the shell */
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
/* That option, or NULL. */
const struct option_spec *cli_find_option(const struct command *command, const char *word);
/* -help and -version. */
extern const struct option_spec cli_shared_options[];
/* The command of this name, with or without the program prefix, in a list that ends in NULL; or NULL. */
const struct command *cli_find_command(const struct command *const *commands, const char *name);
/* Fail with the cause and a pointer to -help. */
int cli_usage_error(const struct cli *cli, lq_error *err, const char *format, ...) LQ_PRINTF(3, 4);

/* HTCondor's configuration, loaded on first use. */
lq_config *cli_config(struct cli *cli, lq_error *err);

/* The same as submit sees it. */
lq_config *cli_submit_config(struct cli *cli, lq_error *err);
/* The schedd of -name and -pool, each NULL if not given. It is lent, and keeps its security session. */
lq_schedd *cli_schedd(struct cli *cli, const char *name, const char *pool, lq_error *err);
/* The argument of -pool; without one, the pool that the shell uses, or NULL. */
const char *cli_pool(const struct cli *cli, const char *pool);
/* For -debug: trace the exchanges of this command on standard error. */
void cli_debug(struct cli *cli);

/* Ask a question; " [y/N] " is added. Only when `interactive`, and never while connected. */
bool cli_confirm(struct cli *cli, const char *question);
/* On a terminal, show this line once the command has run for a second. Any output erases it. */
void cli_progress(struct cli *cli, const char *format, ...) LQ_PRINTF(2, 3);
/* Erase it now, as before another program takes the terminal. */
void cli_progress_end(const struct cli *cli);
/* Append one word of a command for the user to paste, quoted for the shell if it needs that. */
void cli_quote(lq_buf *out, lq_str word);
/* Tab and newline count. */
bool cli_has_controls(lq_str text);

/* Write and empty the buffer. On a terminal, control characters are spelled out. */
int cli_write(struct cli *cli, lq_buf *text, lq_error *err);
/* The same for text with colours of our own, in which the caller has made the rest visible. */
int cli_write_styled(struct cli *cli, lq_buf *text, lq_error *err);
/* One line on standard error, after the program's name, with control characters spelled out. */
void cli_note(const struct cli *cli, const char *format, ...) LQ_PRINTF(2, 3);
/* Print the error, and return the exit status for it. */
int cli_report(const struct cli *cli, const lq_error *err);

/* Run another command in this process, with the arguments after its name, and return its exit status. */
int cli_run(struct cli *cli, const struct command *command, char **args);
/* Run a command as a program. */
int cli_main(const struct command *command, char **argv);

#endif
