// A shape as one tree: its BVH, then its masks' quadtrees, down to convex pieces.
#pragma once

#include "shape/shape.h"
#include "shape/smooth.h"

#define MOST_CHILDREN 4

typedef struct Region {
    Box box;              // in the shape's own coordinates
    const Member *member; // NULL above the shape's leaves
    Cells cells;          // a block's squares
    uint32_t children;    // a node's, in the shape's tree
    uint8_t level;        // a block's
    bool is_piece;
    bool is_cut; // it is one square of a smooth mask, which the outline crosses
} Region;

// The shape must not be empty.
Region region_of_shape(const Shape *shape);
Region region_of_member(const Shape *shape, const Member *member);

// The piece of a mask that holds square (i, j), which is not empty.
Region region_of_square(const Shape *shape, const Member *member, uint32_t i, uint32_t j);

// Goes straight down from a mask's block that is no piece to a smaller one, of `least_level` or
// above, that is none either, if one holds all that the block has of `window`. False if that is
// empty.
MUST_USE bool region_narrow(const Shape *shape, Region *region, Cells window, uint32_t least_level);

// The regions within one that is not a piece. Returns how many.
uint32_t region_open(const Shape *shape, const Region *region, Region children[MOST_CHILDREN]);

// The same, but a small block of a plain mask may open straight into rectangles of any shape. So a
// wall one cell thick is a few pieces, and not one for each cell.
#define MOST_MERGED 6
uint32_t region_open_merged(const Shape *shape, const Region *region, Region children[MOST_MERGED]);

// A mask's pieces are not stored, but made when they are wanted.
typedef struct PieceRoom {
    Vec2 points[MOST_SQUARE_POINTS];
    Vec2 normals[MOST_SQUARE_POINTS];
} PieceRoom;

// A block is a rectangle, and a cut square is its solid part. Their points go in `room`.
Piece region_piece(const Region *region, PieceRoom *room);

// Grows a full block over the solid cells around it. Any other piece stays as it is.
Region region_widen(const Shape *shape, const Region *region);

// For a block of a plain mask, the one or two runs of solid cells that continue its sides towards
// a point. Any other piece is its own run. Returns how many.
uint32_t region_runs(const Shape *shape, const Region *region, Vec2 point, Region runs[2]);

bool region_equal(const Region *a, const Region *b);

// Where on a shape; see the protocol's Feature.
typedef struct Feature {
    const char *name; // the part's, which lives as long as the shape; NULL or "" if it has none
    uint32_t part;
    uint32_t element;
} Feature;

// For a point on a piece and the outward direction there, in the shape's own coordinates.
Feature region_feature(const Shape *shape, const Region *region, Vec2 point, Vec2 outward);
