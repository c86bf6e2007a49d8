#include "world/text.h"

#include <string.h>

#include "base/references.h"

typedef struct CountedText {
    atomic_uint references;
    char characters[];
} CountedText;

static CountedText *text_of(const char *characters) {
    return (CountedText *)(characters - offsetof(CountedText, characters));
}

const char *text_new(const char *string, Budget *budget, Error *error) {
    size_t size = strlen(string) + 1;
    CountedText *text = memory_new(budget, sizeof *text + size, error);
    if (!text) {
        return NULL;
    }
    atomic_init(&text->references, 1);
    return memcpy(text->characters, string, size);
}

const char *text_retain(const char *text) {
    if (text) {
        references_add(&text_of(text)->references);
    }
    return text;
}

void text_release(const char *text) {
    if (text && references_drop(&text_of(text)->references)) {
        memory_free(text_of(text));
    }
}

const void *text_block(const char *text) {
    return text ? text_of(text) : NULL;
}
