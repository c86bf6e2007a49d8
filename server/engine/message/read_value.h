// The edge: a client's numbers and names, checked once, so that nothing behind it has to.
//
// Each function names `field` in its error. A message that was not sent (NULL) reads as zeros.
// Every -0.0 comes out as 0.0: some encoders drop its sign, and answers must not depend on which.
#pragma once

#include "geom/transform.h"
#include "message/limits.h"
#include "message/protocol.h"

// Within it doubles are far finer than the default tolerance, and no product overflows.
#define MAX_COORDINATE 1e9

#define MAX_WORLD_NAME 128

MUST_USE bool read_between(double value, double least, double most, const char *field,
                           double *number, Error *error);

// Also an angle.
MUST_USE static inline bool read_coordinate(double value, const char *field, double *number,
                                            Error *error) {
    return read_between(value, -MAX_COORDINATE, MAX_COORDINATE, field, number, error);
}

MUST_USE static inline bool read_size(double value, const char *field, double *number,
                                      Error *error) {
    return read_between(value, 0, MAX_COORDINATE, field, number, error);
}

// A size for which 0 means `usual`.
MUST_USE bool read_size_or(double value, double usual, const char *field, double *number,
                           Error *error);

// Any finite number.
MUST_USE bool read_time(double value, const char *field, double *time, Error *error);

// The fields "x" and "y" of a message.
MUST_USE bool read_xy(double x, double y, Vec2 *point, Error *error);

MUST_USE bool read_vec(const PbVec2 *message, const char *field, Vec2 *vec, Error *error);
MUST_USE bool read_pose(const PbPose *message, Pose *pose, Error *error);
MUST_USE bool read_rect(const PbRect *message, Vec2 *corner, Vec2 *size, Error *error);

// In place.
MUST_USE bool read_coordinates(double *values, size_t count, const char *field, Work *work);

MUST_USE bool check_id(uint32_t id, const char *field, Error *error);
MUST_USE bool check_ids(const uint32_t *ids, size_t count, const char *field, Work *work);
MUST_USE bool check_name(const char *name, const char *field, const Limits *limits, Error *error);
MUST_USE bool check_world_name(const char *name, const char *field, Error *error);

// That a parallel array has as many entries as the one called `model`.
MUST_USE bool check_length(size_t count, const char *field, size_t model_count, const char *model,
                           Error *error);

// For checks that were given an empty field: adds the name and index of an array's entry.
static inline bool within_entry(Error *error, const char *field, size_t index) {
    return error_within(error, "%s[%zu]", field, index);
}
