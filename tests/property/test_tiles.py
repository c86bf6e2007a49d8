"""One level of tiles, uploaded in several ways, on a grid so coarse that exact ties are the rule.

Rays are judged by the rules themselves, in exact fractions. For shapes, every way of uploading
the level must give the same answer, since seams are no surfaces. The exception is a move that
meets two surfaces at the same instant, which may take them in either order; with other seeds,
about one query in 10,000 differs for that reason.
"""

import itertools
import math
import random
from fractions import Fraction

import pytest

SIDE = 6
TILE = 4
SEEDS = range(10)
UP = {"up": {"x": 0, "y": -1}}
MOVES = [
    {},
    UP,
    {**UP, "step_height": TILE},
    {**UP, "snap": TILE},
    {"mode": "MOVE_MODE_AXES"},
    {"mode": "MOVE_MODE_BOUNCE"},
]


def vec(x, y):
    return {"x": x, "y": y}


def rect(x, y, width, height):
    return {"rect": {"x": x, "y": y, "width": width, "height": height}}


def mask(is_solid, cell):
    rows = ["".join(".#"[is_solid(i, j)] for i in range(SIDE)) for j in range(SIDE)]
    return {"mask": {"cell_width": cell, "cell_height": cell, "text": {"rows": rows}}}


def random_level(dice):
    """The id of each solid cell. The ground is thicker further down."""
    grid = itertools.product(range(SIDE), repeat=2)
    cells = [(i, j) for i, j in grid if dice.random() < 0.15 + 0.1 * j]
    return dict(zip(cells, dice.sample(range(1, 100), len(cells)), strict=True))


def uploads(level):
    """As separate bodies, then as one: rects, triangles, a mask, and a mask at an odd pose."""
    corners = [(TILE * i, TILE * j) for i, j in level]
    yield [
        {"id": body, "parts": [rect(0, 0, TILE, TILE)], "pose": vec(*corner)}
        for body, corner in zip(level.values(), corners, strict=True)
    ]
    yield [{"id": 1, "parts": [rect(x, y, TILE, TILE) for x, y in corners]}]
    halves = [
        {"polygon": {"points": [x, y, x + TILE, y + TILE, x + side, y + TILE - side]}}
        for x, y in corners
        for side in (0, TILE)
    ]
    yield [{"id": 1, "parts": halves}]
    yield [{"id": 1, "parts": [mask(lambda i, j: (i, j) in level, TILE)]}]
    pose = {"angle": math.pi / 2, "scale": 2, "flip_y": True}
    yield [{"id": 1, "parts": [mask(lambda i, j: (j, i) in level, TILE / 2)], "pose": pose}]


def answers(session, level, queries, tolerance=1e-6):
    """For each query, its result in each upload."""
    start = [{"clear": {}}, {"configure": {"tolerance": tolerance}}]
    results = [
        session.run(*start, {"put_bodies": {"bodies": bodies}}, *queries)[3:]
        for bodies in uploads(level)
    ]
    return zip(*results, strict=True)


def cells_around(start, delta, fraction):
    places = [(start[k] + delta[k] * fraction) / Fraction(TILE) for k in (0, 1)]
    return set(itertools.product(*({math.floor(p), math.ceil(p) - 1} for p in places)))


def first_hit(level, start, delta):
    """The fraction at which a ray stops and the id of the tile that stops it, or None."""

    def side_of(cell):
        x, y = ((cell[k] + 0.5) * TILE - start[k] for k in (0, 1))
        cross = delta[0] * y - delta[1] * x
        return (cross > 0) - (cross < 0)

    lines = range(0, TILE * SIDE + 1, TILE)
    events = {Fraction(line - start[k], delta[k]) for line in lines for k in (0, 1) if delta[k]}
    events = sorted({Fraction(0), Fraction(1), *(each for each in events if 0 < each < 1)})
    for here, after in itertools.pairwise(events):
        ahead = cells_around(start, delta, (here + after) / 2)
        touched = cells_around(start, delta, here) & level.keys()
        if len(ahead) == 1 and ahead <= touched:
            return here, level[ahead.pop()]
        if ahead <= touched or (here > 0 and {-1, 1} <= set(map(side_of, touched))):
            return here, min(level[cell] for cell in touched)
    return None


@pytest.mark.parametrize("tolerance", [1e-6, 1 / 64])
def test_a_ray_stops_where_the_rules_say(session, tolerance):
    for seed in SEEDS:
        dice = random.Random(seed)
        level = random_level(dice)
        starts = [(2 * dice.randint(-1, 13), 2 * dice.randint(-1, 13)) for _ in range(60)]
        deltas = [
            (length * x, length * y)
            for length in dice.choices([2, 4, 12], k=len(starts))
            for x, y in [dice.choice([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-2, 1)])]
        ]
        queries = [
            {"raycast": {"start": vec(x, y), "end": vec(x + dx, y + dy)}}
            for (x, y), (dx, dy) in zip(starts, deltas, strict=True)
        ]
        for start, delta, results in zip(
            starts, deltas, answers(session, level, queries, tolerance), strict=True
        ):
            want = first_hit(level, start, delta)
            for result in results:
                got = [hit.fraction for hit in result.hits.hits]
                assert got == pytest.approx([want[0]] if want else []), (seed, start, delta)
            assert not want or results[0].hits.hits[0].body == want[1], (seed, start, delta)


def random_probe(dice, level):
    """One that starts outside the level, though it often touches it."""
    while True:
        width, height = dice.randint(2, 4), dice.choice([2, 4, 5])
        x, y = dice.randint(-2, 24), dice.randint(-4, 22)
        if not any(
            -width < x - TILE * i < TILE and -height < y - TILE * j < TILE for i, j in level
        ):
            break
    radius = min(width, height) / 2
    parts = [
        rect(0, 0, width, height),
        {"circle": {"x": width / 2, "y": height - radius, "radius": radius}},
        {"mask": {"text": {"rows": ["#" * width] * height}}},
        {"polygon": {"points": [0, height, width, height, width / 2, 0]}},
    ]
    return {"parts": [dice.choice(parts)], "pose": vec(x, y)}


def random_query(dice, level):
    delta = vec(dice.randint(-9, 9), dice.randint(-5, 9))
    path = {"probe": random_probe(dice, level), "delta": delta}
    if dice.random() < 0.3:
        return {"sweep": {**path, "turn": dice.choice([0, 0, 0.5, -1, 3])}}
    return {"move": {**path, "velocity": delta, **dice.choice(MOVES)}}


def outcome(result):
    if result.HasField("hits"):
        return [hit.fraction for hit in result.hits.hits]
    moved = result.moved
    vectors = [moved.position.x, moved.position.y, moved.velocity.x, moved.velocity.y]
    return [*vectors, moved.floor != 0, moved.hit_wall, moved.hit_ceiling]


def test_seams_change_no_sweep_and_no_move(session):
    for seed in SEEDS:
        dice = random.Random(seed)
        level = random_level(dice)
        queries = [random_query(dice, level) for _ in range(50)]
        for query, results in zip(queries, answers(session, level, queries), strict=True):
            for result in results[1:]:
                assert outcome(result) == pytest.approx(outcome(results[0]), abs=1e-8), (
                    seed,
                    query,
                )
