#include "import/ids.h"

#include <inttypes.h>

#include "base/search.h"
#include "base/sort.h"

typedef Collide__V1__Body BodyMessage;
typedef LIST_OF(uint32_t) SortedIds;

static const Import *import_before(const Import *import) {
    return import->importer->options.previous;
}

static bool check_id(Importer *importer, uint64_t id) {
    return id <= UINT32_MAX ||
           importer_fail(importer, NULL, "its ids would pass %" PRIu32 "; lower --first-id",
                         UINT32_MAX);
}

// The shapes' ids follow each other, so they move as one block.
static bool number_shapes(SceneBuilder *builder) {
    Importer *importer = builder->importer;
    uint32_t count = builder->shapes.count;
    if (count == 0) {
        return true;
    }
    uint32_t own = builder->shapes.items[0]->id;
    uint64_t wanted = importer->options.first_id ? importer->options.first_id : own;
    uint64_t first = wanted;
    for (const Import *other = importer->options.previous; other;) {
        IdSpan taken = other->importer->shape_ids;
        bool clashes = first < taken.end && taken.first < first + count;
        first = clashes ? taken.end : first;
        other = clashes ? importer->options.previous : import_before(other);
    }
    if (first != wanted && builder->bodies.count == 0) {
        importer_warn(importer, NULL,
                      "an earlier file has its shapes' ids, so they count from %" PRIu64, first);
    }
    importer->shape_ids = (IdSpan){first, first + count};
    for (uint32_t i = 0; i < count; i++) {
        builder->shapes.items[i]->id = (uint32_t)(first + i);
    }
    for (uint32_t i = 0; i < builder->bodies.count; i++) {
        BodyMessage *body = builder->bodies.items[i];
        body->shape = body->shape ? (uint32_t)(first + (body->shape - own)) : 0;
    }
    return check_id(importer, first + count - 1);
}

// Sorted.
static bool list_earlier_ids(Importer *importer, SortedIds *ids) {
    for (const Import *other = importer->options.previous; other; other = import_before(other)) {
        for (size_t i = 0; i < other->scene->n_commands; i++) {
            const Collide__V1__Command *command = other->scene->commands[i];
            bool has_bodies = command->command_case == COLLIDE__V1__COMMAND__COMMAND_PUT_BODIES;
            for (size_t k = 0; has_bodies && k < command->put_bodies->n_bodies; k++) {
                if (!LIST_ADD(ids, importer->work, command->put_bodies->bodies[k]->id)) {
                    return false;
                }
            }
        }
    }
    return sort_ids(ids->items, ids->count, importer->work);
}

static bool has_id(SortedIds ids, uint64_t id) {
    uint32_t at;
    LOWER_BOUND(at, ids.count, ids.items[at] < id);
    return at < ids.count && ids.items[at] == id;
}

static int compare_ids(const void *a, const void *b) {
    return COMPARE((*(BodyMessage *const *)a)->id, (*(BodyMessage *const *)b)->id);
}

// The first body to claim an id keeps it, and the others are left with none. `kept` is sorted.
static bool settle_claims(SceneBuilder *builder, SortedIds earlier, SortedIds *kept) {
    Importer *importer = builder->importer;
    uint32_t count = builder->bodies.count;
    BodyMessage **sorted = importer_alloc(importer, count, sizeof(BodyMessage *));
    for (uint32_t i = 0; sorted && i < count; i++) {
        sorted[i] = builder->bodies.items[i];
    }
    if (!sorted || !sort(sorted, count, sizeof(BodyMessage *), compare_ids, importer->work)) {
        return false;
    }
    uint32_t shift = importer->options.first_id ? importer->options.first_id - 1 : 0;
    for (uint32_t i = 0; i < count && importer_ok(importer); i++) {
        uint32_t own = sorted[i]->id;
        uint64_t id = (uint64_t)own + shift;
        sorted[i]->id = 0;
        if (own == 0 || !check_id(importer, id)) {
            continue;
        }
        if (has_id(earlier, id)) {
            importer_warn(importer, NULL,
                          "an earlier file has a body %" PRIu64 ", so this one is given another id",
                          id);
        } else if (has_id(*kept, id)) {
            importer_warn(importer, NULL, "a second object with id %u is given another id", own);
        } else if (LIST_ADD(kept, importer->work, (uint32_t)id)) {
            sorted[i]->id = (uint32_t)id;
        }
    }
    return importer_ok(importer);
}

static bool number_bodies(SceneBuilder *builder) {
    Importer *importer = builder->importer;
    SortedIds earlier = {0};
    SortedIds kept = {0};
    if (!list_earlier_ids(importer, &earlier) || !settle_claims(builder, earlier, &kept)) {
        return false;
    }
    uint64_t next = FIRST_FREE_ID;
    if (importer->options.first_id) {
        next = kept.count ? (uint64_t)kept.items[kept.count - 1] + 1 : importer->options.first_id;
    }
    for (uint32_t i = 0; i < builder->bodies.count; i++) {
        if (builder->bodies.items[i]->id == 0) {
            while (has_id(kept, next) || has_id(earlier, next)) {
                next++;
            }
            if (!check_id(importer, next)) {
                return false;
            }
            builder->bodies.items[i]->id = (uint32_t)next++;
        }
    }
    return true;
}

bool ids_assign(SceneBuilder *builder) {
    return number_shapes(builder) && number_bodies(builder);
}
