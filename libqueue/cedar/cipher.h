/* AES-256-GCM on the packets of one direction. */
#ifndef CEDAR_CIPHER_H
#define CEDAR_CIPHER_H

#include <openssl/types.h>

#include "queue/buf.h"

enum { LQ_HEADER_SIZE = 5, LQ_KEY_SIZE = 32, LQ_IV_SIZE = 16, LQ_TAG_SIZE = 16, LQ_DIGEST_SIZE = 32 };

/* Starts as { 0 }, which is a clear stream. */
typedef struct {
    EVP_CIPHER_CTX *context;
    uint32_t packets;
    uint8_t iv[LQ_IV_SIZE];
    uint8_t digests[2][LQ_DIGEST_SIZE];
} lq_cipher;

/* The first packet vouches for the clear bytes that this direction's sender `sent` and `received`. */
bool lq_cipher_start(lq_cipher *cipher, bool sending, const uint8_t key[LQ_KEY_SIZE], lq_str sent,
                     lq_str received);
void lq_cipher_free(lq_cipher *cipher);

/* How many bytes come before and after the text in the body of the next packet. */
static inline size_t lq_cipher_lead(const lq_cipher *cipher)
{
    return cipher->context && cipher->packets == 0 ? LQ_IV_SIZE : 0;
}

static inline size_t lq_cipher_trail(const lq_cipher *cipher)
{
    return cipher->context ? LQ_TAG_SIZE : 0;
}

/* Both work in place on a whole packet, header first, that holds `len` bytes of text. */
bool lq_cipher_seal(lq_cipher *cipher, uint8_t *packet, size_t len);
bool lq_cipher_open(lq_cipher *cipher, uint8_t *packet, size_t len);

#endif
