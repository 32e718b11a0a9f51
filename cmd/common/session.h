/* What outlasts one command. A program has a session for its one command, and the shell one for all. */
#ifndef CMD_SESSION_H
#define CMD_SESSION_H

#include "common/selection.h"

/* Starts as { 0 }. */
struct session {
    lq_config *config, *submit_config;
    struct {
        struct known_schedd *items;
        size_t count, cap;
    } schedds;
    unsigned commands;          /* so far */
    char *name, *pool;          /* of the schedd that `use` chose; NULL for the usual one */
    struct selection selection; /* what `select` chose */

    /* Called before a question, so that the shell can show output that it has held back. */
    void (*before_question)(void *context);
    void *context;

    /* These are about the command that is running. */
    int64_t started_ms;
    struct cli *tracing; /* the command that asked for -debug */
    bool output_closed;  /* its reader has gone */
    bool took_selection; /* which is about the session's schedd only */
};

/* Call it before each command. It ends the loan of the schedds. */
void session_next_command(struct session *session);
void session_free(struct session *session);

/* Fill in the streams, and what is known about the terminal now. */
void session_look_at_terminal(struct cli *cli);

#endif
