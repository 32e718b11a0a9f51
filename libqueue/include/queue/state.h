/* The folder in which htq keeps what it remembers for one user. */
#ifndef QUEUE_STATE_H
#define QUEUE_STATE_H

#include "queue/buf.h"

/* Find or make it, see that it is private, and append its path. */
int lq_state_folder(lq_buf *path, lq_error *err);

#endif
