"""The commands that bring a server's world back to what it last accepted."""

from collections.abc import Iterable, Iterator

from collide.body import Body, Shape
from collide.edits import EditedParts
from collide.mirror import Mirror
from collide.outbox import in_groups, removals
from collide.v1 import collide_pb2 as pb


def whole_world(mirror: Mirror, most_bytes: int) -> Iterator[pb.Command]:
    """For a world that is empty, or has just been copied from the mirror's level."""
    level = mirror.level
    yield pb.Command(configure=mirror.settings)
    if level:
        yield from removals(level.removed, most_bytes)
    yield from _layers(mirror)
    shapes = (
        pb.Shape(id=id, parts=[part.encode() for part in parts])
        for id, parts in mirror.shapes.items()
    )
    for group in in_groups(shapes, most_bytes):
        yield pb.Command(put_shapes={"shapes": group})
    changed = [
        body for body in mirror.bodies.values() if body._accepted and not body._is_as_copied()
    ]
    yield from _put(changed, most_bytes, {body.id for body in changed if _has_copied_shape(body)})
    if level and level.removed_shapes:
        yield pb.Command(remove_shapes={"ids": level.removed_shapes - mirror.shapes.keys()})


def some_bodies(mirror: Mirror, ids: set[int], most_bytes: int) -> Iterator[pb.Command]:
    """For a world in which unanswered commands may have put or edited these."""
    held = (mirror.bodies.get(id) for id in sorted(ids))
    accepted = [body for body in held if body and body._accepted]
    yield from removals(ids - {body.id for body in accepted}, most_bytes)
    yield from _put(accepted, most_bytes, set())


def _layers(mirror: Mirror) -> Iterator[pb.Command]:
    if mirror.level and mirror.matrix is None:
        # SetLayers would replace the level's matrix, so a body that comes and goes names each.
        spare = next(id for id in range(1, 1 << 32) if id not in mirror.level)
        for name in (name for name in mirror.layers if name not in mirror.level.layers):
            body = pb.Body(id=spare, layer=name, parts=[{"circle": {"radius": 1}}])
            yield pb.Command(put_bodies={"bodies": [body]})
            yield pb.Command(remove_bodies={"ids": [spare]})
    else:
        matrix = mirror.matrix or pb.SetLayers()
        names = list(mirror.layers)
        yield pb.Command(set_layers=pb.SetLayers(names=names, only=matrix.only, never=matrix.never))


def _has_copied_shape(body: Body) -> bool:
    """Whether a new copy of the level gives it its shape, but for the edits."""
    mirror, origin = body._mirror, body._origin
    if not (origin and body._accepted and mirror.level):
        return False
    shape = body._accepted.shape
    base = shape.base if isinstance(shape, EditedParts) else shape
    return base is origin.traits.shape and not (
        isinstance(base, Shape)
        and (base.id in mirror.shapes or base.id in mirror.level.removed_shapes)
    )


def _put(bodies: Iterable[Body], most_bytes: int, keep_shape: set[int]) -> Iterator[pb.Command]:
    pairs = [(body, body._accepted) for body in bodies if body._accepted]
    messages = (body._encode(traits, keep_shape=body.id in keep_shape) for body, traits in pairs)
    for group in in_groups(messages, most_bytes):
        yield pb.Command(put_bodies={"bodies": group})
    for body, traits in pairs:
        if isinstance(traits.shape, EditedParts):
            yield from traits.shape.commands(body.id)
