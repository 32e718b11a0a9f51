#include "auth/keys.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>

/* A constant of the protocol: a token's key is salted with these bytes and then its body. */
static const uint8_t token_salt[256] = {
    0x3e, 0x4a, 0x50, 0x20, 0x47, 0xd5, 0xf4, 0xe5, 0xdc, 0x7c, 0x69, 0xbb, 0x52, 0x10, 0xcb, 0xb6,
    0x16, 0x7a, 0xdd, 0x80, 0x84, 0xf7, 0xdd, 0x9e, 0xf3, 0xad, 0x2c, 0xca, 0x71, 0xd2, 0x83, 0xdd,
    0x11, 0x4a, 0x4f, 0xbb, 0x7b, 0x1e, 0xe9, 0x0a, 0xdf, 0xa8, 0x62, 0xc4, 0x43, 0x04, 0xde, 0x54,
    0x73, 0xa3, 0x17, 0x2f, 0x73, 0x5c, 0x2c, 0xbb, 0x6e, 0x77, 0x5b, 0x5d, 0x40, 0xd3, 0x9f, 0xac,
    0xe8, 0x73, 0x18, 0x25, 0x23, 0xf9, 0x25, 0x2b, 0x62, 0x3b, 0xe0, 0xd4, 0xb1, 0x67, 0xa3, 0xa8,
    0x04, 0x0c, 0xac, 0xfe, 0xe9, 0xee, 0x3d, 0xa0, 0x2c, 0x0a, 0xbb, 0xf4, 0xd9, 0xd8, 0xb1, 0x1f,
    0x89, 0x00, 0x4c, 0x94, 0x39, 0x23, 0xce, 0x5d, 0x95, 0x08, 0xbb, 0x3f, 0x04, 0xbc, 0x66, 0xa3,
    0xfa, 0x20, 0xa1, 0x3a, 0x41, 0x6c, 0x5e, 0x6f, 0x4e, 0x0d, 0x31, 0x87, 0xd4, 0x5f, 0xc7, 0x83,
    0x35, 0xc5, 0xe4, 0x85, 0xdb, 0x2c, 0x5a, 0x37, 0x17, 0x97, 0x0c, 0xc2, 0x6e, 0x7b, 0x6b, 0x9d,
    0x19, 0x65, 0xb4, 0x7a, 0x67, 0xdf, 0x77, 0xa3, 0x1f, 0x22, 0xf0, 0x8a, 0x6c, 0x0b, 0xa5, 0x70,
    0x97, 0xa2, 0x1a, 0x9c, 0xa7, 0xc6, 0x04, 0x24, 0xf7, 0x27, 0x39, 0xab, 0x5c, 0xb9, 0x15, 0xa4,
    0x18, 0x5b, 0xd1, 0x09, 0x82, 0x8e, 0x35, 0xe4, 0x21, 0x08, 0xab, 0x85, 0x1c, 0x08, 0xa3, 0xdf,
    0xfd, 0xe0, 0xe3, 0xb0, 0x6f, 0x3d, 0x39, 0x38, 0xcd, 0xad, 0x6d, 0xf6, 0xef, 0x9a, 0x6f, 0x6d,
    0xc2, 0xcb, 0x74, 0xf0, 0x22, 0x85, 0x12, 0xeb, 0x7a, 0x3d, 0x68, 0x23, 0x01, 0x06, 0x84, 0xb0,
    0x15, 0xc1, 0x2a, 0xc3, 0x01, 0x4c, 0x4f, 0x9f, 0x93, 0x8e, 0x38, 0x4d, 0xad, 0x1e, 0x3b, 0xd7,
    0x45, 0xff, 0x8c, 0x14, 0x1f, 0xd7, 0x0b, 0x46, 0x5b, 0xa8, 0xaf, 0x5d, 0x1b, 0x98, 0xb4, 0xb1
};

static OSSL_PARAM bytes_parameter(const char *name, lq_str bytes)
{
    return OSSL_PARAM_construct_octet_string(name, (void *)bytes.ptr, bytes.len);
}

static bool hkdf(uint8_t key[LQ_KEY_SIZE], lq_str secret, lq_str salt, lq_str info)
{
    char digest[] = "SHA256";
    const OSSL_PARAM parameters[] = { OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, digest, 0),
                                      bytes_parameter(OSSL_KDF_PARAM_KEY, secret),
                                      bytes_parameter(OSSL_KDF_PARAM_SALT, salt),
                                      bytes_parameter(OSSL_KDF_PARAM_INFO, info), OSSL_PARAM_END };
    EVP_KDF *kdf = EVP_KDF_fetch(NULL, "HKDF", NULL);
    EVP_KDF_CTX *context = kdf ? EVP_KDF_CTX_new(kdf) : NULL;
    bool ok = context && EVP_KDF_derive(context, key, LQ_KEY_SIZE, parameters) == 1;

    EVP_KDF_CTX_free(context);
    EVP_KDF_free(kdf);
    return ok;
}

bool lq_stream_key(uint8_t key[LQ_KEY_SIZE], lq_str shared_secret)
{
    return hkdf(key, shared_secret, LQ_STR("htcondor"), LQ_STR("keygen"));
}

bool lq_token_key(uint8_t key[LQ_KEY_SIZE], lq_str body, lq_str signature)
{
    lq_buf salt = { 0 };

    lq_buf_add(&salt, token_salt, sizeof token_salt);
    lq_buf_str(&salt, body);

    bool ok = !salt.failed && hkdf(key, signature, lq_buf_view(&salt), LQ_STR("master ka"));

    lq_buf_free(&salt);
    return ok;
}

EVP_PKEY *lq_key_offer(char point[LQ_BASE64_SIZE(LQ_POINT_SIZE)])
{
    uint8_t raw[LQ_POINT_SIZE];
    size_t len = 0;

    /*
     * This is the first use of OpenSSL. Taking it apart at exit would only cost time; so would the table of
     * ciphers from before providers, since we and libssl fetch ours from those.
     */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT | OPENSSL_INIT_NO_ADD_ALL_CIPHERS, NULL);

    EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");

    if (key &&
        EVP_PKEY_get_octet_string_param(key, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, raw, sizeof raw, &len)) {
        EVP_EncodeBlock((uint8_t *)point, raw, (int)len);
        return key;
    }
    EVP_PKEY_free(key);
    return NULL;
}

void lq_key_prepare(void *unused)
{
    uint8_t key[LQ_KEY_SIZE];

    (void)unused;
    EVP_KEYEXCH_free(EVP_KEYEXCH_fetch(NULL, "ECDH", NULL));
    lq_stream_key(key, LQ_STR("none"));
}

bool lq_key_agree(uint8_t key[LQ_KEY_SIZE], EVP_PKEY *ours, lq_str their_point)
{
    EVP_PKEY *theirs = EVP_PKEY_new();
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, ours, NULL);
    lq_buf raw = { 0 };
    char secret[LQ_KEY_SIZE];
    size_t len = sizeof secret;
    /* Decoding checks that the point is on the curve, which on P-256 is all that there is to check. */
    bool ok = theirs && context && lq_base64_decode(&raw, their_point) && raw.len == LQ_POINT_SIZE &&
              EVP_PKEY_copy_parameters(theirs, ours) == 1 &&
              EVP_PKEY_set1_encoded_public_key(theirs, (uint8_t *)raw.data, raw.len) == 1 &&
              EVP_PKEY_derive_init(context) == 1 && EVP_PKEY_derive_set_peer_ex(context, theirs, 0) == 1 &&
              EVP_PKEY_derive(context, (uint8_t *)secret, &len) == 1 &&
              lq_stream_key(key, (lq_str){ secret, len });

    OPENSSL_cleanse(secret, sizeof secret);
    lq_buf_free(&raw);
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(theirs);
    return ok;
}

bool lq_base64_decode(lq_buf *out, lq_str text)
{
    lq_buf plain = { 0 };

    while (text.len > 0 && text.ptr[text.len - 1] == '=')
        text.len--;
    lq_buf_str(&plain, text);
    for (size_t i = 0; i < plain.len; i++)
        if (plain.data[i] == '-' || plain.data[i] == '_')
            plain.data[i] = plain.data[i] == '-' ? '+' : '/';
    lq_buf_repeat(&plain, '=', -text.len % 4);

    bool ok = text.len > 0 && text.len < INT32_MAX / 2 && !plain.failed && lq_buf_reserve(out, plain.len) &&
              EVP_DecodeBlock((uint8_t *)out->data + out->len, (uint8_t *)plain.data, (int)plain.len) ==
                  (int)(plain.len / 4 * 3);

    if (ok)
        out->len += text.len * 3 / 4;
    lq_secret_free(&plain);
    return ok;
}

void lq_secret_free(lq_buf *secret)
{
    if (secret->data)
        OPENSSL_cleanse(secret->data, secret->len);
    lq_buf_free(secret);
}
