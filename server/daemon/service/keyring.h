// The server's own tokens, which may be replaced while it runs. Thread-safe.
#pragma once

#include <pthread.h>

#include "service/rights.h"
#include "token/token_list.h"

#define MAX_KEYS ((size_t)2 * MAX_TOKENS)

// Enough of a token to know it, and what it has signed.
typedef struct ServerKey {
    Access access; // none in a free slot
    uint8_t digest[SHA256_DIGEST_SIZE];
    SigningKey signer;
} ServerKey;

typedef struct Keyring {
    bool admits_all; // it began with no token
    pthread_mutex_t lock;
    ServerKey keys[MAX_KEYS];
    _Atomic uint64_t serials[MAX_KEYS]; // each rises when its key goes; read without the lock
} Keyring;

void keyring_init(Keyring *keyring, const TokenList *writers, const TokenList *readers);
void keyring_fini(Keyring *keyring);

// Revokes the tokens that are in neither list, or have moved to the other, and says how many. The
// rest go on undisturbed.
size_t keyring_replace(Keyring *keyring, const TokenList *writers, const TokenList *readers);

// `token` is empty if none was shown, and then this takes no lock. The time that it takes tells
// nothing of a secret.
Rights keyring_rights(Keyring *keyring, Bytes token);
