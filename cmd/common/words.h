/* A command line cut into words by the quoting rules of sh. Of sh's expansions, only "~/" is made. */
#ifndef CMD_WORDS_H
#define CMD_WORDS_H

#include "queue/arena.h"

/* Starts as { 0 }. */
struct words {
    char **items; /* with a NULL after the last */
    size_t count, cap;
    lq_arena arena;
    char open;    /* what the text ended in: ', ", $ for $', a backslash, # for a comment, or 0 */
    bool in_word; /* it ended in the last word, and not after it */
    char special; /* the first of sh's operators that stood unquoted, such as | or >; or 0 */
};

/* Replace the words with those of the first command of *text, and step past its ";" or newline. */
int words_split(struct words *words, lq_str *text, lq_error *err);
void words_free(struct words *words);

#endif
