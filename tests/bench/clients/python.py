"""Times ticks through the Python library. See rows/clients.c for what it reads and answers."""

import itertools
import os
import sys
import time
from pathlib import Path

import numpy

BUILD = Path(os.environ.get("COLLIDE_BUILD", Path(__file__).resolve().parents[3] / "build"))
sys.path.insert(0, str(BUILD / "python"))
sys.dont_write_bytecode = True

import collide  # noqa: E402

BODIES = 1000


def main(address, path):
    frames = itertools.cycle(numpy.fromfile(path).reshape(-1, 2, BODIES))
    ids = list(range(1, BODIES + 1))
    with collide.World(address) as world:
        circle = world.add_shape(collide.Circle(8))
        for id in ids:
            world.add(circle, id=id)
        world.flush()
        for line in sys.stdin:
            contacts = 0
            start = time.perf_counter()
            for x, y in itertools.islice(frames, int(line)):
                world.set_poses(ids, x, y)
                contacts += len(world.step_packed().contacts)
            print(time.perf_counter() - start, contacts, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
