/* The one way to select jobs: ids, owners and constraints. */
#ifndef CMD_SELECTION_H
#define CMD_SELECTION_H

#include "common/cli.h"

/* Starts as { 0 }. How the three parts combine is up to the command, as it is in stock. */
struct selection {
    lq_ids ids;          /* normalize before use */
    lq_buf owners;       /* a constraint: any of them */
    lq_buf constraint;   /* all of them */
    bool whole_ids_only; /* refuse "12." for a cluster, since an empty variable may follow the dot */
};

/* The argument of -jobids: a list, or "-" for a list on standard input. An empty list is refused. */
int selection_add_ids(struct selection *selection, const char *list, lq_error *err);
/* An account name, or NAME@DOMAIN. */
int selection_add_owner(struct selection *selection, const char *owner, lq_error *err);
/* Ids, or else an owner, as condor_q reads a bare word. */
int selection_add_word(struct selection *selection, const char *word, lq_error *err);
int selection_add_constraint(struct selection *selection, const char *text, lq_error *err);
/* The argument of -held-for. It adds to the constraint. */
int selection_add_held_for(struct selection *selection, const char *resource, lq_error *err);
bool selection_is_empty(const struct selection *selection);
/* Whether the shell has a current selection. It never has both ids and owners. */
bool selection_has_default(const struct cli *cli);
/* If nothing is selected, take the shell's current selection, if there is one. */
int selection_default(struct selection *selection, struct cli *cli, lq_error *err);
/*
 * As condor_q combines the parts: a job of any id or owner, that meets the constraint. Ids alone are returned
 * and not added to the constraint, since there are faster ways to find them.
 */
const lq_ids *selection_describe(struct selection *selection, lq_buf *constraint);
void selection_free(struct selection *selection);

#endif
