// Makes masks and new versions of them, and compares versions.
#pragma once

#include "base/list.h"
#include "shape/mask.h"

// Where nodes go: in `arena` if there is one, and else on the heap, counted and charged to
// `budget`.
typedef struct MaskStore {
    Budget *budget;
    Arena *arena;
} MaskStore;

MUST_USE bool mask_init(Mask *mask, const Bitmap *bits, bool smooth, MaskStore store, Work *work);

// The cells that mask_init_edited reads when `changed` have changed: whole tiles and their aprons.
// Its left side is a multiple of 64.
Cells mask_footprint(const Mask *mask, Cells changed);

// `old`, which is counted, with the cells of `source`. That covers the footprint, and differs from
// `old` only within `changed`. The two share every tile that is the same.
MUST_USE bool mask_init_edited(Mask *mask, const Mask *old, const Patch *source, Cells changed,
                               Budget *budget, Work *work);

typedef LIST_OF(Cells) CellsList;

// Adds the tiles in which the cells of two masks of one size and kind differ, in the work's
// results. It does not look at what they share.
MUST_USE bool mask_list_differences(const Mask *a, const Mask *b, CellsList *tiles, Work *work);

// The least block that holds the cells of one such tile that differ; zero if none does.
Cells mask_bound_differences(const Mask *a, const Mask *b, Cells tile);

// One that shares nothing with the original.
MUST_USE bool mask_init_copy(Mask *mask, const Mask *original, Arena *arena, Error *error);

// These do nothing to a mask in an arena.
Mask mask_retain(const Mask *mask);
void mask_release(const Mask *mask);
