"""Every body's position and angle, in columns, so that thousands can be set at once."""

import array
import sys
from collections.abc import Sequence
from typing import Any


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


class Crowd:
    """The bodies of a World.set_poses, kept for the next call, which as a rule names the same.

    It compares, stores and gathers numpy arrays whole, and never visits a body.
    """

    def __init__(self, poses: Poses, given: Any, ids: list[int], slots: list[int]) -> None:
        self._numpy = numpy = sys.modules["numpy"]
        self._poses = poses
        self._given = given.copy()
        self.ids = numpy.array(ids, "<u4")
        is_run = slots == list(range(slots[0], slots[0] + len(slots)))
        self._slots = slice(slots[0], slots[-1] + 1) if is_run else numpy.array(slots)

    def is_of(self, given: Any) -> bool:
        if type(given) is not type(self._given):
            return False
        return bool(given == self._given if type(given) is list else self._is_array(given))

    def _is_array(self, given: Any) -> bool:
        return bool(given.dtype == self._given.dtype and given.tobytes() == self._given.tobytes())

    def store(self, name: str, values: Any) -> Any:
        """Returns which of them have changed."""
        column = self._numpy.frombuffer(getattr(self._poses, name))
        changed = column[self._slots] != values
        column[self._slots] = values
        return changed

    def gather(self, names: Sequence[str], chosen: Any) -> dict[str, Any]:
        """The columns of a SetPoses. They are good until a body is added."""
        columns = {"ids": self.ids}
        for name in names:
            columns[name] = self._numpy.frombuffer(getattr(self._poses, name))[self._slots]
        if self._numpy.count_nonzero(chosen) < len(chosen):
            return {name: column[chosen] for name, column in columns.items()}
        return columns
