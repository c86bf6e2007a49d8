"""Each form of collide replay, on whole files and on damaged ones."""

import json
import random
import re
import subprocess
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from support import wire
from support.load import wait_until
from support.recording import (
    CHANGES,
    END,
    KEY,
    START,
    Duel,
    blocks,
    files,
    message,
    replay,
    report,
    zstd,
)

RELEASED = Path(__file__).with_name("version-1.rec")


def numbers(*arguments):
    return [line["number"] for line in report(*arguments)]


def written(path, *parts):
    path.write_bytes(b"".join(map(bytes, parts)))
    return path


def test_the_summary_has_times_bodies_and_shots_by_verdict(match):
    [summary] = report(match)
    assert summary["verdicts"] == [
        {"verdict": "HIT", "shots": 720},
        {"verdict": "MISS", "shots": 180},
    ]
    wanted = {"world": "duel", "first_time": 0, "last_time": 899, "frames": 900, "bodies": 2}
    assert summary | wanted | {"shots": 900, "gaps": [], "ending": ""} == summary
    run = replay(match)
    assert re.search(r"time +0 to 899\n.* MISS +180\n", run.stdout.decode(), re.S)
    assert run.stderr == b""


def test_the_file_is_as_the_manual_says(match):
    found = blocks(match)
    assert [found[0].head.kind, found[-1].head.kind] == [START, END]
    assert sum(block.head.kind == KEY for block in found) >= 2
    entries = [e for block in found if block.head.kind == CHANGES for e in block.entries().entries]
    assert [e.frame for e in entries if e.HasField("frame")] == list(range(1, 900))
    stream = message("Entries").FromString(zstd("ZSTD_decompress", 1 << 20, match.read_bytes()))
    assert len(stream.entries) == sum(block.head.frames + block.head.shots for block in found)
    assert [e.check_shot.tag for e in entries if e.HasField("shot")][7] == "shot-7"


def test_shots_are_narrowed_by_each_flag(match):
    assert numbers(match, "--shots", "--tag", "shot-604") == [605]
    assert numbers(match, "--from", 0, "--to", 0) == [1]
    assert numbers(match, "--from", 63.5, "--to", 66, "--shooter", 1, "--target", 2) == [65, 66, 67]
    assert numbers(match, "--to", 1, "--shooter", "#1", "--target", "#2") == [1, 2]
    assert numbers(match, "--shooter", 2) == numbers(match, "--target", 1) == []
    assert numbers(match, match, "--tag", "shot-0") == [1, 1]
    assert replay(match, "--tag", "shot").stdout == b"no such shots\n"
    row = replay(match, "--tag", "shot-604").stdout.decode().splitlines()[-1]
    assert re.fullmatch(r" +605 +604 +601 +#1 +#2 +MISS by [\d.]+ +shot-604", row)


@pytest.mark.parametrize(
    ("start", "tick"), [(32900, 1000 / 60), (-1, 1 / 3), (1e-5, 1e-5 / 3), (1.7e18, 2**24)]
)
def test_a_time_as_it_is_printed_names_its_frame_and_its_shots(tmp_path, start, tick):
    times = [start + tick * n for n in range(6)]
    with wire.Server("--record", tmp_path) as server, server.session() as game:
        game.run({"open": {"world": "w"}})
        for time in times:
            game.run({"step": {"time": time}}, {"check_shot": {}})
    [file] = files(tmp_path)
    printed = [row.split()[1] for row in replay(file, "--shots").stdout.decode().splitlines()[2:]]
    assert len(printed) == len(times)
    for index, time in enumerate(printed):
        assert numbers(file, "--from", time, "--to", time) == [index + 1]
        scene = wire.schema().Request.FromString(replay(file, "--at", time, "--binary").stdout)
        assert scene.commands[-1].step.time == times[index]


@pytest.mark.parametrize("first", [5583, -70])
@pytest.mark.parametrize("own_block", [False, True])
def test_a_shot_before_the_first_frame_has_the_time_of_that_frame(tmp_path, first, own_block):
    with wire.Server("--record", tmp_path) as server, server.session() as game:
        game.run({"open": {"world": "w"}}, {"check_shot": {}})
        if own_block:
            wait_until(lambda: files(tmp_path) and report(*files(tmp_path), "--shots"))
        game.run({"step": {"time": first}}, {"check_shot": {}}, {"step": {"time": first + 9}})
    [file] = files(tmp_path)
    [summary] = report(file)
    assert (summary["first_time"], summary["last_time"]) == (first, first + 9)
    shots = report(file, "--from", first, "--to", first)
    assert [(x["time"], x["before_first_frame"]) for x in shots] == [(first, True), (first, False)]
    assert f"runs from time {first} to" in replay(file, "--at", first - 1, status=1).stderr.decode()
    replay(file, "--at", first)
    assert b"before the first frame" in replay(file, "--shot", 1).stdout
    assert report(file, "--verify")[0]["same"] == 2


def test_a_shot_that_names_nobody_is_found_by_the_bodies_that_it_left_and_met(tmp_path):
    with wire.Server("--record", tmp_path) as server, server.session() as game:
        Duel(game).play()
        game.run({"check_shot": {"from_body": 2, "end": {"x": -50}}})
    assert numbers(*files(tmp_path), "--shooter", 2, "--target", 1) == [2]


def test_a_shot_is_shown_and_drawn_as_it_was_judged(match, tmp_path):
    shown = replay(match, "--shot", 605, "--draw", tmp_path / "a.svg").stdout.decode()
    assert re.search("shot 605, .* shot-604.*ann #1.*bob #2.*MISS by", shown, re.S)
    assert "MISS" in (tmp_path / "a.svg").read_text()
    replay(match, "--shot", 1, "--draw", tmp_path / "a.png", "--width", 300)
    assert (tmp_path / "a.png").read_bytes()[16:24] == (300 << 32 | 200).to_bytes(8, "big")


@pytest.mark.parametrize(
    ("number", "focus"), [(1, (998, 0)), (2, (1000, 4.8))], ids=["hit", "miss"]
)
def test_a_picture_zooms_in_on_where_the_shot_hit_or_came_nearest(tmp_path, number, focus):
    body = {"id": 1, "parts": [{"circle": {"radius": 2}}], "pose": {"x": 1000}}
    shots = [
        {"check_shot": {"target": 1, "start": {"y": y}, "end": {"x": 4000, "y": y}}}
        for y in (0, 4.8)
    ]
    # Unzoomed, the view is the shot's length and a quarter of that on each side.
    view = {"x": focus[0] - 15, "y": focus[1] - 10, "width": 30, "height": 20}
    with wire.Server("--record", tmp_path) as server, server.session() as game:
        game.run({"open": {"world": "w"}}, {"put_bodies": {"bodies": [body]}}, {"step": {}}, *shots)
        wanted = game.run(shots[number - 1], {"draw": {"view": view}})[1].picture.data
    replay(*files(tmp_path), "--shot", number, "--draw", tmp_path / "a.png", "--zoom", 200)
    assert (tmp_path / "a.png").read_bytes() == wanted


@pytest.mark.parametrize(("asked", "newest"), [(0, 0), (258, 258), (599.5, 600), (899, 899)])
def test_a_moment_is_a_scene_with_its_history(match, session, asked, newest):
    session.run(*json.loads(replay(match, "--at", asked).stdout)["commands"])
    oldest = max(newest - 7, 0)
    info, then = session.run({"describe": {}}, {"get_bodies": {"at": {"time": oldest}}})
    assert (info.info.world.oldest_time, info.info.world.newest_time) == (oldest, newest)
    assert then.bodies.bodies[1].pose.y == Duel.height(oldest)
    binary = wire.schema().Request.FromString(replay(match, "--at", asked, "--binary").stdout)
    assert binary.commands[-1].step.time == newest


def test_a_verdict_that_differs_in_one_bit_is_found(match, tmp_path):
    found = blocks(match)
    block = next(b for b in found[9:] if b.head.shots >= 5)
    entries = block.entries()
    shots = [entry.shot for entry in entries.entries if entry.HasField("shot")]
    index = next(i for i, shot in enumerate(shots) if shot.miss_distance)
    shots[index].miss_distance *= 1 + 2**-52
    block.set_entries(entries)
    forged, number = written(tmp_path / "forged", *found), block.head.shots_before + index + 1
    [verified] = report(forged, "--verify", status=1)
    assert (verified["same"], verified["different"]) == (899, [number])
    assert b"another answer" in replay(forged, "--shot", number, status=1).stderr


def test_a_file_that_is_cut_gives_its_whole_blocks_and_says_where_it_ends(match, tmp_path):
    found, data = blocks(match), match.read_bytes()
    for size in [
        found[5].end,
        found[5].end + 3,
        *random.Random(1).sample(range(999, len(data)), 6),
    ]:
        cut = written(tmp_path / "cut", data[:size])
        last = [block for block in found if block.end <= size][-1]
        [summary] = report(cut)
        assert summary["shots"] == last.head.shots_before + last.head.shots
        assert f"after time {last.head.last_time:g}" in summary["ending"]
        assert (f"byte {last.end}," in summary["ending"]) == (size > last.end)
        run = replay(cut, "--verify", "--json")
        assert json.loads(run.stdout)["same"] == summary["shots"]
        assert summary["ending"] in run.stderr.decode()


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]


DAMAGE = {
    "a bit of a head": lambda data, block: flipped(data, block.start + 24),
    "a bit of the entries": lambda data, block: flipped(data, block.end - 30),
    "zeros": lambda data, block: data[: block.start + 9] + bytes(99) + data[block.start + 108 :],
    "bytes lost": lambda data, block: data[: block.end - 50] + data[block.end - 10 :],
    "bytes added": lambda data, block: data[: block.end - 9] + bytes(40000) + data[block.end - 9 :],
    "the block lost": lambda data, block: data[: block.start] + data[block.end :],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_what_follows_damage_is_listed_and_from_the_next_whole_frame_judged(
    match, tmp_path, damage
):
    found = blocks(match)
    block = next(b for b in found if b.head.shots >= 5 and b.head.first_time > 40)
    key = next(b.head for b in found if b.head.kind == KEY)
    lost = range(block.head.shots_before + 1, block.head.shots_before + block.head.shots + 1)
    hurt = written(tmp_path / "hurt", DAMAGE[damage](match.read_bytes(), block))
    assert numbers(hurt, "--shots") == [n for n in range(1, 901) if n not in lost]
    [gap] = report(hurt)[0]["gaps"]
    assert (gap["frames"], gap["shots"]) == (block.head.frames, block.head.shots)
    assert gap["from"] <= block.head.first_time
    assert gap["to"] == key.first_time
    # Each shot looks three frames back.
    resumed = key.shots_before + 4
    [verified] = report(hurt, "--verify")
    assert (verified["not_judged"], verified["different"]) == (resumed - lost.stop, [])
    replay(hurt, "--shot", resumed)
    assert b"damage took" in replay(hurt, "--shot", resumed - 1, status=1).stderr
    assert b"in a gap" in replay(hurt, "--shot", lost[0], status=1).stderr
    assert b"in a gap" in replay(hurt, "--at", key.first_time - 1, status=1).stderr
    replay(hurt, "--at", key.first_time)


def test_a_damaged_whole_frame_loses_no_shot_and_no_time(match, tmp_path):
    key = next(block for block in blocks(match) if block.head.kind == KEY)
    data = bytearray(match.read_bytes())
    data[key.end - 1] ^= 1
    hurt = written(tmp_path / "hurt", data)
    shot, time = key.head.shots_before + 80, key.head.last_time + 80
    assert report(hurt, "--shot", shot)[0]["shot"] == report(match, "--shot", shot)[0]["shot"]
    assert replay(hurt, "--at", time).stdout == replay(match, "--at", time).stdout
    assert report(hurt)[0] | {"file": ""} == report(match)[0] | {"file": ""}


def test_a_whole_frame_with_a_damaged_head_leaves_times_that_cannot_be_played(match, tmp_path):
    key, later, *_ = (block for block in blocks(match) if block.head.kind == KEY)
    hurt = written(tmp_path / "hurt", flipped(match.read_bytes(), key.start + 24))
    span = f"{key.head.last_time:g} to {later.head.last_time:g}"
    assert f"{span}, which is all there but cannot be played" in replay(hurt).stdout.decode()
    replay(hurt, "--at", later.head.last_time - 1, status=1)


def test_a_file_that_has_lost_its_beginning_still_opens(match, tmp_path):
    tail = written(tmp_path / "tail", match.read_bytes()[50:])
    [summary] = report(tail)
    assert (summary["world"], summary["shots"]) == ("duel", 900)
    assert "damaged from byte 0" in summary["gaps"][0]["cause"]
    replay(tail, "--shot", 900)


def test_a_recording_of_the_first_version_opens():
    [summary] = report(RELEASED)
    assert (summary["world"], summary["frames"], summary["shots"]) == ("first", 300, 8)
    assert [line["verdict"] for line in report(RELEASED, "--shots")] == [
        *["BLOCKED", "HIT", "MISS", "ABSENT", "HIT", "OUT_OF_HISTORY", "BAD_ORIGIN", "HIT"]
    ]
    assert report(RELEASED, "--verify")[0]["same"] == 8
    assert numbers(RELEASED, "--tag", "through the crater") == [2]
    replay(RELEASED, "--shot", 8)


def test_a_later_version_is_refused_by_its_number(match, tmp_path):
    first = blocks(match)[0]
    first.head.version = 2
    assert b"version 2" in replay(written(tmp_path / "new", first), status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--shot", 901], 1, "has no shot 901; it has 900"),
        (["--at", 900], 1, "runs from time 0 to 899"),
        (["--at", -1], 1, "runs from time 0 to 899"),
        (["--at", "1,5"], 2, "--at needs a number"),
        (["--shooter", "ann"], 2, "--shooter needs a whole number"),
        (["--verify", "--tag", "x"], 2, "give one of"),
        (["--draw", "a.png"], 2, "--draw goes with --shot"),
        (["--shot", 1, "--zoom", 2], 2, "--zoom needs --draw"),
        (["--shot", 1, "--draw", "a.rec"], 2, "ends in .png"),
        (["--from", 2, "--to", 1], 2, "later than"),
        ([__file__], 2, "test_replay.py is no recording"),
        ([wire.ROOT], 2, "is a folder"),
        ([wire.ROOT / "nothing"], 2, "No such file"),
    ],
)
def test_a_wrong_call_is_explained(match, arguments, status, words):
    assert words in replay(match, *arguments, status=status).stderr.decode()


@pytest.fixture(scope="module")
def inspected(match):
    command = [wire.COLLIDE, "replay", match, "--inspect", "--shot", "605"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as tool:
        try:
            root = re.search(r"(http://127.0.0.1:\d+/)#shot=605", tool.stdout.readline())[1]
            yield lambda path: urllib.request.urlopen(root + path).read()
        finally:
            tool.terminate()
    assert tool.returncode == 0


def test_inspect_serves_the_page_the_summary_and_the_shots(inspected):
    assert b"<html" in inspected("")
    assert json.loads(inspected("v1/recording"))["frames"] == 900
    page = json.loads(inspected("v1/recording/shots?first=604&to=604&shooter=1"))
    assert [(shot["number"], shot["verdict"]) for shot in page["shots"]] == [
        (604, "HIT"),
        (605, "MISS"),
    ]
    for path, status in {"scene?shot=999": 404, "scene": 400, "shots?from=x": 400}.items():
        with pytest.raises(urllib.error.HTTPError, match=str(status)):
            inspected(f"v1/recording/{path}")


def test_a_long_list_of_shots_comes_in_pages_and_only_with_a_token(tmp_path):
    with wire.Server("--record", tmp_path) as server, server.session() as game:
        game.run({"open": {"world": "w"}})
        game.socket.sendall(
            wire.frame(wire.request({"check_shot": {}}).SerializeToString() * 10003)
        )
        game.receive_bytes()
    (tmp_path / "token").write_text("a-token-for-the-recording")
    flags = ["--inspect", *files(tmp_path), "--read-token-file", tmp_path / "token"]
    with wire.Server(*flags, http=True) as server:

        def page(first, token="a-token-for-the-recording"):
            url = f"http://{server.http}/v1/recording/shots?first={first}"
            asked = urllib.request.Request(url, headers={"Authorization": f"Bearer {token}"})
            found = json.load(urllib.request.urlopen(asked))
            return len(found["shots"]), found["next"]

        assert [page(1), page(10001)] == [(10000, 10001), (3, 0)]
        with pytest.raises(urllib.error.HTTPError, match="40[13]"):
            page(1, token="another")


def test_inspect_serves_a_shot_as_a_scene_that_ends_with_it(inspected, session):
    session.socket.sendall(wire.frame(inspected("v1/recording/scene?shot=605")))
    shot = session.receive().results[-1].shot
    assert (shot.verdict, shot.time) == (wire.schema().VERDICT_MISS, 601)


@pytest.mark.parametrize("time", [-5, 0, 32, 33, 256, 257, 500.5, 899, 1000])
def test_inspect_serves_the_frames_on_both_sides_of_any_time(inspected, time):
    scene = wire.schema().Request.FromString(inspected(f"v1/recording/scene?time={time}"))
    times = [int(command.step.time) for command in scene.commands if command.HasField("step")]
    near = min(max(int(time), 0), 899)
    assert times == list(range(times[0], times[-1] + 1))
    assert times[0] <= max(near - 1, 0)
    assert times[-1] >= min(near + 1, 899)
