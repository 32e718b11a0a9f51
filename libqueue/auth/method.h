/* Authentication methods. To add one, write its file and give it a row in policy.c. */
#ifndef AUTH_METHOD_H
#define AUTH_METHOD_H

#include "cedar/address.h"
#include "cedar/stream.h"
#include "queue/config.h"

typedef struct {
    lq_config *config;
    lq_stream *stream;
    const lq_address *address; /* as we dialled it */
    const lq_ad *policy;       /* the daemon's answer to our request */
    bool needs_name;           /* the command is no use to a client without one */
    int64_t bit;               /* of the method */
    bool declined;             /* the daemon would not run it after all, and has stopped authenticating */
} lq_exchange;

/*
 * A method first gathers what it needs, and sends nothing if that fails. Then it calls lq_method_offer,
 * sends its first message if it speaks first, and calls lq_method_confirm. From there on it runs its messages
 * to their end even when it fails, so that another can follow, or else it fails the stream.
 */
typedef int lq_prove(lq_exchange *exchange, lq_error *err);

void lq_method_offer(lq_exchange *exchange);
int lq_method_confirm(lq_exchange *exchange, lq_error *err);
/* The name by which the daemon must be known to a certificate. */
const char *lq_method_host(const lq_exchange *exchange);

/* A length and that many bytes. One that is too long fails the stream. */
void lq_put_block(lq_stream *stream, const void *bytes, size_t len);
void lq_get_block(lq_stream *stream, lq_buf *block);

/* A setting's path; else this entry of ~/.condor; for root, the path of `system_setting`. */
int lq_own_path(lq_config *config, const char *setting, const char *entry, const char *system_setting,
                lq_buf *path, lq_error *err);

typedef struct {
    const char *name;      /* on the wire */
    const char *spellings; /* in the configuration */
    int64_t bit;
    lq_prove *prove;
} lq_method;

lq_prove lq_prove_anonymous, lq_prove_claim, lq_prove_fs, lq_prove_fs_remote, lq_prove_kerberos,
    lq_prove_munge, lq_prove_scitoken, lq_prove_ssl, lq_prove_token;

#endif
