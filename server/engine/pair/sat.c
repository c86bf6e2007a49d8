#include "pair/sat.h"

#include "base/simd.h"

// Where a's own origin and axes lie in b's coordinates.
typedef struct Basis {
    Vec2 origin;
    Vec2 x;
    Vec2 y;
} Basis;

static ALWAYS_INLINE Basis basis_of(const Transform *a, const Transform *b) {
    return (Basis){transform_local_offset(b, vec_sub(a->position, b->position)),
                   transform_local_offset(b, vec_scale(a->rotation, a->stretch.x)),
                   transform_local_offset(b, vec_scale(vec_left(a->rotation), a->stretch.y))};
}

static ALWAYS_INLINE Gap gap_at_side(const Placed *b, uint32_t side, double distance) {
    Vec2 normal = transform_direction(&b->transform, b->shape->convex.normals[side]);
    return (Gap){.distance = distance, .normal = normal};
}

static Gap separation_scalar(const Placed *a, const Placed *b, double limit) {
    const Piece *corners = &a->shape->convex;
    const Piece *sides = &b->shape->convex;
    Basis basis = basis_of(&a->transform, &b->transform);
    double scale = transform_scale(&b->transform);
    double furthest = -INFINITY;
    uint32_t side = 0;
    for (uint32_t i = 0; i < sides->count && furthest <= limit; i++) {
        Vec2 normal = sides->normals[i];
        Vec2 axis = {vec_dot(basis.x, normal), vec_dot(basis.y, normal)};
        double lowest = INFINITY;
        for (uint32_t k = 0; k < corners->count; k++) {
            double height = vec_dot(corners->points[k], axis);
            lowest = MIN(height, lowest);
        }
        double distance =
            (lowest + vec_dot(vec_sub(basis.origin, sides->points[i]), normal)) * scale;
        side = distance > furthest ? i : side;
        furthest = MAX(distance, furthest);
    }
    return gap_at_side(b, side, furthest);
}

#if HAVE_AVX2_CODE

// Four vectors, in the order 0, 2, 1, 3.
typedef struct Quad {
    __m256d x;
    __m256d y;
} Quad;

AVX2_CODE static inline Quad quad_load(const Vec2 *vectors) {
    __m256d first = _mm256_loadu_pd(&vectors[0].x);
    __m256d second = _mm256_loadu_pd(&vectors[2].x);
    return (Quad){_mm256_unpacklo_pd(first, second), _mm256_unpackhi_pd(first, second)};
}

AVX2_CODE static inline __m256d quad_dot(Quad quad, Vec2 vec) {
    return quad.x * vec.x + quad.y * vec.y;
}

AVX2_CODE static inline __m256d greatest_in_every_lane(__m256d lanes) {
    lanes = _mm256_max_pd(lanes, _mm256_permute_pd(lanes, 5));
    return _mm256_max_pd(lanes, _mm256_permute2f128_pd(lanes, lanes, 1));
}

// Four sides at a time, so there must be four. The last four may repeat some before them.
AVX2_CODE static Gap separation_avx2(const Placed *a, const Placed *b) {
    const Piece *corners = &a->shape->convex;
    const Piece *sides = &b->shape->convex;
    Basis basis = basis_of(&a->transform, &b->transform);
    double scale = transform_scale(&b->transform);
    __m256d furthest = _mm256_set1_pd(-INFINITY);
    __m256d negated_side = _mm256_setzero_pd(); // so that the first is the greatest
    for (uint32_t next = 0; next < sides->count; next += 4) {
        uint32_t i = MIN(next, sides->count - 4);
        Quad normal = quad_load(sides->normals + i);
        Quad axis = {quad_dot(normal, basis.x), quad_dot(normal, basis.y)};
        __m256d lowest = _mm256_set1_pd(INFINITY);
        for (uint32_t k = 0; k < corners->count; k++) {
            lowest = _mm256_min_pd(quad_dot(axis, corners->points[k]), lowest);
        }
        Quad start = quad_load(sides->points + i);
        __m256d base =
            (basis.origin.x - start.x) * normal.x + (basis.origin.y - start.y) * normal.y;
        __m256d distance = (lowest + base) * scale;
        negated_side = _mm256_blendv_pd(negated_side, _mm256_setr_pd(0, -2, -1, -3) - (double)i,
                                        _mm256_cmp_pd(distance, furthest, _CMP_GT_OQ));
        furthest = _mm256_max_pd(distance, furthest);
    }
    __m256d best = greatest_in_every_lane(furthest);
    negated_side = _mm256_blendv_pd(_mm256_set1_pd(-INFINITY), negated_side,
                                    _mm256_cmp_pd(furthest, best, _CMP_EQ_OQ));
    return gap_at_side(b, (uint32_t)-greatest_in_every_lane(negated_side)[0], best[0]);
}

#endif

Gap sat_max_separation(const Placed *a, const Placed *b, double limit, const Work *work) {
#if HAVE_AVX2_CODE
    if (work->simd && b->shape->convex.count >= 4) {
        return separation_avx2(a, b);
    }
#endif
    (void)work;
    return separation_scalar(a, b, limit);
}
