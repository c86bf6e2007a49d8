// A part of a shape, as the client described it.
#pragma once

#include "geom/vec.h"
#include "shape/mask.h"

typedef enum PartKind {
    PART_RECT,
    PART_CIRCLE,
    PART_CAPSULE,
    PART_SEGMENT,
    PART_POLYGON,
    PART_POLYLINE,
    PART_MASK,
} PartKind;

typedef struct Part {
    PartKind kind;
    const char *name; // NULL means empty; never NULL in a shape
    union {
        struct {
            Vec2 corner;
            Vec2 size;
        } rect;
        struct {
            Vec2 centre;
            double radius;
        } circle;
        struct {
            Vec2 start;
            Vec2 end;
            double radius; // 0 for a segment
        } line;            // a capsule or a segment
        struct {
            const Vec2 *points;
            uint32_t count;
        } outline; // a polygon or a polyline
        struct {
            Vec2 corner;
            Vec2 cell; // positive
            // A shape keeps the cells in `tiles`, which a shape that is made of this part shares.
            // It has no `bits.words` unless the mask is plain, and as small as a sprite.
            Bitmap bits;
            const Mask *tiles;
            bool smooth;
        } mask;
    };
} Part;

// For the parts of shapes: whether they are the same, if a mask's cells are left aside.
bool parts_match_but_for_cells(const Part *a, const Part *b);
