/* What the client's SEC_* settings ask of a connection. */
#ifndef AUTH_POLICY_H
#define AUTH_POLICY_H

#include "auth/method.h"

typedef enum { LQ_NEVER, LQ_OPTIONAL, LQ_PREFERRED, LQ_REQUIRED } lq_level;

enum { LQ_MAX_METHODS = 16 };

typedef struct {
    lq_level authentication, encryption, integrity;
    const char *configured;                   /* the list of methods as it was written */
    const lq_method *methods[LQ_MAX_METHODS]; /* those of them that we have */
    size_t count;
} lq_policy;

int lq_policy_load(lq_policy *policy, lq_config *config, lq_error *err);
const char *lq_level_name(lq_level level);

#endif
