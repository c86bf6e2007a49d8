"""Times pygame's mask tests, less the cost of calling them from Python.

usage: pygame_masks.py SIDE CELLS PAIRS

CELLS holds square masks, a byte a cell. PAIRS holds four 32-bit numbers for each test: two masks,
and the second one's offset. Each line of input names a method of Mask; the answer is the seconds
that it took for all the pairs, and the sum of each result times its place, counted from 1.
"""

import array
import os
import sys
import time
from pathlib import Path

os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
import pygame  # noqa: E402


def read_masks(side, cells):
    masks = []
    for start in range(0, len(cells), side * side):
        pixels = bytearray(4 * side * side)
        pixels[3::4] = cells[start : start + side * side]
        image = pygame.image.frombuffer(pixels, (side, side), "RGBA")
        masks.append(pygame.mask.from_surface(image, 0))
    return masks


def seconds_for(calls):
    start = time.process_time()
    for method, other, offset in calls:
        method(other, offset)
    return time.process_time() - start


def prepare(name, pairs):
    """The calls, their check, and as many calls on one cell that hit and miss as they do."""
    calls = [(getattr(a, name), b, offset) for a, b, offset in pairs]
    results = [method(other, offset) for method, other, offset in calls]
    results = [result if type(result) is int else result is not None for result in results]
    cell = pygame.mask.Mask((1, 1), fill=True)
    idle = [(getattr(cell, name), cell, (int(not result), 0)) for result in results]
    return calls, idle, sum(place * result for place, result in enumerate(results, 1))


def main():
    masks = read_masks(int(sys.argv[1]), Path(sys.argv[2]).read_bytes())
    numbers = iter(array.array("i", Path(sys.argv[3]).read_bytes()))
    pairs = [(masks[a], masks[b], (x, y)) for a, b, x, y in zip(*[numbers] * 4, strict=True)]
    tests = {name: prepare(name, pairs) for name in ("overlap", "overlap_area")}
    for line in sys.stdin:
        calls, idle, check = tests[line.strip()]
        print(seconds_for(calls) - seconds_for(idle), check, flush=True)


if __name__ == "__main__":
    main()
