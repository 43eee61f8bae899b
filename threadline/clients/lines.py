"""A transcript file's lines, in bounded memory: forwards from a position, and backwards to a record."""

import os
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from threadline.system import files

LINE_LIMIT = 16 << 20
_PROOF = 256  # this many bytes before a position prove that it is still the same file
_LOOKS_BACK = (8 << 10, 256 << 10, 8 << 20)


def whole_lines(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Each whole line, with the position after it. One over the limit comes empty; half a line waits."""
    position, overlong = file.tell(), False
    while line := file.readline(1 << 20 if overlong else LINE_LIMIT):
        position += len(line)
        if line[-1] == 10:
            yield b"" if overlong else line, position
            overlong = False
        elif len(line) == LINE_LIMIT or overlong:
            overlong = True
        else:
            return
        del line


def line_at(file: BinaryIO, position: int) -> bytes:
    file.seek(position)
    return file.readline(LINE_LIMIT)


def line_ending_at(file: BinaryIO, position: int) -> bytes:
    """Empty when it is too long to be found."""
    for size in _LOOKS_BACK:
        start = max(0, position - size)
        _, line_break, line = os.pread(file.fileno(), max(0, position - start - 1), start).rpartition(b"\n")
        if line_break or not start:
            return line
    return b""


def next_line_start(file: BinaryIO, position: int) -> int:
    """The first position at or after this one where a line begins."""
    if position <= 0:
        return 0
    return position - 1 + len(line_at(file, position - 1))


def line_before(file: BinaryIO, position: int, field: str, value: str) -> tuple[bytes, int]:
    """The last line before `position` that gives the field this value, and where it begins. Empty when none is near."""
    for size in _LOOKS_BACK:
        start = max(0, position - size)
        data = os.pread(file.fileno(), position - start, start)
        for gap in ("", " "):
            if (at := data.rfind(f'"{field}":{gap}"{value}"'.encode(errors="replace"))) >= 0:
                begin = data.rfind(b"\n", 0, at) + 1
                if begin or not start:
                    return data[begin : data.find(b"\n", at) + 1], start + begin
                break
        if not start:
            break
    return b"", 0


def proof(file: BinaryIO, position: int) -> str:
    start = max(0, position - _PROOF)
    return f"{zlib.crc32(os.pread(file.fileno(), position - start, start)):x}"


def proof_in(path: str, position: int) -> str:
    with open(files.open_regular(path), "rb", buffering=0) as file:
        return proof(file, position)
