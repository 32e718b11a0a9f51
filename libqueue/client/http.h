/* Fetching a URL through libcurl, which is loaded on first use. */
#ifndef CLIENT_HTTP_H
#define CLIENT_HTTP_H

#include "queue/buf.h"

/* A descriptor at the start of the whole body, or -1. */
int lq_http_get(const char *url, lq_error *err);

#endif
