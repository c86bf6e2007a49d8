#include "shape/ring.h"

#include <string.h>

#include "base/search.h"
#include "base/sort.h"
#include "geom/orient.h"

bool ring_bends_left(const Ring *ring, Vec2 a, Vec2 b, Vec2 c) {
    Vec2 in = vec_sub(b, a);
    Vec2 out = vec_sub(c, b);
    return vec_cross(in, out) > ring->noise * (vec_length(in) + vec_length(out));
}

static bool is_corner(const Ring *ring, Vec2 a, Vec2 b, Vec2 c) {
    return ring_bends_left(ring, a, b, c) || ring_bends_left(ring, c, b, a);
}

// Drops repeated points, points in the middle of a side, and spikes with no width.
static void keep_corners(Ring *ring, const Vec2 *points, uint32_t count) {
    uint32_t *kept = ring->sources;
    uint32_t end = 0;
    for (uint32_t i = 0; i < count; i++) {
        while (end >= 2 &&
               !is_corner(ring, points[kept[end - 2]], points[kept[end - 1]], points[i])) {
            end--;
        }
        kept[end++] = i;
    }
    while (end >= 3) {
        Vec2 last = points[kept[end - 1]];
        if (!is_corner(ring, points[kept[end - 2]], last, points[kept[0]])) {
            end--;
        } else if (!is_corner(ring, last, points[kept[0]], points[kept[1]])) {
            kept++;
            end--;
        } else {
            break;
        }
    }
    ring->sources = kept;
    ring->count = end;
}

static void wind_counterclockwise(Ring *ring, const Vec2 *points) {
    uint32_t *sources = ring->sources;
    Vec2 first = points[sources[0]];
    double area = 0;
    for (uint32_t i = 2; i < ring->count; i++) {
        area +=
            vec_cross(vec_sub(points[sources[i - 1]], first), vec_sub(points[sources[i]], first));
    }
    ring->reversed = area < 0;
    for (uint32_t i = 0, j = ring->count - 1; ring->reversed && i < j; i++, j--) {
        uint32_t source = sources[i];
        sources[i] = sources[j];
        sources[j] = source;
    }
    for (uint32_t i = 0; i < ring->count; i++) {
        ring->points[i] = points[sources[i]];
    }
}

static int compare_points(Vec2 a, Vec2 b) {
    return a.x != b.x ? COMPARE(a.x, b.x) : COMPARE(a.y, b.y);
}

bool ring_is_convex(const Ring *ring) {
    uint32_t reversals = 0; // two for each time that it goes round
    for (uint32_t i = 0; i < ring->count; i++) {
        Vec2 a = ring->points[i];
        Vec2 b = ring->points[(i + 1) % ring->count];
        Vec2 c = ring->points[(i + 2) % ring->count];
        if (!ring_bends_left(ring, a, b, c)) {
            return false;
        }
        reversals += compare_points(a, b) != compare_points(b, c);
    }
    return reversals == 2;
}

// Shamos-Hoey: a line sweeps along x, and keeps the edges that it cuts in order. Two that cross are
// neighbours on it just before they do, so only neighbours are tested.

typedef struct SweepEdge {
    Vec2 first; // by x, then y
    Vec2 last;
    uint32_t source;
} SweepEdge;

typedef struct SweepEvent {
    const SweepEdge *edge;
    bool begins;
} SweepEvent;

static int compare_events(const void *left, const void *right) {
    const SweepEvent *a = left;
    const SweepEvent *b = right;
    int order = compare_points(a->begins ? a->edge->first : a->edge->last,
                               b->begins ? b->edge->first : b->edge->last);
    return order != 0 ? order : COMPARE(a->begins, b->begins);
}

static bool straddles(const SweepEdge *edge, const SweepEdge *line) {
    int first = orient(line->first, line->last, edge->first);
    return first * orient(line->first, line->last, edge->last) < 0;
}

// Tests the edge at `upper` against the one before it, if there are two such.
static bool check_neighbours(const SweepEdge **active, uint32_t count, uint32_t upper,
                             Error *error) {
    if (upper == 0 || upper >= count) {
        return true;
    }
    const SweepEdge *a = active[upper - 1];
    const SweepEdge *b = active[upper];
    if (straddles(a, b) && straddles(b, a)) {
        return error_set(error, ERROR_INVALID,
                         "the outline crosses itself, at the edges from points %u and %u",
                         MIN(a->source, b->source), MAX(a->source, b->source));
    }
    return true;
}

// Whether an edge passes below the event's point; if through it, below its edge's other end.
static bool passes_below(const SweepEdge *edge, const SweepEvent *event) {
    Vec2 here = event->begins ? event->edge->first : event->edge->last;
    Vec2 there = event->begins ? event->edge->last : event->edge->first;
    int side = orient(edge->first, edge->last, here);
    return (side != 0 ? side : orient(edge->first, edge->last, there)) > 0;
}

static bool sweep(const SweepEvent *events, size_t event_count, const SweepEdge **active,
                  Work *work) {
    uint32_t count = 0;
    for (const SweepEvent *event = events; event < events + event_count; event++) {
        uint32_t at;
        LOWER_BOUND(at, count, passes_below(active[at], event));
        if (event->begins) {
            memmove(active + at + 1, active + at, (count++ - at) * sizeof(const SweepEdge *));
            active[at] = event->edge;
        } else {
            // Collinear edges compare equal, so the search may have found another of them.
            while (at == count || active[at] != event->edge) {
                at = (at + 1) % (count + 1);
            }
            memmove(active + at, active + at + 1, (--count - at) * sizeof(const SweepEdge *));
        }
        if (!check_neighbours(active, count, at, &work->error) ||
            !check_neighbours(active, count, at + 1, &work->error) ||
            !work_poll(work, 20 + count / 64)) {
            return false;
        }
    }
    return true;
}

static bool check_crossings(const Ring *ring, Work *work) {
    size_t count = ring->count;
    SweepEdge *edges = scratch_alloc(work, count, sizeof *edges);
    SweepEvent *events = scratch_alloc(work, 2 * (uint64_t)count, sizeof *events);
    const SweepEdge **active = scratch_alloc(work, count, sizeof(const SweepEdge *));
    if (!edges || !events || !active) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        size_t next = (i + 1) % count;
        Vec2 a = ring->points[i];
        Vec2 b = ring->points[next];
        uint32_t source = ring->sources[ring->reversed ? next : i];
        edges[i] = compare_points(a, b) < 0 ? (SweepEdge){a, b, source} : (SweepEdge){b, a, source};
        events[2 * i] = (SweepEvent){&edges[i], true};
        events[2 * i + 1] = (SweepEvent){&edges[i], false};
    }
    return sort(events, 2 * count, sizeof *events, compare_events, work) &&
           sweep(events, 2 * count, active, work);
}

bool ring_init(Ring *ring, const Vec2 *points, uint32_t count, Work *work) {
    Box box = BOX_EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        box = box_union(box, box_of_point(points[i]));
    }
    *ring = (Ring){
        .points = scratch_alloc(work, count, sizeof *ring->points),
        .sources = scratch_alloc(work, count, sizeof *ring->sources),
        .noise = box_magnitude(box) * ROUNDING / 4,
    };
    if (!ring->points || !ring->sources) {
        return false;
    }
    keep_corners(ring, points, count);
    if (ring->count < 3) {
        return error_set(&work->error, ERROR_INVALID,
                         "a polygon needs three points that are not on one line");
    }
    wind_counterclockwise(ring, points);
    return ring_is_convex(ring) || check_crossings(ring, work);
}
