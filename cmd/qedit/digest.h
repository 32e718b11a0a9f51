/* Texts about jobs, each kept once with all the jobs that it is about. */
#ifndef CMD_QEDIT_DIGEST_H
#define CMD_QEDIT_DIGEST_H

#include "queue/jobid.h"

struct topic {
    const char *text;
    lq_ids ids;
};

/* Starts as { 0 }. Running out of memory is sticky. */
struct digest {
    struct topic *items;
    size_t count, cap;
    lq_arena texts;
    bool failed;
};

/* Takes the buffer's text and empties it. An empty text, or one about no job, is dropped. */
void digest_add(struct digest *digest, lq_buf *text, const lq_ids *ids);
/* Merge equal texts, and put them in the order of their first jobs. */
int digest_finish(struct digest *digest, lq_error *err);
void digest_free(struct digest *digest);

#endif
