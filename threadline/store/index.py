"""A root's threads, through named queries. Each first brings what it reads up to date with the logs."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from sqlite3 import Connection
from typing import Concatenate, ParamSpec, TypeVar

from threadline.store import derived, heads, old_caches, queries, rows
from threadline.store.cards import Card, Key, key
from threadline.store.catalog import Catalog, Progress
from threadline.store.database import Database, StartOver
from threadline.store.derived import DerivedTable
from threadline.store.roots import Root
from threadline.system import clock
from threadline.system.locks import Busy
from threadline.text import names
from threadline.threads.thread import Thread

Answer = TypeVar("Answer")
Arguments = ParamSpec("Arguments")

_CONVERSATIONS = 3
_FINISHED_IN_A_HOOK = 50  # for each key, and for the whole root; so a hook's cost does not grow with history


def _restarting(
    method: Callable[Concatenate[Index, Arguments], Answer],
) -> Callable[Concatenate[Index, Arguments], Answer]:
    """Run a query again from its start when the database is replaced under it, and for one thread at a time."""

    @functools.wraps(method)
    def run(index: Index, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Answer:
        with index._mutex:
            if index._is_in_a_query:
                return method(index, *arguments, **options)
            index._is_in_a_query = True
            try:
                while True:
                    try:
                        return method(index, *arguments, **options)
                    except StartOver:
                        index._begin()
            finally:
                index._is_in_a_query = False

    return run


class Index:
    """One command's view of a root. Each thread is checked once; make a new Index to see later changes."""

    progress: Progress = iter  # a front end with a terminal shows a bar here

    def __init__(self, root: Root) -> None:
        self.root = root
        self.now = clock.now()
        self._database = Database(root)
        self._mutex = threading.RLock()
        self._is_in_a_query = False
        self._begin()

    def _begin(self) -> None:
        """Start with no thread checked."""
        self._catalog = Catalog(self.root, self._database, self.now, Index.progress)
        self._heads: dict[str, Thread] = {}

    @property
    def stale(self) -> bool:
        """Whether a hook's time ran out, so that some answers may be out of date."""
        return self._catalog.is_stale

    # Keeping up with the logs

    @_restarting
    def refresh(self, *, everything: bool = False) -> None:
        """Bring the open threads, or all of them, up to date with their logs. Each query does so by itself."""
        self._catalog.refresh(everything=everything)
        if everything and not clock.is_limited():
            self._compact_if_due()

    def _compact_if_due(self) -> None:
        """Rewrite the file if sync has brought a removal: the full-text index still holds the deleted words."""
        if self._database.is_on_disk and self._read(lambda db: rows.fact(db, "has deleted rows")):
            with suppress(OSError, Busy):  # the next command tries again
                Database(self.root).erase(lambda db: rows.set_fact(db, "has deleted rows", ""))

    def look_again(self) -> None:
        """Check the threads afresh, since other processes may have written."""
        self._begin()
        self.refresh(everything=not clock.is_limited())

    def forget(self, thread_id: str) -> None:
        """Have the next query check this thread again, since its logs may have changed."""
        with self._mutex:
            self._catalog.forget(thread_id)
            self._heads.pop(thread_id, None)

    @_restarting
    def note_append(self, thread_id: str) -> None:
        """Update the index after this process has appended to the thread. No hook would notice it in a finished one."""
        self._heads.pop(thread_id, None)
        self.now = self._catalog.now = max(self.now, clock.now())
        self._catalog.take_in_append(thread_id)

    def erase(self, *thread_ids: str) -> None:
        """Leave no word of these threads in any cache of the root. What their logs still hold is then read again."""

        def delete(db: Connection) -> None:
            for thread_id in thread_ids:
                rows.delete(db, thread_id)
                if self._catalog.signature(thread_id):
                    rows.mark_unread(db, thread_id)
            rows.set_fact(db, "has deleted rows", "")

        self._begin()  # with the tombstones as they are now
        old_caches.remove(self.root)
        for thread_id in thread_ids:
            heads.remove_projection(self.root, thread_id)
        self._database.erase(delete)
        self.refresh()

    def discard(self) -> None:
        """Remove the database, so that the next query rebuilds it."""
        self._database.remove()
        self._begin()

    # One thread

    @_restarting
    def card(self, thread_id: str) -> Card | None:
        """The thread's card. None when there is no such thread."""
        self._catalog.check([thread_id])
        if thread_id in self._catalog.unsaved:
            return self._catalog.unsaved[thread_id].card
        if not self._may_exist(thread_id):
            return None
        return self._read(lambda db: queries.card(db, thread_id))

    def head(self, thread_id: str) -> Thread | None:
        """The newest few of each kind of entry. None when there is no such thread."""
        if thread_id not in self._heads:
            self.heads([thread_id])
        return self._heads.get(thread_id)

    def heads(self, ids: Iterable[str]) -> list[Thread]:
        return self._load_heads(list(ids))

    @_restarting
    def _load_heads(self, ids: list[str]) -> list[Thread]:
        missing = [thread_id for thread_id in ids if thread_id not in self._heads]
        self._check_and_load(missing)
        # A redaction elsewhere can erase a row after its check.
        erased = [thread_id for thread_id in missing if thread_id not in self._heads and self._may_exist(thread_id)]
        if erased and not self.stale:
            for thread_id in erased:
                self._catalog.forget(thread_id)
            self._check_and_load(erased)
        return [self._heads[thread_id] for thread_id in ids if thread_id in self._heads]

    def _check_and_load(self, ids: list[str]) -> None:
        self._catalog.check(ids)
        self._heads |= self._catalog.heads_of(list(filter(self._may_exist, ids)))

    def whole(self, thread_id: str, *, partly: bool = False) -> Thread:
        """The thread with nothing left out, straight from its logs."""
        return heads.whole(self.root, thread_id, self._catalog.signature(thread_id), partly=partly)

    def require_small_in_a_hook(self, thread_id: str) -> None:
        """Raises TooLargeForAHook if reading the thread whole would hold a hook up."""
        derived.require_small_in_a_hook(self._catalog, thread_id)

    @_restarting
    def current_head(self, thread_id: str) -> Thread:
        """The head of the logs as they are now, for a writer that holds the thread's lock."""
        self._heads.pop(thread_id, None)
        return self._catalog.head_for_writer(thread_id)

    def require_places_known(self) -> None:
        """Raises UnreadableLog if a thread has never been readable: it may be any place's own."""
        for thread in self._catalog.partly_read.values():
            if not thread.places:
                self.whole(thread.id)

    # Many threads

    @_restarting
    def open_threads(self) -> dict[str, Card]:
        """Those that are unfinished or on the board, or that the clock alone may still change."""
        self.refresh()
        return self._read(queries.watched_cards)

    @_restarting
    def all_threads(self) -> dict[str, Card]:
        self.refresh(everything=True)
        return self._read(queries.all_cards)

    @_restarting
    def count_listed(self) -> int:
        """How many threads the board shows unasked."""
        self.refresh()
        return self._read(queries.count_listed)

    @_restarting
    def count_by_state(self) -> dict[str, int]:
        """How many threads there are with each status or state."""
        self.refresh(everything=True)
        return self._read(queries.count_by_state)

    @_restarting
    def threads_in_state(self, word: str) -> dict[str, Card]:
        """Those with this status or state."""
        self.refresh(everything=True)
        return self._read(lambda db: queries.cards_in_state(db, word))

    def threads_at(self, worktree: str, *branches: str) -> dict[str, Card]:
        return self._with_keys([key("place", worktree, branch) for branch in branches])

    def conversations_at(self, worktree: str, branch: str) -> dict[str, Card]:
        """The latest few threads that are bound nowhere, and whose last session ran at this place."""
        return self._with_keys([key("conversation", worktree, branch)], most_finished=_CONVERSATIONS)

    def threads_on_branches(self, repos: Iterable[str], branches: list[str]) -> dict[str, Card]:
        return self._with_keys([key("branch", repo, branch) for repo in repos for branch in branches if branch])

    def imported_for_branches(self, branches: list[str]) -> dict[str, Card]:
        """The colleagues' copies that name one of these branches, in any repository, and are bound nowhere yet."""
        return self._with_keys([key("imported for", branch) for branch in branches if branch])

    def open_threads_in_checkout(self, worktree: str) -> dict[str, Card]:
        return self._with_keys([key("checkout", worktree)])

    def open_threads_in_folders(self, folders: Iterable[str]) -> dict[str, Card]:
        return self._with_keys([key("place", folder, "") for folder in folders])

    def open_threads_in_repos(self, repos: Iterable[str]) -> dict[str, Card]:
        return self._with_keys([key("repo", repo) for repo in repos])

    def open_threads_with_ticket(self, ticket: str) -> dict[str, Card]:
        return self._with_keys([key("ticket", ticket)])

    def children_of(self, thread_id: str) -> dict[str, Card]:
        return self._with_keys([key("parent", thread_id)])

    def threads_in_checkouts(self, worktrees: Iterable[str]) -> dict[str, Card]:
        return self._with_keys([key("checkout", worktree) for worktree in worktrees], check_all=True)

    def threads_in_repos(self, repos: Iterable[str]) -> dict[str, Card]:
        return self._with_keys([key("repo", repo) for repo in repos], check_all=True)

    def threads_with_tickets(self, tickets: Iterable[str]) -> dict[str, Card]:
        return self._with_keys([key("ticket", ticket) for ticket in tickets], check_all=True)

    def threads_of_session(self, session_id: str) -> dict[str, Card]:
        return self._with_keys([key("session", session_id)], check_all=True)

    @_restarting
    def threads_of_sessions_starting(self, prefix: str) -> dict[str, Card]:
        self.refresh(everything=not clock.is_limited())
        return self._read(lambda db: queries.cards_with_key_starting(db, key("session", prefix)))

    @_restarting
    def recent_threads(self, checkouts: list[str], repos: list[str], most_finished: int) -> dict[str, Card]:
        """The open threads there and the latest finished ones, the latest first. Its cost ignores older history."""
        keys = _place_keys(checkouts, repos) + [key("talk in", worktree) for worktree in checkouts]
        cards = self._with_keys(keys, most_finished=most_finished)
        latest_first = sorted(cards, key=lambda thread_id: cards[thread_id].last_active, reverse=True)
        too_old = set([thread_id for thread_id in latest_first if not cards[thread_id].unfinished][most_finished:])
        return {thread_id: cards[thread_id] for thread_id in latest_first if thread_id not in too_old}

    @_restarting
    def threads_with_rulings(self, checkouts: list[str], repos: list[str], most_finished: int = -1) -> dict[str, Card]:
        """The threads there that have decided something, the latest first. A dead end is of its parent's place."""
        self.refresh()
        return self._read(lambda db: queries.cards_with_rulings(db, _ruling_keys(checkouts, repos), most_finished))

    @_restarting
    def threads_with_rejections(self, checkouts: list[str], repos: list[str], most_finished: int) -> dict[str, Card]:
        """The threads there with a decision that names what it rejects."""
        self.refresh()
        keys = [key("rejects in", name) for name in (*checkouts, *repos)]
        return self._read(lambda db: queries.cards_with_keys(db, keys, most_finished))

    def threads_of_rules(self, clones: list[str], repos: list[str]) -> dict[str, Card]:
        return self._with_keys([key("rules of", name) for name in (*clones, *repos)])

    @_restarting
    def count_rulings(self, checkouts: list[str], repos: list[str]) -> int:
        """How many rulings all those threads have."""
        self.refresh()
        return self._read(lambda db: queries.count_rulings(db, _ruling_keys(checkouts, repos)))

    def hidden_copies(self) -> list[str]:
        """The folders that sync brought back after their thread was removed."""
        return self._catalog.hidden_copies()

    # Names

    @_restarting
    def ids_matching(self, typed: str) -> list[str]:
        """The ids that `typed` can mean: itself, else those with this stem, else those with this prefix."""
        if self.head(typed):
            return [typed]
        self.refresh()
        alike = self._read(lambda db: queries.cards_with_key_starting(db, key("name", names.folded(typed))))
        matching = names.matching(typed, list(alike))
        self._catalog.check(matching)
        return list(filter(self._may_exist, matching))

    @_restarting
    def short_names(self, ids: list[str]) -> dict[str, str]:
        """Each id without its suffix, where that still names it alone."""
        self.refresh()
        stems = {names.stem(thread_id) for thread_id in ids}
        namesakes = self._read(lambda db: queries.ids_with_stems(db, stems))
        return names.shortened(ids, list({*ids, *namesakes}))

    # Derived tables

    @_restarting
    def query(
        self, table: DerivedTable, query: Callable[[Connection], Answer], seconds: float = float("inf")
    ) -> Answer:
        """Bring the table up to date, for at most `seconds`, and run the query.

        A hook looks only at the open threads and the latest finished ones.
        """
        self.refresh(everything=not clock.is_limited())
        if clock.is_limited():
            self._catalog.check(self._read(lambda db: queries.latest_finished(db, _FINISHED_IN_A_HOOK)))
        derived.catch_up(self._catalog, table, seconds)
        return self._read(query)

    def rows(self, sql: str, *parameters: object) -> list[tuple]:  # type: ignore[type-arg]
        """What the database holds now, for a DerivedTable's `statements`."""
        return self._read(lambda db: db.execute(sql, parameters).fetchall())

    @_restarting
    def is_taken_in(self, table: DerivedTable, thread_id: str) -> bool:
        """Whether the table's rows of this thread are from its logs as they are now."""
        self._catalog.check([thread_id])
        return not self.stale and self._read(lambda db: derived.is_taken_in(db, table, thread_id))

    def _read(self, query: Callable[[Connection], Answer]) -> Answer:
        return self._database.read(query)

    def _may_exist(self, thread_id: str) -> bool:
        """False if this id has been checked and is no thread's."""
        return self._catalog.checked.get(thread_id, b"") is not None

    @_restarting
    def _with_keys(self, keys: list[Key], *, check_all: bool = False, most_finished: int = -1) -> dict[str, Card]:
        """The threads with any of the keys, each checked. A hook gets only the latest of those that are finished."""
        self.refresh(everything=check_all and not clock.is_limited())
        if clock.is_limited() and most_finished < 0:
            most_finished = _FINISHED_IN_A_HOOK
        cards = self._read(lambda db: queries.cards_with_keys(db, keys, most_finished))
        if cards.keys() <= self._catalog.checked.keys():
            return cards
        self._catalog.check(cards)
        return self._read(lambda db: queries.cards_with_keys(db, keys, most_finished))


def _place_keys(checkouts: list[str], repos: list[str]) -> list[Key]:
    return [key("checkout", worktree) for worktree in checkouts] + [key("repo", repo) for repo in repos]


def _ruling_keys(checkouts: list[str], repos: list[str]) -> list[Key]:
    return _place_keys(checkouts, repos) + [key("rules of", name) for name in (*checkouts, *repos)]
