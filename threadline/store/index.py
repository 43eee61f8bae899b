"""A root's threads, found through an index that is checked against the logs before it is believed."""

import os
from collections.abc import Callable, Iterable

from threadline.store import cards, heads, logs
from threadline.store.cards import Card, Catalog, settled_time
from threadline.store.roots import Root
from threadline.store.tombstones import Tombstones
from threadline.system import cache, clock, files, paths
from threadline.system.locks import Busy, Lock
from threadline.text import names, times
from threadline.threads.thread import Thread

_UNSAVED_CARDS = 16  # watched threads are checked anyway, so saving their cards can wait
_SECONDS_AFTER_GLANCING = 0.75
_WORTH_PROGRESS = 300  # threads to read
_SECONDS_TO_CATCH_UP, _SECONDS_TO_ANSWER = 0.5, 0.25


class Index:
    """One command's view of a root. Each thread is checked once; make a new Index to see later changes."""

    progress: Callable[[list[str]], Iterable[str]] = iter  # a front end with a terminal shows a bar here

    def __init__(self, root: Root) -> None:
        self.root = root
        self.now = clock.now()
        self.stale = False  # time ran out, so some answers may be out of date
        self._seconds_reading = 0.0
        self._begin()

    def _begin(self) -> None:
        self._loaded: Catalog | None = None
        self._ids: list[str] | None = None
        self._listed: tuple[int, list[str]] | None = None  # a fresh listing, with the folder's time before it
        self._open: list[str] | None = None
        self._checked: dict[str, Card | None] = {}
        self._heads: dict[str, Thread] = {}
        self._unsaved: set[str] = set()
        self._repacked: set[str] = set()
        self._holders: dict[bytes, list[str]] = {}
        self._must_save = False
        self._tombstones = Tombstones(self.root)
        self._home_device = os.stat(home).st_dev if os.path.isdir(home := paths.store_home()) else -1

    @property
    def _catalog(self) -> Catalog:
        if self._loaded is None:
            self._loaded = Catalog(self.root)
            self._must_save |= self._loaded.lacks_extract
        return self._loaded

    def refresh(self, *, everything: bool = False) -> None:
        """Bring the open threads, or all of them, up to date with their logs. Each query does so by itself."""
        if everything:
            self.all_threads()
        else:
            self.open_threads()

    def threads_at(self, worktree: str, *branches: str) -> dict[str, Card]:
        return self._with(cards.key("place", worktree, branch) for branch in branches)

    def threads_on_branches(self, repos: Iterable[str], branches: list[str]) -> dict[str, Card]:
        return self._with(cards.key("branch", repo, branch) for repo in repos for branch in branches if branch)

    def open_threads_in_checkout(self, worktree: str) -> dict[str, Card]:
        return self._with([cards.key("place", worktree, "")[:-1]])

    def open_threads_in_folders(self, folders: Iterable[str]) -> dict[str, Card]:
        return self._with(cards.key("place", folder, "") for folder in folders)

    def open_threads_in_repos(self, repos: Iterable[str]) -> dict[str, Card]:
        return self._with(cards.key("repo", repo) for repo in repos)

    def open_threads_with_ticket(self, ticket: str) -> dict[str, Card]:
        return self._with([cards.key("ticket", ticket)])

    def children_of(self, thread_id: str) -> dict[str, Card]:
        return self._with([cards.key("parent", thread_id)])

    def threads_in_checkouts(self, worktrees: Iterable[str]) -> dict[str, Card]:
        return self._all_with(cards.key("place", worktree, "")[:-1] for worktree in worktrees)

    def threads_in_repos(self, repos: Iterable[str]) -> dict[str, Card]:
        return self._all_with(cards.key("repo", repo) for repo in repos)

    def threads_with_tickets(self, tickets: Iterable[str]) -> dict[str, Card]:
        return self._all_with(cards.key("ticket", ticket) for ticket in tickets)

    def threads_of_session(self, session_id: str) -> dict[str, Card]:
        return self._all_with([cards.key("session", session_id)])

    def threads_of_sessions_starting(self, prefix: str) -> dict[str, Card]:
        return self._all_with([cards.key("session", prefix)[:-1]])

    def _with(self, keys: Iterable[str]) -> dict[str, Card]:
        self.refresh()
        return self.having(*keys)

    def _all_with(self, keys: Iterable[str]) -> dict[str, Card]:
        self.refresh(everything=not clock.is_limited())
        return self.having(*keys)

    def ruling_counts(self, checkouts: Iterable[str], repos: Iterable[str]) -> dict[str, int]:
        """How many rulings each thread there has, the latest first. A dead-end tangent is of its parent's place."""
        marks = [cards.key("place", top, "")[:-1] for top in checkouts] + [cards.key("repo", repo) for repo in repos]
        self.refresh()
        here = {name: Card(card) for mark in marks for name, card in self.packed_with(mark).items()}
        others = {name: Card(card) for name, card in self.packed_cards().items() if card.find(b"dead-end") >= 0}
        for name, card in others.items():
            if card.word == "dead-end" and not here.keys().isdisjoint(card.named("parent")):
                here[name] = card
        latest_first = sorted(here, key=lambda name: here[name].rank[1], reverse=True)
        return {name: here[name].rulings for name in latest_first if here[name].rulings}

    def ids_matching(self, typed: str) -> list[str]:
        """The ids that `typed` can mean: itself, else those with this stem, else those with this prefix."""
        if self.head(typed):
            return [typed]
        return [thread_id for thread_id in names.matching(typed, self.folder_names()) if self.card(thread_id)]

    def short_names(self, ids: list[str]) -> dict[str, str]:
        """Each id without its suffix, where that still names it alone."""
        return names.shortened(ids, self.folder_names())

    def current_head(self, thread_id: str) -> Thread:
        """The head of the logs as they are now, for a writer that holds the thread's lock."""
        return heads.current(self.root, thread_id, logs.signature(self.root.folder_of(thread_id)))

    def last_known_position(self, thread_id: str) -> str:
        """Where the thread's logs ended when they were last read. No log is opened."""
        cached = heads.cached(self.root, thread_id)
        return cached[1].latest if cached else ""

    def open_threads(self) -> dict[str, Card]:
        """Check the folder listing and the unfinished threads. Returns their cards."""
        catalog = self._catalog
        if times.is_future(catalog.made, self.now):  # the clock went back, so finished threads may not be
            return self.all_threads()
        if self._open is None:
            unknown = sorted(catalog.strays)
            if self._tombstones or not catalog.listing_time or catalog.listing_time != self._listing_time():
                unknown = list(set(self.folder_names()) ^ catalog.packed.keys())
            self._open = [*catalog.watched, *self._open_first(unknown)]
        return self._check_each([*self._open, *self._checked])

    def all_threads(self) -> dict[str, Card]:
        """Check every thread against its logs. Returns every card."""
        self._catalog.load_rest()
        return self._check_each(dict.fromkeys([*self.folder_names(), *self._catalog.packed]))

    def folder_names(self) -> list[str]:
        """Every thread's id, and perhaps some folders that hold no log."""
        if self._ids is None:
            catalog, changed = self._catalog, self._listing_time()
            catalog.load_rest()
            if changed and changed == catalog.listing_time:
                self._ids = list(dict.fromkeys([*catalog.packed, *catalog.strays]))
            else:
                self._listed = changed, files.names_in(self.root.threads)
                self._ids, self._must_save = list(self._listed[1]), self._must_save or bool(changed)
            if self._tombstones:
                self._ids = [name for name in self._ids if not self._tombstones.hide(name)]
        return self._ids

    def _listing_time(self) -> int:
        return settled_time(self.root.threads, self._home_device)

    def _open_first(self, ids: list[str]) -> list[str]:
        """A hook with more to read than it has time for should have read the open work."""
        if len(ids) < _UNSAVED_CARDS or clock.time_left() == float("inf"):
            return ids
        path = self.root.local("cards-order")
        seen: dict[str, tuple[bool, bytes]] = cache.load(path, "order") or {}
        if unseen := [each for each in ids if each not in seen]:
            for each in unseen:
                if clock.time_left() > _SECONDS_AFTER_GLANCING:
                    seen[each] = logs.glance(f"{self.root.threads}/{each}")
            cache.save(path, "order", {each: seen[each] for each in ids if each in seen})  # the next hook goes on
        return sorted(ids, key=lambda each: seen.get(each, (False, b"9")), reverse=True)

    def hidden_copies(self) -> list[str]:
        """The folders that sync brought back after their thread was removed."""
        return sorted(filter(self._tombstones.hide, files.names_in(self.root.threads)))

    def packed_cards(self) -> dict[str, bytes]:
        """Every known thread's card, unopened. A card's bytes change whenever its logs do."""
        catalog = self._catalog
        catalog.load_rest()
        if catalog.was_replaced:
            catalog.was_replaced, self._open, self._ids = False, None, None
            self.open_threads()
        return catalog.packed

    def cards_since(self, edition: str) -> dict[str, bytes] | None:
        """The cards that differ from those of that `edition`; None when it is not the one that this index read."""
        catalog = self._catalog
        if not edition or edition != catalog.edition:
            return None
        return {each: catalog.packed[each] for each in self._repacked if each in catalog.packed}

    @property
    def edition(self) -> str:
        return self._catalog.edition

    def packed_with(self, key: str) -> dict[str, bytes]:
        """The cards with a key, unchecked. All the keys of one worktree, or one repository, share a pass over them."""
        packed, part, mark = self.packed_cards(), cards.first_part(key).encode(), key.encode()
        if part not in self._holders:
            self._holders[part] = [each for each, card in packed.items() if card.find(part) >= 0]
        likely = (*self._holders[part], *self._repacked)
        return {each: packed[each] for each in likely if packed.get(each, b"").find(mark) >= 0}

    def having(self, *keys: str) -> dict[str, Card]:
        """The threads that have any of these `cards.key`s, each checked."""
        found = {each for key in keys for each in self.packed_with(key)}
        return {each: card for each, card in self._check_each(found).items() if any(key in card.keys for key in keys)}

    def card(self, thread_id: str) -> Card | None:
        """None when there is no such thread."""
        if thread_id not in self._checked:
            try:
                self._checked[thread_id] = self._check(thread_id)
            except logs.OutOfTime:
                self.stale = True
                known = self._catalog.card_of(thread_id)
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

    def whole(self, thread_id: str, *, partly: bool = False) -> Thread:
        """The thread with nothing left out, straight from its logs."""
        return heads.whole(self.root, thread_id, self._signature(thread_id), partly=partly)

    def require_places_known(self) -> None:
        """A thread that was never read may be any place's own."""
        for thread in self._heads.values():
            if thread.unreadable and not thread.places:
                self.whole(thread.id)

    def look_again(self) -> None:
        """Other processes may have written since this index looked."""
        self.save()
        self._begin()
        self.refresh(everything=True)

    def forget(self, thread_id: str) -> None:
        """This thread's logs may have changed since this index looked."""
        self._checked.pop(thread_id, None)
        self._heads.pop(thread_id, None)
        if self._ids is not None and thread_id not in self._ids:
            self._ids.append(thread_id)

    def written(self, thread_id: str) -> None:
        """Take in an append. No hook would notice by itself that a finished thread has changed."""
        self.forget(thread_id)
        self.now, self._seconds_reading = max(self.now, clock.now()), 0.0
        self.card(thread_id)
        self.save()

    def save(self) -> None:
        if not self._must_save and len(self._unsaved) < _UNSAVED_CARDS:
            return
        try:
            with Lock(self.root.local("cards.lock"), patience=2):
                changed = {each: self._checked.get(each) for each in self._unsaved}
                Catalog(self.root).store_with(self._catalog, changed, self._listed, self.now)
        except (OSError, Busy):
            return  # only a cache
        self._unsaved.clear()
        self._must_save = False

    def _check_each(self, ids: Iterable[str]) -> dict[str, Card]:
        wanted, checked = list(ids), self._checked
        if self.stale and self._seconds_reading > _SECONDS_TO_CATCH_UP:  # no time is left for those with no card
            wanted = [each for each in wanted if self._catalog.card_of(each)]
        unchecked = [each for each in wanted if each not in checked]
        if self._tombstones:
            unchecked = [each for each in unchecked if not self._tombstones.might_hide(each)]
        checked |= self._catalog.unchanged(unchecked, self.now)
        is_long = len(wanted) - len(checked) > _WORTH_PROGRESS
        steps = Index.progress(wanted) if is_long else wanted
        found = {each: card for each in steps if (card := checked.get(each) or self.card(each))}
        self._must_save |= self.stale and bool(self._unsaved)
        self.save()
        return found

    def _signature(self, thread_id: str) -> logs.Signature:
        """Empty for what is no thread. Ids also come from logs, as parents and waits, so they can be anything."""
        if not names.can_be_id(thread_id) or self._tombstones.hide(thread_id):
            return ()
        return logs.signature(f"{self.root.threads}/{thread_id}")

    def _check(self, thread_id: str) -> Card | None:
        catalog, folder = self._catalog, f"{self.root.threads}/{thread_id}"
        known = Card(as_saved) if (as_saved := catalog.card_of(thread_id)) else None
        packed, watched = catalog.packed, catalog.watched
        if self._seconds_reading > _SECONDS_TO_CATCH_UP and not known:
            raise logs.OutOfTime
        changed = settled_time(folder, self._home_device) if names.can_be_id(thread_id) else 0
        signature = self._signature(thread_id)
        if known and known.holds(self.now, thread_id in watched) and known.signature == signature:
            if changed not in (0, catalog.folder_times.get(thread_id)):
                catalog.folder_times[thread_id] = changed
                self._changed(thread_id, must_save=False)
            return known
        if not signature:
            if known:
                del packed[thread_id]
                heads.forget(self.root, thread_id)
                if self._tombstones.might_hide(thread_id):  # git leaves the folder, whose name is made of its words
                    files.remove_if_empty(self.root.folder_of(thread_id))
                self._changed(thread_id, must_save=True)
            return None
        head = self._heads[thread_id] = self._read_in_time(thread_id, signature)
        packed[thread_id], catalog.folder_times[thread_id] = cards.pack(head, signature, self.now), changed
        card = Card(packed[thread_id])
        self._repacked.add(thread_id)
        self._changed(thread_id, must_save=not card.watched or thread_id not in watched)
        if head.unreadable:
            self._unsaved.discard(thread_id)  # a log could not be read this time; that is not to be remembered
        return card

    def _read_in_time(self, thread_id: str, signature: logs.Signature) -> Thread:
        """A hook spends only part of its time catching up, and keeps the rest for git and its answer."""
        before = clock.time_left()
        if before < _SECONDS_TO_ANSWER or self._seconds_reading > _SECONDS_TO_CATCH_UP:
            raise logs.OutOfTime
        head = heads.current(self.root, thread_id, signature)
        self._seconds_reading += before - clock.time_left() if before != float("inf") else 0
        return head

    def _changed(self, thread_id: str, must_save: bool) -> None:
        self._unsaved.add(thread_id)
        self._must_save |= must_save
