#include "service/rights.h"

#include <string.h>
#include <time.h>

#include "command/command.h"

// A command of the engine's is lent the session's world, and can see no other.
static const Need command_needs[COMMAND_NUMBERS] = {
    [COMMAND(PUT_SHAPES)] = NEED_ANY_TOKEN,  [COMMAND(REMOVE_SHAPES)] = NEED_ANY_TOKEN,
    [COMMAND(PUT_BODIES)] = NEED_ANY_TOKEN,  [COMMAND(REMOVE_BODIES)] = NEED_ANY_TOKEN,
    [COMMAND(SET_POSES)] = NEED_ANY_TOKEN,   [COMMAND(SET_LAYERS)] = NEED_ANY_TOKEN,
    [COMMAND(STEP)] = NEED_ANY_TOKEN,        [COMMAND(CONFIGURE)] = NEED_ANY_TOKEN,
    [COMMAND(CLEAR)] = NEED_ANY_TOKEN,       [COMMAND(DROP)] = NEED_ANY_TOKEN,
    [COMMAND(EDIT_MASK)] = NEED_ANY_TOKEN,   [COMMAND(SAVEPOINT)] = NEED_ANY_TOKEN,
    [COMMAND(ROLLBACK)] = NEED_ANY_TOKEN,    [COMMAND(FIND_CONTACTS)] = NEED_ANY_TOKEN,
    [COMMAND(TEST_PAIR)] = NEED_ANY_TOKEN,   [COMMAND(OVERLAP)] = NEED_ANY_TOKEN,
    [COMMAND(NEAREST)] = NEED_ANY_TOKEN,     [COMMAND(RAYCAST)] = NEED_ANY_TOKEN,
    [COMMAND(RAYCASTS)] = NEED_ANY_TOKEN,    [COMMAND(SWEEP)] = NEED_ANY_TOKEN,
    [COMMAND(MOVE)] = NEED_ANY_TOKEN,        [COMMAND(CHECK_SHOT)] = NEED_ANY_TOKEN,
    [COMMAND(LOOK)] = NEED_ANY_TOKEN,        [COMMAND(VISIBLE_AREA)] = NEED_ANY_TOKEN,
    [COMMAND(MOVES)] = NEED_ANY_TOKEN,       [COMMAND(DESCRIBE)] = NEED_ANY_TOKEN,
    [COMMAND(LIST_WORLDS)] = NEED_ANY_TOKEN, // it lists those that the rights reach
    [COMMAND(GET_BODIES)] = NEED_ANY_TOKEN,  [COMMAND(AWAIT_FRAME)] = NEED_ANY_TOKEN,
    [COMMAND(DRAW)] = NEED_ANY_TOKEN,        [COMMAND(SAVE)] = NEED_ANY_TOKEN,
    [COMMAND(GET_SHAPES)] = NEED_ANY_TOKEN,  [COMMAND(SHARE)] = NEED_ANY_TOKEN,
};

bool rights_have_expired(const Rights *rights) {
    return rights->world[0] && time(NULL) >= rights->expires;
}

bool rights_reach(const Rights *rights, const char *world) {
    return !rights->world[0] || !world[0] || strcmp(rights->world, world) == 0;
}

bool deny_expired(Error *error) {
    return error_at(error, ERROR_DENIED, "token",
                    "the token has expired, and may only resume a lease that it was given");
}

bool deny_revoked(Error *error) {
    return error_set(error, ERROR_DENIED,
                     "the session's token, or the one that signed it, was removed from the server");
}

static bool check_genuine(const Rights *rights, Error *error) {
    if (rights->access == ACCESS_NONE) {
        return error_at(error, ERROR_DENIED, "token", "the token is missing or wrong");
    }
    return !key_is_revoked(rights->key) || deny_revoked(error);
}

static bool deny_beyond_world(const Rights *rights, const char *field, Error *error) {
    return error_at(error, ERROR_DENIED, field, "the token is only for the world \"%s\"",
                    rights->world);
}

static bool check_reach(const Rights *rights, const char *world, Error *error) {
    return rights_reach(rights, world) || deny_beyond_world(rights, "world", error);
}

static bool check_need(const Rights *rights, Need need, Error *error) {
    if (need == NEED_NOTHING) {
        return true;
    }
    if (!check_genuine(rights, error)) {
        return false;
    }
    if (rights->lapsed) {
        return deny_expired(error);
    }
    if (need != NEED_ANY_TOKEN && rights->world[0]) {
        return deny_beyond_world(rights, "", error);
    }
    return need != NEED_WRITE_TOKEN || rights->access == ACCESS_WRITE ||
           error_set(error, ERROR_DENIED, "this needs the write token");
}

bool rights_check(const Rights *rights, Need need, const char *world, Error *error) {
    return check_need(rights, need, error) && check_reach(rights, world, error);
}

bool rights_check_command(const Rights *rights, uint32_t number, Error *error) {
    if (rights->access == ACCESS_NONE) {
        return error_set(error, ERROR_DENIED,
                         "this server needs a token: begin with an Open that carries it");
    }
    return check_need(rights, command_needs[number], error);
}

bool rights_check_open(const Rights *rights, const char *world, bool read_only, uint64_t lease,
                       Error *error) {
    if (!check_genuine(rights, error) || !check_reach(rights, world, error)) {
        return false;
    }
    bool may_resume = lease != 0 && world[0] && !read_only;
    if (rights_have_expired(rights) && !may_resume) {
        return deny_expired(error);
    }
    return rights->access == ACCESS_WRITE || read_only ||
           error_at(error, ERROR_DENIED, "read_only", "this session may only read; set read_only");
}

bool rights_check_copy(const Rights *rights, const char *source, bool is_preloaded, Error *error) {
    return is_preloaded || rights_reach(rights, source) ||
           error_at(error, ERROR_DENIED, "copy_of",
                    "no world of that name was preloaded, and the token may copy no other "
                    "but \"%s\"",
                    rights->world);
}
