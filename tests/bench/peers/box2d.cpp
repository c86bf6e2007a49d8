#include <algorithm>
#include <box2d/b2_distance.h>
#include <box2d/box2d.h>
#include <vector>

extern "C" {
#include "peers/peers.h"
#include "peers/shortlist.h"
#include "race.h"
}

namespace {

float metres(double units) {
    return static_cast<float>(units * (1 / UNITS_A_METRE));
}

b2Vec2 metres(double x, double y) {
    return {metres(x), metres(y)};
}

struct Fixture {
    b2Transform transform;
    const b2Shape *shape = nullptr;
    b2AABB tight;
    int32 proxy = 0;
    std::vector<Fixture *> partners; // later fixtures whose fat boxes meet this one's

    void measure() {
        shape->ComputeAABB(&tight, transform, 0);
    }
};

class Box2d : public Engine {
  public:
    Box2d(const EngineKind *engine_kind, const BenchScene *played, PeerUse tuned_for)
        : Engine(), use(tuned_for), fixtures(played->count) {
        engine_init(this, engine_kind, played);
        circles.reserve(scene->count);
        polygons.reserve(scene->count);
        for (uint32_t i = 0; i < scene->count; i++) {
            Fixture &fixture = fixtures[i];
            fixture.shape = add_shape(scene->actors[i]);
            fixture.transform.Set(metres(x[i], y[i]), static_cast<float>(scene->actors[i].angle));
            fixture.measure();
            fixture.proxy = broadphase.CreateProxy(fixture.tight, &fixture);
        }
        broadphase.UpdatePairs(this);
    }

    void step() {
        for (uint32_t i = 0; i < scene->movers; i++) {
            Fixture &fixture = fixtures[i];
            fixture.transform.p = metres(x[i], y[i]);
            if (scene->spin != 0) {
                fixture.transform.q.Set(
                    static_cast<float>(scene->actors[i].angle + scene->spin * tick));
            }
            fixture.measure();
            if (!broadphase.GetFatAABB(fixture.proxy).Contains(fixture.tight)) {
                // The library adds a margin of its own.
                float more = use == FOR_TICKS ? metres(FAT_MARGIN) - b2_aabbExtension : 0;
                b2Vec2 both = {more, more};
                broadphase.MoveProxy(
                    fixture.proxy,
                    {fixture.tight.lowerBound - both, fixture.tight.upperBound + both}, {0, 0});
            }
        }
        broadphase.UpdatePairs(this);
        for (uint32_t i = 0; i < scene->movers; i++) {
            collide_with_partners(fixtures[i]);
        }
    }

    void cast_each() {
        for (current = 0; current < casts->count; current++) {
            answers[current] = {NO_ACTOR, 1, 0, 0};
            b2Vec2 start = metres(casts->start_x[current], casts->start_y[current]);
            b2Vec2 end = metres(casts->end_x[current], casts->end_y[current]);
            if (casts->radius == 0) {
                broadphase.RayCast(this, {start, end, 1});
                continue;
            }
            ball.m_radius = metres(casts->radius);
            sweep.proxyB.Set(&ball, 0);
            sweep.transformB = {start, b2Rot(0)};
            sweep.translationB = end - start;
            b2Vec2 reach = {ball.m_radius, ball.m_radius};
            shortlist_init(&shortlist, casts, current);
            broadphase.Query(this, {b2Min(start, end) - reach, b2Max(start, end) + reach});
            for (uint32_t i = 0;
                 i < shortlist.count && shortlist.entries[i] < answers[current].fraction; i++) {
                sweep_against(fixtures[shortlist.actors[i]]);
            }
        }
    }

    // The broadphase calls the next three by name.

    void AddPair(void *one, void *other) {
        auto *first = static_cast<Fixture *>(std::min(one, other));
        auto *second = static_cast<Fixture *>(std::max(one, other));
        std::vector<Fixture *> &partners = first->partners;
        if (index_of(*first) < scene->movers &&
            std::find(partners.begin(), partners.end(), second) == partners.end()) {
            partners.push_back(second);
        }
    }

    float RayCastCallback(const b2RayCastInput &input, int32 proxy) {
        const Fixture &fixture = fixture_of(proxy);
        b2RayCastOutput output;
        if (!fixture.shape->RayCast(&output, input, fixture.transform, 0)) {
            return input.maxFraction;
        }
        answers[current] = {index_of(fixture), output.fraction, output.normal.x, output.normal.y};
        return output.fraction;
    }

    bool QueryCallback(int32 proxy) {
        const Fixture &fixture = fixture_of(proxy);
        const b2AABB &tight = fixture.tight;
        const double box[] = {
            tight.lowerBound.x * UNITS_A_METRE, tight.lowerBound.y * UNITS_A_METRE,
            tight.upperBound.x * UNITS_A_METRE, tight.upperBound.y * UNITS_A_METRE};
        shortlist_offer(&shortlist, index_of(fixture), box);
        return true;
    }

  private:
    PeerUse use;
    b2BroadPhase broadphase;
    std::vector<Fixture> fixtures;
    std::vector<b2CircleShape> circles;
    std::vector<b2PolygonShape> polygons;

    uint32_t current = 0; // the cast in hand
    b2CircleShape ball;
    b2ShapeCastInput sweep = {};
    Shortlist shortlist = {};

    void sweep_against(const Fixture &fixture) {
        RayAnswer &answer = answers[current];
        sweep.proxyA.Set(fixture.shape, 0);
        sweep.transformA = fixture.transform;
        b2ShapeCastOutput output;
        if (b2ShapeCast(&output, &sweep) && output.lambda > 0 && output.lambda < answer.fraction) {
            answer = {index_of(fixture), output.lambda, output.normal.x, output.normal.y};
        }
    }

    uint32_t index_of(const Fixture &fixture) const {
        return static_cast<uint32_t>(&fixture - fixtures.data());
    }

    const Fixture &fixture_of(int32 proxy) const {
        return *static_cast<const Fixture *>(broadphase.GetUserData(proxy));
    }

    const b2Shape *add_shape(const Actor &actor) {
        if (actor.corners == 0) {
            circles.emplace_back().m_radius = metres(actor.radius);
            return &circles.back();
        }
        double outline[2 * MAX_CORNERS];
        actor_outline(&actor, outline);
        b2Vec2 points[MAX_CORNERS];
        for (size_t i = 0; i < actor.corners; i++) {
            points[i] = metres(outline[2 * i], outline[2 * i + 1]);
        }
        polygons.emplace_back().Set(points, static_cast<int32>(actor.corners));
        return &polygons.back();
    }

    void collide_with_partners(Fixture &fixture) {
        std::vector<Fixture *> &partners = fixture.partners;
        for (size_t i = 0; i < partners.size();) {
            const Fixture &partner = *partners[i];
            if (!broadphase.TestOverlap(fixture.proxy, partner.proxy)) {
                partners[i] = partners.back();
                partners.pop_back();
                continue;
            }
            bool is_round = fixture.shape->m_type == b2Shape::e_circle;
            if (b2TestOverlap(fixture.tight, partner.tight)) {
                collide(is_round ? partner : fixture, is_round ? fixture : partner);
            }
            i++;
        }
    }

    // If only one is a circle, it is `b`.
    void collide(const Fixture &a, const Fixture &b) {
        auto circle = [](const Fixture &f) { return static_cast<const b2CircleShape *>(f.shape); };
        auto polygon = [](const Fixture &f) {
            return static_cast<const b2PolygonShape *>(f.shape);
        };
        b2Manifold manifold;
        if (a.shape->m_type == b2Shape::e_circle) {
            b2CollideCircles(&manifold, circle(a), a.transform, circle(b), b.transform);
        } else if (b.shape->m_type == b2Shape::e_circle) {
            b2CollidePolygonAndCircle(&manifold, polygon(a), a.transform, circle(b), b.transform);
        } else {
            b2CollidePolygons(&manifold, polygon(a), a.transform, polygon(b), b.transform);
        }
        if (manifold.pointCount == 0) {
            return;
        }
        b2WorldManifold world;
        world.Initialize(&manifold, a.transform, a.shape->m_radius, b.transform, b.shape->m_radius);
        float deepest = b2Min(world.separations[0], world.separations[manifold.pointCount - 1]);
        double push = deepest * UNITS_A_METRE;
        engine_add_touch(this,
                         {index_of(a), index_of(b), world.normal.x * push, world.normal.y * push});
    }
};

template <void (Box2d::*work)()>
double timed(Engine *engine) {
    double start = lap_clock(0);
    (static_cast<Box2d *>(engine)->*work)();
    return lap_clock(0) - start;
}

void destroy(Engine *engine) {
    delete static_cast<Box2d *>(engine);
}

} // namespace

Engine *box2d_new(const BenchScene *scene, PeerUse use) {
    static const EngineKind KIND = {"Box2D 2.4", timed<&Box2d::step>, timed<&Box2d::cast_each>,
                                    destroy};
    return new Box2d(&KIND, scene, use);
}
