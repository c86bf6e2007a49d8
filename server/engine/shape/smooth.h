// The outline of a smooth mask, by marching squares between the cells' centres.
//
// The cells at a square's corners say which of its sides the outline crosses. Where it crosses is
// where a blur of the cells is half solid, which for a straight slope is very near the true line.
// Only the 16 by 16 cells around a square matter, and nothing is stored.
//
//     #-----x--.      Two solid corners that face each other are joined, so that cells which meet
//     |######\ |      at a corner stay watertight. The solid part of any square is then convex.
//     x#######\|
//     |\#######x
//     .-x------#
#pragma once

#include "geom/vec.h"
#include "shape/mask.h"

#define MOST_SQUARE_POINTS 6

// The outline keeps at least this far from a cell's centre, in cells. So a wall of one cell stays.
#define CENTRE_CLEARANCE (1.0 / 32)

// The solid part of a square, in the order of a Piece's points.
typedef struct SolidPart {
    Vec2 points[MOST_SQUARE_POINTS]; // from 0 to 1 across the square
    uint32_t count;
    uint32_t outline; // a bit for each point whose edge, to the next, is part of the outline
} SolidPart;

// For a mixed square.
void smooth_cut(const Mask *mask, uint32_t i, uint32_t j, SolidPart *part);

// Where square `index` begins along an axis of so many cells. The first and the last are half as
// long as the rest, and end at the mask's border.
static inline double smooth_square_start(uint32_t index, uint32_t cells) {
    return clamp(index - 0.5, 0, cells);
}

// Of the solid cells at the corners of a square that is not empty, the nearest to a point, as
// j * width + i. The point is measured in cells.
uint32_t smooth_cell_near(const Mask *mask, uint32_t i, uint32_t j, Vec2 point);
