#include "token/world_token.h"

#include <assert.h>
#include <inttypes.h>
#include <nettle/base16.h>
#include <nettle/memops.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "message/read_value.h"

static_assert(MAX_CLAIMED_WORLD == MAX_WORLD_NAME, "a token can name any world");

#define READ_PREFIX "collide1.read."
#define WRITE_PREFIX "collide1.write."
#define SIGNATURE_DIGITS ((size_t)2 * SHA256_DIGEST_SIZE)

void signing_key_init(SigningKey *key, const char *secret) {
    hmac_sha256_set_key(&key->hmac, strlen(secret), (const uint8_t *)secret);
}

static void sign(SigningKey key, Bytes text, uint8_t signature[SHA256_DIGEST_SIZE]) {
    hmac_sha256_update(&key.hmac, text.size, text.data);
    hmac_sha256_digest(&key.hmac, SHA256_DIGEST_SIZE, signature);
}

bool world_claims_init(WorldClaims *claims, const char *world, bool read_only, int64_t expires,
                       Error *error) {
    if (!check_world_name(world, "world", error)) {
        return false;
    }
    *claims = (WorldClaims){.read_only = read_only, .expires = expires};
    memcpy(claims->world, world, strlen(world));
    return true;
}

TokenText world_token_sign(const WorldClaims *claims, const SigningKey *key) {
    TokenText token = {0};
    size_t length = (size_t)snprintf(token.text, sizeof token.text, "%s%" PRId64 ".%s",
                                     claims->read_only ? READ_PREFIX : WRITE_PREFIX,
                                     claims->expires, claims->world);
    assert(length + 1 + SIGNATURE_DIGITS < sizeof token.text);
    uint8_t signature[SHA256_DIGEST_SIZE];
    sign(*key, (Bytes){(const uint8_t *)token.text, length}, signature);
    token.text[length] = '.';
    base16_encode_update(token.text + length + 1, sizeof signature, signature);
    return token;
}

// What follows the prefix, or NULL if the text begins otherwise.
static const char *after(const char *prefix, const char *text) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool parse_claims(const char *text, WorldClaims *claims) {
    bool read_only = after(READ_PREFIX, text) != NULL;
    const char *expiry = after(read_only ? READ_PREFIX : WRITE_PREFIX, text);
    size_t digits = expiry ? strspn(expiry, "0123456789") : 0;
    return digits > 0 && digits <= MAX_EXPIRY_DIGITS && expiry[0] != '0' && expiry[digits] == '.' &&
           world_claims_init(claims, expiry + digits + 1, read_only, strtoll(expiry, NULL, 10),
                             &(Error){0});
}

static bool parse_signature(const char *digits, uint8_t signature[SHA256_DIGEST_SIZE]) {
    struct base16_decode_ctx decoder;
    base16_decode_init(&decoder);
    size_t size = SHA256_DIGEST_SIZE;
    return strspn(digits, "0123456789abcdef") == SIGNATURE_DIGITS &&
           base16_decode_update(&decoder, &size, signature, SIGNATURE_DIGITS, digits);
}

bool world_token_parse(Bytes text, WorldToken *token) {
    TokenText copy = {0};
    if (text.size <= SIGNATURE_DIGITS || text.size >= sizeof copy.text ||
        memchr(text.data, '\0', text.size)) {
        return false;
    }
    memcpy(copy.text, text.data, text.size);
    // A world's name may have dots of its own, so the last one is found from the end.
    size_t dot = text.size - SIGNATURE_DIGITS - 1;
    copy.text[dot] = '\0';
    token->signed_text = (Bytes){text.data, dot};
    return text.data[dot] == '.' && parse_claims(copy.text, &token->claims) &&
           parse_signature(copy.text + dot + 1, token->signature);
}

bool world_token_is_signed_by(const WorldToken *token, const SigningKey *key) {
    uint8_t expected[SHA256_DIGEST_SIZE];
    sign(*key, token->signed_text, expected);
    return memeql_sec(expected, token->signature, sizeof expected);
}
