// A message as the game wants it, and the last one that the server took, to go back to if the
// server refuses it.
#pragma once

#include <stdint.h>

// Zero is an empty one. It owns both messages, which may be the same one.
typedef struct Draft {
    void *wanted;
    void *accepted;
    uint64_t upload; // the number of the command that carries `wanted`, or 0
} Draft;

// Leaves an empty table, which may be used again.
void draft_fini(Draft *draft);

// Takes `message` over.
void draft_replace(Draft *draft, void *message);
void draft_accept(Draft *draft);

// Afterwards `wanted` is NULL if the server has taken none.
void draft_take_back(Draft *draft);
