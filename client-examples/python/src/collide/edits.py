"""Edits to masks: what one changed, and what a world remembers of them all."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from collide.geometry import Part
from collide.v1 import collide_pb2 as pb


@dataclass(frozen=True, slots=True)
class Patch:
    """A block of a mask's cells, from cell (x, y) on.

    `data` has its rows padded to whole bytes, high bit first, as numpy.packbits(axis=1) gives them.
    """

    x: int
    y: int
    width: int
    height: int
    data: bytes = field(repr=False)

    def rows(self) -> list[str]:
        """Its cells as text, in which '#' is solid."""
        size = (self.width + 7) // 8
        digits = "".join(f"{byte:08b}" for byte in self.data).translate({48: ".", 49: "#"})
        return [digits[8 * size * j : 8 * size * j + self.width] for j in range(self.height)]

    def encode(self) -> pb.Patch:
        bits = pb.Bits(width=self.width, height=self.height, data=self.data)
        return pb.Patch(x=self.x, y=self.y, bits=bits)

    @classmethod
    def decode(cls, message: pb.Patch) -> "Patch":
        bits = message.bits
        return cls(message.x, message.y, bits.width, bits.height, bits.data)


@dataclass(slots=True)
class Edited:
    """False if no cell changed."""

    cells: int
    patch: Patch | None  # the least block that holds them, as it is now
    tiles: list[Patch]  # the blocks of 64 by 64 cells that hold them

    def __bool__(self) -> bool:
        return self.cells > 0

    @classmethod
    def decode(cls, message: pb.Edited) -> "Edited":
        patch = Patch.decode(message.patch) if message.HasField("patch") else None
        return cls(message.cells, patch, list(map(Patch.decode, message.tiles)))


class EditedParts(tuple[Part, ...]):
    """A body's parts as they were given, with the newest cells of each tile that has changed since.

    So it takes no more memory than the masks do, however many edits there were.
    """

    def __init__(self, parts: Iterable[Part]) -> None:
        self.base: object = None  # the body's shape before the first edit
        self._tiles: dict[tuple[int, int, int], Patch] = {}

    def add(self, part: int, edited: pb.Edited) -> None:
        for tile in edited.tiles:
            self._tiles[part, tile.x, tile.y] = Patch.decode(tile)

    def commands(self, body: int) -> Iterator[pb.Command]:
        """What makes the edits again, to a body that has been put afresh."""
        patches = [(part, patch) for (part, _, _), patch in self._tiles.items()]
        # Even if the edits cancel out, the body must leave a shared shape: so one cell does change.
        first_part, first = patches[0]
        other = Patch(first.x, first.y, 1, 1, bytes([~first.data[0] & 0x80]))
        for part, patch in [(first_part, other), *patches]:
            yield pb.Command(edit_mask=pb.EditMask(body=body, part=part, patch=patch.encode()))
