"""Where Codex keeps its rollouts, and how it names them.

A thread begins in `rollout-TIME-THREAD.jsonl`. Each revert starts a new file, `rollout-TIME-THREAD_ROLLOUT.jsonl`, in
the folder of that day. A file that has long been idle is compressed, and gains `.zst`.
"""

import os
import time
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from threadline.system import files, paths
from threadline.text import times

_ID_LENGTH = 36


def all_rollouts() -> list[str]:
    tops = (os.path.join(paths.client_home("codex"), name) for name in ("sessions", "archived_sessions"))
    listed = (f"{folder}/{name}" for top in tops for folder, _, names in os.walk(top) for name in names)
    return sorted(path for path in listed if path.endswith((".jsonl", ".jsonl.zst")))


def thread_id(path: str) -> str:
    return _stem(path).partition("_")[0][-_ID_LENGTH:]


def rollout_id(path: str) -> str:
    return _stem(path)[-_ID_LENGTH:]


def follows_a_revert(path: str) -> bool:
    return rollout_id(path) != thread_id(path)


def of_the_same_thread(path: str) -> list[str]:
    """The thread's files, in no order. Only the days that can hold one are listed, so old history costs nothing."""
    last_written = time.strftime("%Y/%m/%d", time.gmtime(files.modified(path) - times.DAY))
    own = [path, *_in_folder(os.path.dirname(path), thread_id(path))]
    for day, folder in _days():
        has_the_first = not all(map(follows_a_revert, own))
        if has_the_first and day < last_written:
            break
        own += _in_folder(folder, thread_id(path))
    if all(map(follows_a_revert, own)):
        own += _in_folder(os.path.join(paths.client_home("codex"), "archived_sessions"), thread_id(path))
    return without_copies(own)


def rollouts_since_that_of(path: str) -> list[str]:
    """Those that are not compressed, from the day on which this one's thread began."""
    first_folder = min(map(os.path.dirname, of_the_same_thread(path)), default=path)
    rollouts = []
    for day, folder in _days():
        rollouts += [f"{folder}/{name}" for name in sorted(files.names_in(folder)) if name.endswith(".jsonl")]
        if first_folder.endswith(day):
            break
    return rollouts


def without_copies(rollouts: Iterable[str]) -> list[str]:
    """Of one rollout's files, the plain one before the compressed, and then the longest."""
    ranked = sorted(filter(os.path.isfile, rollouts), key=lambda path: (path.endswith("l"), os.path.getsize(path)))
    return list({rollout_id(path): path for path in ranked}.values())


def open_rollout(path: str, most: int | None = None) -> BinaryIO:
    """Its plain text. Of a compressed one, `most` bytes are enough."""
    file = open(files.open_regular(path), "rb", buffering=1 << 18)  # noqa: SIM115
    if not path.endswith(".zst"):
        return file
    with file:
        return _decompressed(file, path, most)


def _decompressed(file: BinaryIO, path: str, most: int | None) -> BinaryIO:
    import tempfile

    from threadline.text.libraries import optional

    zstandard = optional("zstandard")
    if zstandard is None:
        raise OSError(0, "it is compressed, and the package zstandard is not installed", path)
    plain = tempfile.TemporaryFile()  # noqa: SIM115
    reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
    try:
        while (most is None or plain.tell() < most) and (chunk := reader.read(1 << 18)):
            plain.write(chunk)
    except zstandard.ZstdError as error:
        plain.close()
        raise OSError(0, str(error), path) from None
    plain.seek(0)
    return plain


def _stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".zst").removesuffix(".jsonl")


def _in_folder(folder: str, thread: str) -> list[str]:
    names = [name for name in files.names_in(folder) if thread in name and name.endswith((".jsonl", ".jsonl.zst"))]
    return [f"{folder}/{name}" for name in names if thread_id(name) == thread]


def _days() -> Iterator[tuple[str, str]]:
    """Each day that has sessions, as `2026/08/01`, with its folder. The latest comes first."""
    top = os.path.join(paths.client_home("codex"), "sessions")
    for year in sorted(files.names_in(top), reverse=True):
        for month in sorted(files.names_in(f"{top}/{year}"), reverse=True):
            for day in sorted(files.names_in(f"{top}/{year}/{month}"), reverse=True):
                yield f"{year}/{month}/{day}", f"{top}/{year}/{month}/{day}"
