"""Random changes to a small world, of every kind that a difference must carry."""

PUBLIC, SECRET = ["wall", "door"], ["foe"]


def point(dice):
    return {"x": dice.uniform(0, 120), "y": dice.uniform(0, 120)}


def parts(dice):
    size = dice.uniform(2, 20)
    rows = ["#" * dice.randrange(60, 90) for _ in range(70)]
    mask = {"mask": {"text": {"rows": ["#" * 90, *rows]}, "smooth": dice.random() < 0.5}}
    return [
        dice.choice([{"circle": {"radius": size}}, {"rect": {"width": size, "height": 3}}, mask])
    ]


def pose(dice):
    rare = {"angle": dice.uniform(-3, 3), "flip_x": True, "flip_y": True, "scale": 1.5}
    return point(dice) | {key: value for key, value in rare.items() if dice.random() < 0.2}


def crater(dice, body):
    brush = {"parts": [{"circle": {"radius": dice.uniform(1, 15)}}], "from_body": body}
    brush["pose"] = {"x": dice.uniform(0, 80), "y": dice.uniform(0, 60)}
    return {"edit_mask": {"body": body, "brush": brush, "fill": dice.random() < 0.3}}


def change(dice, ids, layers, shapes):
    """Any change to one of those bodies or shapes. Some cannot be made, and fail."""
    id, shape = dice.choice(ids), dice.choice(shapes)
    rare = {"fixed": True, "group": 2, "label": "x", "one_way": {"y": -1}}
    body = {"id": id, "layer": dice.choice(layers), "pose": pose(dice)}
    body |= {key: value for key, value in rare.items() if dice.random() < 0.25}
    # A Move lists the sensors of every layer, and so would show a secret one.
    body["sensor"] = body["layer"] in PUBLIC and dice.random() < 0.25
    moved = {"ids": [id], **{axis: [value] for axis, value in point(dice).items()}}
    return dice.choice(
        [
            *[{"put_bodies": {"bodies": [body | {"shape": dice.randint(1, 4)}]}}] * 2,
            {"put_bodies": {"bodies": [body | {"parts": parts(dice)}]}},
            {"put_bodies": {"bodies": [body | {"keep_shape": True}]}},
            {"remove_bodies": {"ids": [id]}},
            {"put_shapes": {"shapes": [{"id": shape, "parts": parts(dice)}]}},
            {"remove_shapes": {"ids": [shape]}},
            {"set_poses": moved},
            {"set_poses": moved | {"teleported": [id]}},
            {"set_poses": {"ids": [id], "angle": [dice.random()], "flip_x": [dice.random() < 0.5]}},
            {"set_poses": {"ids": [id], "shape": [shape]}},
            *[crater(dice, id)] * 4,
        ]
    )


def rules(dice):
    a, b = (dice.choice([*PUBLIC, *SECRET, f"new{dice.randrange(9)}"]) for _ in range(2))
    settings = {"history_frames": dice.randint(3, 12), "tolerance": dice.choice([1e-6, 0.5])}
    matrix = {dice.choice(["only", "never"]): [{"a": a, "b": b}]}
    return dice.choice([{"configure": settings}, {"set_layers": matrix}])


def start(dice):
    shapes = [{"id": id, "parts": parts(dice)} for id in range(1, 5)]
    return [{"set_layers": {"names": PUBLIC + SECRET}}, {"put_shapes": {"shapes": shapes}}]
