/* The commands that only the shell has. */
#include <ctype.h>
#include <stdlib.h>

#include "common/commands.h"
#include "qshell/qshell.h"

enum { POOL = 1, CONSTRAINT, OWNER, JOBIDS, HELD_FOR };

static const struct option_spec no_options[] = { { 0 } };

/* A command line of at most one bare word, and perhaps -pool. */
struct one_word {
    const char *word, *pool;
};

static int take_one_word(struct cli *cli, const struct word *word, void *context, lq_error *err)
{
    struct one_word *line = context;

    if (word->id == POOL)
        line->pool = word->value;
    else if (line->word)
        return cli_usage_error(cli, err, "%s is one word too many", word->text);
    else
        line->word = word->text;
    return 0;
}

static int status_of(const struct cli *cli, int rc, const lq_error *err)
{
    return rc < 0 ? cli_report(cli, err) : EXIT_DONE;
}

static int list_commands(struct cli *cli, lq_error *err)
{
    lq_buf out = { 0 };

    for (const struct command *const *command = qshell_commands; *command; command++)
        if ((*command)->summary)
            lq_buf_printf(&out, "  %-16s%s\n", (*command)->name, (*command)->summary);
    lq_buf_text(&out, "Tab completes, Ctrl-C cancels and Ctrl-D leaves.\n");

    int rc = cli_write(cli, &out, err);

    lq_buf_free(&out);
    return rc;
}

static int run_help(struct cli *cli)
{
    struct one_word line = { 0 };
    char option[] = "-help";
    lq_error err;
    int rc = cli_parse(cli, take_one_word, &line, &err);

    if (rc != 0 || !line.word)
        return status_of(cli, rc != 0 ? rc : list_commands(cli, &err), &err);

    const struct command *command = cli_find_command(qshell_commands, line.word);

    if (!command)
        return status_of(cli, lq_fail(&err, LQ_E_INPUT, "%s is not a command", line.word), &err);
    return cli_run(cli, command, (char *[]){ option, NULL });
}

static void replace_selection(struct session *session, struct selection *selection)
{
    struct qshell *shell = session->context;

    selection_free(&session->selection);
    session->selection = *selection;
    *selection = (struct selection){ 0 };
    shell->selected.len = 0;
}

static int use(struct cli *cli, const struct one_word *line, lq_error *err)
{
    struct session *session = cli->session;
    char *name = line->word ? strdup(line->word) : NULL, *pool = line->pool ? strdup(line->pool) : NULL;
    char *old_name = session->name, *old_pool = session->pool;
    int rc = (line->word && !name) || (line->pool && !pool) ? lq_fail_memory(err) : 0;

    session->name = name;
    session->pool = pool;
    if (rc == 0 && name && !cli_schedd(cli, NULL, NULL, err))
        rc = -1;
    if (rc < 0) {
        session->name = old_name;
        session->pool = old_pool;
    } else {
        /* The same ids are other jobs there. */
        replace_selection(session, &(struct selection){ 0 });
    }
    free(rc < 0 ? name : old_name);
    free(rc < 0 ? pool : old_pool);
    return rc;
}

static int run_use(struct cli *cli)
{
    struct one_word line = { 0 };
    lq_error err;
    int rc = cli_parse(cli, take_one_word, &line, &err);

    return status_of(cli, rc != 0 ? rc : use(cli, &line, &err), &err);
}

static int take_selection(struct cli *cli, const struct word *word, void *context, lq_error *err)
{
    struct selection *selection = context;
    const char *text = word->value ? word->value : word->text;
    bool is_ids = word->id == JOBIDS || (word->id == WORD_BARE && isdigit((unsigned char)text[0]));

    if (word->id == CONSTRAINT)
        return selection_add_constraint(selection, text, err);
    if (word->id == HELD_FOR)
        return selection_add_held_for(selection, text, err);
    /* Commands differ on what both mean together, as stock's do. */
    if ((is_ids ? selection->owners.len : selection->ids.count) > 0)
        return cli_usage_error(cli, err, "select either ids or owners");
    return (is_ids ? selection_add_ids : selection_add_owner)(selection, text, err);
}

static int run_select(struct cli *cli)
{
    struct qshell *shell = cli->session->context;
    struct selection selection = { .whole_ids_only = true };
    char **args = cli->args;
    lq_error err;
    int rc = cli_parse(cli, take_selection, &selection, &err);

    if (rc == 0) {
        lq_ids_normalize(&selection.ids);
        replace_selection(cli->session, &selection);
    }
    for (; rc == 0 && *args; args++) {
        lq_buf_text(&shell->selected, shell->selected.len > 0 ? " " : "");
        cli_quote(&shell->selected, lq_str_of(*args));
    }
    selection_free(&selection);
    return status_of(cli, rc, &err);
}

static int run_undo(struct cli *cli)
{
    char option[] = "-undo";
    size_t count = 0;
    lq_error err;

    while (cli->args[count])
        count++;

    char **args = calloc(count + 2, sizeof *args);

    if (!args)
        return status_of(cli, lq_fail_memory(&err), &err);
    args[0] = option;
    for (size_t i = 0; i < count; i++)
        args[i + 1] = cli->args[i];

    int status = cli_run(cli, &cmd_qedit, args);

    free(args);
    return status;
}

static int take_nothing(struct cli *cli, const struct word *word, void *context, lq_error *err)
{
    (void)context;
    return cli_usage_error(cli, err, "%s is one word too many", word->text);
}

static int run_quit(struct cli *cli)
{
    struct qshell *shell = cli->session->context;
    lq_error err;
    int rc = cli_parse(cli, take_nothing, NULL, &err);

    shell->leaving = rc == 0;
    return status_of(cli, rc, &err);
}

static const struct option_spec use_options[] = {
    { POOL, "pool", 1, "COLLECTOR", false, "Use this collector" },
    { 0 },
};

static const struct option_spec select_options[] = {
    { CONSTRAINT, "constraint", 1, "EXPR", false, "Only jobs for which EXPR is true", OFFER_JOB_ATTRIBUTE },
    { OWNER, "owner", 1, "OWNER", false, "OWNER's jobs", OFFER_OWNER },
    { JOBIDS, "jobids", 1, "LIST", false, "These jobs; - reads the list", OFFER_JOB },
    { HELD_FOR, "held-for", 3, "memory|disk", false, "Only jobs held for using too much", OFFER_CHOICE },
    { 0 },
};

static const struct command builtins[] = {
    { "select",
      "Usage: select [JOBS] [OPTIONS]\nChoose the jobs for commands that name none. Alone, it chooses "
      "none.\n",
      select_options, run_select, "Choose the jobs for commands that name none", OFFER_JOB | OFFER_OWNER },
    { "use",
      "Usage: use [SCHEDD] [OPTIONS]\nChoose a schedd, and end the selection. Alone, it chooses the usual "
      "one.\n",
      use_options, run_use, "Choose a schedd", OFFER_SCHEDD },
    { "undo", "", no_options, run_undo, "Take back an edit, as qedit -undo does", OFFER_EDIT },
    { "help", "Usage: help [COMMAND]\n", no_options, run_help, "List the commands, or explain one",
      OFFER_COMMAND },
    { "quit", "Usage: quit\n", no_options, run_quit, "Leave" },
    { "exit", "Usage: exit\n", no_options, run_quit },
};

const struct command *const qshell_commands[] = {
    &cmd_q,       &cmd_qedit,   &cmd_qctl,    &cmd_submit,  &cmd_better_analyze, &cmd_qslots, &builtins[0],
    &builtins[1], &builtins[2], &builtins[3], &builtins[4], &builtins[5],        NULL,
};
