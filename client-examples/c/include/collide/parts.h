// The parts that shapes are made of, as plain values. They borrow their arrays and strings until
// they have been given to a world.
#pragma once

#include <collide/messages.h>

#ifdef __cplusplus
extern "C" {
#endif

// Made by the functions below, after which any field may be changed:
//
//     CollidePart tiles = collide_text_mask(rows, 3);
//     tiles.mask.cell_width = tiles.mask.cell_height = 16;
typedef struct CollidePart {
    const char *name;
    Collide__V1__Part__GeometryCase kind;
    union {
        CollideRect rect;
        CollideCircle circle;
        CollideCapsule capsule;
        CollideSegment segment;
        CollidePolygon polygon;
        CollidePolyline polyline;
        CollideMask mask;
    };
    union { // a mask's source
        CollidePng png;
        CollideBits bits;
        CollideText text;
    };
} CollidePart;

CollidePart collide_rect(double x, double y, double width, double height);
CollidePart collide_circle(double x, double y, double radius);
CollidePart collide_capsule(double x1, double y1, double x2, double y2, double radius);
CollidePart collide_segment(double x1, double y1, double x2, double y2);

// `xy` holds two numbers for each point.
CollidePart collide_polygon(const double *xy, size_t point_count);
CollidePart collide_polyline(const double *xy, size_t point_count);

// The bytes of a PNG file. A pixel is solid if its alpha is above 127.
CollidePart collide_png_mask(const void *png, size_t size);

// Rows padded to whole bytes, high bit first.
CollidePart collide_bits_mask(const void *bits, uint32_t width, uint32_t height);

// '#' is solid; '.' and ' ' are empty.
CollidePart collide_text_mask(const char *const *rows, size_t row_count);

// The name is reported with contacts and hits.
CollidePart collide_named(const char *name, CollidePart part);

#ifdef __cplusplus
}
#endif
