/* The trace that -debug shows. */
#ifndef CEDAR_TRACE_H
#define CEDAR_TRACE_H

#include "queue/buf.h"

/* One step. Never pass it a key, a token or a session's id. */
void lq_trace(const char *format, ...) LQ_PRINTF(1, 2);

#endif
