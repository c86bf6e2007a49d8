#include "import/slices.h"

#include <string.h>

#include "base/search.h"
#include "base/sort.h"
#include "import/node.h"

static int compare_keys(const void *a, const void *b) {
    return COMPARE(((const SliceKey *)a)->frame, ((const SliceKey *)b)->frame);
}

static bool read_slice(Importer *importer, const DocNode *node, Slice *slice) {
    *slice = (Slice){.name = node_text(importer, node, "name", "")};
    EACH_ITEM(item, node, "keys", "") {
        const DocNode *bounds = node_child(item, "bounds");
        const DocNode *pivot = node_child(item, "pivot");
        SliceKey key = {.frame = node_count(importer, item, "frame", 0),
                        .has_pivot = pivot != NULL};
        key.corner = node_point(importer, bounds);
        key.size = node_pair(importer, bounds, "w", "h");
        key.pivot = node_point(importer, pivot);
        if (!LIST_ADD(&slice->keys, importer->work, key)) {
            return false;
        }
    }
    return sort(slice->keys.items, slice->keys.count, sizeof(SliceKey), compare_keys,
                importer->work);
}

bool slices_read(Importer *importer, const DocNode *meta, Slices *slices) {
    EACH_ITEM(item, meta, "slices", "") {
        if (slices->count == DEFAULT_LIMITS.parts.most) {
            return importer_fail(importer, item, "the sheet has too many slices");
        }
        Slice slice;
        if (!read_slice(importer, item, &slice) || !LIST_ADD(slices, importer->work, slice)) {
            return false;
        }
    }
    return importer_ok(importer);
}

// NULL if the slice is absent from the frame.
static const SliceKey *key_at(const Slice *slice, uint32_t frame) {
    uint32_t passed;
    LOWER_BOUND(passed, slice->keys.count, slice->keys.items[passed].frame <= frame);
    const SliceKey *key = passed > 0 ? &slice->keys.items[passed - 1] : NULL;
    return key && key->size.x > 0 && key->size.y > 0 ? key : NULL;
}

bool slices_apply(Importer *importer, const Slices *slices, FrameNumber frame, Vec2 *origin,
                  Parts *boxes) {
    uint32_t end = frame.first_slice + frame.slice_count;
    for (uint32_t i = frame.first_slice; i < end; i++) {
        const SliceKey *key = key_at(&slices->items[i], frame.in_sprite);
        if (key && key->has_pivot) {
            *origin = vec_add(key->corner, key->pivot);
            break;
        }
    }
    for (uint32_t i = frame.first_slice; i < end; i++) {
        const Slice *slice = &slices->items[i];
        const SliceKey *key = key_at(slice, frame.in_sprite);
        if (!key || strcmp(slice->name, "pivot") == 0) {
            continue;
        }
        Vec2 corner = tidy(vec_sub(key->corner, *origin), FINE_STEPS);
        Part box = {.kind = PART_RECT, .name = slice->name, .rect = {corner, key->size}};
        if (!LIST_ADD(boxes, importer->work, box)) {
            return false;
        }
    }
    return true;
}
