"""A quick run of the benchmark: every row runs, and the answers agree. No time is judged."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.wire import BUILD


def bench(*flags):
    return subprocess.run([BUILD / "bin" / "bench", *flags], capture_output=True, text=True)


@pytest.fixture(scope="module")
def quick():
    run = bench("--quick", "--json")
    assert run.returncode == 0, run.stderr
    return run


def test_every_benchmark_gives_rows_in_the_table_and_the_json(quick):
    benchmarks = set(bench("--help").stdout.split("benchmarks:")[1].split())
    names = [row["name"] for row in json.loads(quick.stdout)["rows"]]
    missing = benchmarks - {name.split("/")[0] for name in names}
    assert missing <= {"workers", "walker"}, "which need two cores, and npm"
    assert all(f"\n{name} " in quick.stderr for name in names)


def test_only_runs_what_it_names():
    rows = json.loads(bench("--quick", "--json", "--only", "level").stdout)["rows"]
    assert [(row["name"], row["at_least"]) for row in rows] == [("level", 2.5)]
    wrong = bench("--only", "levle")
    assert wrong.returncode == 2
    assert "levle" in wrong.stderr


def test_the_chart_shows_each_row_with_its_ratio(quick):
    script = Path(__file__).with_name("chart.py")
    svg = subprocess.check_output([sys.executable, script, "-"], input=quick.stdout.encode())
    texts = list(ElementTree.fromstring(svg).itertext())
    rows = [
        row
        for row in json.loads(quick.stdout)["rows"]
        if "fastest peer" in row["result"]["label"] and "local" not in row["name"]
    ]
    assert rows
    words = [text for text in texts if text.strip()]
    for row in rows:
        shown = float(words[words.index(row["name"]) + 1])
        assert shown == pytest.approx(row["result"]["value"], abs=0.06)
