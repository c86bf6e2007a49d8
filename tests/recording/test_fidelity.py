"""Whatever the writer does, each shot is on record, and is judged again to the same bytes."""

import json
import os
import random
import urllib.request

import pytest
from google.protobuf import json_format
from support import wire
from support.changes import PUBLIC, SECRET, change, point, rules, start
from support.recording import KEY, Duel, blocks, files, replay, report

SEEDS = range(int(os.environ.get("COLLIDE_ROUNDS", 1)))


def any_shot(dice, now):
    shot = {"start": point(dice), "end": point(dice), "target": dice.randint(0, 8)}
    rare = {"radius": 3, "forgiveness": 9, "from_body": dice.randint(1, 8)}
    rare["filter"] = {"skip_removed": dice.random() < 0.5, "layers": dice.choice([[], PUBLIC])}
    shot |= {key: value for key, value in rare.items() if dice.random() < 0.3}
    if dice.random() < 0.3:
        shot |= {"shooter": dice.randint(1, 8), "reach": 90}
    then = now - dice.uniform(0, 14)
    span = {"first": then // 1 - 1, "last": now}
    return shot | dice.choice(
        [
            {},
            {"at": {"time": now - dice.uniform(0, 3)}},
            {"at": {"time": then, "clamp": True}},
            {"at": {"time": then, "clamp": True, "between": span}},
            {"at": {"time": then, "clamp": True}, "until": {"time": now, "clamp": True}},
        ]
    )


def any_tick(dice, now, upheaval):
    def any_change():
        return change(dice, range(1, 9), PUBLIC + SECRET, range(1, 5))

    def shot():
        return {"check_shot": any_shot(dice, now)}

    slide = {"probe": {"body": dice.randint(1, 8)}, "delta": point(dice), "apply": True}
    resize = [{"configure": {"history_frames": frames}} for frames in (2, 12)]
    what_if = [{"savepoint": {}}, any_change(), any_change(), shot(), {"rollback": {}}]
    commands = []
    for _ in range(6):
        commands += dice.choices(
            [[any_change()], [shot()], [{"move": slide}], [rules(dice)], resize, what_if],
            [10, 8, 1, 0.5, 0.2, 1],
        )[0]
    if dice.random() < upheaval:
        commands += dice.choice([[{"clear": {}}, *start(dice)], *[[{"rollback": {}}]] * 3])
    return [*commands, {"step": {"time": now + 1}}]


def play(session, commands):
    """The shots, with their results. One by one, since a change that fails would skip the rest."""
    shots = []
    for number, command in enumerate(commands):
        session.send(command)
        if number % 50 == 49 or number == len(commands) - 1:
            for sent in commands[number - number % 50 : number + 1]:
                result = session.receive().results[0]
                shots += [(sent, result)] * ("check_shot" in sent)
    return shots


def assert_on_record(paths, shots):
    listed = report(*paths, "--shots")
    assert len(listed) == len(shots)
    for line, (sent, result) in zip(listed, shots, strict=True):
        assert wire.request({"check_shot": line["check_shot"]}) == wire.request(sent)
        answer = {key: line[key] for key in ("shot", "error") if key in line}
        assert json_format.ParseDict(answer, wire.schema().Result()) == result
    verified = report(*paths, "--verify")
    assert sum(each["same"] for each in verified) == len(shots)
    return listed


@pytest.mark.parametrize("seed", SEEDS)
def test_through_every_kind_of_change_clear_and_rollback(tmp_path, seed):
    dice = random.Random(seed)
    commands = [command for now in range(150) for command in any_tick(dice, now, upheaval=0.1)]
    with wire.Server("--record", tmp_path) as server, server.session() as game:
        game.run({"open": {"world": "w"}}, *start(dice))
        shots = play(game, commands)
    listed = assert_on_record(files(tmp_path), shots)
    assert {"HIT", "MISS", "BLOCKED", "ABSENT", "NOT_FOUND"} <= {x["verdict"] for x in listed}
    epochs = [blocks(path)[0].head.epoch for path in files(tmp_path)]
    assert len(epochs) > 3
    assert epochs == sorted(set(epochs))
    assert all(not each["gaps"] and not each["ending"] for each in report(*files(tmp_path)))


@pytest.mark.parametrize("seed", SEEDS)
def test_from_the_middle_with_history_from_before_the_last_whole_frame(tmp_path, seed):
    dice = random.Random(seed)
    with wire.Server("--record", tmp_path) as server, server.session() as game:
        game.run({"open": {"world": "w"}}, *start(dice))
        shots = play(game, [c for now in range(330) for c in any_tick(dice, now, upheaval=0)])
    [path] = files(tmp_path)
    assert_on_record([path], shots)
    keys = [block.head for block in blocks(path) if block.head.kind == KEY]
    assert keys
    for number in range(keys[-1].shots_before - 1, min(keys[-1].shots_before + 40, len(shots)), 2):
        replay(path, "--shot", number)  # which fails if its answer differs


def test_a_copy_of_a_level_that_is_shot_at_before_its_first_frame(tmp_path):
    dice = random.Random(1)
    level = [*start(dice), {"put_bodies": {"bodies": [{"id": 9, "shape": 1, "fixed": True}]}}]
    (tmp_path / "level").write_bytes(wire.request(*level).SerializeToString())
    flags = ["--record", tmp_path, "--preload", f"level={tmp_path}/level"]
    with wire.Server(*flags) as server, server.session() as game:
        game.run({"open": {"world": "match", "copy_of": "level"}})
        aimed = {"check_shot": {"target": 9, "start": {"x": -9, "y": 1}, "end": {"x": 9, "y": 1}}}
        what_if = [{"savepoint": {}}, {"remove_bodies": {"ids": [9]}}, aimed, {"rollback": {}}]
        ticks = [command for now in range(9) for command in any_tick(dice, now, upheaval=0)]
        shots = play(game, [aimed, *what_if, aimed, *ticks])
    assert files(tmp_path) == files(tmp_path, "match")
    listed = assert_on_record(files(tmp_path), shots)
    assert [line["verdict"] for line in listed[:3]] == ["HIT", "ABSENT", "HIT"]


def test_a_body_that_a_rollback_brings_back_is_the_same_body(tmp_path):
    with wire.Server("--record", tmp_path) as server, server.session() as game:
        duel = Duel(game)
        duel.play(2)
        gone = {"check_shot": {"target": 2}}
        game.run({"savepoint": {}}, {"remove_bodies": {"ids": [2]}}, gone, {"rollback": {}})
        duel.play()
        between = game.run({"check_shot": {"target": 2, "at": {"time": 1.5}}})[0].shot
    assert between.target_pose.y == 6
    assert report(*files(tmp_path), "--verify")[0]["same"] == 5


def test_only_the_writers_of_named_worlds_are_recorded_and_each_life_has_a_file(tmp_path):
    with wire.Server("--record", tmp_path) as server:
        with server.session() as private:
            Duel(private, world="").play(3)
        with server.session() as first, server.session() as reader, server.session() as second:
            duel = Duel(first)
            duel.play(3)
            reader.run({"open": {"world": "duel", "read_only": True}}, {"check_shot": {}})
            second.run({"open": {"world": "duel", "take_over": True}})
            duel.session = second
            duel.play(2)
            second.run({"drop": {}})
            Duel(second).play(4)
    assert [(x["frames"], x["shots"]) for x in report(*files(tmp_path))] == [(5, 5), (4, 4)]


def test_a_history_that_is_trimmed_for_memory_is_trimmed_in_the_replay(tmp_path):
    oldest = {"check_shot": {"target": 2, "at": {"time": -1, "clamp": True}}}
    flags = ["--record", tmp_path, "--max-world-bytes", "400KiB"]
    with wire.Server(*flags) as server, server.session() as game:
        duel = Duel(game, history_frames=1000, crowd=300)
        times = [game.run(*duel.tick(), oldest)[-1].shot.time for _ in range(80)]
    assert times[-1] > 0
    assert report(*files(tmp_path), "--verify")[0]["same"] == 160


def test_a_shot_that_came_as_json_over_http_is_recorded(tmp_path):
    with wire.Server("--record", tmp_path, http=True) as server:
        body = json.dumps({"commands": [{"step": {}}, {"check_shot": {"target": 7, "tag": "é\n"}}]})
        urllib.request.urlopen(f"http://{server.http}/v1/worlds/w", body.encode()).read()
    assert report(*files(tmp_path), "--verify")[0]["same"] == 1
    assert replay(*files(tmp_path), "--tag", "é\n").stdout.decode().endswith("ABSENT   é\\u{a}\n")
