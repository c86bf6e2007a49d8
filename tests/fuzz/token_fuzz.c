// The input as a token that a client shows, and as a token file.
#include <assert.h>
#include <string.h>

#include "fuzz.h"
#include "service/keyring.h"

static Bytes bytes_of(const char *text) {
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

// Claims have one spelling, and the keyring accepts only the one signature of it.
static void show_as_token(Bytes input) {
    static const TokenList secrets = {.items = {"secret"}, .count = 1};
    SigningKey key;
    signing_key_init(&key, secrets.items[0]);
    Keyring keyring;
    keyring_init(&keyring, &secrets, &(TokenList){0});

    TokenText genuine = {"secret"};
    WorldToken token;
    if (world_token_parse(input, &token)) {
        genuine = world_token_sign(&token.claims, &key);
        assert(strlen(genuine.text) == input.size);
        assert(memcmp(genuine.text, input.data, token.signed_text.size) == 0);
        Rights rights = keyring_rights(&keyring, bytes_of(genuine.text));
        assert(rights.world[0] && strcmp(rights.world, token.claims.world) == 0);
        assert(rights.access == (token.claims.read_only ? ACCESS_READ : ACCESS_WRITE));
    }
    bool is_genuine =
        strlen(genuine.text) == input.size && memcmp(genuine.text, input.data, input.size) == 0;
    assert((keyring_rights(&keyring, input).access != ACCESS_NONE) == is_genuine);
    keyring_fini(&keyring);
}

// Each token of a file lets its holder in, and no file lets in a client that has none.
static void read_as_file(Bytes input) {
    TokenList list;
    Error error = {0};
    if (!token_list_parse(&list, input, &error)) {
        assert(error.message[0] && list.count == 0);
        return;
    }
    Keyring keyring;
    keyring_init(&keyring, &(TokenList){0}, &list);
    assert(keyring_rights(&keyring, (Bytes){0}).access == ACCESS_NONE);
    for (size_t i = 0; i < list.count && !token_list_has_world_token(&list); i++) {
        assert(keyring_rights(&keyring, bytes_of(list.items[i])).access == ACCESS_READ);
    }
    keyring_fini(&keyring);
    token_list_fini(&list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    show_as_token((Bytes){data, size});
    read_as_file((Bytes){data, size});
    return 0;
}
