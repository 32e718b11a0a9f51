/* Agreeing on keys. These return false when OpenSSL fails or the input is malformed. */
#ifndef AUTH_KEYS_H
#define AUTH_KEYS_H

#include "cedar/cipher.h"

enum { LQ_POINT_SIZE = 65 };

#define LQ_BASE64_SIZE(bytes) (((bytes) + 2) / 3 * 4 + 1)

/* A fresh P-256 key, and its public point in base64. Free it with EVP_PKEY_free. */
EVP_PKEY *lq_key_offer(char point[LQ_BASE64_SIZE(LQ_POINT_SIZE)]);
/* Have OpenSSL load what lq_key_agree needs, which takes longer than using it. A stream's chore. */
void lq_key_prepare(void *unused);
/* The stream's key, from ours and the point that the daemon offered. */
bool lq_key_agree(uint8_t key[LQ_KEY_SIZE], EVP_PKEY *ours, lq_str their_point);
bool lq_stream_key(uint8_t key[LQ_KEY_SIZE], lq_str shared_secret);
/* The key that proves a token: `body` is its header and payload. */
bool lq_token_key(uint8_t key[LQ_KEY_SIZE], lq_str body, lq_str signature);

/* Append the bytes of base64 text, in either alphabet, padded or not. */
bool lq_base64_decode(lq_buf *out, lq_str text);
/* Free a buffer that held a secret. */
void lq_secret_free(lq_buf *secret);

#endif
