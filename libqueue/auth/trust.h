/* Whether to believe a daemon's certificate. */
#ifndef AUTH_TRUST_H
#define AUTH_TRUST_H

#include <openssl/types.h>

#include "queue/config.h"

/* `offered` is the chain, as libssl passes it to a verification callback. */
int lq_trust_check(lq_config *config, const char *host, X509_STORE_CTX *offered, lq_error *err);

/* Cut the next path off a list that is split by commas, and leave it in `path`. False at the end. */
bool lq_next_path(lq_str *list, lq_buf *path);
/* Fail with LQ_E_DENIED, saying what we could not do and OpenSSL's reason. */
int lq_fail_openssl(lq_error *err, const char *what, const char *object);

#endif
