// The squares of a mask that a moving box passes over, found a row of bits at a time.
#pragma once

#include "shape/shape.h"

// In squares: square (i, j) reaches from (i, j) to (i + 1, j + 1).
typedef struct Swath {
    Vec2 start; // the box's centre
    Vec2 delta;
    Vec2 half; // of its size
} Swath;

// How a placed shape's mask lies in the world.
typedef struct Grid {
    Vec2 back;   // the inverse of its rotation
    Vec2 corner; // from the shape's position, once that is undone
    Vec2 rate;   // squares in a length
    double lead; // of the squares over the cells
} Grid;

static inline Grid grid_of(const Placed *placed, const Member *member) {
    const Transform *frame = &placed->transform;
    const Part *part = &placed->shape->parts[member->part];
    return (Grid){
        {frame->rotation.x, -frame->rotation.y},
        vec_times(part->mask.corner, frame->stretch),
        {1 / (frame->stretch.x * part->mask.cell.x), 1 / (frame->stretch.y * part->mask.cell.y)},
        member->mask->smooth ? 0.5 : 0};
}

// For a box, measured from the shape's position, that moves by `delta`. The swath holds it, with
// `margin` around and room for rounding. False if doubles cannot count the squares that far.
MUST_USE static inline bool swath_init(Swath *swath, const Grid *grid, Box box, Vec2 delta,
                                       double margin) {
    const double most_squares = 0x1p44;
    Vec2 start = vec_rotate(box_centre(box), grid->back);
    Vec2 way = vec_rotate(delta, grid->back);
    Vec2 size = box_size(box);
    Vec2 turn = {fabs(grid->back.x), fabs(grid->back.y)};
    Vec2 rate = {fabs(grid->rate.x), fabs(grid->rate.y)};
    Vec2 half = {(turn.x * size.x + turn.y * size.y) / 2 + margin,
                 (turn.y * size.x + turn.x * size.y) / 2 + margin};
    Vec2 first = vec_add(vec_times(vec_sub(start, grid->corner), grid->rate),
                         (Vec2){grid->lead, grid->lead});
    double extent = (fabs(start.x) + fabs(start.y) + fabs(way.x) + fabs(way.y) + half.x + half.y) *
                        (rate.x + rate.y) +
                    fabs(first.x) + fabs(first.y) + 1;
    *swath = (Swath){first, vec_times(way, grid->rate),
                     vec_add(vec_times(half, rate), (Vec2){extent * ROUNDING, extent * ROUNDING})};
    return extent < most_squares;
}

// Those of `within` that lie in the box around the whole swath.
Cells swath_window(const Swath *swath, Cells within);

// False ends the scan.
typedef bool SquareVisitor(void *context, uint32_t i, uint32_t j);

// Visits the squares that it touches and that are not empty. One that its centre enters comes after
// every other that the box has left behind by then. False if the scan was ended, or has failed.
bool swath_scan(const Swath *swath, const Mask *mask, SquareVisitor *visit, void *context,
                Work *work);

// Whether it touches only empty squares.
bool swath_is_clear(const Swath *swath, const Mask *mask, Work *work);
