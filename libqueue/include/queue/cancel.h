/* Stopping work early, as Ctrl-C does in the shell. Network waits and long loops look here. */
#ifndef QUEUE_CANCEL_H
#define QUEUE_CANCEL_H

#include <stdbool.h>

#include "queue/error.h"

/* Safe in a signal handler. It holds until it is set to false. */
void lq_cancel(bool cancelled);
/* Fails with LQ_E_CANCELLED while it holds. */
int lq_cancel_check(lq_error *err);

#endif
