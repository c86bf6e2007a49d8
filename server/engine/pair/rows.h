// Two unrotated plain masks with equal cells, which never become pieces: they meet as rows of bits.
#pragma once

#include "pair/depenetrate.h"

typedef struct MaskGrid {
    Bitmap bits;       // if it has no words,
    const Mask *tiles; // they are here
    Cells bounds;      // of the solid cells
} MaskGrid;

// Both masks on one grid, whose axes are the larger one's.
typedef struct Rows {
    MaskGrid a;
    MaskGrid b;
    Vec2 offset; // of a's cell (0, 0) from b's, in cells
    Vec2 cell;   // in the world; negative along a flipped axis
    Work *work;
} Rows;

// False for any other shapes. If one has to be flipped, that takes scratch memory.
bool rows_init(Rows *rows, const Placed *a, const Placed *b, Work *work);

// A tolerance as large as a cell makes slots where rows see none.
static inline bool rows_can_judge(const Rows *rows, double tolerance) {
    return 8 * tolerance < MIN(fabs(rows->cell.x), fabs(rows->cell.y));
}

bool rows_overlap(const Rows *rows, double tolerance);

// Whether two masks share a cell, with a's cell (0, 0) on cell (x, y) of b.
bool rows_clash(const Part *a, const Part *b, int64_t x, int64_t y, Work *work);

// Gives up, with an infinite push, beyond `limit`.
Depenetration rows_depenetrate(const Rows *rows, double limit, uint32_t most_steps);

double rows_area(const Rows *rows);
