#include "pool/line.h"

#include <stdbool.h>
#include <stddef.h>

static bool comes_before(const Place *a, const Place *b) {
    return a->used != b->used ? a->used < b->used : a->arrival < b->arrival;
}

// Swapping the children on the way down is what keeps the paths short, on average.
static Place *merge(Place *a, Place *b) {
    Place *root = NULL;
    Place **link = &root;
    while (a && b) {
        Place *first = comes_before(a, b) ? a : b;
        b = first == a ? b : a;
        a = first->right;
        first->right = first->left;
        *link = first;
        link = &first->left;
    }
    *link = a ? a : b;
    return root;
}

void line_join(Line *line, Place *place, int64_t used) {
    *place = (Place){.used = used, .arrival = line->arrivals++};
    line->first = merge(line->first, place);
}

Place *line_take(Line *line) {
    Place *first = line->first;
    line->first = merge(first->left, first->right);
    return first;
}
