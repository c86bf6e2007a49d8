"""Whatever becomes of the disk, the match goes on, and what is lost is told of."""

import contextlib
import os
import re
import resource
import subprocess

import pytest
from support import wire
from support.load import ballast, metric, wait_until
from support.recording import END, Duel, blocks, files, replay, report


def gaps(server, cause):
    return metric(server, f'collide_record_gaps_total{{cause="{cause}"}}')


def play_until(duel, condition, ticks=1):
    wait_until(lambda: duel.play(ticks) and condition())


def shots_in(folder):
    return {line["tag"] for line in report(*files(folder), "--shots")} if files(folder) else set()


def play_until_recorded(duel, folder):
    before = {f"shot-{time}" for time in range(duel.time)}
    play_until(duel, lambda: shots_in(folder) - before)


def assert_all_is_accounted_for(paths, duel, cause):
    summaries = report(*paths)
    found = [gap for summary in summaries for gap in summary["gaps"]]
    assert {gap["cause"] for gap in found} == {cause}
    assert sum(x["shots"] for x in summaries + found) == duel.time
    assert sum(x["same"] for x in report(*paths, "--verify")) == sum(x["shots"] for x in summaries)
    assert summaries[-1]["last_time"] == duel.time - 1


def test_a_full_disk_makes_a_gap_until_there_is_room_again(tmp_path):
    with wire.Server("--record", tmp_path, http=True) as server, server.session() as game:
        duel = Duel(game, crowd=100)
        duel.play(40)
        wait_until(lambda: len(shots_in(tmp_path)) == 40)
        # The next block is cut short by the kernel. The log, which is smaller, still has room.
        size = files(tmp_path)[0].stat().st_size
        limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size + 100, limits[1]))
        play_until(duel, lambda: gaps(server, "disk_full"))
        assert files(tmp_path)[0].stat().st_size == size
        wait_until(lambda: re.search("recording has a gap.*duel.*the disk was full", server.log()))
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
        play_until_recorded(duel, tmp_path)
        assert gaps(server, "disk_full") == 1
    assert len(files(tmp_path)) == 1
    assert_all_is_accounted_for(files(tmp_path), duel, "the disk was full")


@pytest.mark.parametrize("returns", [True, False], ids=["and put back", "and made anew"])
def test_a_folder_that_is_taken_away_makes_a_gap(tmp_path, returns):
    folder, away = tmp_path / "folder", tmp_path / "away"
    with wire.Server("--record", folder, http=True) as server, server.session() as game:
        duel = Duel(game)
        play_until_recorded(duel, folder)
        folder.rename(away)
        play_until(duel, lambda: gaps(server, "disk_error"))
        assert not folder.exists()
        away.rename(folder) if returns else folder.mkdir()
        play_until_recorded(duel, folder)
    paths = files(away) + files(folder)
    assert len(paths) == (1 if returns else 2)
    assert_all_is_accounted_for(paths, duel, "the file could not be written")


class Stall:
    """Puts a pipe in a file's place, which the server waits to open as for a disk that hangs."""

    def __init__(self, path):
        self.path, self.aside = path, path.with_name("aside")
        os.link(path, self.aside)
        os.mkfifo(path.with_name("pipe"))
        path.with_name("pipe").rename(path)

    def end(self):
        reader = os.open(self.path, os.O_RDONLY | os.O_NONBLOCK)
        self.aside.rename(self.path)
        return os.fdopen(reader)


def test_a_disk_that_hangs_holds_up_no_tick_and_takes_bounded_memory(tmp_path):
    flags = ["--record", tmp_path, "--max-memory-bytes", "40MiB"]
    share = (40 << 20) // 20 // 4
    with wire.Server(*flags, http=True) as server, server.session() as game:
        duel = Duel(game, crowd=1000)
        play_until_recorded(duel, tmp_path)
        before = metric(server, "collide_memory_bytes") - metric(
            server, "collide_memory_worlds_bytes"
        )
        stall = Stall(files(tmp_path)[0])
        play_until(duel, lambda: gaps(server, "backlog"), ticks=5)
        play_until(duel, lambda: metric(server, "collide_record_memory_bytes") > share / 2, ticks=5)
        duel.play(30)
        assert metric(server, "collide_record_memory_bytes") <= share
        after = metric(server, "collide_memory_bytes") - metric(
            server, "collide_memory_worlds_bytes"
        )
        assert after - before > share / 4
        with stall.end():
            play_until_recorded(duel, tmp_path)
        wait_until(lambda: metric(server, "collide_record_memory_bytes") < share / 8)
    [summary] = report(*files(tmp_path))
    assert summary["shots"] + sum(gap["shots"] for gap in summary["gaps"]) == duel.time
    assert report(*files(tmp_path), "--verify")[0]["same"] == summary["shots"]


def test_tenants_that_fill_the_memory_cost_a_match_none_of_its_recording(tmp_path):
    flags = ["--record", tmp_path, "--max-memory-bytes", "16MiB", "--max-stall-seconds", 600]
    with wire.Server(*flags, http=True) as server, contextlib.ExitStack() as stack:
        game, *tenants = (stack.enter_context(server.session()) for _ in range(5))
        duel = Duel(game, crowd=50)

        def play_and_find_all():
            duel.play(10)
            wait_until(lambda: len(shots_in(tmp_path)) == duel.time)

        play_and_find_all()
        for number, tenant in enumerate(tenants):
            tenant.run({"open": {"world": f"tenant-{number}"}}, {"step": {}})
        for id in range(1, 250):
            for tenant in tenants:
                tenant.call(ballast(id, 16), {"step": {}})
        # Requests that are half sent take the rest, up to the last line of docs/limits.md.
        while metric(server, "collide_memory_bytes") < 0.955 * 0.9 * (16 << 20):
            stack.enter_context(server.session()).socket.sendall(wire.frame(bytes(20000))[:-1])
        play_and_find_all()
        assert not re.search("recording has a gap.*duel", server.log())
    assert report(*files(tmp_path, "duel"))[0]["gaps"] == []


def test_a_world_too_large_for_the_recorders_memory_does_not_blame_the_disk(tmp_path):
    flags = ["--record", tmp_path, "--max-memory-bytes", "16MiB"]
    with wire.Server(*flags, http=True) as server, server.session() as game:
        game.run({"open": {"world": "w"}}, {"step": {}}, ballast(1, 1024))
        game.run({"step": {}})
        assert (gaps(server, "memory"), gaps(server, "backlog")) == (1, 0)
    [gap] = report(*files(tmp_path))[0]["gaps"]
    assert (gap["frames"], gap["cause"]) == (1, "--max-memory-bytes left no memory to record it")


def test_a_disk_that_hangs_does_not_keep_the_server_from_stopping(tmp_path):
    flags = ["--record", tmp_path, "--max-stall-seconds", 1]
    with wire.Server(*flags) as server, server.session() as game:
        duel = Duel(game)
        play_until_recorded(duel, tmp_path)
        Stall(files(tmp_path)[0])
        duel.play()
        server.process.terminate()
        assert server.process.wait(30) == 0
        assert "recordings left unfinished" in server.log()


def test_an_idle_world_is_written_unasked_and_so_outlasts_a_kill(tmp_path):
    with wire.Server("--record", tmp_path) as server:
        with server.session() as game:
            Duel(game).play(20)
            wait_until(lambda: len(shots_in(tmp_path)) == 20)
            server.kill()
        server.start()
        with server.session() as game:
            Duel(game).play(5)
    killed, finished = report(*files(tmp_path))
    assert (killed["frames"], finished["frames"], finished["ending"]) == (20, 5, "")
    assert "breaks off after time 19" in killed["ending"]
    assert [each["same"] for each in report(*files(tmp_path), "--verify")] == [20, 5]


BOUND = 512 << 10


def size_of(paths):
    return sum(path.stat().st_size for path in paths)


def play_a_match(server, world):
    with server.session() as game:
        Duel(game, world, crowd=200).play(15)
        game.run({"drop": {}})


def test_the_oldest_finished_recordings_go_first_and_nothing_else_does(tmp_path):
    with wire.Server("--record", tmp_path) as server:
        play_a_match(server, "earlier")
    [earlier] = files(tmp_path)
    spared = {"dispute.rec": earlier.read_bytes(), "20000101T000000.000Z-notes.rec": b"text" * 99}
    for name, data in spared.items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "20000101T000000.000Z-link.rec").symlink_to("dispute.rec")
    flags = ["--record", tmp_path, "--max-record-bytes", BOUND]
    with wire.Server(*flags) as server, server.session() as game:
        Duel(game, "live").play()
        for number in range(30):
            play_a_match(server, f"match-{number}")
    kept = files(tmp_path, "match-*")
    assert 10 < len(kept) < 30
    assert [x["world"] for x in report(*kept)] == [f"match-{n}" for n in range(30 - len(kept), 30)]
    assert BOUND * 0.9 < size_of(kept + files(tmp_path, "live")) <= BOUND
    assert not earlier.exists()
    assert report(*files(tmp_path, "live"))[0]["gaps"] == []
    assert {name: (tmp_path / name).read_bytes() for name in spared} == spared
    assert files(tmp_path, "link")


def test_a_world_past_its_share_loses_its_own_oldest_and_nobody_elses(tmp_path):
    with wire.Server("--record", tmp_path, "--max-record-bytes", BOUND, http=True) as server:
        play_a_match(server, "quiet")
        for _ in range(12):
            play_a_match(server, "busy")
        with server.session() as game:
            duel = Duel(game, "endless", history_frames=4, crowd=50)
            play_until(duel, lambda: re.search("recording deleted.*endless", server.log()), ticks=9)
        assert metric(server, "collide_record_deleted_total") > 9
    assert report(*files(tmp_path, "quiet"))[0]["shots"] == 15
    for world in ("busy", "endless"):
        assert 0 < size_of(files(tmp_path, world)) <= BOUND / 8
    parts = files(tmp_path, "endless")
    assert all(blocks(part)[-1].head.kind == END for part in parts)
    assert report(*parts)[0]["first_time"] > 0
    assert all(x["not_judged"] == 0 for x in report(*parts, "--verify"))


def test_a_search_says_which_files_of_a_match_it_lacks(tmp_path):
    folder = tmp_path / "folder"
    flags = ["--record", folder, "--max-record-bytes", BOUND]
    with wire.Server(*flags) as server, server.session() as game:

        def has_three_files():
            # A second name keeps each from being deleted.
            for path in files(folder):
                with contextlib.suppress(FileExistsError, FileNotFoundError):
                    os.link(path, tmp_path / path.name)
            return len(files(tmp_path, "duel")) >= 3

        play_until(Duel(game, history_frames=4, crowd=20), has_three_files)
        Duel(game, "other").play()
    has_three_files()
    first, second, *later = files(tmp_path, "duel")
    one, two = report(first, second)
    assert (one["earlier_files"], one["goes_on"], two["earlier_files"]) == (0, True, 1)
    assert two["earlier_time"] == one["last_time"]
    end = f"time {one['last_time']:g}"
    assert re.search(f"continues +1 earlier file, .* {end}", replay(second).stdout.decode())
    assert b"goes on in another file" in replay(first).stdout
    assert replay(*later, second, first, "--tag", "shot-0").stderr == b""
    run = replay(*files(tmp_path, "other"), second, *later, "--tag", "shot-1")
    assert run.stdout == b"no such shots\n"
    [warning] = run.stderr.decode().splitlines()
    assert f"shots up to {end} may be missing: {second} continues" in warning
    assert f"shots from {end} on may be missing" in replay(first, "--shots").stderr.decode()


def test_a_world_that_cannot_fit_its_share_is_reported(tmp_path):
    flags = ["--record", tmp_path, "--max-record-bytes", "40KiB"]
    with wire.Server(*flags, http=True) as server, server.session() as game:
        play_until(Duel(game, crowd=3000), lambda: gaps(server, "limit"))
    [summary] = report(*files(tmp_path))
    assert summary["frames"] == 0
    assert "--max-record-bytes" in summary["gaps"][0]["cause"]


def test_no_name_leads_out_of_the_folder(tmp_path):
    names = [".", "..", "-rf", "x" * 128]
    with wire.Server("--record", tmp_path / "in") as server, server.session() as game:
        for name in ("../out", "a/b", "/out"):
            assert game.call({"open": {"world": name}}).results[0].error.field == "open.world"
        for name in names:
            Duel(game, name).play()
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
    assert len(list((tmp_path / "in").iterdir())) == len(names)
    assert [summary["world"] for summary in report(*files(tmp_path / "in"))] == names


@pytest.mark.parametrize("flag", ["--record", "--inspect"])
def test_a_server_that_cannot_do_as_it_is_told_does_not_start(tmp_path, flag):
    (tmp_path / "file").write_text("text")
    flags = ["--listen", f"unix:{tmp_path}/socket", "--http", "off", flag, tmp_path / "file"]
    run = subprocess.run([wire.COLLIDED, *flags], capture_output=True, text=True, timeout=30)
    assert run.returncode == 1
    assert re.search("Not a directory|is no recording", run.stderr)
