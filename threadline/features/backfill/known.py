"""What the store already holds of each session. The logs say so, not a cache: any run can follow any other."""

from collections import defaultdict
from dataclasses import dataclass, field

from threadline.clients import cursors
from threadline.events.event import digest, position
from threadline.events.schema import Event, Fields
from threadline.store import backfilled, logs
from threadline.store.roots import Root
from threadline.store.tombstones import Tombstones
from threadline.system import files
from threadline.text.errors import ThreadlineError
from threadline.threads import replay
from threadline.threads.fold_captured import CAPTURED
from threadline.threads.fold_turns import has_only_excerpts

SOURCE = "backfill"

_OF_A_SESSION = ("attach", "heartbeat", "detach")


@dataclass
class Part:
    """A range of a transcript that is in a thread. `proof` and `time` are those of the bookmark at its end."""

    root: str
    thread: str
    start: int
    end: int
    proof: str
    time: str


@dataclass(eq=False)
class Visit:
    """A session's time on a thread, from one `attach` on."""

    root: str
    thread: str
    since: str
    last: str = ""
    left: bool = False  # for other work
    cut_off: bool = False
    pinned: bool = False


@dataclass(eq=False)
class Stay:
    """All of a session's time on one thread, for `--refresh`."""

    root: str
    thread: str
    last: str = ""
    left: bool = False  # for other work
    is_old: bool = False  # an earlier release kept only excerpts of it, and it has not been read again


@dataclass
class Held:
    since: str = ""  # its earliest event
    hooked: bool = False  # a hook or a command has put it on a thread
    parts: list[Part] = field(default_factory=list)  # those that backfill has added
    visits: list[Visit] = field(default_factory=list)
    stays: list[Stay] = field(default_factory=list)
    bookmark: str | None = None  # how far its hooks have read
    bookmarked_at: str = ""  # the last of their events that has a bookmark,
    unbookmarked_at: str = ""  # the last that has evidence without one,
    caught_up_at: str = ""  # and the last heartbeat that had read to the transcript's end

    @property
    def logged_until(self) -> str:
        """The time up to which hooks have logged more than their bookmark says. Earlier releases left few bookmarks."""
        hidden: str = cursors.from_bookmark(self.bookmark or "").get("after", "")
        if self.unbookmarked_at > self.bookmarked_at:
            return max(hidden, self.unbookmarked_at)
        return hidden

    def take_from_a_hook(self, event: Fields) -> None:
        self.hooked = True
        cursor = cursors.from_bookmark(event.get("read_to", ""))
        has_evidence = not CAPTURED.isdisjoint(event)
        if event["type"] == "heartbeat" and has_evidence and not cursor.get("behind"):
            self.caught_up_at = max(self.caught_up_at, event["ts"])
        if cursor:
            self.bookmark = cursors.furthest([self.bookmark, event["read_to"]])
            self.bookmarked_at = max(self.bookmarked_at, event["ts"])
        elif has_evidence or event.get("source") == "fork":  # what a fork has copied is its original's evidence
            self.unbookmarked_at = max(self.unbookmarked_at, event["ts"])

    def take_from_backfill(self, root: str, thread_id: str, event: Fields) -> None:
        cursor = cursors.from_bookmark(event.get("read_to", ""))
        if not cursor:
            return
        start = event["read_from"] if isinstance(event.get("read_from"), int) else 0
        part = Part(root, thread_id, start, cursor["offset"], cursor["proof"], cursor["time"])
        if "moved_from" in event:  # `move` leaves the original, retracted; the copy is the one to go on from
            self.parts.insert(0, part)
        else:
            self.parts.append(part)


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

    def of(self, session_id: str) -> Held:
        return self.sessions.get(session_id) or Held()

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
                    if event["type"] in _OF_A_SESSION:
                        self._take(root, thread_id, event)
        standing = replay.standing_events(replay.history(read))
        of_sessions = [event for event in standing if event["type"] in _OF_A_SESSION and "session" in event]
        self._note_visits(root, thread_id, of_sessions)
        if self._with_stays:
            self._note_stays(root, thread_id, of_sessions, is_redacted=any(log.cuts for log in read))

    def _take(self, root: Root, thread_id: str, event: Fields) -> None:
        held = self.sessions.setdefault(event["session"], Held(event["ts"]))
        held.since = min(held.since, event["ts"])
        if event.get("source") == SOURCE:
            held.take_from_backfill(root.name, thread_id, event)
        else:
            held.take_from_a_hook(event)

    def _note_visits(self, root: Root, thread_id: str, events: list[Event]) -> None:
        latest: dict[str, Visit] = {}
        for event in events:
            session_id = event["session"]
            if event["type"] == "attach" or session_id not in latest:
                latest[session_id] = Visit(root.name, thread_id, event["ts"], pinned=bool(event.get("pinned")))
                self.sessions[session_id].visits.append(latest[session_id])
            visit = latest[session_id]
            visit.last = position(event)
            if event["type"] == "detach":
                visit.left = bool(event.get("left"))
                visit.cut_off = bool(event.get("cut_off"))

    def _note_stays(self, root: Root, thread_id: str, events: list[Event], is_redacted: bool) -> None:
        stays: dict[str, Stay] = {}
        for event in events:
            stay = stays.setdefault(event["session"], Stay(root.name, thread_id))
            stay.last = position(event)
            stay.left = bool(event.get("left")) or (stay.left and "reread" in event)
            is_old = has_only_excerpts(event) or (stay.is_old and "reread" not in event)
            # The transcript still has what was redacted, and the log does not say what that was.
            stay.is_old = is_old and not is_redacted
        for session_id, stay in stays.items():
            self.sessions[session_id].stays.append(stay)
