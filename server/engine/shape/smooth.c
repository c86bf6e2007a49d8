#include "shape/smooth.h"

// The blur is a tent, of weights 1, 2, ... 8, ... 2, 1 along each axis. A square's corners are the
// middle two of 16 cells each way, and this is the weight of the kth for the first of the two.
#define TENT(k) ((k) < 8 ? (k) + 1U : 15U - (k))
#define HALF_SOLID (64 * 64 / 2)

// What a byte of a row adds to the blurs of the left corner and, 16 bits up, of the right one.
#define WEIGHT(k) (TENT(k) | TENT(15 - (k)) << 16)
#define SUMS_2(sum, k) (sum), (sum) + WEIGHT(k)
#define SUMS_4(sum, k) SUMS_2(sum, k), SUMS_2((sum) + WEIGHT((k) + 1), k)
#define SUMS_8(sum, k) SUMS_4(sum, k), SUMS_4((sum) + WEIGHT((k) + 2), k)
#define SUMS_16(sum, k) SUMS_8(sum, k), SUMS_8((sum) + WEIGHT((k) + 3), k)
#define SUMS_32(sum, k) SUMS_16(sum, k), SUMS_16((sum) + WEIGHT((k) + 4), k)
#define SUMS_64(sum, k) SUMS_32(sum, k), SUMS_32((sum) + WEIGHT((k) + 5), k)
#define SUMS_128(sum, k) SUMS_64(sum, k), SUMS_64((sum) + WEIGHT((k) + 6), k)
#define SUMS_256(k) SUMS_128(0, k), SUMS_128(WEIGHT((k) + 7), k)

static const uint32_t BYTE_WEIGHTS[2][256] = {{SUMS_256(0)}, {SUMS_256(8)}};

// Round a square.
static const Vec2 CORNERS[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};

typedef struct SquareCorner {
    bool solid;
    int32_t lead; // how far its blur is on its own side of half solid, if it is
} SquareCorner;

static SquareCorner corner_of(uint64_t solid, uint32_t blur) {
    int32_t above = (int32_t)blur - HALF_SOLID;
    return (SquareCorner){solid, MAX(solid ? above : -above, 0)};
}

static void read_corners(const Mask *mask, uint32_t i, uint32_t j, SquareCorner corners[4]) {
    const uint64_t *strip =
        mask_tile(mask, i, j)->words + 2 * (size_t)(j % TILE_SIDE) + i % TILE_SIDE / STRIP_WIDTH;
    uint32_t shift = i % STRIP_WIDTH;
    uint32_t upper = 0;
    uint32_t lower = 0;
#pragma GCC unroll 16
    for (uint32_t k = 0; k < 2 * APRON; k++) {
        uint64_t row = strip[2 * (size_t)k] >> shift;
        uint32_t across = BYTE_WEIGHTS[0][row & 0xff] + BYTE_WEIGHTS[1][row >> 8 & 0xff];
        upper += across * TENT(k);
        lower += across * TENT(15 - k);
    }
    uint64_t above = strip[2 * (size_t)(APRON - 1)] >> (shift + APRON - 1);
    uint64_t below = strip[2 * (size_t)APRON] >> (shift + APRON - 1);
    corners[0] = corner_of(above & 1, upper & 0xffff);
    corners[1] = corner_of(above & 2, upper >> 16);
    corners[2] = corner_of(below & 2, lower >> 16);
    corners[3] = corner_of(below & 1, lower & 0xffff);
}

// The share of the way from one corner to another at which the outline crosses.
static double crossing(SquareCorner from, SquareCorner to) {
    int32_t both = from.lead + to.lead;
    return both > 0 ? clamp((double)from.lead / both, CENTRE_CLEARANCE, 1 - CENTRE_CLEARANCE) : 0.5;
}

void smooth_cut(const Mask *mask, uint32_t i, uint32_t j, SolidPart *part) {
    SquareCorner corners[4];
    read_corners(mask, i, j, corners);
    part->count = part->outline = 0;
    for (uint32_t side = 0; side < 4; side++) {
        SquareCorner from = corners[side];
        SquareCorner to = corners[(side + 1) % 4];
        Vec2 point = CORNERS[side];
        if (from.solid) {
            part->points[part->count++] = point;
        }
        if (from.solid != to.solid) {
            // Always measured along the axis, so that the square next door finds the same point.
            double share = side < 2 ? crossing(from, to) : crossing(to, from);
            part->outline |= (uint32_t)from.solid << part->count;
            part->points[part->count++] =
                side % 2 == 0 ? (Vec2){share, point.y} : (Vec2){point.x, share};
        }
    }
}

uint32_t smooth_cell_near(const Mask *mask, uint32_t i, uint32_t j, Vec2 point) {
    uint32_t nearest = UINT32_MAX;
    double least = INFINITY;
    for (uint32_t y = MAX(j, 1) - 1; y <= MIN(j, mask->height - 1); y++) {
        for (uint32_t x = MAX(i, 1) - 1; x <= MIN(i, mask->width - 1); x++) {
            double squared = vec_length_squared(vec_sub(point, (Vec2){x + 0.5, y + 0.5}));
            if (mask_get(mask, x, y) && (nearest == UINT32_MAX || squared < least)) {
                nearest = y * mask->width + x;
                least = squared;
            }
        }
    }
    return nearest;
}
