// Who may do what. The keyring turns a token into Rights, and every command, route, Open and copy
// is allowed or DENIED by a function here.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "token/world_token.h"

typedef enum Access {
    ACCESS_NONE,
    ACCESS_READ,
    ACCESS_WRITE,
} Access;

// Refers to one of the server's own tokens, for as long as its slot in the keyring has this serial.
// Zero refers to none, and is never revoked.
typedef struct KeyRef {
    const _Atomic uint64_t *slot;
    uint64_t serial;
} KeyRef;

static inline bool key_is_revoked(KeyRef key) {
    return key.slot && *key.slot != key.serial;
}

// What a token allows. Zero allows nothing.
typedef struct Rights {
    Access access;
    KeyRef key; // the token itself, or the one that signed it

    // Only of a token for one world.
    char world[MAX_CLAIMED_WORLD + 1];
    int64_t expires;      // in seconds since 1970
    uint64_t fingerprint; // tells it from the world's other tokens
    bool lapsed;          // it had expired when it was shown, and has resumed no lease since
} Rights;

// Whether a token was shown that was good at the time, or none is needed.
static inline bool rights_are_proven(const Rights *rights) {
    return rights->access != ACCESS_NONE && !rights->lapsed;
}

bool rights_have_expired(const Rights *rights);

// Whether they extend to the world of that name. "" is a private one, which anyone may have.
bool rights_reach(const Rights *rights, const char *world);

// What a command or a route asks of its caller. Zero asks the most, so what has been given no Need
// is refused to all but the server's own write token.
typedef enum Need {
    NEED_WRITE_TOKEN,
    NEED_SERVER_TOKEN, // it tells of every world, so no token for one will do
    NEED_ANY_TOKEN,    // it keeps to the worlds that the rights reach
    NEED_NOTHING,
} Need;

// `world` is the one that a route names, or "".
MUST_USE bool rights_check(const Rights *rights, Need need, const char *world, Error *error);

// Any command but Open. Whether it may change the world depends on how that was opened.
MUST_USE bool rights_check_command(const Rights *rights, uint32_t number, Error *error);

// An expired token passes if it brings a lease. The world must then find that lease to be this
// token's, or refuse with deny_expired.
MUST_USE bool rights_check_open(const Rights *rights, const char *world, bool read_only,
                                uint64_t lease, Error *error);

// The refusal is the same whether or not the source exists.
MUST_USE bool rights_check_copy(const Rights *rights, const char *source, bool is_preloaded,
                                Error *error);

// These two return false.
bool deny_expired(Error *error);
bool deny_revoked(Error *error);
