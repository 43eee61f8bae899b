"""Takes text out of a thread's logs, and leaves the tombstone that keeps it out of their copies."""

import os
from collections.abc import Callable
from typing import NamedTuple

from threadline.events import redactions
from threadline.events.event import LINE_LIMIT, VERSION, encode
from threadline.events.log import Log
from threadline.events.schema import Draft, Event
from threadline.features.privacy.unwanted import Unwanted, rewritten
from threadline.store import logs, writer
from threadline.store.roots import Root
from threadline.system import clock, files, ids
from threadline.text.errors import ThreadlineError
from threadline.threads import replay

_LARGEST_LOG = 256 << 20
_ATTEMPTS = 5


class RewritePlan(NamedTuple):
    signature: logs.Signature
    tombstone: list[Draft]
    rewrites: dict[str, bytes]  # by the log's name
    changed: list[Event]  # the events that lose text, as they will be


def plan(root: Root, thread_id: str, unwanted: Unwanted, turns_until: str = "") -> RewritePlan:
    """What `take_out` would do just now. It also mends the copies of earlier redactions that came back."""
    folder = root.folder_of(thread_id)
    signature = logs.signature(folder)
    read = logs.read_all(folder, signature, partly=True)
    if unread := next((log for log in read if not log.readable), None):
        raise ThreadlineError(
            f"{folder}/{unread.name} {unread.damage[0]['problem']}; nothing was changed", "threadline doctor"
        )
    earlier, run = [cut for log in read for cut in log.cuts], ids.event_id()
    heal = redactions.healer(earlier)
    found = (redactions.cut_for(heal(event), unwanted.spans, run) for log in read for event in log.events)
    new = list({encode(cut): cut for cut in found if cut}.values())
    if turns_until:
        new.append(redactions.cut_of_turns(turns_until, run))
    heal = _keeping_ids(redactions.healer(earlier + new), read)
    changed = {clean["id"]: clean for log in read for event in log.events if (clean := heal(event)) is not event}
    tombstone = [{"v": VERSION, "ts": clock.now(), "type": "redact", **cut} for cut in new]
    if any(len(encode(line)) > LINE_LIMIT for line in (*tombstone, *changed.values())):
        raise ThreadlineError("that text is in one entry too many times; nothing was changed", "give more of the text")
    rewrites = {log.name: data for log in read if (data := _rewrite(folder, log, heal, unwanted)) is not None}
    return RewritePlan(signature, tombstone, rewrites, list(changed.values()))


def take_out(root: Root, thread_id: str, unwanted: Unwanted, turns_until: str = "") -> RewritePlan:
    """Rewrite the logs, with writers kept waiting. The tombstone goes first, so a kill leaves the text hidden.

    With `turns_until`, all that was said up to that time goes too.
    """
    folder = root.folder_of(thread_id)
    with writer.thread_lock(root, thread_id):
        for _ in range(_ATTEMPTS):
            todo = plan(root, thread_id, unwanted, turns_until)
            if todo.tombstone:
                lines = b"".join(map(encode, todo.tombstone))
                files.replace(f"{folder}/redacted-{ids.random_text(8)}.jsonl", lines, durable=True)
            if all(_replace(folder, log, todo.rewrites[log[0]]) for log in todo.signature if log[0] in todo.rewrites):
                return todo
    raise ThreadlineError(
        f"another program keeps changing the logs in {folder}", "pause the sync tool, and run this again"
    )


def _replace(folder: str, log: logs.FileSignature, data: bytes) -> bool:
    """False when a sync tool, which takes no lock, has changed the log since it was read."""
    if unchanged := log in logs.signature(folder):
        files.replace(os.path.realpath(f"{folder}/{log[0]}"), data, durable=True)
    return unchanged


def _keeping_ids(heal: Callable[[Event], Event], read: list[Log]) -> Callable[[Event], Event]:
    """Replay tells events with one id apart by their content, which is about to change."""
    known = {event["id"] for event in replay.history(read)}

    def apply_redactions(event: Event) -> Event:
        if (clean := heal(event)) is event:
            return event
        return clean | {"id": own} if (own := replay.own_id(event)) in known else clean

    return apply_redactions


def _rewrite(folder: str, log: Log, heal: Callable[[Event], Event], unwanted: Unwanted) -> bytes | None:
    if not os.path.isfile(path := f"{folder}/{log.name}"):
        return None
    if os.path.getsize(path) > _LARGEST_LOG:
        raise ThreadlineError(
            f"{path} is too large to rewrite; nothing was changed", "move it away, and run this again"
        )
    if (data := rewritten(before := files.read(path), heal, unwanted)) == before:
        return None
    # The one place where a log is rewritten, so it is read back before it is trusted.
    kept = {event["id"] for event in Log(log.name).read([data], len(data)).events}
    if not {heal(event)["id"] for event in log.events} <= kept:
        raise ThreadlineError(f"{path} cannot be rewritten safely; nothing was changed", f"$EDITOR {path}")
    return data
