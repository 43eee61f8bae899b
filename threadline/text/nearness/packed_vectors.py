"""Vector arithmetic without numpy: a row of small numbers is packed into one integer, so that `+` adds whole rows."""

import sys

_WIDTH = 4  # bytes to a lane; sums must stay under 2**32
NARROW = 3  # quicker, for results under 2**24 of which only the highest byte is wanted


def packed(row: bytes | bytearray, width: int = _WIDTH) -> int:
    wide = bytearray(len(row) * width)
    wide[::width] = row
    return int.from_bytes(wide, "little")


def unpacked(lanes: int, count: int) -> list[int]:
    row = memoryview(lanes.to_bytes(count * _WIDTH, sys.byteorder)).cast("I").tolist()
    return row if sys.byteorder == "little" else row[::-1]


def highest_bytes(narrow_lanes: int, count: int) -> bytes:
    """Each NARROW lane divided by 2**16."""
    return narrow_lanes.to_bytes(count * NARROW, "little")[NARROW - 1 :: NARROW]
