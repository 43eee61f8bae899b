"""Vector arithmetic without numpy: a row of small numbers is packed into one integer, so that `+` adds whole rows."""

from __future__ import annotations

import sys

_WIDTH = 4  # bytes to a lane; sums must stay under 2**32


def packed(row: bytes | bytearray) -> int:
    wide = bytearray(len(row) * _WIDTH)
    wide[::_WIDTH] = row
    return int.from_bytes(wide, "little")


def unpacked(lanes: int, count: int) -> list[int]:
    row = memoryview(lanes.to_bytes(count * _WIDTH, sys.byteorder)).cast("I").tolist()
    return row if sys.byteorder == "little" else row[::-1]


def byte_of_each(lanes: int, count: int, place: int) -> bytes:
    """Each lane's byte at that place, 0 being the lowest: a division of the whole row by 256**place."""
    return lanes.to_bytes(count * _WIDTH, "little")[place::_WIDTH]
