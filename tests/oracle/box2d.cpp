#include "box2d.h"

#include <box2d/b2_time_of_impact.h>

namespace {

// Box2D aims for an overlap of three slops, which this much more radius turns into a touch.
constexpr float SKIN = 1.5F * b2_linearSlop;

void describe(const Hull &hull, b2Vec2 *room, b2DistanceProxy *proxy, b2Sweep *sweep) {
    for (int i = 0; i < hull.count; i++) {
        room[i].Set(static_cast<float>(hull.points[2 * i]),
                    static_cast<float>(hull.points[2 * i + 1]));
    }
    proxy->Set(room, hull.count, static_cast<float>(hull.radius) + SKIN);
    *sweep = b2Sweep{b2Vec2_zero, b2Vec2_zero, b2Vec2_zero, 0, 0, 0};
}

} // namespace

double box2d_cast(const Hull *a, double x, double y, const Hull *b) {
    b2Vec2 points_a[8];
    b2Vec2 points_b[8];
    b2TOIInput input;
    describe(*a, points_a, &input.proxyA, &input.sweepA);
    describe(*b, points_b, &input.proxyB, &input.sweepB);
    input.sweepA.c.Set(static_cast<float>(x), static_cast<float>(y));
    input.tMax = 1;
    b2TOIOutput output;
    b2TimeOfImpact(&output, &input);
    return output.state == b2TOIOutput::e_separated ? -1 : output.t;
}
