// A client's parts, as shapes. Errors are at "parts", or a field below it.
#pragma once

#include "message/read_value.h"
#include "shape/shape.h"

// A shape to keep, which the caller releases. It leaves the work's arenas as it found them.
MUST_USE const Shape *read_shape(PbPart *const *messages, size_t count, const Limits *limits,
                                 Budget *budget, Work *work);

// A shape that lasts for the command.
MUST_USE const Shape *read_probe_shape(PbPart *const *messages, size_t count, const Limits *limits,
                                       Work *work);

// In the work's results.
MUST_USE bool read_bits(const PbBits *bits, const Limits *limits, Bitmap *bitmap, Work *work);

// That a body or a probe does not have both an uploaded shape and parts.
MUST_USE bool check_one_shape(uint32_t shape_id, size_t part_count, Error *error);
