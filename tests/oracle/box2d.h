// Box2D's casts of one convex figure at another.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Points in the world, as x0, y0, x1, y1 and so on: one to eight of them.
typedef struct Hull {
    double points[16];
    int count;
    double radius;
} Hull;

// The fraction at which `a`, moved by (x, y), comes within Box2D's slop of `b`. Negative for a
// miss.
double box2d_cast(const Hull *a, double x, double y, const Hull *b);

#ifdef __cplusplus
}
#endif
