"""A card: the little that the index keeps at hand about every thread, so that most are never opened."""

from __future__ import annotations

import marshal

from threadline.events.event import STATES
from threadline.text import times
from threadline.text.strings import valid_unicode
from threadline.text.tickets import ticket_keys
from threadline.threads.states import DerivedState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.store.logs import Signature
    from threadline.threads.thread import Thread


class Card:
    """What `DerivedState` said, with no session running. It holds from `made` until `expires`."""

    __slots__ = ("expires", "keys", "listed", "made", "rank", "signature", "unfinished", "word")

    def __init__(self, packed: bytes) -> None:
        self.signature: Signature
        self.word: str
        self.listed: bool
        self.unfinished: bool
        self.rank: tuple[bool, str]
        self.made: str
        self.expires: str
        self.keys: str
        self.signature, self.word, self.listed, self.unfinished, self.rank, self.made, self.expires, self.keys = (
            marshal.loads(packed)
        )

    @property
    def active(self) -> bool:
        return self.word in STATES

    @property
    def watched(self) -> bool:
        """Whether every hook checks this thread against its logs."""
        return self.listed or self.unfinished or self.expires != times.NEVER

    def holds(self, now: str, is_watched: bool) -> bool:
        """Whether it is still right, given that the logs are unchanged."""
        in_time = now < self.expires and (self.made <= now or not times.is_future(self.made, now))
        return in_time and self.watched == is_watched


def pack(thread: Thread, signature: Signature, now: str) -> bytes:
    standing = DerivedState(thread, now)
    found_by = [key("ticket", ticket) for ticket in (*thread.ticket_keys(), *ticket_keys(thread.title[:300]))]
    found_by += [key("session", session) for session in thread.sessions]
    found_by += [key("parent", parent) for parent in thread.parents]
    for bind in thread.places.values():
        found_by.append(key("place", bind["worktree"], bind.get("branch", "")))
        if "repo" in bind:
            found_by += [key("repo", bind["repo"]), key("branch", bind["repo"], bind.get("branch", ""))]
            found_by += [key("branch", bind["repo"], bind["upstream"])] if "upstream" in bind else []
    facts = (standing.word, standing.listed, standing.unfinished, standing.rank, now, standing.changes_at())
    return marshal.dumps((signature, *facts, "".join(dict.fromkeys(found_by))))


def key(kind: str, *parts: str) -> str:
    """Something to find threads by: a `place`, `branch`, `repo`, `ticket`, `session` or `parent`."""
    return valid_unicode("\x1e" + "\x1f".join((kind, *parts)) + "\x1d")
