"""What the store already holds of each session. The logs say so, not a cache: any run can follow any other."""

from collections import defaultdict
from dataclasses import dataclass, field

from threadline.clients import cursors
from threadline.events.event import digest, position
from threadline.events.log import Log
from threadline.events.schema import Fields
from threadline.store import backfilled, logs
from threadline.store.roots import Root
from threadline.store.tombstones import Tombstones
from threadline.system import files
from threadline.text.errors import ThreadlineError
from threadline.threads import replay

SOURCE = "backfill"


@dataclass
class Part:
    """A range of a transcript's bytes that is in a thread."""

    root: Root
    thread: str
    start: int
    end: int
    time: str
    bookmark: str


@dataclass(eq=False)
class Stay:
    """A session's time on one thread."""

    root: Root
    thread: str
    last: str = ""
    left: bool = False  # for other work
    is_old: bool = False  # an earlier release captured it, and it has not been read again


@dataclass
class Held:
    since: str = ""  # its earliest event
    hooked: bool = False
    parts: list[Part] = field(default_factory=list)
    stays: list[Stay] = field(default_factory=list)


class Known:
    def __init__(self, roots: list[Root], *, with_stays: bool = False) -> None:
        self._with_stays = with_stays
        self.sessions: dict[str, Held] = {}
        self.pairs: dict[Root, set[tuple[str, str]]] = defaultdict(set)  # sessions and their threads
        hidden: set[str] = set()
        for root in roots:
            root.require()  # what it holds cannot be told, and might be added again elsewhere
            tombstones = Tombstones(root)
            for thread_id in files.names_in(root.threads):
                self._read_thread(root, thread_id)
                if tombstones.hide(thread_id):
                    hidden |= {backfilled.mark(*pair) for pair in self.pairs[root] if pair[1] == thread_id}
        present = {backfilled.mark(*pair) for pairs in self.pairs.values() for pair in pairs}
        gone = hidden.union(*(backfilled.marks(root) - present for root in roots))
        self._removed = {mark.split()[0] for mark in gone}

    def was_removed(self, session_id: str) -> bool:
        return bool(self._removed) and digest(session_id) in self._removed

    def _read_thread(self, root: Root, thread_id: str) -> None:
        folder = root.folder_of(thread_id)
        read = logs.read_all(folder, logs.signature(folder), partly=True)
        for log in read:
            if not log.readable:
                raise ThreadlineError(f"{folder}/{log.name} cannot be read; nothing was added", "threadline doctor")
            for event in log.events:
                if "session" in event:
                    self.pairs[root].add((event["session"], thread_id))
                    if event["type"] in ("attach", "heartbeat", "detach"):
                        self._take(root, thread_id, event)
        if self._with_stays:
            self._note_stays(root, thread_id, read)

    def _note_stays(self, root: Root, thread_id: str, read: list[Log]) -> None:
        stays: dict[str, Stay] = {}
        for event in replay.standing_events(replay.history(read)):
            if event["type"] in ("attach", "heartbeat", "detach"):
                stay = stays.setdefault(event["session"], Stay(root, thread_id))
                stay.last = position(event)
                stay.left = bool(event.get("left")) or (stay.left and "reread" in event)
                is_old = "turn" not in event and not event.keys().isdisjoint(("request", "last_words"))
                # The transcript still has what was redacted, and the log does not say what that was.
                stay.is_old = (stay.is_old or is_old) and "reread" not in event and not any(log.cuts for log in read)
        for session_id, stay in stays.items():
            self.sessions[session_id].stays.append(stay)

    def _take(self, root: Root, thread_id: str, event: Fields) -> None:
        held = self.sessions.setdefault(event["session"], Held(event["ts"]))
        held.since = min(held.since, event["ts"])
        if event.get("source") != SOURCE:
            held.hooked = True
        elif cursor := cursors.from_bookmark(event.get("read_to", "")):
            start = event["read_from"] if isinstance(event.get("read_from"), int) else 0
            part = Part(root, thread_id, start, cursor["offset"], event["ts"], event["read_to"])
            # `move` leaves the original, retracted; the copy is the one to go on from.
            held.parts.insert(0 if "moved_from" in event else len(held.parts), part)
