/* Completion, for readline, bash and zsh. It has nothing to say about a failure. */
#ifndef CMD_COMPLETE_H
#define CMD_COMPLETE_H

#include "common/selection.h"

struct completion {
    const char *text;  /* quoted, to stand in for the end of the line */
    const char *label; /* for a list of the choices; safe on a terminal */
    bool open;         /* the word goes on after it */
};

/* Starts as { 0 }. */
struct completions {
    struct completion *items;
    size_t count, cap;
    lq_arena arena;
};

/*
 * Complete a line that ends at the cursor, of which the caller will replace the last `replaced` bytes. The
 * first word names one of `commands`, which ends in NULL; without them, it is cli->command by any name.
 */
void complete_line(struct cli *cli, const struct command *const *commands, lq_str line, size_t replaced,
                   struct completions *out);
void completions_free(struct completions *completions);

/* Answer `--complete LINE REPLACED`, for the scripts in completions/. */
int complete_for_script(struct cli *cli, lq_error *err);

#endif
