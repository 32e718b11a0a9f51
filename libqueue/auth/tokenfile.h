/* Choosing among the user's tokens. */
#ifndef AUTH_TOKENFILE_H
#define AUTH_TOKENFILE_H

#include "queue/config.h"

/* Starts as { 0 }. */
typedef struct {
    lq_buf body;      /* "header.payload" */
    lq_buf signature; /* the secret: of a bearer token, all of it */
    lq_buf subject;
    lq_buf file;
} lq_token;

/*
 * Find the first live token from this issuer, signed with one of these keys; either may be empty, for any.
 * A failure says why each was passed over. Free the token either way.
 */
int lq_token_find(lq_token *token, lq_config *config, lq_str issuer, lq_str keys, lq_error *err);
/* The same for SCITOKENS: the token of SCITOKENS_FILE, or the one that WLCG's discovery rules lead to. */
int lq_bearer_token_find(lq_token *token, lq_config *config, lq_error *err);
void lq_token_free(lq_token *token);

#endif
