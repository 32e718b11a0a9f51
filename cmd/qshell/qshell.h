/* What the parts of qshell share. */
#ifndef CMD_QSHELL_H
#define CMD_QSHELL_H

#include "common/session.h"

struct qshell {
    struct cli *cli;
    lq_buf selected; /* the words of the last `select`, for the prompt */
    int status;      /* of the last command */
    bool at_prompt, leaving;
    struct qshell_pager *pager; /* NULL if output is not paged */
};

/* The suite and the shell's own, ending in NULL. The latter find the shell in their session's context. */
extern const struct command *const qshell_commands[];

/* Whether the text needs another line, since it ends in a backslash or inside quotes. */
bool qshell_is_unfinished(lq_str text);
/* Run the commands of the text until one fails. Fails itself, and runs none, if it cannot read them. */
int qshell_run_text(struct qshell *shell, lq_str text, lq_error *err);

/* Read and run commands until the user leaves. */
void qshell_prompt(struct qshell *shell);

/* Stand between the cli and its terminal, and hold back whatever does not fit. NULL if that cannot be. */
struct qshell_pager *qshell_pager_new(struct cli *cli);
/* Page what was held back, or with `discard` only its notes, and start afresh. */
void qshell_pager_flush(struct qshell_pager *pager, bool discard);
void qshell_pager_free(struct qshell_pager *pager);

#endif
