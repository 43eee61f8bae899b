"""Reads a thread's log files."""

from __future__ import annotations

import codecs
import errno
import os
from collections.abc import Callable, Iterator
from typing import Any

from threadline.events.log import Log
from threadline.system import clock, files
from threadline.text.errors import ThreadlineError
from threadline.text.strings import shell_word, wide_encoding

# A log's name, inode, size, and its two times. Equal signatures mean equal logs.
FileSignature = tuple[str, int, int, int, int]
Signature = tuple[FileSignature, ...]

PACKED_LOG = b"%s/%d/%d/%d/%d"  # a FileSignature
UNKNOWN_URGENCY = b"1"  # between the finished and the unfinished

_GLANCE = 1500
_SIGNS_OF_AN_END = (b'"closed"', b'"landed"', b'"dead-end"', b'"merged":')
_UNLISTABLE = "."  # stands for the logs of a folder that cannot be listed
_CHUNK = 1 << 20
_BULK = 1 << 20  # from here on, orjson saves more than importing it costs
_TIME_TO_ANSWER = 0.45


class OutOfTime(Exception):
    """A hook must stop reading to answer in time."""


class UnreadableLog(ThreadlineError):
    """A log is there, and this process may not read it."""


# The logs that this process could not read, by path. The front end reports them once it has answered.
passed_over: dict[str, UnreadableLog] = {}


def check_time(seconds_needed: float = _TIME_TO_ANSWER) -> None:
    """Raise OutOfTime when a hook has less time left than this."""
    if clock.time_left() < seconds_needed:
        raise OutOfTime


def file_signature(name: str, status: os.stat_result) -> FileSignature:
    return name, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def signature(folder: str) -> Signature:
    """Identify the logs in a folder without opening them. Empty when it holds none, and so is no thread."""
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return ()
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG:
            return ()
        return ((_UNLISTABLE, 0, 0, 0, 0),)  # reading it reports the cause
    log_names = sorted(filter(_is_a_log, names))
    return tuple(_signature_of_log(folder, name) for name in log_names)


def _is_a_log(name: str) -> bool:
    # "._" files are what macOS leaves beside each file on a foreign disk.
    return name.lower().endswith(".jsonl") and not name.startswith("._")


def _signature_of_log(folder: str, name: str) -> FileSignature:
    try:
        return file_signature(name, os.stat(f"{folder}/{name}"))
    except OSError:
        return name, 0, 0, 0, 0  # reading it reports the cause


def packed(logs: Signature) -> bytes:
    """The signature as the index keeps it."""
    return b"\0".join(PACKED_LOG % (os.fsencode(log[0]), *log[1:]) for log in logs)


def has_only_grown(before: Signature, after: Signature) -> bool:
    """True if there are logs, and none of those from before has been replaced, removed or shortened."""
    sizes = {(name, inode): size for name, inode, size, *_ in after}
    return bool(after) and all(sizes.get((name, inode), -1) >= size for name, inode, size, *_ in before)


def size_of(logs: Signature) -> int:
    """The logs' total size in bytes."""
    return sum(log[2] for log in logs)


def read_all(folder: str, logs: Signature, *, partly: bool = False) -> list[Log]:
    """Parse a thread's logs. One that is unreadable raises UnreadableLog, unless a `partly` read thread will do."""
    loads = bulk_loads() if size_of(logs) >= _BULK else None
    parsed = [read(folder, name, loads=loads) for name, *_ in logs]
    for log in parsed:
        if log.readable:
            continue
        path = os.path.normpath(f"{folder}/{log.name}")
        passed_over[path] = UnreadableLog(f"{path} {log.damage[0]['problem']}", f"ls -ld {shell_word(path)}")
        if not partly:
            raise passed_over[path]
    return parsed


def urgency(folder: str) -> bytes:
    """A sort key from the ends of a thread's logs. It is highest for one that looks unfinished and recent."""
    last_time, last_end = b"", b""
    for end in _ends_of_logs(folder):
        end_time = end.rpartition(b'"ts":')[2][:28].strip(b' "')
        if end_time >= last_time:
            last_time, last_end = end_time, end
    looks_finished = any(sign in last_end for sign in _SIGNS_OF_AN_END)
    return (b"0" if looks_finished else b"2") + last_time


def _ends_of_logs(folder: str) -> Iterator[bytes]:
    """The last bytes of each log in the folder. It makes few system calls, since a hook may ask for thousands."""
    try:
        for name in filter(_is_a_log, os.listdir(folder)):
            descriptor = os.open(f"{folder}/{name}", os.O_RDONLY | os.O_NONBLOCK)
            try:
                size = os.lseek(descriptor, 0, os.SEEK_END)
                yield os.pread(descriptor, _GLANCE, max(0, size - _GLANCE))
            finally:
                os.close(descriptor)
    except OSError:
        return


def read(folder: str, name: str, start: int = 0, loads: Callable[[bytes], Any] | None = None) -> Log:
    """Parse one log from the byte `start` on. A failure to read it is reported in the Log, not raised."""
    log = Log(name)
    try:
        with open(files.open_regular(f"{folder}/{name}"), "rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size - file.seek(start)
            chunks = _as_utf8(file.read, size)
            return log.read(chunks, size, loads) if loads else log.read(chunks, size)
    except OSError as error:
        log.report(0, f"cannot be read: {error.strerror}")
        # A folder or a broken link with a log's name hides no events, so the thread is whole without it.
        hides_events = name == _UNLISTABLE or os.path.isfile(f"{folder}/{name}")
        log.readable = not hides_events
        return log


def _as_utf8(read_bytes: Callable[[int], bytes], size: int) -> Iterator[bytes]:
    """Read `size` bytes in chunks, converting a UTF-16 or UTF-32 file. What is appended meanwhile is left out."""
    chunk = read_bytes(min(size, _CHUNK))
    codec = wide_encoding(chunk)
    decoder = codecs.getincrementaldecoder(codec)("replace") if codec else None
    while chunk:
        yield decoder.decode(chunk).encode() if decoder else chunk
        size -= len(chunk)
        if not size:
            return
        check_time()
        chunk = read_bytes(min(size, _CHUNK))


def bulk_loads() -> Callable[[bytes], Any] | None:
    """orjson's faster parser, for large logs. None for the plugin, which runs on Python alone."""
    from threadline.text.libraries import optional

    return orjson.loads if (orjson := optional("orjson")) else None
