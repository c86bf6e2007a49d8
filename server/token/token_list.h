// What a token file holds: a token a line, however an editor saved it.
#pragma once

#include "base/buffer.h"

#define MAX_TOKENS 32

// Zero is an empty list.
typedef struct TokenList {
    const char *items[MAX_TOKENS]; // without the space around them
    size_t count;
    char *text; // which they point into
} TokenList;

// Both fail unless there is a token, and then leave the list empty. No error quotes the file.
MUST_USE bool token_list_parse(TokenList *list, Bytes content, Error *error);
MUST_USE bool token_list_read(TokenList *list, const char *path, Error *error);

void token_list_fini(TokenList *list);

bool token_list_has(const TokenList *list, const char *token);

// Whether any is a token for one world, which can neither sign another nor be a server's own.
bool token_list_has_world_token(const TokenList *list);
