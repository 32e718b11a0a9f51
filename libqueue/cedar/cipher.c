#include "cedar/cipher.h"

#include <endian.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

bool lq_cipher_start(lq_cipher *cipher, bool sending, const uint8_t key[LQ_KEY_SIZE], lq_str sent,
                     lq_str received)
{
    EVP_CIPHER_CTX *context = cipher->context = EVP_CIPHER_CTX_new();

    return context && EVP_CipherInit_ex(context, EVP_aes_256_gcm(), NULL, NULL, NULL, sending) == 1 &&
           EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_IVLEN, LQ_IV_SIZE, NULL) == 1 &&
           EVP_CipherInit_ex(context, NULL, NULL, key, NULL, sending) == 1 &&
           EVP_Digest(sent.ptr, sent.len, cipher->digests[0], NULL, EVP_sha256(), NULL) == 1 &&
           EVP_Digest(received.ptr, received.len, cipher->digests[1], NULL, EVP_sha256(), NULL) == 1 &&
           (!sending || RAND_bytes(cipher->iv, LQ_IV_SIZE) == 1);
}

void lq_cipher_free(lq_cipher *cipher)
{
    EVP_CIPHER_CTX_free(cipher->context);
}

/* Run the cipher over the packet's text, and return where its tag goes. */
static uint8_t *transform(lq_cipher *cipher, uint8_t *packet, size_t len)
{
    EVP_CIPHER_CTX *context = cipher->context;
    uint8_t *text = packet + LQ_HEADER_SIZE + lq_cipher_lead(cipher);
    uint8_t iv[LQ_IV_SIZE];
    uint32_t counter;
    int done;

    /* One more would use an IV twice. */
    if (cipher->packets == UINT32_MAX)
        return NULL;
    memcpy(iv, cipher->iv, sizeof iv);
    memcpy(&counter, iv, sizeof counter);
    counter = htobe32(be32toh(counter) + cipher->packets);
    memcpy(iv, &counter, sizeof counter);

    bool ok = EVP_CipherInit_ex(context, NULL, NULL, NULL, iv, -1) == 1 &&
              (cipher->packets++ > 0 || EVP_CipherUpdate(context, NULL, &done, (uint8_t *)cipher->digests,
                                                         sizeof cipher->digests) == 1) &&
              EVP_CipherUpdate(context, NULL, &done, packet, LQ_HEADER_SIZE) == 1 &&
              EVP_CipherUpdate(context, text, &done, text, (int)len) == 1;

    return ok ? text + len : NULL;
}

bool lq_cipher_seal(lq_cipher *cipher, uint8_t *packet, size_t len)
{
    memcpy(packet + LQ_HEADER_SIZE, cipher->iv, lq_cipher_lead(cipher));

    uint8_t *tag = transform(cipher, packet, len);

    return tag && EVP_CipherFinal_ex(cipher->context, tag, &(int){ 0 }) == 1 &&
           EVP_CIPHER_CTX_ctrl(cipher->context, EVP_CTRL_GCM_GET_TAG, LQ_TAG_SIZE, tag) == 1;
}

bool lq_cipher_open(lq_cipher *cipher, uint8_t *packet, size_t len)
{
    memcpy(cipher->iv, packet + LQ_HEADER_SIZE, lq_cipher_lead(cipher));

    uint8_t *tag = transform(cipher, packet, len);

    return tag && EVP_CIPHER_CTX_ctrl(cipher->context, EVP_CTRL_GCM_SET_TAG, LQ_TAG_SIZE, tag) == 1 &&
           EVP_CipherFinal_ex(cipher->context, tag, &(int){ 0 }) == 1;
}
