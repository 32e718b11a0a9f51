/* Random ClassAd expressions, most of which mean something. */
#ifndef SUPPORT_GRAMMAR_H
#define SUPPORT_GRAMMAR_H

#include "queue/buf.h"

typedef struct {
    unsigned short random[3]; /* for nrand48 */
    size_t made;
} grammar;

/* Long-form lines of the ad that the expressions belong in, and of an ad to match it with. */
extern const char grammar_my_ad[], grammar_target_ad[];

/* Append an expression in old syntax. Each rule takes its turn at being the outermost. */
void grammar_expression(grammar *g, lq_buf *out);
/* Likewise, but with a few characters changed, so that it may not parse. */
void grammar_typo(grammar *g, lq_buf *out);

#endif
