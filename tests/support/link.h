/* Two streams joined on the loopback address, so that a test can play a daemon that misbehaves. */
#ifndef SUPPORT_LINK_H
#define SUPPORT_LINK_H

#include "cedar/stream.h"

typedef struct {
    lq_stream *client, *daemon;
    lq_store *store;
} test_link;

/* Aborts on failure. */
test_link link_open(int timeout_ms);
void link_close(test_link *link);
/* Send a message of one ad, given as lines. */
void link_send_ad(lq_stream *stream, const char *lines);
/* Send what is buffered, and then nothing more. */
void link_hang_up(lq_stream *stream);

#endif
