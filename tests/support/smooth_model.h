// A smooth mask's polygon, worked out slowly and straight from its definition.
#pragma once

#include "shape/part.h"

// Whether a cell is solid, be the part a shape's or not. Past the border, the nearest cell's
// answer.
bool part_cell(const Part *part, int64_t i, int64_t j);

// The solid part of the square between cells i - 1 and i, and rows j - 1 and j, in the shape's
// coordinates. Returns how many points it has: 0, or from 3 to 6.
uint32_t smooth_model_square(const Part *part, uint32_t i, uint32_t j, Vec2 points[6]);
