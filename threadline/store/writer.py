"""Appends to this machine's log of a thread."""

import os
from contextlib import suppress
from typing import cast

from threadline.events.event import LINE_LIMIT, UNSCRUBBED, VERSION, Draft, Event, encode
from threadline.store import logs
from threadline.store.logs import FileSignature
from threadline.store.roots import Root
from threadline.system import clock, files, ids
from threadline.system.locks import Lock
from threadline.text import times
from threadline.text.errors import ThreadlineError, UsageError

_MARK_SIZE = 256


def thread_lock(root: Root, thread_id: str) -> Lock:
    root.folder_of(thread_id)
    return Lock(root.local("locks", thread_id))


def is_as_left(root: Root, thread_id: str, log: FileSignature) -> bool:
    """Whether only this writer has ever touched that log, which then has only grown."""
    try:
        return files.read(root.local("locks", thread_id), _MARK_SIZE) == _mark(log)
    except OSError:
        return False


def _mark(log: FileSignature) -> bytes:
    """What the lock file holds: the log as its writer last left it."""
    return os.fsencode("{}/{}/{}/{}/{}/".format(*log)).ljust(_MARK_SIZE)


def stamped(drafts: list[Draft], latest: str) -> list[Event]:
    """The drafts as whole events, with no secret in them, that sort after `latest`.

    A draft with its own `ts` is history and keeps its place, unless it asks for one with `order: True`.
    """
    now = clock.now()
    position = now if now > latest else times.shifted(latest, 0.001)
    whole = []
    for draft in drafts:
        event = {"v": VERSION, "id": ids.event_id(), "ts": now, "type": draft["type"]}
        event |= {"by": None, "session": None, "host": ids.host()} | without_secrets(draft)[0]
        if "ts" not in draft or draft.get("order") is True:
            event["order"] = None if event["ts"] == position else position
        whole.append({key: value for key, value in event.items() if value is not None})
    return cast("list[Event]", whole)


def without_secrets(draft: Draft) -> tuple[Draft, int]:
    """The draft with every text scrubbed, but for the fields declared exempt, and how many secrets it had."""
    found = 0

    def clean(value: object) -> object:
        nonlocal found
        if not isinstance(value, str):
            return [*map(clean, value)] if isinstance(value, list | tuple) else value
        from threadline.text.secrets import scrub  # most heartbeats hold no text

        text, count = scrub(value)
        found += count
        return text

    return {name: value if name in UNSCRUBBED else clean(value) for name, value in draft.items()}, found


def append(root: Root, thread_id: str, lock: Lock, whole: list[Event]) -> None:
    """Write the events in one go and make them durable. The caller holds the thread's lock."""
    lines = [encode(event) for event in whole]
    if (longest := max(map(len, lines))) > LINE_LIMIT:
        raise UsageError(f"the entry is {longest:,} bytes as a log line, and the limit is 1 MiB", "shorten it")
    folder, data = root.folder_of(thread_id), b"".join(lines)
    try:
        writer, mark = ids.writer_id(), os.pread(lock.descriptor, _MARK_SIZE, 0)
        name = os.fsdecode(mark.partition(b"/")[0])
        if not (name.startswith(writer) and _extend(folder, name, mark, lock, data)):
            was_used = name.startswith(writer) or os.path.lexists(f"{folder}/{writer}.jsonl")
            _begin(folder, f"{writer}-{ids.random_text(6)}.jsonl" if was_used else f"{writer}.jsonl", lock, data)
    except OSError as error:
        raise ThreadlineError(f"nothing was written to {folder}: {error.strerror}", "threadline doctor") from None


def _extend(folder: str, name: str, mark: bytes, lock: Lock, data: bytes) -> bool:
    """False for a log that changed since this writer left it (a restore, a checkout, a torn write)."""
    try:
        descriptor = os.open(f"{folder}/{name}", os.O_WRONLY | os.O_APPEND | os.O_NONBLOCK | os.O_NOFOLLOW)
    except OSError:
        return False
    try:
        before = os.fstat(descriptor)
        # But for its change time, which an extended attribute moves too.
        if _mark(logs.file_signature(name, before)).split(b"/")[:4] != mark.split(b"/")[:4]:
            return False
        try:
            files.write_all(descriptor, data)
            files.flush(descriptor)
        except OSError:
            os.ftruncate(descriptor, before.st_size)  # a write that reports failure leaves no part of itself
            raise
        finally:
            after = os.fstat(descriptor)
            _leave_mark(lock, logs.file_signature(name, after))
        return after.st_nlink > 0  # a sync tool takes no lock, and may have put another file in its place
    finally:
        os.close(descriptor)


def _begin(folder: str, name: str, lock: Lock, data: bytes) -> None:
    """A log appears whole, so that a kill cannot leave an empty thread."""
    try:
        files.replace(f"{folder}/{name}", data, durable=True, in_new_folder=False)
    except OSError:
        files.remove(f"{folder}/{name}")
        files.remove_if_empty(folder)
        raise
    _leave_mark(lock, logs.file_signature(name, os.stat(f"{folder}/{name}")))


def _leave_mark(lock: Lock, log: FileSignature) -> None:
    with suppress(OSError):  # the events are safe; the next write starts a new file
        os.pwrite(lock.descriptor, _mark(log), 0)
