#include "service/keyring.h"

#include <assert.h>
#include <nettle/memops.h>
#include <string.h>

// Digests are compared in place of tokens, since they all have one length.
static void digest_of(Bytes token, uint8_t digest[SHA256_DIGEST_SIZE]) {
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, token.size, token.data);
    sha256_digest(&hash, SHA256_DIGEST_SIZE, digest);
}

static void make_keys(const TokenList *tokens, Access access, ServerKey *keys) {
    for (size_t i = 0; i < tokens->count; i++) {
        const char *token = tokens->items[i];
        keys[i].access = access;
        digest_of((Bytes){(const uint8_t *)token, strlen(token)}, keys[i].digest);
        signing_key_init(&keys[i].signer, token);
    }
}

static bool has_key(const ServerKey keys[MAX_KEYS], const ServerKey *key) {
    for (size_t i = 0; i < MAX_KEYS; i++) {
        if (keys[i].access == key->access &&
            memeql_sec(keys[i].digest, key->digest, sizeof key->digest)) {
            return true;
        }
    }
    return false;
}

static void add_key(Keyring *keyring, const ServerKey *key) {
    size_t slot = 0;
    while (keyring->keys[slot].access != ACCESS_NONE) {
        slot++;
        assert(slot < MAX_KEYS);
    }
    keyring->keys[slot] = *key;
}

size_t keyring_replace(Keyring *keyring, const TokenList *writers, const TokenList *readers) {
    ServerKey wanted[MAX_KEYS] = {0};
    make_keys(writers, ACCESS_WRITE, wanted);
    make_keys(readers, ACCESS_READ, wanted + writers->count);
    size_t revoked = 0;
    pthread_mutex_lock(&keyring->lock);
    for (size_t slot = 0; slot < MAX_KEYS; slot++) {
        ServerKey *key = &keyring->keys[slot];
        if (key->access != ACCESS_NONE && !has_key(wanted, key)) {
            *key = (ServerKey){0};
            keyring->serials[slot]++;
            revoked++;
        }
    }
    for (size_t i = 0; i < writers->count + readers->count; i++) {
        if (!has_key(keyring->keys, &wanted[i])) {
            add_key(keyring, &wanted[i]);
        }
    }
    pthread_mutex_unlock(&keyring->lock);
    return revoked;
}

void keyring_init(Keyring *keyring, const TokenList *writers, const TokenList *readers) {
    *keyring = (Keyring){.admits_all = writers->count + readers->count == 0,
                         .lock = PTHREAD_MUTEX_INITIALIZER};
    keyring_replace(keyring, writers, readers);
}

void keyring_fini(Keyring *keyring) {
    pthread_mutex_destroy(&keyring->lock);
}

// A token for one world has the rights of its signer, less what its claims leave out.
static void narrow(Rights *rights, const WorldToken *token) {
    if (token->claims.read_only) {
        rights->access = ACCESS_READ;
    }
    memcpy(rights->world, token->claims.world, sizeof rights->world);
    memcpy(&rights->fingerprint, token->signature, sizeof rights->fingerprint);
    rights->expires = token->claims.expires;
    rights->lapsed = rights_have_expired(rights);
}

Rights keyring_rights(Keyring *keyring, Bytes token) {
    if (keyring->admits_all || token.size == 0) {
        return (Rights){.access = keyring->admits_all ? ACCESS_WRITE : ACCESS_NONE};
    }
    WorldToken parsed;
    bool is_signed = world_token_parse(token, &parsed);
    uint8_t digest[SHA256_DIGEST_SIZE];
    digest_of(token, digest);
    Rights rights = {0};
    pthread_mutex_lock(&keyring->lock);
    for (size_t slot = 0; slot < MAX_KEYS; slot++) {
        const ServerKey *key = &keyring->keys[slot];
        if (key->access != ACCESS_NONE &&
            (is_signed ? world_token_is_signed_by(&parsed, &key->signer)
                       : memeql_sec(key->digest, digest, sizeof digest))) {
            rights.access = key->access;
            rights.key = (KeyRef){&keyring->serials[slot], keyring->serials[slot]};
        }
    }
    pthread_mutex_unlock(&keyring->lock);
    if (is_signed && rights.access != ACCESS_NONE) {
        narrow(&rights, &parsed);
    }
    return rights;
}
