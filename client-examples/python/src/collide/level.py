"""What a world has from `copy_of`. The server makes the copy, and only its ids come here."""

import array
import bisect
from collections.abc import Callable, Iterable

from collide.body import MAX_COORDINATE
from collide.errors import checked
from collide.geometry import Part, decode_part
from collide.session import Session
from collide.v1 import collide_pb2 as pb

_EVERYWHERE = pb.Overlap(
    probe={"parts": [{"circle": {"radius": MAX_COORDINATE}}]},
    options={"within": MAX_COORDINATE, "pairs_only": True, "packed": True},
    filter={"sensors": True},
)


class Level:
    """A body is fetched when the game first looks at it or changes it, and is held from then on."""

    def __init__(self, session: Session, ask: Callable[[pb.Command], pb.Result]) -> None:
        found, described = session.run([pb.Command(overlap=_EVERYWHERE), pb.Command(describe={})])
        ids: Iterable[int] = found.contacts.packed.b
        world = checked([described])[0].info.world
        if len(found.contacts.packed.b) != world.bodies:  # an empty mask overlaps nothing
            [listed] = checked(session.run([pb.Command(get_bodies={})]))
            ids = (body.id for body in listed.bodies.bodies)
        self.ask = ask
        self.layers = set(world.layers)
        self.shape_count = world.shapes
        self.ids = array.array("I", ids)  # sorted
        self.claimed: set[int] = set()  # held or removed
        self.removed: set[int] = set()
        self.removed_shapes: set[int] = set()
        self._shapes: dict[int, tuple[Part, ...]] = {}

    def __contains__(self, id: int) -> bool:
        index = bisect.bisect_left(self.ids, id)
        return index < len(self.ids) and self.ids[index] == id

    def unclaimed(self, ids: Iterable[int]) -> list[int]:
        return [id for id in ids if id not in self.claimed and id in self]

    def remove(self, id: int) -> None:
        if id in self:
            self.claimed.add(id)
            self.removed.add(id)

    def shape(self, id: int) -> tuple[Part, ...] | None:
        """Only for an id that the game has not given to a shape of its own."""
        if id in self.removed_shapes or not self.shape_count:
            return None
        if id not in self._shapes:
            for shape in self.ask(pb.Command(get_shapes={"ids": [id]})).shapes.shapes:
                self._shapes[id] = tuple(map(decode_part, shape.parts))
        return self._shapes.get(id)
