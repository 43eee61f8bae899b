"""Cards: the little that the index keeps at hand about every thread, so that most are never opened, and their file."""

from __future__ import annotations

import marshal
import os
import time

from threadline.events.event import STATES
from threadline.store import heads, logs
from threadline.store.roots import Root
from threadline.system import cache
from threadline.text import times
from threadline.text.strings import valid_unicode
from threadline.text.tickets import ticket_keys
from threadline.threads.needs import need_of
from threadline.threads.states import DerivedState
from threadline.threads.thread import Thread

_BY_THREAD = ("packed", "folder_times")
_STORED = (*_BY_THREAD, "watched", "made", "listing_time", "strays")
_TICK, _COARSE_TICK = 50_000_000, 2_500_000_000  # nanoseconds within which a second change may leave the same time


class Card:
    """What `DerivedState` said, with no session running. It holds from `made` until `expires`."""

    __slots__ = (
        "expires",
        "keys",
        "listed",
        "made",
        "needs_owner",
        "rank",
        "rulings",
        "signature",
        "unfinished",
        "word",
    )

    def __init__(self, packed: bytes) -> None:
        self.signature: logs.Signature
        self.word: str
        self.listed: bool
        self.unfinished: bool
        self.rank: tuple[bool, str]
        self.made: str
        self.expires: str
        self.keys: str
        self.needs_owner: bool
        self.rulings: int  # its decisions, and its being a dead end
        (
            self.signature,
            self.word,
            self.listed,
            self.unfinished,
            self.rank,
            self.made,
            self.expires,
            self.keys,
            self.rulings,
            self.needs_owner,
        ) = marshal.loads(packed)

    def named(self, kind: str) -> list[str]:
        """What it has of one kind of `key`."""
        return [part.partition("\x1d")[0] for part in self.keys.split(f"\x1e{kind}\x1f")[1:]]

    @property
    def title(self) -> str:
        return " ".join(self.named("title"))

    @property
    def branches(self) -> str:
        return " ".join(place.rpartition("\x1f")[2] for place in self.named("place"))

    @property
    def pull_numbers(self) -> str:
        return " ".join(self.named("pr"))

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


def pack(thread: Thread, signature: logs.Signature, now: str) -> bytes:
    derived = DerivedState(thread, now)
    found_by = [key("ticket", ticket) for ticket in (*thread.ticket_keys(), *ticket_keys(thread.title[:300]))]
    found_by += [key("session", session) for session in thread.sessions]
    found_by += [key("parent", parent) for parent in thread.parents]
    found_by.append(key("title", thread.title[:200]))
    pulls = (url.partition("/pull/")[2].partition("/")[0] for url in (*thread.prs, *thread.links))
    found_by += [key("pr", number) for number in pulls if number]
    for bind in thread.places.values():
        found_by.append(key("place", bind["worktree"], bind.get("branch", "")))
        if "repo" in bind:
            found_by += [key("repo", bind["repo"]), key("branch", bind["repo"], bind.get("branch", ""))]
            found_by += [key("branch", bind["repo"], bind["upstream"])] if "upstream" in bind else []
    facts = (derived.word, derived.listed, derived.unfinished, derived.rank, now, derived.changes_at())
    rulings = len(thread.decisions) + thread.omitted.get("decisions", 0) + (thread.status == "dead-end")
    return marshal.dumps((signature, *facts, "".join(dict.fromkeys(found_by)), rulings, bool(need_of(derived))))


def key(kind: str, *parts: str) -> str:
    """Something to find threads by: a `place`, `branch`, `repo`, `ticket`, `session`, `parent`, `title` or `pr`."""
    return valid_unicode("\x1e" + "\x1f".join((kind, *parts)) + "\x1d")


def first_part(key: str) -> str:
    return key.split("\x1f")[1].removesuffix("\x1d")


class Catalog:
    """Every thread's card. It opens with the watched ones, from an extract of the file; `load_rest` brings the rest."""

    def __init__(self, root: Root) -> None:
        self._path, self._tag = root.local("cards"), f"catalog {heads.CACHE_VERSION} {root.path}"
        self._threads = root.threads
        self.packed: dict[str, bytes] = {}
        self.watched: set[str] = set()
        self.made = ""
        # While a folder's time is as noted here, no name in it has changed, and it need not be listed.
        self.folder_times: dict[str, int] = {}
        self.listing_time = 0
        self.strays: set[str] = set()  # at that listing, the names that have no card
        self.edition = self._edition()
        self.was_replaced = False  # the rest came from another edition, or was lost
        extract = cache.load(f"{self._path}-open", f"{self._tag} {self.edition}")
        self._in_extract: list[str] | None = extract and list(extract["packed"])
        vars(self).update(extract or cache.load(self._path, self._tag) or {"edition": ""})
        self.lacks_extract = bool(self.edition and not extract)

    def load_rest(self) -> None:
        if self._in_extract is None:
            return
        whole = cache.load(self._path, self._tag) or {"packed": {}, "folder_times": {}, "watched": set()}
        for thread_id in self._in_extract:
            whole["packed"].pop(thread_id, None)
        self.packed, self.folder_times = whole["packed"] | self.packed, whole["folder_times"] | self.folder_times
        self._in_extract = None
        if "made" not in whole or self._edition() != self.edition:
            self.watched |= whole["watched"]
            self.was_replaced, self.listing_time, self.edition = True, 0, ""

    def card_of(self, thread_id: str) -> bytes | None:
        if thread_id not in self.packed and thread_id not in self.strays:
            self.load_rest()
        return self.packed.get(thread_id)

    def unchanged(self, ids: list[str], now: str) -> dict[str, Card]:
        """The cards that two or three `stat` calls show to be right. In a large store, this is most of a hook."""
        found: dict[str, Card] = {}
        try:
            threads = os.open(self._threads, os.O_RDONLY | os.O_DIRECTORY) if ids else -1
        except OSError:
            return found
        stat, folder_times = os.stat, self.folder_times
        for thread_id in ids:
            try:
                if not (noted := folder_times.get(thread_id)) or stat(thread_id, dir_fd=threads).st_ctime_ns != noted:
                    continue
                card = Card(self.packed[thread_id])
                for log in card.signature:
                    if logs.file_signature(log[0], stat(f"{thread_id}/{log[0]}", dir_fd=threads)) != log:
                        break
                else:
                    if card.holds(now, thread_id in self.watched):
                        found[thread_id] = card
            except (OSError, KeyError):
                continue
        if ids:
            os.close(threads)
        return found

    def store_with(
        self, theirs: Catalog, changed: dict[str, Card | None], listed: tuple[int, list[str]] | None, now: str
    ) -> None:
        """Take in another catalog's changed cards and fresh listing, and save. This one was read under the lock."""
        self.load_rest()
        for thread_id, card in changed.items():
            self.watched.discard(thread_id)
            self.folder_times.pop(thread_id, None)
            if card is None:
                self.packed.pop(thread_id, None)
                self.listing_time = 0
                continue
            self.packed[thread_id] = theirs.packed[thread_id]
            self.folder_times[thread_id] = theirs.folder_times.get(thread_id, 0)
            # Another process may have reopened it since its card was made.
            if card.watched or card.signature != logs.signature(f"{self._threads}/{thread_id}"):
                self.watched.add(thread_id)
        if listed:
            self.listing_time, self.strays = 0 if self.packed.keys() - listed[1] else listed[0], set(listed[1])
        self.strays, self.made = self.strays - self.packed.keys(), now
        self._store()

    def _store(self) -> None:
        whole = {name: getattr(self, name) for name in _STORED}
        cache.store(self._path, self._tag, whole)
        extract = {name: {each: whole[name][each] for each in self.watched & whole[name].keys()} for name in _BY_THREAD}
        cache.store(f"{self._path}-open", f"{self._tag} {self._edition()}", whole | extract)

    def _edition(self) -> str:
        return str(logs.signature_at(self._path) or "")


def settled_time(folder: str, device: int) -> int:
    """The folder's change time, when any later change is sure to alter it; otherwise 0.

    Only the home's own disk, `device`, is trusted with that: network and cloud mounts may not keep folders' times.
    """
    try:
        status = os.stat(folder)
    except OSError:
        return 0
    changed = status.st_ctime_ns
    settled = time.time_ns() - changed > (_TICK if changed % 10**9 else _COARSE_TICK)
    return changed if settled and status.st_dev == device else 0
