"""The board: a root's threads, with what needs their owner first."""

import heapq
from collections import Counter

from threadline.features.browse.live import Live, WaitingSession
from threadline.features.browse.whereabouts import Where
from threadline.sessions.context import Context
from threadline.sessions.derived_state import derived_state_of
from threadline.store.cards import Card
from threadline.store.index import Index
from threadline.store.roots import Root
from threadline.system import paths
from threadline.threads.needs import KINDS, needs_of
from threadline.threads.states import DerivedState
from threadline.threads.thread import Thread, place_key

SECTIONS = ("needs_you", "in_progress", "waiting", "ideas", "other")
FEW_IDEAS = 3
_FOUND_SHOWN = 6


class Row:
    def __init__(self, derived: DerivedState, index: Index, live: Live) -> None:
        thread = derived.thread
        derived.is_at_work = thread.id in live.at_work
        self.derived, self.id, self.where = derived, thread.id, Where(index, thread)
        self.clients = list(dict.fromkeys(live.clients.get(thread.id, ())))  # of its running sessions
        logged = needs_of(derived)
        needs = filter(None, (live.need_of(thread, derived.listed), *logged))
        self.more_needs = max(0, len(logged) - 1)
        self.need = min(needs, key=lambda need: KINDS.index(need[0]), default=None)
        self.section = self._section()

    def _section(self) -> str:
        derived, thread = self.derived, self.derived.thread
        if self.need:
            return "needs_you"
        if not derived.listed:
            return "ideas" if thread.status == "draft" else "other"
        if derived.waits and not derived.is_at_work:
            return "waiting"
        is_untouched = not (thread.sessions or "next_action" in thread.fields)
        return "ideas" if is_untouched and thread.opening.get("source") in ("dive", "scout") else "in_progress"


class Board:
    def __init__(self, root: str, filtered: bool, now: str) -> None:
        self.root = root
        self.now = now
        self.filtered = filtered  # it is not the default choice of rows
        self.rows: list[Row] = []
        self.drafts: list[Row] = []  # of those left out, when they are few
        self.found: list[Row] = []  # the latest that backfill made, when there is no other row
        self.waiting_sessions: list[WaitingSession] = []
        self.hidden = Counter[str]()  # how many are left out, by their word
        self.current: str | None = None  # the caller's own thread
        self.repos: set[str] = set()  # of the rows, before any is filtered out


def board(
    ctx: Context,
    root: Root | None = None,
    *,
    everything: bool = False,
    status: str | None = None,
    here: bool = False,
    repo: str = "",
) -> Board:
    """The threads that need attention; or `everything`; or those with this status or state."""
    index = ctx.workspace.index(root or ctx.root)
    ctx.note_visit(index.root)
    live = Live(ctx, index.root)
    result = Board(index.root.name, everything or bool(status), index.now)
    counts = Counter(index.count_by_state())
    cards = _possible_rows(index, live, everything, status)
    counts -= Counter(card.word for card in cards.values())
    for thread in index.heads(cards):
        derived = derived_state_of(ctx, thread, index)
        if status:
            is_wanted = status in (derived.word, thread.status)
        else:
            is_wanted = everything or derived.listed or bool(live.need_of(thread, derived.listed))
        if is_wanted:
            result.rows.append(Row(derived, index, live))
        else:
            counts[derived.word] += 1
    result.hidden = counts
    result.repos = {row.where.repo for row in result.rows} - {""}
    if here or repo:
        result.rows = [row for row in result.rows if row.where.passes(ctx.place if here else None, repo)]
        result.hidden.clear()
    elif not status and 0 < counts["draft"] <= FEW_IDEAS:
        drafts = index.heads(index.threads_in_state("draft"))
        shown = {row.id for row in result.rows}
        result.drafts = [
            Row(derived_state_of(ctx, each, index), index, live) for each in drafts if each.id not in shown
        ]
    if not status and not repo:
        sessions = live.without_a_thread
        result.waiting_sessions = [waiting for waiting in sessions if not here or _is_here(waiting, ctx)]
    if not (result.rows or result.filtered or here or repo):
        result.found = _found_by_backfill(ctx, index, live)
    result.rows.sort(key=lambda row: (row.derived.unfinished, row.derived.rank, row.id), reverse=True)
    result.rows.sort(key=lambda row: (SECTIONS.index(row.section), KINDS.index(row.need[0]) if row.need else 0))
    result.current = _here(ctx, result) if index.root is ctx.root else None
    return result


def _possible_rows(index: Index, live: Live, everything: bool, status: str | None) -> dict[str, Card]:
    """The threads that may get a row, by their cards, and those that a session is on."""
    cards = index.all_threads() if everything or status else index.open_threads()
    possible = {thread_id: card for thread_id, card in cards.items() if everything or _may_be_a_row(card, status)}
    return possible | {thread_id: card for thread_id in live.clients if (card := index.card(thread_id))}


def _may_be_a_row(card: Card, status: str | None) -> bool:
    return card.listed or status == card.word or (status == "active" and card.active)


def _is_here(waiting: WaitingSession, ctx: Context) -> bool:
    return paths.contains(ctx.place.folder, waiting.session.where.cwd)


def _found_by_backfill(ctx: Context, index: Index, live: Live) -> list[Row]:
    """Old history is all finished, and the board after a backfill would otherwise look as if nothing was found."""
    cards = index.all_threads()
    active = [thread_id for thread_id, card in cards.items() if card.active]
    latest = heapq.nlargest(_FOUND_SHOWN, active, key=lambda thread_id: cards[thread_id].last_active)
    backfilled = [thread for thread in index.heads(latest) if _only_backfill_saw(thread)]
    return [Row(derived_state_of(ctx, thread, index), index, live) for thread in backfilled]


def _only_backfill_saw(thread: Thread) -> bool:
    return bool(thread.sessions) and not any(session.get("briefed") for session in thread.sessions.values())


def _here(ctx: Context, result: Board) -> str | None:
    here = place_key(*ctx.place.key)
    bound = [row for row in result.rows if here in row.derived.thread.places]
    latest = max(bound, key=lambda row: (row.derived.unfinished, row.derived.rank), default=None)
    return ctx.session.thread or (latest.id if latest else None)
