// The nearest face at every bearing from an eye: a lower envelope, or an exact depth buffer.
//
// Faces may be added in any order. Near ones first is quicker, as they hide whole boxes of far
// ones. It lies in scratch memory, and a failure stays in the work.
#pragma once

#include "base/list.h"
#include "sight/face.h"

// It reaches to the start of the next.
typedef struct Sector {
    double start;
    const Face *face;
} Sector;

// Where anything matters, on a coarse polar grid: a word for each band of depths, with a bit for
// each of 64 equal ranges of bearings.
#define BANDS 32
typedef struct Interest {
    double bands_per_unit;
    uint64_t wedges[BANDS + 1]; // the last band has no end
} Interest;

static inline Interest interest_none(double range) {
    return (Interest){.bands_per_unit = BANDS / MAX(range, LEAST_LENGTH)};
}

// Makes all that lies in both fans matter, up to that depth.
void interest_add(Interest *interest, const Fan *fan, const Fan *cone, double depth);

typedef struct Horizon {
    LIST_OF(Sector) sectors;  // the last one only marks the end
    const Face *backdrop;     // the ring that shows where nothing else does
    const Interest *interest; // outside it, the horizon may lack faces
    double rounding;          // of the eye's position
    Work *work;
} Horizon;

// `depth` is the backdrop's, and may be infinite. With no `interest`, everything matters.
MUST_USE bool horizon_init(Horizon *horizon, double depth, const Interest *interest,
                           double rounding, Work *work);

// The index of the sector that a bearing below HALF_TURN is in.
uint32_t horizon_find(const Horizon *horizon, double bearing);

// The part of a sector that is within the range.
static inline Range horizon_clip(const Horizon *horizon, uint32_t index, Range bearings) {
    const Sector *sector = &horizon->sectors.items[index];
    return (Range){MAX(sector[0].start, bearings.low), MIN(sector[1].start, bearings.high)};
}

// Copies the face, if it is the nearest anywhere in the fan.
void horizon_add(Horizon *horizon, const Face *face, Fan fan);

// Makes walls watertight: closes each opening whose sides are within twice the tolerance.
void horizon_seal(Horizon *horizon, double tolerance);

// Two quick tests of a box that does not hold the eye. Where they cannot tell, they say false.
// Whether all of it is behind the horizon or of no interest, given its distance:
bool horizon_hides(const Horizon *horizon, Box box, double distance);
// Whether all of it is in front:
bool horizon_shows(const Horizon *horizon, Box box);
