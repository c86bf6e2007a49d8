// A token for one world: claims in plain text, and their HMAC-SHA256 under one of the server's own
// tokens. The server needs no list of them, and whoever has that token can make more.
//
//     collide1.write.1800000000.match-7.<64 hexadecimal digits>
#pragma once

#include <nettle/hmac.h>

#include "base/buffer.h"

#define MAX_CLAIMED_WORLD 128

// Enough for any time, and too few to overflow.
#define MAX_EXPIRY_DIGITS 18

typedef struct WorldClaims {
    char world[MAX_CLAIMED_WORLD + 1];
    bool read_only;
    int64_t expires; // in seconds since 1970; it is good only before then
} WorldClaims;

// A token that has the right form. Nothing in it can be trusted until its signature is checked.
typedef struct WorldToken {
    WorldClaims claims;
    Bytes signed_text; // points into what was parsed
    uint8_t signature[SHA256_DIGEST_SIZE];
} WorldToken;

typedef struct SigningKey {
    struct hmac_sha256_ctx hmac;
} SigningKey;

void signing_key_init(SigningKey *key, const char *secret);

// Fails if no world can have that name.
MUST_USE bool world_claims_init(WorldClaims *claims, const char *world, bool read_only,
                                int64_t expires, Error *error);

typedef struct TokenText {
    char text[sizeof "collide1.write..." + MAX_EXPIRY_DIGITS + MAX_CLAIMED_WORLD +
              (size_t)2 * SHA256_DIGEST_SIZE];
} TokenText;

TokenText world_token_sign(const WorldClaims *claims, const SigningKey *key);

// False unless the text is spelled exactly as world_token_sign would spell it.
MUST_USE bool world_token_parse(Bytes text, WorldToken *token);

// The time that it takes tells nothing of the right signature.
bool world_token_is_signed_by(const WorldToken *token, const SigningKey *key);
