// The twins of kernel.h for CPUs with AVX2. Elsewhere the names stand for the plain versions.
#pragma once

#include "base/simd.h"
#include "index/kernel.h"

// For a loop that takes its kernels as arguments: each caller gets a copy with them inlined.
#define KERNEL_LOOP static ALWAYS_INLINE

#if !HAVE_AVX2_CODE

#define node_bounds_avx2 node_bounds
#define node_meet_avx2 node_meet
#define node_cross_avx2 node_cross
#define node_rank_near_avx2 node_rank_near
#define node_rank_along_avx2 node_rank_along
#define ranks_take_least_avx2 ranks_take_least

#else

typedef struct NodeVectors {
    __m256 min_x;
    __m256 min_y;
    __m256 max_x;
    __m256 max_y;
} NodeVectors;

AVX2_CODE static inline NodeVectors node_load(const Node *node) {
    return (NodeVectors){_mm256_loadu_ps(node->min_x), _mm256_loadu_ps(node->min_y),
                         _mm256_loadu_ps(node->max_x), _mm256_loadu_ps(node->max_y)};
}

// With the maxima negated, all four reductions are minima and can share their shuffles.
AVX2_CODE static inline Bounds node_bounds_avx2(const Node *node) {
    NodeVectors boxes = node_load(node);
    __m256 low = _mm256_min_ps(_mm256_unpacklo_ps(boxes.min_x, boxes.min_y),
                               _mm256_unpackhi_ps(boxes.min_x, boxes.min_y));
    __m256 high = -_mm256_max_ps(_mm256_unpacklo_ps(boxes.max_x, boxes.max_y),
                                 _mm256_unpackhi_ps(boxes.max_x, boxes.max_y));
    __m256 halves = _mm256_min_ps(_mm256_shuffle_ps(low, high, _MM_SHUFFLE(1, 0, 1, 0)),
                                  _mm256_shuffle_ps(low, high, _MM_SHUFFLE(3, 2, 3, 2)));
    __m128 all = _mm_min_ps(_mm256_castps256_ps128(halves), _mm256_extractf128_ps(halves, 1));
    return (Bounds){all[0], all[1], -all[2], -all[3]};
}

AVX2_CODE static inline uint32_t vectors_meet(NodeVectors boxes, Bounds box) {
    __m256 x = _mm256_and_ps(_mm256_cmp_ps(boxes.min_x, _mm256_set1_ps(box.max_x), _CMP_LE_OQ),
                             _mm256_cmp_ps(boxes.max_x, _mm256_set1_ps(box.min_x), _CMP_GE_OQ));
    __m256 y = _mm256_and_ps(_mm256_cmp_ps(boxes.min_y, _mm256_set1_ps(box.max_y), _CMP_LE_OQ),
                             _mm256_cmp_ps(boxes.max_y, _mm256_set1_ps(box.min_y), _CMP_GE_OQ));
    return (uint32_t)_mm256_movemask_ps(_mm256_and_ps(x, y));
}

AVX2_CODE static inline uint32_t node_meet_avx2(const Node *node, Bounds box) {
    return vectors_meet(node_load(node), box);
}

AVX2_CODE static inline uint64_t node_cross_avx2(const Node *a, const Node *b, float margin) {
    NodeVectors boxes = node_load(b);
    boxes = (NodeVectors){boxes.min_x - margin, boxes.min_y - margin, boxes.max_x + margin,
                          boxes.max_y + margin};
    uint64_t met = 0;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        met |= (uint64_t)vectors_meet(boxes, node_get(a, lane)) << (lane * LANES);
    }
    return met;
}

AVX2_CODE static inline __m256i ranks_of(__m256 distances) {
    __m256i bits =
        _mm256_andnot_si256(_mm256_set1_epi32(RANK_LANE), _mm256_castps_si256(distances));
    return _mm256_or_si256(bits, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

AVX2_CODE static inline void node_rank_near_avx2(const Node *node, const RankQuery *query,
                                                 Ranks *ranks) {
    NodeVectors boxes = node_load(node);
    __m256 x = _mm256_max_ps(boxes.min_x - query->bounds.max_x, query->bounds.min_x - boxes.max_x);
    __m256 y = _mm256_max_ps(boxes.min_y - query->bounds.max_y, query->bounds.min_y - boxes.max_y);
    x = _mm256_max_ps(x, _mm256_setzero_ps());
    y = _mm256_max_ps(y, _mm256_setzero_ps());
    _mm256_storeu_si256((__m256i *)ranks->lanes, ranks_of(x * x + y * y));
}

AVX2_CODE static inline void slab_clip_avx2(const Slab *slab, const float *min, const float *max,
                                            __m256 *enter, __m256 *leave) {
    __m256 first = (_mm256_loadu_ps(slab->backwards ? max : min) - slab->front) * slab->enter_rate;
    __m256 last = (_mm256_loadu_ps(slab->backwards ? min : max) - slab->back) * slab->leave_rate;
    *enter = _mm256_max_ps(first, *enter);
    *leave = _mm256_min_ps(last, *leave);
}

AVX2_CODE static inline void node_rank_along_avx2(const Node *node, const RankQuery *query,
                                                  Ranks *ranks) {
    __m256 enter = _mm256_setzero_ps();
    __m256 leave = _mm256_set1_ps(FLT_MAX);
    slab_clip_avx2(&query->path.x, node->min_x, node->max_x, &enter, &leave);
    slab_clip_avx2(&query->path.y, node->min_y, node->max_y, &enter, &leave);
    __m256i missed = _mm256_castps_si256(_mm256_cmp_ps(enter, leave, _CMP_GT_OQ));
    _mm256_storeu_si256((__m256i *)ranks->lanes, _mm256_or_si256(ranks_of(enter), missed));
}

AVX2_CODE static inline uint32_t ranks_take_least_avx2(Ranks *ranks) {
    __m256i all = _mm256_loadu_si256((const __m256i *)ranks->lanes);
    __m256i least = _mm256_min_epu32(all, _mm256_shuffle_epi32(all, _MM_SHUFFLE(1, 0, 3, 2)));
    least = _mm256_min_epu32(least, _mm256_shuffle_epi32(least, _MM_SHUFFLE(2, 3, 0, 1)));
    least = _mm256_min_epu32(least, _mm256_permute2x128_si256(least, least, 1));
    __m256i taken = _mm256_cmpeq_epi32(all, least);
    _mm256_storeu_si256((__m256i *)ranks->lanes, _mm256_or_si256(all, taken));
    return (uint32_t)_mm256_cvtsi256_si32(least);
}

#endif
