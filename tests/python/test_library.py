"""The Python library against a real server."""

import array
import json
import math
import subprocess

import collide
import numpy
import pygame
import pytest
from collide import Capsule, Circle, Filter, Mask, Polygon, Polyline, Probe, Rect, Segment
from collide.v1 import collide_pb2 as pb
from pytest import approx
from support import wire

# Wider than a byte, and like none of its own flips.
ROWS = ["##.......#", "#.........", "#..#....#."]
CELLS = numpy.array([[letter == "#" for letter in row] for row in ROWS])


def surface():
    image = pygame.Surface((10, 3), pygame.SRCALPHA)
    for y, x in numpy.ndindex(CELLS.shape):
        image.set_at((x, y), (255, 255, 255, 128 if CELLS[y, x] else 127))
    return image


def png(folder):
    pygame.image.save(surface(), str(folder / "sprite.png"))
    return folder / "sprite.png"


def kinds(request):
    return [command.WhichOneof("command") for command in request.commands]


def read_cells(world):
    with world.batch() as batch:
        rows = [[batch.overlap((x + 0.5, y + 0.5)) for x in range(10)] for y in range(3)]
    return ["".join("#" if cell.result() else "." for cell in row) for row in rows]


@pytest.mark.parametrize(
    "make",
    [
        lambda _: surface(),
        lambda _: pygame.mask.from_surface(surface()),
        lambda _: CELLS,
        lambda _: Mask(CELLS.astype(numpy.uint8) * 7),
        lambda _: Mask(numpy.dstack([CELLS * 0] * 3 + [CELLS + 127])),
        lambda _: Mask(ROWS),
        lambda _: Mask(CELLS.tolist()),
        png,
        lambda folder: str(png(folder)),
        lambda folder: png(folder).read_bytes(),
    ],
)
def test_every_kind_of_image_gives_the_same_mask(world, tmp_path, make):
    world.add(make(tmp_path))
    assert read_cells(world) == ROWS


def test_a_png_can_be_cropped_and_thresholded(world, tmp_path):
    world.add(Mask(png(tmp_path), corner=(1, 0), crop=(0, 0, 2, 2), alpha_above=0))
    assert read_cells(world) == [".##.......", ".##.......", ".........."]


@pytest.mark.parametrize(
    "geometry",
    [
        (10, 20, 30, 40),
        pygame.Rect(10, 20, 30, 40),
        numpy.array([10, 20, 30, 40]),
        [(10, 20), (40, 20), (40, 60), (10, 60)],
        numpy.array([(10, 20), (40, 20), (40, 60), (10, 60)]),
        [pygame.Vector2(10, 20), (40, 20), [40, 60], (10, 60)],
        [pygame.Rect(10, 20, 30, 10), Rect(10, 30, 30, 30)],
    ],
)
def test_every_kind_of_box_pushes_alike(world, geometry):
    pair = world.test_pair(Probe(Circle(5), pygame.Vector2(43, 30)), geometry)
    assert pair and pair.contact.push == approx((2, 0))


@pytest.mark.parametrize("geometry", [None, 5, (1, 2), (1, 2, 3), Rect("a", 0, 1, 1), CELLS * 1.0])
def test_what_is_no_shape_fails_where_it_is_given(world, geometry):
    with pytest.raises(TypeError):
        world.add(geometry)
    assert world.step().time == 0 and len(world) == 0


def test_a_body_comes_back_as_it_was_put(world):
    parts = (
        Rect(1, 2, 3, 4, name="a"),
        Circle(2, (1, 3)),
        Capsule((0, 1), (5, 2), 1),
        Segment((1, 2), (3, 5)),
        Polygon([(0, 0), (4, 0), (0, 3)]),
        Polyline([(0, 0), (4, 0), (0, 3)]),
    )
    traits = {"layer": "x", "group": 3, "one_way": (0, -1), "label": "é", "scale": 2}
    traits |= dict.fromkeys(["fixed", "sensor", "continuous", "flip_x", "flip_y"], True)
    body = world.add(parts, (7, 8), 0.5, **traits)
    [state] = world.get_bodies(body)
    for holder in (state, body):
        assert (holder.parts, holder.position, holder.angle) == (parts, (7, 8), 0.5)
        assert {name: getattr(holder, name) for name in traits} == traits


def test_only_what_changed_is_sent(world, requests):
    frames = [world.add_shape(Circle(1)), world.add_shape(Circle(2))]
    still, walker, actor, gone = (world.add(frames[0], (10 * i, 0)) for i in range(4))
    world.step()
    still.position, still.layer = still.position, still.layer
    world.step()
    assert kinds(requests[-1]) == ["step"]

    walker.position = (11, 0)
    walker.position += (1, 0)
    actor.shape = frames[1]
    world.remove(gone, world.add(Circle(1)))
    world.step()
    removal, animation, poses, _ = requests[-1].commands
    assert removal.remove_bodies.ids == [gone.id]
    assert animation.set_poses == pb.SetPoses(ids=[actor.id], shape=[frames[1].id])
    assert poses.set_poses == pb.SetPoses(ids=[walker.id], x=[12], y=[0])


def test_a_tick_is_one_round_trip_and_a_failed_query_spoils_no_other(world, requests):
    wall = world.add(Rect(10, -50, 5, 100), fixed=True)
    player = world.add(Circle(1))
    with world.batch() as batch:
        late = batch.check_shot((0, 0), (1, 0), at=-5)
        moved = batch.move(player, (20, 4), velocity=(5, 1))
        seen = batch.raycast((0, 0), (50, 0), from_body=player)
        tick = batch.step(within=0)
        with pytest.raises(RuntimeError):
            tick.result()
    assert len(requests) == 1
    assert player.position == approx((9, 4)) and moved.result().velocity == approx((0, 1))
    assert seen.result().first.point == approx((10, 4))
    assert [(contact.a, contact.b) for contact in tick.result().began] == [(player.id, wall.id)]
    with pytest.raises(collide.OutOfHistory):
        late.result()


def test_a_failed_step_raises_even_if_nobody_reads_it(world):
    world.step(5)
    with pytest.raises(collide.Conflict), world.batch() as batch:
        batch.step(5)


def test_a_refused_body_is_taken_back_and_the_others_are_kept(world):
    edited = world.add(Circle(1), (50, 0))
    world.flush()
    good, bad = world.add(Circle(1)), world.add(Circle(-1))
    with pytest.raises(collide.Invalid) as caught:
        world.step()
    assert caught.value.code == collide.Code.INVALID
    assert caught.value.field == "put_bodies.bodies[1].parts[0].circle.radius"
    assert f"body {bad.id}" in str(caught.value) and not bad.alive

    edited.shape = [(0, 0), (1, 1), (1, 0), (0, 1)]
    with pytest.raises(collide.Invalid):
        world.step()
    assert edited.shape == (Circle(1),)
    assert [body.id for body in world.get_bodies()] == [edited.id, good.id]
    with pytest.raises(collide.NotFound):
        bad.position = (1, 1)


def test_a_bad_pose_changes_nothing(world):
    bodies = [world.add(Circle(1)) for _ in range(2)]
    for x, field in (([1, math.nan], "x[1]"), ([2e9, 0], "x[0]"), ([1], "x")):
        with pytest.raises(collide.Invalid) as caught:
            world.set_poses(bodies, x, [1, 1])
        assert caught.value.field == field
    with pytest.raises(collide.Invalid):
        bodies[0].position = (1, math.inf)
    with pytest.raises(collide.NotFound):
        world.set_poses([1, 9], [1, 1], [1, 1])
    assert [body.position for body in world.get_bodies()] == [(0, 0), (0, 0)]


def test_a_typo_is_an_error_and_no_miss(world):
    gone = world.add(Circle(1), layer="walls")
    with pytest.raises(collide.NotFound, match="wals"):
        world.raycast((-5, 0), (5, 0), filter="wals")
    world.remove(gone)
    for probe in (gone, gone.id, 0):
        with pytest.raises(collide.NotFound):
            world.overlap(probe)


def test_queries_pass_their_options_on(world):
    near = world.add(Circle(1), (10, 0), layer="a")
    far = world.add(Rect(0, -1, 2, 2, name="box"), (20, 0), layer="b")
    zone = world.add(Circle(2), (12, 0), sensor=True)
    ray = ((0, 0), (30, 0))
    assert [hit.body for hit in world.raycast(*ray, max_hits=9)] == [near.id, far.id]
    assert world.raycast(*ray, filter=Filter(ignore=[near], sensors=True)).first.body == zone.id
    assert world.sweep(Circle(1), (30, 0), filter="b").first.fraction == approx(19 / 30)
    assert [contact.distance for contact in world.nearest((0, 0), 2)] == approx([9, 20])
    assert world.nearest((0, 0), max_distance=0) == []
    assert world.check_shot(*ray, target=far).verdict is collide.Verdict.BLOCKED
    assert not world.check_shot(*ray, target=far)
    assert world.check_shot(*ray, shooter=near, target=far).hit.feature.name == "box"
    assert world.move(near, (0, 5), apply=False).position == (10, 5) != near.position
    assert world.test_pair(Mask(ROWS), Mask(ROWS), area=True).area == CELLS.sum()
    assert len(world.find_contacts()) == 1
    world.set_layers(never=[("a", "default")])
    assert world.find_contacts() == []


@pytest.mark.parametrize("kind", [numpy.ndarray, array.array])
def test_bulk_results_are_arrays(world, monkeypatch, kind):
    if kind is array.array:
        monkeypatch.setattr(collide.packing, "_numpy", lambda: None)
    floor = world.add((-100, 0, 200, 50), fixed=True)
    balls = numpy.array([world.add(Circle(2)).id for _ in range(3)])
    world.set_poses(balls, numpy.array([0, 10, 20]), numpy.array([-1.0, -5.0, 1.0]))
    for packed in (world.find_contacts_packed(), world.step_packed().contacts):
        assert isinstance(packed.a, kind) and list(packed.a) == [balls[0], balls[2]]
        assert list(packed.push_y) == approx([-1, -3])
    assert list(packed.flags) == [collide.ContactFlag.BEGAN] * 2
    assert list(world.overlap_packed((50, 5)).b) == [floor.id]
    hits = world.raycasts((50, -10), numpy.array([(50, 10), (50, -20)]))
    assert (list(hits.body), list(hits.fraction)) == ([floor.id, 0], [0.5, 1])
    assert len(world.raycasts((0, 0), [])) == 0


def test_a_move_passes_its_rules_on(world, requests):
    ball = world.add(Circle(1))
    rules = {"grip": 0.5, "step_height": 2, "step_width": 3, "one_way_margin": 4, "max_push": 5}
    rules |= {"restitution": 0, "max_slope": 1, "drop_through": True}
    world.move(ball, (1, 0), "bounce", up=(0, -1), filter="default", **rules)
    one = requests[-1].commands[-1].move
    world.moves([ball], (1, 0), "bounce", up=(0, -1), filter="default", **rules)
    many = requests[-1].commands[-1].moves.rules
    assert {name: getattr(one, name) for name in rules} == rules
    one.ClearField("probe")
    one.ClearField("delta")
    assert one == many


def test_a_platform_carries_its_riders_by_the_pose_that_was_queued(world):
    lift = world.add(Rect(-50, 0, 100, 5))
    one, *others = (world.add(Rect(-1, -2, 2, 2), (10 * i, 0)) for i in range(3))
    floor, floors = lift, [lift, None]
    world.step()
    for _ in range(3):
        lift.position += (2, 0)
        with world.batch() as batch:
            alone = batch.move(one, (0, 1), up=(0, -1), ride=floor)
            together = batch.moves(others, (0, 1), up=(0, -1), ride=floors)
            batch.step()
        floor, floors = alone.result().floor, together.result().floor
    assert [body.position for body in (one, *others)] == [(6, 0), (16, 0), (24, 0)]


@pytest.mark.parametrize("listed", [list, iter, numpy.array])
def test_moves_take_one_value_for_all_or_one_for_each(world, listed):
    ground = world.add(Rect(-50, 3, 100, 5))
    zone = world.add(Circle(1), (3, 0), sensor=True)
    a, b = world.add(Rect(0, 0, 1, 1)), world.add(Rect(0, 0, 1, 1), (10, 0))
    ids = [a.id, 99, b.id]
    each = {"velocity": listed([(1, 2), (3, 4), (5, 6)]), "snap": listed([0, 0, 5])}
    moved = world.moves(listed(ids), listed([(5, 0), (1, 1), (2, 0)]), up=(0, -1), **each)
    assert (list(moved.x), list(moved.y)) == ([5, 0, 12], [0, 0, 2])
    assert (list(moved.velocity_x), moved.velocity_y[0]) == ([1, 0, 5], 2)
    assert list(moved.floor) == [0, 0, ground.id] and moved.sensors == [(a.id, zone.id)]
    assert list(moved.flags) == [0, collide.MoveFlag.NO_BODY, 0] and a.position == (0, 0)
    world.moves(listed(ids), (1, 0), up=(0, -1), snap=5, ride=ground, apply=True)
    assert (a.position, b.position) == ((1, 2), (11, 2))


def test_bodies_take_the_positions_that_moves_reach(world):
    a, b, gone = (world.add(Circle(1), (0, 10 * i)) for i in range(3))
    world.remove(gone)
    heir = world.add(Circle(1), (0, 50), id=gone.id)
    assert world.moves([a, b, a, gone], (3, 0)).flags[3] == collide.MoveFlag.NO_BODY
    world.step()
    world.moves([a], (1, 0), at=0)
    with pytest.raises(collide.Invalid, match="beyond"):
        world.moves([b, a], [(1, 0), (1e9, 0)])
    for bodies in (world.get_bodies(), (a, b, heir)):
        assert [body.position for body in bodies] == [(6, 0), (3, 10), (0, 50)]
    assert len(world.moves([], [])) == 0


def test_moves_name_the_argument_at_fault(world):
    body = world.add(Circle(1))
    for field, arguments in {
        "moves.delta_x": {"delta": []},
        "moves.snap": {"snap": [1, 2]},
        "moves.ride[0]": {"ride": -1},
        "moves.ids[1]": {"bodies": [1, 2**32]},
        "moves.velocity_y[0]": {"velocity": (0, math.nan)},
    }.items():
        with pytest.raises(collide.Invalid) as caught:
            world.moves(**{"bodies": [body], "delta": (1, 0), **arguments})
        assert caught.value.field == field
    with pytest.raises(TypeError, match="apply"):
        world.moves([body, 7], (1, 0))
    assert body.position == (0, 0)


def test_rays_pierce_and_sweeps_and_shots_take_time(world):
    world.add(Mask([".#.##"]), (0, 50))
    ray = ((0, 50.5), (10, 50.5))
    stretches = [(hit.fraction, hit.exit_fraction) for hit in world.raycast(*ray, pierce=True)]
    assert stretches == [(0.1, 0.2), (0.3, 0.5)]
    assert len(world.raycast(*ray, pierce=True, max_hits=1)) == 1
    target = world.add(Circle(10), (60, -20))
    world.step(4)
    target.position = (60, 20)
    world.step(6)
    assert world.sweep((0, 0), (100, 0), at=4, until=6).first.time == approx(5)
    assert world.check_shot((0, 0), (100, 0), target=target, at=4, until=6).hit.time == approx(5)
    pair = world.test_pair(Probe(target, rewound=True), (60, 0), at=5)
    assert pair and pair.time == 5


def test_eyes_are_bodies_or_points(world):
    world.add(Rect(10, 0, 1, 20), layer="walls")
    near, far = (world.add(Circle(1), position=(x, 0), layer="units") for x in (0, 20))
    scope = {"targets": "units", "blockers": "walls"}
    assert list(world.look([near, far.id], 30, exposure=True, **scope)) == [
        collide.Sighting(0, far.id, 19, approx(0.5), False, False),
        collide.Sighting(1, near.id, 19, approx(0.5), False, False),
    ]
    seen = world.look(numpy.array([(5, 9), (15, 9), (90, 0)]), 30, **scope)
    assert [seen.targets_of(eye) for eye in range(3)] == [[near.id], [far.id], []]
    assert not world.look([near], 30, offset=(0, 2), **scope)
    (early,) = world.look([near], 30, offset=(0, 2), margin=2, **scope)
    assert (early.by_margin, early.exposure) == (True, None)
    assert list(world.look([near, far], 30, facing=0, half_angle=1, **scope).eye) == [0]
    assert list(world.look([near, far], 30, facing=[3, 3], half_angle=1, **scope).eye) == [1]
    assert not world.look([], 30)
    area = world.visible_area((0, 10), 99, from_body=near, half_angle=numpy.pi / 4)
    assert area == [(0, 10), approx((10, 0)), approx((10, 20))]


def test_a_scene_loads_in_one_call(server, world, tmp_path):
    level = wire.ROOT / "client-examples/scenes/level.tmx"
    scene = subprocess.check_output([wire.COLLIDE, "import", level, "--solid", "ground"], text=True)
    (tmp_path / "level.json").write_text(scene, encoding="utf-16")
    bodies = {body.label: body for body in world.load(tmp_path / "level.json")}
    assert world.raycast((48, 100), (48, 300)).first.body == bodies["ground"].id
    assert bodies["exit"].sensor and world.add(Circle(1)).id == 5
    with collide.World(server.address) as copy:
        copy.load(world.save())
        assert copy.get_bodies() == world.get_bodies()
    with pytest.raises(collide.Invalid, match="collide import"):
        world.load(level)


@pytest.mark.parametrize("key", ["layers", "maps", "patterns", "levels", "worlds", "textures"])
def test_a_file_that_needs_importing_says_so(world, key):
    with pytest.raises(collide.Invalid, match="collide import"):
        world.load(json.dumps({"version": 1, key: []}).encode())


def test_a_scene_warns_when_it_replaces_what_the_library_numbered(world, recwarn):
    def load(*ids):
        items = [{"id": id, "parts": [{"circle": {"radius": 3}}]} for id in ids]
        commands = [{"put_shapes": {"shapes": items}}, {"put_bodies": {"bodies": items}}]
        recwarn.clear()
        world.load(json.dumps({"commands": commands}).encode())
        assert all(warning.filename == __file__ for warning in recwarn)
        return [str(warning.message).split(",")[0] for warning in recwarn]

    world.add(Circle(8), id=2)
    shape = world.add_shape(Circle(8))
    assert [world.add(shape).id for _ in range(3)] == [1, 3, 4]
    world.remove(4)
    assert load(2, 4) == []
    assert load(1, 2, 3) == ["the scene replaces body 1 and 1 more", "the scene replaces shape 1"]
    assert load(1, 2, 3) == []


def test_the_manual_leads_from_a_sheet_to_a_character(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frames = [{"frame": {"x": 0, "y": 0, "w": 1, "h": 1}}] * 2
    keys = [{"frame": i, "bounds": {"x": 0, "y": 0, "w": 4 + i, "h": 10}} for i in range(2)]
    meta = {"image": png(tmp_path).name, "slices": [{"name": "body", "keys": keys}]}
    things = [{"name": "start", "point": True, "x": 8}, {"y": 50, "width": 99, "height": 9}]
    layers = [{"type": "objectgroup", "objects": things}]
    for name, content, flags in (
        ("hero.scene.json", {"frames": frames, "meta": meta}, []),
        ("level.json", {"tilewidth": 8, "tileheight": 8, "layers": layers}, ["--sensor", "start"]),
    ):
        (tmp_path / "input").write_text(json.dumps(content))
        scene = subprocess.check_output([wire.COLLIDE, "import", "input", *flags])
        (tmp_path / name).write_bytes(scene)
    example = (wire.ROOT / "docs/import.md").read_text().split("```python")[1].split("```")[0]
    exec(example.replace("local:", server.address), names := {})
    with names["world"] as world:
        assert names["hero"].position == approx((8, 40), abs=0.1) and names["moved"].floor
        assert world.raycast((30, 45), (0, 45)).first.point.x == approx(13)


def test_a_scene_may_name_an_image(world, tmp_path):
    body = {"id": 1, "parts": [{"mask": {"png": {"data": f"@{png(tmp_path).name}"}}}]}
    (tmp_path / "a.json").write_text(json.dumps({"commands": [{"putBodies": {"bodies": [body]}}]}))
    world.load(tmp_path / "a.json")
    assert read_cells(world) == ROWS


@pytest.mark.parametrize("copy_of, labels", [("", []), ("level", ["wall"])])
def test_a_new_writer_inherits_nothing_from_the_last(server, copy_of, labels):
    for name, label in (("level", "wall"), ("restarted", "ghost")):
        with collide.World(server.address, name, take_over=True) as world:
            world.add(Circle(1), label=label)
            world.step(7)
    with collide.World(server.address, "restarted", take_over=True, copy_of=copy_of) as world:
        assert [body.label for body in world.get_bodies()] == labels
        assert [body.label for body in world] == labels and world.step().time == 0


def test_a_writer_may_adopt_what_a_named_world_holds(server):
    with collide.World(server.address, "kept") as first:
        first.add(first.add_shape(Circle(3)), (1, 2), label="old")
        first.step(7)
        with pytest.raises(collide.Conflict):
            collide.World(server.address, "kept")
        for options in ({"name": "kept", "take_over": True, "adopt": True}, {"copy_of": "kept"}):
            with collide.World(server.address, **options) as second:
                [old] = second
                assert (old.label, old.position, old.parts) == ("old", (1, 2), (Circle(3),))
                assert second.add(Circle(1)).id != old.id
        with pytest.raises(collide.Conflict):
            first.step()


def test_edits_and_shapes(world):
    shape = world.add_shape([Circle(1, (50, 0)), Mask(["#####"] * 3, name="soil")])
    ground = world.add(shape)
    assert not world.edit_mask(ground, (9, 9), part=1) and ground.shape == shape
    with world.batch() as batch:
        dug = batch.edit_mask(ground, Probe(Circle(1), (2.5, 0.5)), part=1)
        ray = batch.raycast((2.5, -1), (2.5, 3))
    assert (dug.result().cells, dug.result().patch.x) == (4, 1)
    assert dug.result().patch.rows() == ["...", "#.#"] and ray.result().first.point == (2.5, 2)
    assert ground.shape == ground.parts
    with pytest.raises(collide.Invalid, match="not a mask"), world.batch() as batch:
        batch.edit_mask(ground, (0, 0))
    shapes = world.get_shapes()
    assert list(shapes) == [shape.id] and shapes[shape.id][1].name == "soil"
    assert world.get_shapes(shape, 99).keys() == shapes.keys()


def test_a_plain_batch_sends_changes_first_and_an_ordered_one_does_not(world):
    ball = world.add(Circle(1))
    for ordered, seen in ((False, 0), (True, 1)):
        ball.position = (0, 0)
        with world.batch(ordered=ordered) as batch:
            found = batch.overlap((0, 0))
            ball.position = (9, 9)
        assert len(found.result()) == seen


def test_an_ordered_batch_goes_before_other_calls_and_loses_no_change_if_abandoned(world):
    ball = world.add(Circle(1))
    with world.batch(ordered=True) as batch:
        batch.move(ball, (5, 0))
        assert world.overlap((5, 0))
    with pytest.raises(ZeroDivisionError), world.batch(ordered=True) as batch:
        ball.label = "kept"
        batch.move(ball, (5, 0))
        raise ZeroDivisionError
    assert [(body.label, body.position) for body in world.get_bodies()] == [("kept", (5, 0))]


@pytest.mark.parametrize("listed", [list, numpy.array])
def test_arrays_of_poses_act_as_assignments_do(world, listed):
    random = numpy.random.default_rng(1)
    poses = {world.add(Circle(1)).id: (0, 0, 0) for _ in range(6)}
    ids = list(poses)
    for _ in range(300):
        id = int(random.choice(list(poses)))
        match random.integers(6):
            case 0:
                world.remove(id)
                del poses[id]
                poses[world.add(Circle(1)).id] = (0, 0, 0)
                ids = list(poses)
            case 1:
                ids = random.permutation(list(poses))[:4].tolist()
            case 2:
                world[id].position = (7, 7)
                poses[id] = (7, 7, poses[id][2])
            case 3:
                for bodies in (world, world.get_bodies()):
                    assert {body.id: (*body.position, body.angle) for body in bodies} == poses
            case _:
                columns = random.integers(2, size=(3, len(ids))).astype(float)
                world.set_poses(listed(ids), *columns)
                poses |= zip(ids, map(tuple, columns.T), strict=True)


def test_of_arrays_of_poses_only_what_changed_and_is_finite_is_sent(world, requests):
    bodies = [world.add(Circle(1)) for _ in range(3)]
    world.flush()
    world.set_poses(bodies, numpy.array([0, 5.0, 0]), numpy.zeros(3))
    with pytest.raises(collide.Invalid, match=r"y\[2\]"):
        world.set_poses(bodies, numpy.ones(3), numpy.array([1, 1, math.nan]))
    world.flush()
    assert [each.set_poses for each in requests[-1].commands] == [
        pb.SetPoses(ids=[2], x=[5], y=[0])
    ]


def test_a_copied_level_reads_as_if_it_were_here(server, requests):
    with collide.World(server.address, "tiles") as level:
        tile = level.add_shape(Rect(0, 0, 1, 1), id=2)
        for id, x in ((1, -1e9), (2, 5), (4, 1e9)):
            level.add(tile, (x, x), id=id, label=f"tile {id}", sensor=id == 4)
        level.step()
        requests.clear()
        with collide.World(server.address, copy_of="tiles") as world:
            assert len(world) == 3 and 4 in world and 3 not in world
            assert [world.add(Circle(1)).id for _ in range(2)] == [3, 5]
            with pytest.raises(collide.Conflict):
                world.add(Circle(1), id=4)
            world.remove(1)
            assert not {"save", "get_bodies"} & {kind for each in requests for kind in kinds(each)}
            assert (world[2].label, world[2].parts) == ("tile 2", (Rect(0, 0, 1, 1),))
            assert world.add_shape(Circle(1)).id == 3
            assert sorted(body.id for body in world) == [2, 3, 4, 5] and len(world) == 4
        level.add(Mask(["."]), id=9)
        level.step()
        with collide.World(server.address, copy_of="tiles") as world:
            assert 9 in world


def test_a_private_server_ignores_the_environment_and_says_how_to_get_one(monkeypatch, tmp_path):
    (tmp_path / "token").write_text("a-long-enough-secret")
    monkeypatch.setenv("COLLIDE_TOKEN_FILE", str(tmp_path / "token"))
    with collide.private_server(program=wire.COLLIDED) as address, collide.World(address) as world:
        assert world.step().time == 0
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(collide.Unavailable, match="run build"), collide.private_server():
        pass
