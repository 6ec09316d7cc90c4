/* Digests and ciphers, on OpenSSL. */
#include "stdlib/context.h"
#include "stdlib/text.h"

/* EVP allocates for each digest, which on a short value takes longer than the digest. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/md5.h>
#include <openssl/sha.h>
#include <stdio.h>

enum { NAME_SIZE = 16, SM4_SIZE = 16 };

static EtlStatus fail_library(EtlContext *context, EtlText algorithm)
{
    etl_fail_on(context, "OpenSSL cannot compute ", algorithm, "");
    context->failure.is_fatal = true;
    return ETL_FAILED;
}

EtlStatus etl_md5(EtlContext *context, const EtlText *bytes, EtlText *result)
{
    unsigned char digest[MD5_DIGEST_LENGTH];
    MD5_CTX state;
    MD5_Init(&state);
    MD5_Update(&state, bytes->data, bytes->length);
    MD5_Final(digest, &state);
    return etl_keep_copy(context, digest, sizeof digest, result);
}

EtlStatus etl_sha256(EtlContext *context, const EtlText *bytes, EtlText *result)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256_CTX state;
    SHA256_Init(&state);
    SHA256_Update(&state, bytes->data, bytes->length);
    SHA256_Final(digest, &state);
    return etl_keep_copy(context, digest, sizeof digest, result);
}

static void destroy_digest(void *made)
{
    EVP_MD_CTX_free(made);
}

static void *make_digest(EtlContext *context, EtlText algorithm)
{
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)algorithm.length, algorithm.data);
    EVP_MD *method = EVP_MD_fetch(NULL, name, NULL);
    EVP_MD_CTX *state = method ? EVP_MD_CTX_new() : NULL;
    if (!state || !EVP_DigestInit_ex2(state, method, NULL)) {
        EVP_MD_CTX_free(state);
        state = NULL;
        fail_library(context, algorithm);
    }
    EVP_MD_free(method);
    return state;
}

EtlStatus etl_digest(EtlContext *context, const EtlText *bytes, const EtlText *algorithm,
                     EtlText *result)
{
    static const EtlCacheKind kind = {make_digest, destroy_digest};
    EVP_MD_CTX *state = etl_cached(context, &kind, *algorithm);
    char *start = state ? etl_reserve(context, EVP_MAX_MD_SIZE) : NULL;
    if (!start)
        return ETL_FAILED;
    unsigned size = 0;
    if (!EVP_DigestInit_ex2(state, NULL, NULL) ||
        !EVP_DigestUpdate(state, bytes->data, bytes->length) ||
        !EVP_DigestFinal_ex(state, (unsigned char *)start, &size))
        return fail_library(context, *algorithm);
    return etl_keep(context, start, start + size, result);
}

static void destroy_mac(void *made)
{
    EVP_MAC_CTX_free(made);
}

static void *make_mac(EtlContext *context, EtlText key)
{
    EVP_MAC *method = EVP_MAC_fetch(NULL, "HMAC", NULL);
    EVP_MAC_CTX *state = method ? EVP_MAC_CTX_new(method) : NULL;
    OSSL_PARAM settings[] = {OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, "SHA256", 0),
                             OSSL_PARAM_construct_end()};
    if (!state || !EVP_MAC_init(state, (const unsigned char *)key.data, key.length, settings)) {
        EVP_MAC_CTX_free(state);
        state = NULL;
        fail_library(context, etl_unpadded("HMAC"));
    }
    EVP_MAC_free(method);
    return state;
}

EtlStatus etl_hmac_sha256(EtlContext *context, const EtlText *bytes, const EtlText *key,
                          EtlText *result)
{
    static const EtlCacheKind kind = {make_mac, destroy_mac};
    EVP_MAC_CTX *state = etl_cached(context, &kind, *key);
    char *start = state ? etl_reserve(context, EVP_MAX_MD_SIZE) : NULL;
    if (!start)
        return ETL_FAILED;
    size_t size = 0;
    if (!EVP_MAC_init(state, NULL, 0, NULL) ||
        !EVP_MAC_update(state, (const unsigned char *)bytes->data, bytes->length) ||
        !EVP_MAC_final(state, (unsigned char *)start, &size, EVP_MAX_MD_SIZE))
        return fail_library(context, etl_unpadded("HMAC"));
    return etl_keep(context, start, start + size, result);
}

EtlStatus etl_sm4_key(EtlContext *context, const EtlText *key, EtlText *result)
{
    *result = *key;
    return key->length == SM4_SIZE ? ETL_OK : etl_fail(context, "an SM4 key is 16 bytes in Base64");
}

static void destroy_cipher(void *made)
{
    EVP_CIPHER_CTX_free(made);
}

static void *make_cipher(EtlContext *context, EtlText key, bool encrypts)
{
    EVP_CIPHER *method = EVP_CIPHER_fetch(NULL, "SM4-ECB", NULL);
    EVP_CIPHER_CTX *state = method ? EVP_CIPHER_CTX_new() : NULL;
    if (!state ||
        !EVP_CipherInit_ex2(state, method, (const unsigned char *)key.data, NULL, encrypts, NULL)) {
        EVP_CIPHER_CTX_free(state);
        state = NULL;
        fail_library(context, etl_unpadded("SM4"));
    }
    EVP_CIPHER_free(method);
    return state;
}

static void *make_decrypter(EtlContext *context, EtlText key)
{
    return make_cipher(context, key, false);
}

static void *make_encrypter(EtlContext *context, EtlText key)
{
    return make_cipher(context, key, true);
}

/* ECB with PKCS#7 padding; `key` has passed etl_sm4_key(). */
EtlStatus etl_sm4(EtlContext *context, const EtlText *bytes, const EtlText *key, bool encrypts,
                  EtlText *result)
{
    static const EtlCacheKind kinds[] = {{make_decrypter, destroy_cipher},
                                         {make_encrypter, destroy_cipher}};
    EVP_CIPHER_CTX *state = etl_cached(context, &kinds[encrypts], *key);
    char *start = state ? etl_reserve(context, bytes->length + SM4_SIZE) : NULL;
    if (!start)
        return ETL_FAILED;
    int size = 0;
    int last = 0;
    if (!EVP_CipherInit_ex2(state, NULL, NULL, NULL, -1, NULL) ||
        !EVP_CipherUpdate(state, (unsigned char *)start, &size, (const unsigned char *)bytes->data,
                          (int)bytes->length) ||
        !EVP_CipherFinal_ex(state, (unsigned char *)start + size, &last))
        return etl_fail(context, "the value is not SM4 ciphertext under this key");
    return etl_keep(context, start, start + size + last, result);
}
