#ifndef QUEUE_CLOCK_H
#define QUEUE_CLOCK_H

#include <stdint.h>

/* Milliseconds on a clock that is never set. */
int64_t lq_now_ms(void);

#endif
