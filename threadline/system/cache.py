"""Files of plain data that prove themselves: one that is missing, damaged, edited or out of date reads as None."""

import contextlib
import marshal
import zlib
from typing import Any

from threadline.system import files

_LARGEST = 256 << 20


def _checksum(tag: str, body: bytes | memoryview) -> bytes:
    return zlib.crc32(body, zlib.crc32(f"{marshal.version} {tag}".encode(errors="replace"))).to_bytes(4)


def load(path: str, tag: str) -> Any:
    """What `save` stored under the same tag."""
    try:
        data = files.read_at_most(path, _LARGEST)
    except OSError:
        return None
    body = memoryview(data)[4:]
    return marshal.loads(body) if body and data[:4] == _checksum(tag, body) else None


def store(path: str, tag: str, value: Any) -> None:
    body = marshal.dumps(value)
    files.replace(path, _checksum(tag, body) + body)


def save(path: str, tag: str, value: Any) -> None:
    """Store it if the disk allows: reading must work on a full or read-only one."""
    with contextlib.suppress(OSError):
        store(path, tag, value)
