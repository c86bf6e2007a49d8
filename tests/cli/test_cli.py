"""The collide program, and the scenes and the manual that come with it."""

import json
import os
import re
import shutil
import socket
import subprocess

import pytest
from support import wire

SCENES = wire.ROOT / "client-examples/scenes"
MANUAL = (wire.ROOT / "docs/cli.md").read_text()
ENVIRONMENT = {name: value for name, value in os.environ.items() if "COLLIDE_" not in name}


def collide(*arguments, status=0, cwd=None, **variables):
    command = [wire.COLLIDE, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, cwd=cwd, env=ENVIRONMENT | variables)
    assert done.returncode == status, done.stderr + done.stdout
    done.text, done.complaint = done.stdout.decode(errors="replace"), done.stderr.decode()
    return done


def results(*arguments, status=0):
    lines = collide("run", "--json", *arguments, status=status).text.splitlines()
    return [result for line in lines for result in json.loads(line)["results"]]


@pytest.fixture
def scene(tmp_path):
    def write(*commands, name="scene.json"):
        (tmp_path / name).write_text(json.dumps({"commands": commands}))
        return tmp_path / name

    return write


def ball(id, **fields):
    return {"id": id, "parts": [{"circle": {"radius": 1}}], **fields}


@pytest.mark.parametrize("example", re.findall(r"```console\n\$ (.*?)```", MANUAL, re.S))
def test_the_manual_shows_what_is_printed(example):
    command, expected = example.split("\n", 1)
    environment = ENVIRONMENT | {"PATH": f"{wire.COLLIDE.parent}:{os.environ['PATH']}"}
    script = ["sh", "-c", f"{command} 2>&1"]
    done = subprocess.run(script, stdout=subprocess.PIPE, text=True, cwd=wire.ROOT, env=environment)
    assert done.stdout == expected


def test_the_manuals_scene_finds_the_moon(tmp_path):
    shutil.copy(SCENES / "moon.png", tmp_path)
    (tmp_path / "scene.json").write_text(re.search(r"```json\n(.*?)```", MANUAL, re.S)[1])
    assert results(tmp_path / "scene.json")[1]["contacts"]["contacts"][0]["b"] == 1


def test_the_sprites_boxes_overlap_where_their_pixels_do_not():
    boxes, hollow, rim = (result["pair"] for result in results(SCENES / "sprites.json")[2:])
    assert boxes["overlap"] and not hollow["overlap"] and rim["overlap"]


def test_the_rewind_scene_gives_its_three_verdicts():
    verdicts = [result["shot"]["verdict"] for result in results(SCENES / "rewind.json")[-3:]]
    assert verdicts == ["VERDICT_MISS", "VERDICT_HIT", "VERDICT_BLOCKED"]


def test_the_report_tells_where_a_ray_leaves_and_when_a_flight_hits(scene):
    bodies = {"put_bodies": {"bodies": [ball(1, pose={"x": 5})]}}
    ray = {"raycast": {"end": {"x": 10}, "pierce": True}}
    flight = {"sweep": {"delta": {"x": 10}, "at": {"time": 0}, "until": {"time": 1}}}
    text = collide("run", scene(bodies, {"step": {}}, {"step": {}}, ray, flight)).text
    for words in ("piercing from", "through to 60%", "flying until 1", "time 0.4"):
        assert words in text


def test_the_platformer_lands_climbs_and_jumps_through_its_ledge():
    land, climb, run, jump, fall = (r["moved"] for r in results(SCENES / "platformer.json")[1:])
    assert (land["floor"], land["position"]) == (2, pytest.approx({"x": 80, "y": 128}))
    assert (climb["sensors"], run["hit_wall"]) == ([5], True)
    assert run["position"] == pytest.approx({"x": 298, "y": 96})
    assert (jump["hits"], fall["floor"]) == ([], 4)


@pytest.mark.parametrize(("name", "start"), [("out.png", b"\x89PNG"), ("OUT.SVG", b"<")])
def test_the_demo_is_told_and_drawn(tmp_path, name, start):
    table = collide("run", SCENES / "demo.json", "--draw", tmp_path / name).text
    assert re.search(r"hero #1 at rival #2: MISS.*rewound to time 0.25: HIT.*\(head\)", table, re.S)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_only_a_scene_that_opens_worlds_needs_a_server(tmp_path, scene):
    alone = shutil.copy(wire.COLLIDE, tmp_path)
    played = subprocess.check_output([alone, "run", SCENES / "first.json"], env={"PATH": ""})
    assert played == collide("run", SCENES / "first.json").stdout

    level = [{"open": {"world": "level"}}, {"put_bodies": {"bodies": [ball(1)]}}, {"step": {}}]
    path = scene(*level, {"open": {"world": "match", "copy_of": "level"}})
    done = subprocess.run([alone, "run", path], env={"PATH": ""}, capture_output=True)
    assert b"cannot start collided" in done.stderr
    before = os.listdir(tmp_path)
    answer = json.loads(collide("run", "--json", path, TMPDIR=tmp_path).text)
    assert answer["results"][-1]["info"]["world"]["bodies"] == 1
    assert os.listdir(tmp_path) == before, "the private server left something behind"


def test_every_kind_of_result_has_its_line(scene):
    path = scene(
        {"put_bodies": {"bodies": [ball(1), ball(2, pose={"x": 1}, label="two")]}},
        {"step": {"contacts": {"packed": True}}},
        {"set_poses": {"ids": [2], "x": [5]}},
        {"step": {"contacts": {}}},
        {"nearest": {"probe": {"body": 1}}},
        {"raycasts": {"start_x": [9, 9], "start_y": [9, 0], "end_x": [9, 3], "end_y": [8, 0]}},
        {"sweep": {"probe": {"body": 1}, "delta": {"x": 12}}},
        {"look": {"bodies": [1], "range": 9, "exposure": True}},
        {"visible_area": {"eye": {"x": 50}, "range": 2, "max_error": 9}},
        {"get_bodies": {"ids": [2]}},
        {"describe": {}},
        {"save": {}},
    )
    lines = {" ".join(line.split()) for line in collide("run", path).text.splitlines()}
    assert lines >= {
        "#1 two #2 (-1, 0) began",
        "look from #1: 1 sighting",
        "0 two #2 4 100%",
        "visible_area from (50, 0): an area of 11.3137 with 8 corners",
        "#1 two #2 ended",
        "#1 two #2 3 (4, 0)",
        "1 two #2 50% (1, 0)",
        "two #2 25% (4, 0) (-1, 0)",
        "2 two (5, 0) its own default",
    }
    assert any(line.startswith("(private) 2 ") for line in lines)


def test_moves_are_a_table(scene):
    ground = {"id": 3, "label": "ground", "parts": [{"rect": {"y": 3, "width": 50, "height": 1}}]}
    bodies = [ball(1, label="one"), ball(2, pose={"x": 9}), ground]
    bodies.append(ball(4, pose={"x": 3}, sensor=True, label="coin"))
    moves = {"ids": [1, 7, 2], "delta_x": [9, 0, 0], "delta_y": [0, 0, 9], "velocity_x": [0, 0, 2]}
    path = scene(
        {"put_bodies": {"bodies": bodies}},
        {"step": {}},
        {"moves": {"rules": {"up": {"y": -1}, "at": {"time": 0}}, **moves}},
        {"move": {"probe": {"body": 2}, "ride": 3}},
    )
    assert [" ".join(line.split()) for line in collide("run", path).text.splitlines()[-7:]] == [
        "moves 3 bodies, rewound to time 0: 2 moves",
        "body ends at velocity on notes",
        "one #1 (7, 0) hit a wall",
        "#7 no such body",
        "#2 (9, 2) (2, 0) ground #3",
        "one #1 crossed coin #4",
        "move #2 by (0, 0), riding ground #3: ends at (9, 0)",
    ]


def test_a_label_stays_text(scene):
    label = "<script>\x1b[2J\n\t\x9b\u202e é界"
    path = scene({"put_bodies": {"bodies": [ball(1, label=label), ball(2)]}}, {"find_contacts": {}})
    heading, row = collide("run", path, LC_ALL="C").text.splitlines()[-2:]
    assert row.lstrip().startswith(r"<script>\u{1b}[2J\u{a}\u{9}\u{9b}\u{202e} é界 #1")
    assert heading.index(" b ") == row.index(" #2 ") + 1, "a wide character takes two columns"
    assert "\x1b" not in collide("run", scene({label: {}}), status=2).complaint


def test_a_scene_reads_alike_however_it_was_saved(tmp_path):
    folder = tmp_path / "mes scènes"
    shutil.copytree(SCENES, folder / "art")
    text = (SCENES / "sprites.json").read_text().replace("@", r"@art\\")
    text = re.sub(r"_(\w)", lambda match: match[1].upper(), text)
    text = re.sub(r": (\d+)", r': "\1"', text)
    (folder / "SPRITES.JSON").write_text(text, encoding="utf-16", newline="\r\n")
    assert results(folder / "SPRITES.JSON") == results(SCENES / "sprites.json")


def test_a_piped_scene_finds_its_files_in_the_working_folder():
    text = (SCENES / "sprites.json").read_bytes()
    table = subprocess.check_output([wire.COLLIDE, "run", "-"], input=text, cwd=SCENES)
    assert b"no overlap" in table


def test_files_share_a_session_and_a_png_is_a_body(scene):
    ray = scene({"raycast": {"start": {"x": -9, "y": 24.5}, "end": {"x": 9, "y": 24.5}}})
    assert results(SCENES / "moon.png", ray)[-1]["hits"]["hits"][0]["body"] == 1


def test_a_failed_command_is_status_1(scene, tmp_path):
    path = scene({"put_bodies": {"bodies": [ball(1, pose={"x": "NaN"})]}}, {"step": {}})
    done = collide("run", path, "--draw", tmp_path / "out.png", status=1)
    assert re.search(r"INVALID at put_bodies.bodies\[0\].pose.x: .*\n +step +SKIPPED", done.text)
    assert "out.png was not drawn" in done.complaint
    assert [r["error"]["code"] for r in results(path, status=1)] == ["CODE_INVALID", "CODE_SKIPPED"]


def test_a_refused_request_is_still_a_line_of_json(scene):
    path = scene({"step": {}}, {"step": {}})
    done = collide("run", "--json", path, status=1, COLLIDE_MAX_COMMANDS="1")
    assert json.loads(done.text)["error"]["code"] == "CODE_LIMIT"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "Usage"),
        (["helth"], 'did you mean "health"'),
        (["run"], "needs a file"),
        (["run", "nowhere.json"], "nowhere.json: cannot be read"),
        (["run", "."], "directory"),
        (["run", "first.json", "--jsno"], 'did you mean "json"'),
        (["run", "first.json", "--server"], "needs its ADDRESS"),
        (["run", "first.json", "--server", "7420"], "HOST:PORT"),
        (["run", "--draw", "first.json", "demo.json"], ".png or .svg"),
        (["run", "first.json", "--draw", "no/folder.png"], "cannot write no/folder.png"),
        (["run", "first.json", "--read-only"], "--world"),
        (["save"], "one world"),
        (["bench", "--matches", "1.5"], "whole number"),
    ],
)
def test_a_wrong_call_is_status_2(arguments, words):
    assert words in collide(*arguments, status=2, cwd=SCENES).complaint


def test_nothing_is_sent_if_any_file_is_unreadable(server, scene):
    lost = scene({"put_shapes": {"shapes": [{"parts": [{"mask": {"png": {"data": "@no.png"}}}]}]}})
    target = ["--server", server.address]
    done = collide("run", *target, "--world", "spared", SCENES / "first.json", lost, status=2)
    assert "mask.png.data: cannot read" in done.complaint
    assert "spared" not in collide("worlds", *target).text


@pytest.mark.parametrize("form", [[], ["--binary"]])
def test_a_saved_world_answers_as_the_live_one(server, scene, tmp_path, form):
    target, name = ["--server", server.address], f"live{len(form)}"
    collide("run", *target, "--world", name, SCENES / "rewind.json")
    assert re.search(rf"{name} +3 +1 +3 +1000 to 1100", collide("worlds", *target).text)
    (tmp_path / "saved").write_bytes(collide("save", name, "--history", *form, *target).stdout)
    questions = scene(*json.loads((SCENES / "rewind.json").read_text())["commands"][-3:])
    live = results(*target, "--world", name, "--read-only", questions)
    assert results(tmp_path / "saved", questions)[-3:] == live
    assert "NOT_FOUND" in collide("save", "absent", *target, status=1).complaint


def test_tokens_come_from_files(tmp_path):
    for name in ["write", "read", "wrong"]:
        (tmp_path / name).write_text(f"the-{name}-token\n")
    (tmp_path / "notepad").write_text("the-write-token\r\n", encoding="utf-8-sig")
    flags = ["--token-file", tmp_path / "write", "--read-token-file", tmp_path / "read"]
    with wire.Server(*flags) as server:

        def call(*arguments, token, status=0):
            variables = {"COLLIDE_SERVER": server.address, "COLLIDE_TOKEN_FILE": token}
            return collide(*arguments, status=status, cwd=tmp_path, **variables)

        play = ["run", SCENES / "first.json", "--server", server.address, "--world", "w"]
        assert "DENIED" in call(*play, token="read", status=1).complaint
        call(*play, "--token-file", "notepad", token="wrong")
        assert json.loads(call("worlds", "--json", token="read").text)["worlds"][0]["name"] == "w"
        assert call("health", token="read").text.startswith("ok: collided")
        assert "wants a token" in call("health", token="").text
        call("health", token="wrong", status=1)
        call("health", token="absent", status=2)


def test_health_fails_for_a_server_that_is_gone_or_silent():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        address = f"{wire.loopback_host()}:{listener.getsockname()[1]}"
        health = ["health", "--server", address, "--timeout", 0.2]
        assert "cannot connect" in collide(*health, status=1).complaint
        listener.listen()
        assert "timed out" in collide(*health, status=1).complaint


def test_bench_times_every_tick_that_fell_due():
    port = wire.free_port()
    with wire.Server("--listen", f"127.0.0.1:{port}"):
        flags = ["--matches", 3, "--players", 9, "--rate", 100, "--seconds", 0.3, "--json"]
        address = f"{wire.loopback_host()}:{port}"
        figures = json.loads(collide("bench", "--server", address, *flags).text)
    assert figures["ticks"] == 90
    assert 0 < figures["p50_ms"] <= figures["p99_ms"] <= figures["worst_ms"]


def test_an_edit_and_the_shapes_are_told_in_words(scene):
    parts = [{"mask": {"text": {"rows": ["###"] * 2}}}, {"name": "flag", "circle": {"radius": 1}}]
    text = collide(
        "run",
        scene(
            {"put_shapes": {"shapes": [{"id": 4, "parts": parts}]}},
            {"put_bodies": {"bodies": [{"id": 1, "label": "hill", "shape": 4}]}},
            {"edit_mask": {"body": 1, "brush": {"pose": {"x": 2.5, "y": 1.5}}}},
            {"get_shapes": {}},
        ),
    ).text
    assert "carve hill #1 with a point at (2.5, 1.5): 1 cell changed" in text
    assert "from cell (2, 1)" in text and re.search(r"4 +mask, flag", text)
