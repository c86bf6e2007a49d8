#include "draft.h"

#include "message.h"

void draft_fini(Draft *draft) {
    draft_take_back(draft);
    message_free(draft->accepted);
    *draft = (Draft){0};
}

void draft_replace(Draft *draft, void *message) {
    if (draft->wanted != draft->accepted) {
        message_free(draft->wanted);
    }
    draft->wanted = message;
    draft->upload = 0;
}

void draft_forget_accepted(Draft *draft) {
    if (draft->accepted != draft->wanted) {
        message_free(draft->accepted);
    }
    draft->accepted = NULL;
}

void draft_accept(Draft *draft) {
    draft_forget_accepted(draft);
    draft->accepted = draft->wanted;
}

void draft_take_back(Draft *draft) {
    draft_replace(draft, draft->accepted);
}
