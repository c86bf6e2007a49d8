"""Seeded random matches, which mix what the written cases show one at a time."""

import os
import random

COUNT = int(os.environ.get("COLLIDE_ROUNDS", 6))
TICKS = 16
IDS = range(1, 9)
SHAPES = (1, 2)
LAYERS = "abc"
CUTS = ("before", "within", "midway", "after", "after", "reply")


class Match:
    """Every body is a mask, so that any may be edited. All are near enough to meet."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.live = set()

    def point(self):
        return {"x": self.random.randrange(-12, 12), "y": self.random.randrange(-12, 12)}

    def mask(self):
        rows = ["#" * self.random.randrange(6, 10)] * self.random.randrange(6, 10)
        return [{"mask": {"text": {"rows": rows}}}]

    def put_shape(self, id):
        return {"put_shapes": {"shapes": [{"id": id, "parts": self.mask()}]}}

    def put(self, id):
        shapes = [{"shape": self.random.choice(SHAPES)}, {"parts": self.mask()}]
        shapes += [{"keep_shape": True}] * (id in self.live)
        self.live.add(id)
        body = {"id": id, "pose": self.point(), "layer": self.random.choice(LAYERS)}
        return {"put_bodies": {"bodies": [body | self.random.choice(shapes)]}}

    def change(self, id):
        if id not in self.live or self.random.random() < 0.3:
            return self.put(id)
        if self.random.random() < 0.3:
            self.live.remove(id)
            return {"remove_bodies": {"ids": [id]}}
        point = self.point()
        poses = {"ids": [id], "x": [point["x"]], "y": [point["y"]]}
        extra = self.random.choice([{}, {"shape": [self.random.choice(SHAPES)]}, {"angle": [0]}])
        return {"set_poses": poses | extra}

    def action(self, id):
        if self.random.random() < 0.5:
            move = {"probe": {"body": id}, "delta": self.point(), "apply": True}
            return {"move": move | {"filter": {"ignore": list(IDS)}}}
        brush = {"parts": [{"circle": {"radius": 3}}], "from_body": id, "pose": {"x": 4, "y": 4}}
        return {"edit_mask": {"body": id, "brush": brush, "fill": self.random.random() < 0.3}}

    def tick(self, time, will_be_cut):
        """One that will be cut is a single round trip in every library."""
        commands, busy = [], set()
        for id in self.random.choices(IDS, k=self.random.randrange(8)):
            draw = self.random.random()
            if draw < 0.35 and id in self.live:
                commands.append(self.action(id))
                busy.add(id)
            elif draw < 0.45:
                commands.append({"get_bodies": {}})
            elif draw < 0.5 and not will_be_cut:
                commands.append(self.put_shape(self.random.choice(SHAPES)))
            elif not (will_be_cut and id in busy):
                commands.append(self.change(id))
        return [*commands, {"step": {"time": time, "contacts": {}}}]

    def steps(self, is_copy):
        start = [{"set_layers": {"names": list(LAYERS)}}]
        start += [*map(self.put_shape, SHAPES), *map(self.put, IDS[:5])]
        if is_copy:
            yield {"level": "level", "holds": start}
            yield {"open": {"world": "match", "copy_of": "level"}}
        else:
            yield {"open": {"world": "match"}}
            yield {"run": start}
        for time in range(TICKS):
            draw = self.random.random()
            if draw < 0.4:
                yield {"cut": self.random.choice(CUTS), "at": "step"}
                yield {"run": self.tick(time, True), "fails": "UNAVAILABLE"}
            else:
                yield {"run": self.tick(time, False)}
            if draw < 0.05 or draw > 0.95:
                yield {"restart": True}
            yield {"recover": True}
            if self.random.random() < 0.5:
                yield {"audit": True}
        yield from [{"restart": True}, {"recover": True}, {"audit": True}]


def cases():
    for seed in range(COUNT):
        yield f"match/{seed}", {"steps": list(Match(seed).steps(is_copy=seed % 2))}, {}
