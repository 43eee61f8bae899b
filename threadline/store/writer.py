"""Appends to this machine's log of a thread."""

import os
from contextlib import suppress
from typing import cast

from threadline.events.event import LINE_LIMIT, UNSCRUBBED, VERSION, Draft, Event, encode, events_in
from threadline.store import logs
from threadline.store.logs import FileSignature
from threadline.store.roots import Root
from threadline.system import clock, files, ids
from threadline.system.locks import Lock
from threadline.text import times
from threadline.text.errors import ThreadlineError, UsageError

_MARK_SIZE = 256


def thread_lock(root: Root, thread_id: str) -> Lock:
    """The lock that a thread's writers on this machine take turns with."""
    root.folder_of(thread_id)  # raises for an id that would lead out of the locks' folder
    return Lock(root.local("locks", thread_id))


def is_as_left(root: Root, thread_id: str, log: FileSignature) -> bool:
    """True if the log is exactly as this machine's last append left it. Such a log has only ever grown."""
    try:
        return files.read(root.local("locks", thread_id), _MARK_SIZE) == _mark(log)
    except OSError:
        return False


def _mark(log: FileSignature) -> bytes:
    """A log's signature as a writer notes it in the lock file, to know later whether anything else has touched it."""
    return os.fsencode("{}/{}/{}/{}/{}/".format(*log)).ljust(_MARK_SIZE)


def stamped(drafts: list[Draft], latest: str) -> list[Event]:
    """Complete the drafts as events: add an id, a time and the host, and remove secrets.

    They sort after the position `latest`, even if the clock is behind it. A draft with its own `ts` is history and
    sorts by that, unless it has `order: True`.
    """
    now = clock.now()
    position = now if now > latest else times.shifted(latest, 0.001)
    events = []
    for draft in [part for given in drafts for part in events_in(given, now)]:
        event = {"v": VERSION, "id": ids.event_id(), "ts": now, "type": draft["type"]}
        event |= {"by": None, "session": None, "host": ids.host()} | without_secrets(draft)[0]
        if "ts" not in draft or draft.get("order") is True:
            event["order"] = None if event["ts"] == position else position
        events.append({key: value for key, value in event.items() if value is not None})
    return cast("list[Event]", events)


def without_secrets(draft: Draft) -> tuple[Draft, int]:
    """The draft with every text scrubbed, but for the fields declared exempt, and how many secrets it had."""
    secrets = 0

    def clean(value: object) -> object:
        nonlocal secrets
        if isinstance(value, list | tuple):
            return [clean(item) for item in value]
        if not isinstance(value, str):
            return value
        from threadline.text.secrets import scrub  # most heartbeats hold no text

        text, count = scrub(value)
        secrets += count
        return text

    # The reason for a `detach` is one of the client's own fixed words, and the scrubber is slow to import.
    exempt = UNSCRUBBED | {"reason"} if draft.get("type") == "detach" else UNSCRUBBED
    return {name: value if name in exempt else clean(value) for name, value in draft.items()}, secrets


def append(root: Root, thread_id: str, lock: Lock, events: list[Event]) -> None:
    """Write the events in one go and make them durable. The caller holds the thread's lock."""
    lines = [encode(event) for event in events]
    if (longest := max(map(len, lines))) > LINE_LIMIT:
        raise UsageError(f"the entry is {longest:,} bytes as a log line, and the limit is 1 MiB", "shorten it")
    folder, data = root.folder_of(thread_id), b"".join(lines)
    try:
        writer = ids.writer_id()
        mark = os.pread(lock.descriptor, _MARK_SIZE, 0)
        last_log = os.fsdecode(mark.partition(b"/")[0])
        has_written_here = last_log.startswith(writer)
        if has_written_here and _extend_log(folder, last_log, mark, lock, data):
            return
        new_log = f"{writer}.jsonl"
        if has_written_here or os.path.lexists(f"{folder}/{new_log}"):
            new_log = f"{writer}-{ids.random_text(6)}.jsonl"
        _begin_log(folder, new_log, lock, data)
    except OSError as error:
        raise ThreadlineError(f"nothing was written to {folder}: {error.strerror}", "threadline doctor") from None


def _extend_log(folder: str, name: str, mark: bytes, lock: Lock, data: bytes) -> bool:
    """Append to this writer's log. False if something has changed it since: a restore, a checkout, a torn write."""
    try:
        descriptor = os.open(f"{folder}/{name}", os.O_WRONLY | os.O_APPEND | os.O_NONBLOCK | os.O_NOFOLLOW)
    except OSError:
        return False
    try:
        before = os.fstat(descriptor)
        # The change time, which is last, is not compared: setting an extended attribute moves it too.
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


def _begin_log(folder: str, name: str, lock: Lock, data: bytes) -> None:
    """Start a new log with this data. It appears whole, so that a kill cannot leave an empty thread."""
    try:
        files.replace(f"{folder}/{name}", data, durable=True, in_new_folder=False)
    except OSError:
        files.remove(f"{folder}/{name}")
        files.remove_if_empty(folder)
        raise
    _leave_mark(lock, logs.file_signature(name, os.stat(f"{folder}/{name}")))


def _leave_mark(lock: Lock, log: FileSignature) -> None:
    """Note in the lock file how this writer has left its log."""
    with suppress(OSError):  # the events are safe; the next write starts a new file
        os.pwrite(lock.descriptor, _mark(log), 0)
