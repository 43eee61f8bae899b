"""A root's threads, found through an index that is checked against the logs before it is believed."""

from __future__ import annotations

import os

from threadline.model import names, times
from threadline.store import cards, heads, logs
from threadline.store.cards import Card
from threadline.store.tombstones import Tombstones
from threadline.system import cache, clock, files
from threadline.system.locks import Busy, Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from threadline.model.thread import Thread
    from threadline.store.roots import Root

_UNSAVED_CARDS = 16  # watched threads are checked anyway, so saving their cards can wait


class Index:
    """One command's view of a root. Each thread is checked once; make a new Index to see later changes."""

    def __init__(self, root: Root) -> None:
        self.root = root
        self.now = clock.now()
        self.stale = False  # time ran out, so some answers may be out of date
        self._tag = f"cards {heads.CACHE_VERSION} {root.path}"
        self._catalog: tuple[dict[str, bytes], set[str], str] | None = None
        self._ids: list[str] | None = None
        self._checked: dict[str, Card | None] = {}
        self._heads: dict[str, Thread] = {}
        self._unsaved: set[str] = set()
        self._must_save = False
        self._open: set[str] | None = None
        self._tombstones = Tombstones(root)

    def check_open(self) -> dict[str, Card]:
        """Check the folder listing and the unfinished threads. Returns their cards."""
        packed, watched, made = self._load()
        if times.is_future(made, self.now):  # the clock went back, so finished threads may not be
            return self.check_all()
        if self._open is None:
            self._open = watched | (packed.keys() ^ self.folder_names())
        return self._check_each(self._open | self._checked.keys())

    def check_all(self) -> dict[str, Card]:
        """Check every thread against its logs. Returns every card."""
        return self._check_each({*self.folder_names(), *self._load()[0]})

    def folder_names(self) -> list[str]:
        """Every thread's id, and perhaps some folders that hold no log."""
        if self._ids is None:
            self._ids = files.names_in(self.root.threads)
            if self._tombstones:
                self._ids = [name for name in self._ids if not self._tombstones.hide(name)]
        return self._ids

    def hidden_copies(self) -> list[str]:
        """The folders that sync brought back after their thread was removed."""
        return sorted(filter(self._tombstones.hide, files.names_in(self.root.threads)))

    def packed_cards(self) -> dict[str, bytes]:
        """Every known thread's card, unopened. A card's bytes change whenever its logs do."""
        return self._load()[0]

    def having(self, *keys: str) -> dict[str, Card]:
        """The threads that have any of these `cards.key`s, each checked."""
        packed = self._load()[0]
        found = {each for key in map(str.encode, keys) for each, card in packed.items() if key in card}
        return {each: card for each, card in self._check_each(found).items() if any(key in card.keys for key in keys)}

    def card(self, thread_id: str) -> Card | None:
        """None when there is no such thread."""
        if thread_id not in self._checked:
            try:
                self._checked[thread_id] = self._check(thread_id)
            except logs.OutOfTime:
                self.stale = True
                known = self._load()[0].get(thread_id)
                return Card(known) if known else None
        return self._checked[thread_id]

    def head(self, thread_id: str) -> Thread | None:
        """None when there is no such thread."""
        if thread_id not in self._heads:
            card = self._checked.get(thread_id)
            try:
                signature = card.signature if card else self._signature(thread_id)
                if signature:
                    self._heads[thread_id] = heads.current(self.root, thread_id, signature)
            except logs.OutOfTime:
                self.stale = True
                return (heads.cached(self.root, thread_id) or ((), None))[1]
        return self._heads.get(thread_id)

    def heads(self, ids: Iterable[str]) -> list[Thread]:
        return [head for thread_id in ids if (head := self.head(thread_id))]

    def whole(self, thread_id: str) -> Thread:
        """The thread with nothing left out, straight from its logs."""
        return heads.whole(self.root, thread_id, self._signature(thread_id))

    def look_again(self) -> None:
        """Other processes may have written since this index looked."""
        self.save()
        self._catalog, self._ids, self._checked, self._heads, self._unsaved = None, None, {}, {}, set()
        self._open, self._tombstones = None, Tombstones(self.root)

    def forget(self, thread_id: str) -> None:
        """This thread's logs may have changed since this index looked."""
        self._checked.pop(thread_id, None)
        self._heads.pop(thread_id, None)
        if self._ids is not None and thread_id not in self._ids:
            self._ids.append(thread_id)

    def written(self, thread_id: str) -> None:
        """Take in an append. No hook would notice by itself that a finished thread has changed."""
        self.forget(thread_id)
        self.now = max(self.now, clock.now())
        self.card(thread_id)
        self.save()

    def save(self) -> None:
        if not self._must_save and len(self._unsaved) < _UNSAVED_CARDS:
            return
        try:
            with Lock(self.root.local("cards.lock"), patience=2):
                self._merge_into_saved()
        except (OSError, Busy):
            return  # only a cache
        self._unsaved.clear()
        self._must_save = False

    def _merge_into_saved(self) -> None:
        packed, watched, _ = self._read()
        for thread_id in self._unsaved:
            card = self._checked.get(thread_id)
            watched.discard(thread_id)
            if card is None:
                packed.pop(thread_id, None)
                continue
            packed[thread_id] = self._load()[0][thread_id]
            # Another process may have reopened it since this one looked.
            if card.watched or card.signature != logs.signature(f"{self.root.threads}/{thread_id}"):
                watched.add(thread_id)
        cache.store(self.root.local("cards"), self._tag, (packed, watched, self.now))

    def _read(self) -> tuple[dict[str, bytes], set[str], str]:
        return cache.load(self.root.local("cards"), self._tag) or ({}, set(), "")

    def _load(self) -> tuple[dict[str, bytes], set[str], str]:
        if self._catalog is None:
            self._catalog = self._read()
        return self._catalog

    def _check_each(self, ids: Iterable[str]) -> dict[str, Card]:
        found = {thread_id: card for thread_id in ids if (card := self.card(thread_id))}
        self._must_save |= self.stale and bool(self._unsaved)
        self.save()
        return found

    def _signature(self, thread_id: str) -> logs.Signature:
        """Empty for what is no thread. Ids also come from logs, as parents and waits, so they can be anything."""
        if not names.can_be_id(thread_id) or self._tombstones.hide(thread_id):
            return ()
        return logs.signature(f"{self.root.threads}/{thread_id}")

    def _check(self, thread_id: str) -> Card | None:
        packed, watched, _ = self._load()
        known = Card(packed[thread_id]) if thread_id in packed else None
        signature = self._signature(thread_id)
        current = known and known.signature == signature and not times.is_future(known.made, self.now)
        if known and current and self.now < known.expires and known.watched == (thread_id in watched):
            return known
        if not signature:
            if known:
                del packed[thread_id]
                heads.forget(self.root, thread_id)
                if self._tombstones.might_hide(thread_id):  # git leaves the folder, whose name is made of its words
                    files.remove_if_empty(self.root.folder_of(thread_id))
                self._changed(thread_id, must_save=True)
            return None
        logs.check_time()
        head = self._heads[thread_id] = heads.current(self.root, thread_id, signature)
        packed[thread_id] = cards.pack(head, signature, self.now)
        card = Card(packed[thread_id])
        self._changed(thread_id, must_save=not card.watched or thread_id not in watched)
        if not os.path.exists(self.root.local("heads", thread_id)) and head.damage:
            self._unsaved.discard(thread_id)  # a log could not be read this time; that is not to be remembered
        return card

    def _changed(self, thread_id: str, must_save: bool) -> None:
        self._unsaved.add(thread_id)
        self._must_save |= must_save
