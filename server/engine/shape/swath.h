// The squares of a mask that a moving box passes over, found a row of bits at a time.
#pragma once

#include "shape/shape.h"

// In squares: square (i, j) reaches from (i, j) to (i + 1, j + 1).
typedef struct Swath {
    Vec2 start; // the box's centre
    Vec2 delta;
    Vec2 half; // of its size
} Swath;

// For a box that moves by `delta` over a placed shape's mask. Its half size is that of a box which
// holds it, with `margin` around and room for rounding. False if the mask's cells are so small that
// they cannot be counted so far.
MUST_USE bool swath_init(Swath *swath, const Placed *placed, const Member *member, Box box,
                         Vec2 delta, double margin);

// Those of `within` that lie in the box around the whole swath.
Cells swath_window(const Swath *swath, Cells within);

// False ends the scan.
typedef bool SquareVisitor(void *context, uint32_t i, uint32_t j);

// Visits the squares that it touches and that are not empty. One that its centre enters comes after
// every other that the box has left behind by then. False if the scan was ended, or has failed.
bool swath_scan(const Swath *swath, const Mask *mask, SquareVisitor *visit, void *context,
                Work *work);
