"""Images of every kind, as the source of a mask. Neither numpy nor pygame is imported here."""

import os
import sys
from pathlib import Path
from typing import Any

from collide.v1 import collide_pb2 as pb

DEFAULT_ALPHA = 127
_DIGITS = b"0" + b"1" * 255


def is_instance(value: object, module: str, *names: str) -> bool:
    """Whoever holds one of a library's objects has already imported the library."""
    loaded = sys.modules.get(module)
    return any(isinstance(value, getattr(loaded, name, ())) for name in names)


def is_pygame_image(value: object) -> bool:
    return is_instance(value, "pygame", "Surface") or is_instance(value, "pygame.mask", "Mask")


def png_data(source: object) -> bytes | None:
    if isinstance(source, str | os.PathLike):
        return Path(source).read_bytes()
    return bytes(source) if isinstance(source, bytes | bytearray | memoryview) else None


def bits_of_pygame(image: Any, alpha_above: int) -> pb.Bits:
    pygame = sys.modules["pygame"]
    is_surface = isinstance(image, pygame.Surface)
    mask = pygame.mask.from_surface(image, alpha_above) if is_surface else image
    width, height = mask.get_size()
    if width == 0 or height == 0:
        return pb.Bits(width=width, height=height)
    # Set cells are drawn white, and the others black.
    digits = pygame.image.tostring(mask.to_surface(), "RGB")[::3].translate(_DIGITS)
    rows = (digits[start : start + width] for start in range(0, len(digits), width))
    data = b"".join((int(row, 2) << -width % 8).to_bytes((width + 7) // 8, "big") for row in rows)
    return pb.Bits(width=width, height=height, data=data)


def bits_of_array(cells: Any, alpha_above: int) -> pb.Bits:
    if cells.ndim == 3 and cells.shape[2] == 4:
        cells = cells[:, :, 3] > alpha_above
    if cells.ndim != 2:
        raise TypeError(f"a mask's array is [row, column] or RGBA, not of shape {cells.shape}")
    height, width = cells.shape
    data = sys.modules["numpy"].packbits(cells != 0, axis=1).tobytes()
    return pb.Bits(width=width, height=height, data=data)
