"""The faults in a thread's logs that a person has seen, and that this machine has stopped warning of."""

import zlib
from typing import Any

from threadline.store.roots import Root
from threadline.system import files


def key(fault: dict[str, Any]) -> str:
    """A checksum that names a fault by its file, its line and its kind, without the part that quotes the log."""
    kind = fault["problem"].rpartition('" is not a status')[2].partition(": ")[0]
    return f"{zlib.crc32(repr((fault['file'], fault['line'], kind)).encode()):08x}"


def keys(root: Root, thread_id: str) -> set[str]:
    """The `key`s of the thread's acknowledged faults."""
    return set(files.read_text(root.local("acknowledged", thread_id), -1).split())


def replace(root: Root, thread_id: str, faults: list[dict[str, Any]]) -> None:
    """Acknowledge exactly these faults of the thread."""
    path = root.local("acknowledged", thread_id)
    if faults:
        files.replace(path, "\n".join(map(key, faults)).encode())
    else:
        files.remove(path)
