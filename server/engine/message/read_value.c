#include "message/read_value.h"

#include <float.h>
#include <string.h>

// Arrays are checked a block at a time, with no branch inside, so that the loops become vector
// code.
#define BLOCK_LENGTH 4096
#define BLOCK_COST 256

bool read_between(double value, double least, double most, const char *field, double *number,
                  Error *error) {
    if (LIKELY(value >= least && value <= most)) {
        *number = value + 0.0;
        return true;
    }
    *number = 0;
    if (!isfinite(value)) {
        return error_at(error, ERROR_INVALID, field, "must be a finite number, not %s",
                        isnan(value) ? "NaN" : "infinity");
    }
    if (value < 0 && least == 0) {
        return error_at(error, ERROR_INVALID, field, "must not be negative, but is %.15g", value);
    }
    return error_at(error, ERROR_INVALID, field, "must be from %g to %g, but is %.15g", least, most,
                    value);
}

bool read_size_or(double value, double usual, const char *field, double *number, Error *error) {
    *number = usual;
    return value == 0 || read_size(value, field, number, error);
}

bool read_time(double value, const char *field, double *time, Error *error) {
    return read_between(value, -DBL_MAX, DBL_MAX, field, time, error);
}

bool read_xy(double x, double y, Vec2 *point, Error *error) {
    return read_coordinate(x, "x", &point->x, error) && read_coordinate(y, "y", &point->y, error);
}

bool read_vec(const PbVec2 *message, const char *field, Vec2 *vec, Error *error) {
    *vec = (Vec2){0};
    return !message || read_xy(message->x, message->y, vec, error) ||
           error_within(error, "%s", field);
}

bool read_pose(const PbPose *message, Pose *pose, Error *error) {
    *pose = (Pose){.scale = 1};
    if (!message) {
        return true;
    }
    pose->flip_x = message->flip_x;
    pose->flip_y = message->flip_y;
    return (read_xy(message->x, message->y, &pose->position, error) &&
            read_coordinate(message->angle, "angle", &pose->angle, error) &&
            read_size_or(message->scale, 1, "scale", &pose->scale, error)) ||
           error_within(error, "pose");
}

bool read_rect(const PbRect *message, Vec2 *corner, Vec2 *size, Error *error) {
    return read_xy(message->x, message->y, corner, error) &&
           read_size(message->width, "width", &size->x, error) &&
           read_size(message->height, "height", &size->y, error);
}

static bool read_block(double *values, size_t count) {
    double faults = 0;
    for (size_t i = 0; i < count; i++) {
        faults = fabs(values[i]) <= MAX_COORDINATE ? faults : 1;
        values[i] += 0.0;
    }
    return faults == 0;
}

bool read_coordinates(double *values, size_t count, const char *field, Work *work) {
    for (size_t first = 0; first < count && work_poll(work, BLOCK_COST); first += BLOCK_LENGTH) {
        if (!read_block(values + first, MIN(BLOCK_LENGTH, count - first))) {
            while (read_coordinate(values[first], "", &values[first], &work->error)) {
                first++;
            }
            return within_entry(&work->error, field, first);
        }
    }
    return work_ok(work);
}

bool check_id(uint32_t id, const char *field, Error *error) {
    return id != 0 || error_at(error, ERROR_INVALID, field, "an id must not be 0");
}

static bool has_zero(const uint32_t *ids, size_t count) {
    uint32_t zeros = 0;
    for (size_t i = 0; i < count; i++) {
        zeros += ids[i] == 0;
    }
    return zeros > 0;
}

bool check_ids(const uint32_t *ids, size_t count, const char *field, Work *work) {
    for (size_t first = 0; first < count && work_poll(work, BLOCK_COST); first += BLOCK_LENGTH) {
        if (has_zero(ids + first, MIN(BLOCK_LENGTH, count - first))) {
            while (check_id(ids[first], "", &work->error)) {
                first++;
            }
            return within_entry(&work->error, field, first);
        }
    }
    return work_ok(work);
}

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"

bool check_world_name(const char *name, const char *field, Error *error) {
    size_t length = strspn(name, NAME_CHARACTERS);
    return (length > 0 && length <= MAX_WORLD_NAME && name[length] == '\0') ||
           error_at(error, ERROR_INVALID, field,
                    "a world's name is 1 to %d of A-Z, a-z, 0-9, '_', '.' and '-'", MAX_WORLD_NAME);
}

bool check_name(const char *name, const char *field, const Limits *limits, Error *error) {
    size_t size = strlen(name);
    return limit_check(limits->name_bytes, size, "bytes in a name", field, error);
}

bool check_length(size_t count, const char *field, size_t model_count, const char *model,
                  Error *error) {
    return count == model_count ||
           error_at(error, ERROR_INVALID, field, "has %zu entries, but `%s` has %zu", count, model,
                    model_count);
}
