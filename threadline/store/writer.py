"""Appends to this machine's log of a thread."""

from __future__ import annotations

import os

from threadline.model import events, times
from threadline.model.errors import Failure, WrongCall
from threadline.model.log import LINE_LIMIT
from threadline.store import logs
from threadline.system import clock, files, ids
from threadline.system.locks import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.model.events import Event
    from threadline.store.logs import FileSignature
    from threadline.store.roots import Root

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


def stamped(drafts: list[Event], latest: str) -> list[Event]:
    """The drafts as whole events, with no secret in them, that sort after `latest`.

    A draft with its own `ts` is history and keeps its place, unless it asks for one with `order: True`.
    """
    now = clock.now()
    position = now if now > latest else times.shifted(latest, 0.001)
    whole = []
    for draft in drafts:
        event = {"v": events.VERSION, "id": ids.event_id(), "ts": now, "type": draft["type"]}
        event |= {"by": None, "session": None, "host": ids.host()} | _without_secrets(draft)
        if "ts" not in draft or draft.get("order") is True:
            event["order"] = None if event["ts"] == position else position
        whole.append({key: value for key, value in event.items() if value is not None})
    return whole


def _without_secrets(draft: Event) -> Event:
    if not (prose := [key for key in draft if key in events.PROSE_FIELDS and isinstance(draft[key], str)]):
        return draft
    from threadline.model.secrets import scrub

    return draft | {key: scrub(draft[key])[0] for key in prose}


def append(root: Root, thread_id: str, lock: Lock, whole: list[Event]) -> None:
    """Write the events in one go and make them durable. The caller holds the thread's lock."""
    lines = [events.encode(event) for event in whole]
    if (longest := max(map(len, lines))) > LINE_LIMIT:
        raise WrongCall(f"the entry is {longest:,} bytes as a log line, and the limit is 1 MiB", "shorten it")
    folder = root.folder_of(thread_id)
    try:
        name, descriptor, is_new = _open_own_log(folder, lock)
        try:
            _write(descriptor, b"".join(lines), f"{folder}/{name}" if is_new else None)
        finally:
            _leave_mark(lock, logs.file_signature(name, os.fstat(descriptor)))
            os.close(descriptor)
    except OSError as error:
        raise Failure(f"nothing was written to {folder}: {error.strerror}", "threadline doctor") from None


def _open_own_log(folder: str, lock: Lock) -> tuple[str, int, bool]:
    """A log that changed since this writer left it (a restore, a checkout, a torn write) is never appended to."""
    writer, mark = ids.writer_id(), os.pread(lock.descriptor, _MARK_SIZE, 0)
    name = os.fsdecode(mark.partition(b"/")[0])
    if name.startswith(writer):
        try:
            descriptor = os.open(f"{folder}/{name}", os.O_WRONLY | os.O_APPEND | os.O_NONBLOCK | os.O_NOFOLLOW)
        except OSError:
            pass
        else:
            if _mark(logs.file_signature(name, os.fstat(descriptor))) == mark:
                return name, descriptor, False
            os.close(descriptor)
    was_used = name.startswith(writer) or os.path.lexists(f"{folder}/{writer}.jsonl")
    name = f"{writer}-{ids.random_text(6)}.jsonl" if was_used else f"{writer}.jsonl"
    return name, os.open(f"{folder}/{name}", os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_EXCL, 0o600), True


def _write(descriptor: int, data: bytes, new_file: str | None) -> None:
    size = os.fstat(descriptor).st_size
    try:
        files.write_all(descriptor, data)
        os.fsync(descriptor)
        if new_file:
            files.sync_folder(os.path.dirname(new_file))
    except OSError:
        # A write that reports failure leaves no part of itself behind.
        os.ftruncate(descriptor, size)
        if new_file:
            files.remove(new_file)
        raise


def _leave_mark(lock: Lock, log: FileSignature) -> None:
    try:
        os.pwrite(lock.descriptor, _mark(log), 0)
    except OSError:
        pass  # the events are safe; the next write starts a new file
