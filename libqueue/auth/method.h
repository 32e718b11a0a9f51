/* Authentication methods. To add one, write its file and give it a row in policy.c. */
#ifndef AUTH_METHOD_H
#define AUTH_METHOD_H

#include "cedar/stream.h"
#include "queue/config.h"

typedef struct {
    lq_config *config;
    lq_stream *stream;
    const char *sock;    /* the shared-port id that we asked for, or "" */
    const lq_ad *policy; /* the daemon's answer to our request */
} lq_exchange;

/* Run the method's messages to their end even when it fails, so that another can follow. */
typedef int lq_prove(const lq_exchange *exchange, lq_error *err);

typedef struct {
    const char *name;      /* on the wire */
    const char *spellings; /* in the configuration */
    int64_t bit;
    lq_prove *prove;
} lq_method;

int lq_prove_fs(const lq_exchange *exchange, lq_error *err);
int lq_prove_token(const lq_exchange *exchange, lq_error *err);

#endif
