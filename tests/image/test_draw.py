"""Draw, through a real server. SDL decodes the PNGs, and Python's XML parser the SVGs."""

import base64
import io
import math
import os
import random
import re
import subprocess
from xml.etree import ElementTree

import numpy
import pygame
import pytest
from support import wire

BACKGROUND = (0x12, 0x16, 0x1F)
PUSH, RAY, HIT, REWOUND = (255, 84, 104), (255, 216, 77), (92, 240, 140), (240, 140, 255)
VIEW = {"x": 0, "y": 0, "width": 200, "height": 200}


def body(id, part, x=0, y=0, **fields):
    return {"id": id, "parts": [part], "pose": {"x": x, "y": y}, **fields}


def put(*bodies):
    return {"put_bodies": {"bodies": list(bodies)}}


def rect(width, height):
    return {"rect": {"width": width, "height": height}}


def circle(radius):
    return {"circle": {"radius": radius}}


def mask(cells, **fields):
    data = base64.b64encode(numpy.packbits(cells, axis=1).tobytes()).decode()
    height, width = cells.shape
    return {"mask": {"bits": {"width": width, "height": height, "data": data}, **fields}}


def point(x, y):
    return {"x": x, "y": y}


def pixels(session, *commands, **draw):
    """Indexed by x, then y. By default a unit is a pixel, and too narrow a page for any text."""
    picture = session.run(*commands, {"draw": {"view": VIEW, "width": 200, **draw}})[-1].picture
    assert picture.media_type == "image/png"
    return pygame.surfarray.array3d(pygame.image.load(io.BytesIO(picture.data))).astype(int)


def painted(image):
    """Where there is more than the background and its faint grid."""
    return numpy.abs(image - BACKGROUND).max(axis=2) > 28


def has(image, colour):
    return (numpy.abs(image - colour).max(axis=-1) < 40).any()


def texts(session, *commands, **draw):
    picture = session.run(*commands, {"draw": {"svg": True, **draw}})[-1].picture
    assert picture.media_type == "image/svg+xml"
    root = ElementTree.fromstring(picture.data)
    assert {node.tag.split("}")[1] for node in root.iter()} <= {"svg", "rect", "path", "text"}
    return [node.text for node in root.iter() if node.text and node.text.strip()]


@pytest.mark.parametrize(
    "part",
    [
        rect(60, 25),
        {"circle": {"x": 20, "radius": 30}},
        {"capsule": {"x1": -30, "x2": 20, "y2": 30, "radius": 15}},
        {"polygon": {"points": [0, 0, 60, 0, 60, 20, 20, 20, 20, 60, 0, 60]}},
        {"mask": {"x": -9, "cell_width": 20, "cell_height": 14, "text": {"rows": ["##.", "#.#"]}}},
        mask(numpy.tri(4, 5, dtype=bool), x=-30, cell_width=15, cell_height=12, smooth=True),
    ],
    ids=lambda part: next(iter(part)),
)
def test_a_body_is_painted_where_queries_find_it(session, part):
    pose = {"x": 100, "y": 100, "angle": 0.6, "flip_x": True, "scale": 1.3}
    image = painted(pixels(session, put({**body(1, part), "pose": pose})))
    spots = [(x, y) for x in range(3, 180, 7) for y in range(3, 180, 7)]
    results = session.run(
        *({"nearest": {"probe": {"pose": point(x + 0.5, y + 0.5)}}} for x, y in spots)
    )
    found = [result.contacts.contacts[0] for result in results]
    inside = [image[spot] for spot, contact in zip(spots, found, strict=True) if contact.depth > 0]
    outside = [
        image[spot] for spot, contact in zip(spots, found, strict=True) if contact.distance > 2
    ]
    assert len(inside) > 20 and all(inside)
    assert not any(outside)


def test_a_smooth_mask_is_outlined_along_its_slope_and_its_border_alone(session):
    slope = mask(numpy.tri(20, dtype=bool), cell_width=10, cell_height=10, smooth=True)
    _, svg = session.run(put(body(1, slope)), {"draw": {"view": VIEW, "width": 200, "svg": True}})
    paths = [node for node in ElementTree.fromstring(svg.picture.data) if node.get("stroke")]
    numbers = [float(each) for each in re.findall(r"[\d.]+", paths[-1].get("d"))]
    points = list(zip(numbers[::2], numbers[1::2], strict=True))
    inner = [(x, y) for x, y in points if 80 < x < 120 and y < 200]
    assert len(inner) > 10 and all(x - y == pytest.approx(5) for x, y in inner)
    assert (0, 200) in points


def test_an_edit_shows_its_brush_and_its_crater(session):
    brush = {"parts": [circle(30)], "pose": point(100, 100)}
    ground = put(body(1, mask(numpy.ones((200, 200), dtype=bool), smooth=True)))
    with_brush = pixels(session, ground, {"edit_mask": {"body": 1, "brush": brush}})
    without = pixels(session)
    assert painted(without)[140, 103] and not painted(without)[110, 103]
    changed = (with_brush != without).any(axis=2)
    assert changed[128:132, 95:105].any() and not changed[140, 103]


def test_the_height_follows_from_the_view(session):
    view = {"x": -5, "y": 7, "width": 40, "height": 10}
    assert pixels(session, view=view, width=0).shape == (1024, 256, 3)
    shown = session.run({"draw": {"view": view}})[0].picture.view
    assert (shown.x, shown.y, shown.width, shown.height) == (-5, 7, 40, 10)


@pytest.mark.parametrize("size", [1e-5, 1, 1e8])
@pytest.mark.parametrize("shape", [(1, 1), (1, 1e-3), (1e-3, 1)])
def test_with_no_view_everything_is_shown_and_fills_the_picture(session, size, shape):
    width, height = size * shape[0], size * shape[1]
    view = session.run(put(body(1, rect(width, height), size, -size)), {"draw": {}})[1].picture.view
    assert view.x < size and size + width < view.x + view.width
    assert view.y < -size and height - size < view.y + view.height
    assert max(width / view.width, height / view.height) > 0.8


def test_a_push_points_the_way_out(session):
    image = pixels(
        session, put(body(1, rect(200, 50), 0, 100, fixed=True), body(2, circle(30), 100, 100))
    )
    assert has(image[100, 112], PUSH)
    assert has(image[97, 107], PUSH) and not has(image[95, 120], PUSH)  # the head is at the top


def test_layers_that_do_not_collide_get_no_arrow_and_differ_in_colour(session):
    never = {"set_layers": {"never": [{"a": "red", "b": "blue"}]}}
    bodies = put(
        body(1, circle(40), 70, 100, layer="red"), body(2, circle(40), 130, 100, layer="blue")
    )
    image = pixels(session, never, bodies)
    assert not has(image, PUSH)
    assert numpy.abs(image[60, 104] - image[140, 104]).max() > 20


def test_only_the_solid_side_of_a_platform_is_bright(session):
    image = pixels(session, put(body(1, rect(100, 40), 50, 80, fixed=True, one_way=point(0, -1))))
    assert image[70, 80].min() > 230 and image[70, 119:121].min() < 150


def test_a_ray_is_drawn_up_to_its_hit(session):
    ray = {"raycast": {"start": point(10, 30.5), "end": point(190, 30.5)}}
    image = pixels(session, put(body(1, rect(20, 200), 100, 0, fixed=True)), ray)
    assert has(image[50, 30], RAY) and not has(image[130:, 30], RAY)
    assert not has(pixels(session), RAY)


def test_a_probe_outlasts_its_command_and_its_shape(session):
    cells = numpy.ones((8, 8), bool)
    own = {
        "overlap": {
            "probe": {"parts": [mask(cells, cell_width=5, cell_height=5)], "pose": point(20, 20)}
        }
    }
    uploaded = {"overlap": {"probe": {"shape": 1, "pose": point(120, 120)}}}
    shapes = {"put_shapes": {"shapes": [{"id": 1, "parts": [rect(40, 40)]}]}}
    image = painted(pixels(session, shapes, own, uploaded, {"clear": {}}))
    assert image[19:21, 40].any() and image[119:121, 140].any() and not image[90, 90]


def test_a_move_is_drawn_round_its_corners(session):
    floor = put(body(1, rect(200, 20), 0, 150, fixed=True))
    probe = {"parts": [circle(10)], "pose": point(20, 60)}
    move = {"move": {"probe": probe, "delta": point(160, 160), "mode": "MOVE_MODE_BOUNCE"}}
    image = pixels(session, floor, move)
    assert has(image[60, 100], (98, 230, 255)) and has(image[140, 99], (98, 230, 255))
    assert not painted(image)[100, 59:61].any()


def test_a_rewound_shot_shows_its_target_then_and_now(session):
    target = body(1, {"name": "head", **circle(20)}, 100, 50)
    session.run(put(target), {"step": {}}, {"set_poses": {"ids": [1], "y": [150]}}, {"step": {}})
    shot = {
        "check_shot": {
            "target": 1,
            "start": point(10, 50.5),
            "end": point(190, 50.5),
            "at": {"time": 0},
        }
    }
    image = pixels(session, shot)
    assert (
        has(image[40, 50], HIT) and has(image[118:121, 40:60], REWOUND) and painted(image)[110, 150]
    )
    found = texts(session, shot, shot)
    assert {"HIT head", "rewound"} <= set(found) and found.count("at time 0") == 1


ACROSS = {"probe": {"pose": point(10, 50)}, "delta": point(180, 0)}


@pytest.mark.parametrize(
    "query",
    [
        {"raycasts": {"start_x": [10], "start_y": [50], "end_x": [190], "end_y": [50]}},
        {"move": {**ACROSS, "mode": "MOVE_MODE_STOP"}},
        {"test_pair": {"a": ACROSS["probe"], "b": {"body": 1, "rewound": True}}},
    ],
    ids=lambda query: next(iter(query)),
)
def test_a_query_about_the_past_shows_where_the_body_that_it_met_was(session, query):
    session.run(put(body(1, circle(20), 100, 50)), {"step": {}})
    session.run({"set_poses": {"ids": [1], "y": [150]}}, {"step": {}})
    past = {kind: {**fields, "at": {"time": 0}} for kind, fields in query.items()}
    assert has(pixels(session, past)[118:121, 40:60], REWOUND)
    assert not has(pixels(session, query), REWOUND)


@pytest.mark.parametrize(
    "query", [{"sweep": ACROSS}, {"check_shot": {"start": point(10, 50), "end": point(190, 50)}}]
)
def test_a_flight_shows_its_target_where_it_was_hit(session, query):
    session.run(put(body(1, circle(20), 120, -50)), {"step": {}})
    session.run({"set_poses": {"ids": [1], "y": [150]}}, {"step": {}})
    times = {"at": {"time": 0}, "until": {"time": 1}}
    flight = {kind: {**fields, **times} for kind, fields in query.items()}
    assert has(pixels(session, flight)[138:141, 40:60], REWOUND)
    [label] = [text for text in texts(session, flight) if text.startswith("at time")]
    assert float(label.split()[-1]) == pytest.approx(0.5)


def test_a_ray_is_thick_where_it_pierces(session):
    session.run(put(body(1, rect(40, 100), 40, 0), body(2, rect(40, 100), 120, 0)))
    ray = {"raycast": {"start": point(10, 50), "end": point(190, 50), "pierce": True}}
    beside = pixels(session, ray)[:, 51]
    assert [has(beside[x], RAY) for x in (20, 60, 100, 140, 170)] == [0, 1, 0, 1, 0]


def test_sight_shows_who_is_seen_and_what_is_lit(session):
    lime = (184, 240, 92)
    wall = body(1, rect(10, 100), 100, 0)
    session.run(put(wall, body(2, circle(5), 180, 50), body(3, circle(5), 180, 150.5)))
    look = {"look": {"x": [20], "y": [150.5], "range": 1e9, "targets": {"ignore": [1]}}}
    image = pixels(session, look)
    assert has(image[100, 148:153], lime) and not has(image[140, 65:85], lime)
    lit = painted(pixels(session, {"visible_area": {"eye": point(20, 50), "range": 150}}))
    assert lit[60, 60] and lit[110, 140] and not lit[140, 60] and not lit[60, 198]
    assert session.run(look, {"draw": {}})[-1].picture.view.width < 1000


def test_the_past_shows_the_present_pose_beside_it(session):
    session.run(put(body(1, circle(20), 100, 50)), {"step": {}})
    session.run({"set_poses": {"ids": [1], "y": [150]}}, {"step": {}})
    image = painted(pixels(session, at={"time": 0.25}))
    assert image[110, 75] and not image[110, 150] and image[118:121, 145:155].any()
    assert {"now", "at time 0.25"} <= set(texts(session, at={"time": 0.25}))


def test_a_clients_text_stays_text(session):
    hostile = body(1, circle(5), label="<script>alert(1)</script>", layer='"]]>&amp;\x01\ufffeé')
    long = body(2, circle(5), 40, label="日本語" * 20)
    found = texts(session, put(hostile, long))
    assert {hostile["label"], '"]]>&amp;\ufffd\ufffdé', long["label"][:28] + "..."} <= set(found)


def test_one_cell_of_a_huge_mask_is_still_seen(session):
    cells = numpy.zeros((8000, 8000), bool)
    cells[:40, :] = cells[6020, 4020] = True
    image = painted(pixels(session, put(body(1, mask(cells, cell_width=0.025, cell_height=0.025)))))
    assert image[100, 150] and image[:, 0].all() and not image[:, 160:].any()


def test_a_noisy_mask_is_simplified_and_says_so(session):
    cells = numpy.random.default_rng(1).random((1000, 1000)) < 0.5
    assert "simplified: too much to draw" in texts(session, put(body(1, mask(cells))))


def test_a_heap_of_large_bodies_is_drawn_without_its_contacts(session):
    shapes = {"put_shapes": {"shapes": [{"id": 1, "parts": [circle(90)]}]}}
    heap = [
        {"id": id, "shape": 1, "pose": point(math.sin(id), math.cos(id))} for id in range(1, 5000)
    ]
    found = texts(session, shapes, put(*heap))
    assert {"simplified: too much to draw", "too many contacts to draw"} <= set(found)


def test_bodies_smaller_than_a_pixel_are_dots(session):
    image = painted(pixels(session, put(body(1, circle(1e-3), 51, 151))))
    assert image[51, 151] and image.sum() <= 4


@pytest.mark.parametrize(
    ("draw", "code", "field"),
    [
        ({"view": {"width": 10}}, "CODE_INVALID", "draw.view"),
        ({"width": 2**32 - 1}, "CODE_LIMIT", "draw.width"),
        ({"view": {"width": 1e-3, "height": 1e9}}, "CODE_LIMIT", "draw.width"),
    ],
)
def test_an_impossible_picture_is_refused(session, draw, code, field):
    error = session.call({"draw": draw}).results[0].error
    assert error.code == wire.schema().Code.Value(code)
    assert error.field.startswith(field)


@pytest.mark.parametrize("limit", [100_000, 400_000, 3_000_000])
def test_a_picture_that_memory_has_no_room_for_is_a_limit(limit):
    cells = numpy.random.default_rng(1).random((300, 300)) < 0.5
    with wire.Server("--max-scratch-bytes", limit) as server, server.session() as session:
        session.run(put(body(1, circle(100))))
        error = (
            session.call({"overlap": {"probe": {"parts": [mask(cells)]}}}, {"draw": {}})
            .results[1]
            .error
        )
        assert error.code == wire.schema().CODE_LIMIT and "--max-scratch-bytes" in error.message
        assert session.run({"describe": {}})[0].info.world.bodies == 1


def test_the_manuals_command_draws_the_demo(tmp_path):
    (command,) = re.findall(
        r"^build/bin/collide .*", (wire.ROOT / "docs/pictures.md").read_text(), re.M
    )
    (tmp_path / "build").symlink_to(wire.BUILD)
    (tmp_path / "client-examples").symlink_to(wire.ROOT / "client-examples")
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    image = pygame.surfarray.array3d(pygame.image.load(tmp_path / "demo.png")).astype(int)
    assert all(has(image[:, :-60], colour) for colour in (PUSH, RAY, HIT, REWOUND))


def random_part(chance, size):
    def length():
        return size * chance.uniform(0.1, 1)

    rows = (
        ["".join(chance.choices("#.", k=70)) for _ in range(3)] if chance.random() < 0.8 else ["."]
    )
    return chance.choice(
        [
            rect(length(), length()),
            circle(length()),
            {"capsule": {"x2": length(), "radius": length()}},
            {"segment": {"y2": length()}},
            {"polygon": {"points": [0, 0, size, 0, size / 2, size / 4, 0, size]}},
            {"polyline": {"points": [0, 0, length(), 0, 0, length()]}},
            {
                "mask": {
                    "cell_width": length() / 70,
                    "cell_height": length() / 3,
                    "text": {"rows": rows},
                }
            },
        ]
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("COLLIDE_SEEDS", 20))))
def test_any_world_at_any_zoom_gives_a_well_formed_picture(session, seed):
    chance = random.Random(seed)

    def size():
        return 10 ** chance.choice([-9, -4, 0, 1, 2, 2, 5, 8])

    def place():
        return point(size() * chance.uniform(-1, 1), size() * chance.uniform(-1, 1))

    def probe():
        pose = {
            **place(),
            "angle": chance.choice([0, chance.uniform(-4, 4)]),
            "scale": min(size(), 5),
        }
        return {"parts": [random_part(chance, size())], "pose": pose}

    for id in range(1, 9):
        flags = {name: chance.random() < 0.3 for name in ("fixed", "sensor")}
        # The smallest are refused as having no extent.
        session.call(put({"id": id, **probe(), **flags, "one_way": place()}), {"step": {}})
    past = {"time": 2.5, "clamp": True}
    queries = [
        {"sweep": {"probe": probe(), "delta": place(), "max_hits": 3, "at": past}},
        {"move": {"probe": probe(), "delta": place()}},
        {"nearest": {"probe": probe(), "count": 3}},
        {"test_pair": {"a": probe(), "b": probe()}},
        {
            "check_shot": {
                "target": 1,
                "start": place(),
                "end": place(),
                "radius": size(),
                "at": past,
            }
        },
        {"raycasts": {"start_x": [0], "start_y": [0], "end_x": [size()], "end_y": [0]}},
        {"look": {"x": [0, size()], "range": size(), "margin": size(), "exposure": True}},
        {"visible_area": {"eye": place(), "range": size(), "half_angle": chance.choice([0, 2])}},
    ]
    side = 100 * min(size(), 1e6)
    for view in None, {**place(), "width": side, "height": side / 2}:
        draw = {
            "view": view,
            "width": chance.choice([1, 17, 300]),
            "at": chance.choice([None, past]),
        }
        *_, png, svg = session.call(
            *queries, {"draw": draw}, {"draw": {**draw, "svg": True}}
        ).results
        assert not png.HasField("error")
        root = ElementTree.fromstring(svg.picture.data)
        width, height = pygame.image.load(io.BytesIO(png.picture.data)).get_size()
        assert (width, height) == (draw["width"], int(root.get("height")))
        numbers = [float(n) for node in root for n in re.findall(r"[^ML ]+", node.get("d", ""))]
        assert all(-9 < number < max(width, height) + 9 for number in numbers)
