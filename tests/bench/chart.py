"""Draws the benchmark's JSON as an SVG: how many times as fast as each row's fastest peer it is.

usage: ./run bench --json > results.json; python3 tests/bench/chart.py results.json > chart.svg
"""

import argparse
import json
import math
from html import escape

SERIES = {"served": "#1f6feb", "no wire": "#9cc3ff"}
PEERS = ("Box2D 3", "Box2D 2.4", "Chipmunk")
LEGEND = {"served": "collide, over a socket", "no wire": "collide, without the wire"}
WIDTH, LEFT, RIGHT, TOP, BOTTOM = 760, 130, 50, 84, 50
BAR, GAP = 12, 14
INK, FAINT = "#24292f", "#6e7781"


def speeds_of(results):
    """The name and speeds of each row that has a time for a peer and for each series."""
    for row in results["rows"]:
        times = {figure["label"]: figure["value"] for figure in row["figures"]}
        peer = min((times[name] for name in PEERS if name in times), default=None)
        if peer and times.keys() >= SERIES.keys():
            yield row["name"], {name: peer / times[name] for name in SERIES}


def text(x, y, words, style="", colour=INK):
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{colour}" {style}>{escape(words)}</text>'


def box(x, y, width, height, colour):
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw(results, rows):
    most = math.ceil(max(max(*speeds.values(), 1) for _, speeds in rows))
    scale = (WIDTH - LEFT - RIGHT) / most
    pitch = len(SERIES) * BAR + GAP
    floor = TOP + len(rows) * pitch

    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{floor + BOTTOM}" '
        'font-family="sans-serif" font-size="12">'
    )
    yield box(0, 0, WIDTH, floor + BOTTOM, "white")
    yield text(16, 28, "Speed, as a multiple of the fastest linked peer's", 'font-size="16"')
    x = 16
    for name, colour in SERIES.items():
        label = LEGEND[name]
        yield box(x, 44, BAR, BAR, colour)
        yield text(x + BAR + 6, 54, label)
        x += 7 * len(label) + 30

    for times in sorted({1, *range(0, most + 1, math.ceil(most / 10))}):
        x = LEFT + times * scale
        yield box(x, TOP - 8, 1, floor - TOP + 2, FAINT if times == 1 else "#e6e8eb")
        yield text(x, floor + 10, f"{times}×", 'text-anchor="middle"', FAINT)

    for place, (name, speeds) in enumerate(rows):
        y = TOP + place * pitch
        yield text(LEFT - 10, y + BAR + 4, name, 'text-anchor="end"')
        for series, speed in speeds.items():
            yield box(LEFT, y, speed * scale, BAR - 1, SERIES[series])
            end = LEFT + speed * scale
            yield text(end + 5, y + BAR - 2, f"{speed:.1f}", 'font-size="11"')
            y += BAR
    yield text(16, floor + 36, f"{results['processor']}, one core, one worker", colour=FAINT)
    yield "</svg>"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("results", type=argparse.FileType(), help="a file, or - for the input")
    results = json.load(parser.parse_args().results)
    rows = list(speeds_of(results))
    if not rows:
        parser.error("no row of these results has a time for a peer")
    print(*draw(results, rows), sep="\n")


if __name__ == "__main__":
    main()
