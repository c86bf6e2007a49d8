// A message as the game wants it, and the last one that the server took, to go back to if the
// server refuses it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Zero is an empty one. It owns both messages, which may be the same one.
typedef struct Draft {
    void *wanted;
    void *accepted;
    uint64_t upload; // the number of the first command that carries `wanted`, or 0
} Draft;

// Leaves an empty one.
void draft_fini(Draft *draft);

// Whether a command of that number, which names the draft's owner, has the message that is wanted.
static inline bool draft_is_in(const Draft *draft, uint64_t upload) {
    return draft->upload != 0 && draft->upload <= upload;
}

static inline void draft_note_upload(Draft *draft, uint64_t upload) {
    draft->upload = draft->upload != 0 ? draft->upload : upload;
}

// Takes `message` over.
void draft_replace(Draft *draft, void *message);
void draft_accept(Draft *draft);

// The server has no message now.
void draft_forget_accepted(Draft *draft);

// Afterwards `wanted` is NULL if the server has taken none.
void draft_take_back(Draft *draft);
