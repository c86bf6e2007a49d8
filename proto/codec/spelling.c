#include "codec/spelling.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

// Longer than any name in the protocol.
#define MAX_LETTERS 40

// Drops case and underscores, which tell nothing of what was meant.
static size_t keep_letters(const char *name, char letters[MAX_LETTERS + 1]) {
    size_t count = 0;
    for (; *name != '\0' && count < MAX_LETTERS; name++) {
        if (*name != '_') {
            letters[count++] = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
        }
    }
    letters[count] = '\0';
    return count;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

// Levenshtein's, a row at a time.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t row[MAX_LETTERS + 1] = {0};
    for (size_t j = 0; j <= b_length; j++) {
        row[j] = j;
    }
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            size_t best = least(diagonal + (a[i] != b[j]), least(row[j], row[j + 1]) + 1);
            diagonal = row[j + 1];
            row[j + 1] = best;
        }
    }
    return row[b_length];
}

void spelling_consider(Spelling *spelling, const char *name) {
    size_t used = strlen(spelling->advice);
    (void)snprintf(spelling->advice + used, sizeof spelling->advice - used, "%s%s",
                   used == 0 ? "it has " : ", ", name);

    char given[MAX_LETTERS + 1];
    char known[MAX_LETTERS + 1];
    size_t given_length = keep_letters(spelling->given, given);
    size_t known_length = keep_letters(name, known);
    size_t distance = edit_distance(given, given_length, known, known_length);
    // A short form, such as "w" for "width" or "slide" for "MOVE_MODE_SLIDE", is one slip.
    bool shortened =
        given_length > 0 && given_length < known_length &&
        (strncmp(known, given, given_length) == 0 || (given_length > 2 && strstr(known, given)));
    if (shortened) {
        distance = 1;
    }
    bool near = shortened || 2 * distance <= least(given_length, known_length);
    if (near && (!spelling->nearest || distance < spelling->distance)) {
        spelling->nearest = name;
        spelling->distance = distance;
    }
}

const char *spelling_advice(Spelling *spelling) {
    if (spelling->nearest) {
        (void)snprintf(spelling->advice, sizeof spelling->advice, "did you mean \"%s\"?",
                       spelling->nearest);
    }
    return spelling->advice[0] != '\0' ? spelling->advice : "it has none";
}
