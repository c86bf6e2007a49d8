#include "pair/sprites.h"

#include <string.h>

#include "base/simd.h"
#include "pair/rows.h"

// Narrow sprites are read from top to bottom, with no early end and no poll.
#define MOST_NARROW_ROWS 256

// The cells of two sprites that are a word wide, in the rows that they share.
typedef struct Strips {
    const uint64_t *left;
    const uint64_t *right;
    uint64_t shift; // how far to the right the second lies
    size_t count;
} Strips;

static bool strips_clash(Strips strips) {
    uint64_t shared = 0;
    for (size_t row = 0; strips.shift < 64 && row < strips.count; row++) {
        shared |= strips.right[row] << strips.shift & strips.left[row];
    }
    return shared != 0;
}

#if HAVE_AVX2_CODE

// Four rows at a time, so there must be four. The last four may repeat some before them.
AVX2_CODE static bool strips_clash_avx2(const uint64_t *left, const uint64_t *right, uint64_t shift,
                                        size_t count) {
    __m256i shifts = _mm256_set1_epi64x((int64_t)shift);
    __m256i shared = _mm256_setzero_si256();
    for (size_t row = count - 4, next = 0; next < count; row = next, next += 4) {
        __m256i moved = _mm256_sllv_epi64(_mm256_loadu_si256((const void *)(right + row)), shifts);
        shared |= moved & _mm256_loadu_si256((const void *)(left + row));
    }
    return !_mm256_testz_si256(shared, shared);
}

#endif

static bool narrow_sprites_clash(const Bitmap *a, const Bitmap *b, int64_t x, int64_t y,
                                 const Work *work) {
    int64_t top = MAX(y, 0);
    int64_t count = MIN(y + a->height, b->height) - top;
    if (count <= 0) {
        return false;
    }
    const uint64_t *rows[] = {a->words + (top - y), b->words + top};
    Strips strips = {rows[x >= 0], rows[x < 0], (uint64_t)MAX(x, -x), (size_t)count};
#if HAVE_AVX2_CODE
    if (work->simd && count >= 4) {
        return strips_clash_avx2(strips.left, strips.right, strips.shift, strips.count);
    }
#endif
    (void)work;
    return strips_clash(strips);
}

// Compares the bits without a branch: zero if they are the same.
static inline uint64_t difference(const Vec2 *vec, Vec2 expected) {
    uint64_t bits[2][2];
    memcpy(bits[0], vec, sizeof *vec);
    memcpy(bits[1], &expected, sizeof expected);
    return (bits[0][0] ^ bits[1][0]) | (bits[0][1] ^ bits[1][1]);
}

static inline bool is_as_drawn(const Transform *transform) {
    return !(difference(&transform->rotation, (Vec2){1, 0}) |
             difference(&transform->stretch, (Vec2){1, 1}));
}

bool sprites_judge(const Placed *a, const Placed *b, double tolerance, bool *overlap, Work *work) {
    const Part *part_a = a->shape->parts;
    const Part *part_b = b->shape->parts;
    Vec2 apart = vec_add(vec_sub(a->transform.position, b->transform.position),
                         vec_sub(part_a->mask.corner, part_b->mask.corner));
    if (!is_as_drawn(&a->transform) || !is_as_drawn(&b->transform) ||
        !rows_can_judge(&(Rows){.cell = {1, 1}}, tolerance) ||
        fabs(apart.x) + fabs(apart.y) > INT32_MAX) {
        return false;
    }
    int64_t x = (int64_t)apart.x;
    int64_t y = (int64_t)apart.y;
    if (fabs(apart.x - (double)x) + fabs(apart.y - (double)y) > 0) {
        return false;
    }
    const Bitmap *bits_a = &part_a->mask.bits;
    const Bitmap *bits_b = &part_b->mask.bits;
    bool are_narrow = bits_a->stride == 1 && bits_b->stride == 1 &&
                      MAX(bits_a->height, bits_b->height) <= MOST_NARROW_ROWS;
    *overlap = are_narrow ? narrow_sprites_clash(bits_a, bits_b, x, y, work)
                          : rows_clash(part_a, part_b, x, y, work);
    return true;
}
