"""Every body's position and angle, in columns, so that thousands can be set at once."""

import array


class Poses:
    """A body has a slot, which is its index in each column."""

    __slots__ = ("x", "y", "angle", "_free")

    def __init__(self) -> None:
        self.x, self.y, self.angle = (array.array("d") for _ in range(3))
        self._free: list[int] = []

    def add(self, x: float, y: float, angle: float) -> int:
        if not self._free:
            self._free.append(len(self.x))
            for column in (self.x, self.y, self.angle):
                column.append(0)
        slot = self._free.pop()
        self.x[slot], self.y[slot], self.angle[slot] = x, y, angle
        return slot

    def remove(self, slot: int) -> tuple[float, float, float]:
        self._free.append(slot)
        return self.x[slot], self.y[slot], self.angle[slot]
