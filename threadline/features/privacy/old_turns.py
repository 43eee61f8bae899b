"""`redact --older-than`: removes what was said in finished threads, and leaves what was recorded on purpose."""

from typing import NamedTuple

from threadline.events import redactions
from threadline.events.schema import Event
from threadline.features.privacy import log_rewriting, traces, transcript_copies
from threadline.features.privacy.unwanted import Unwanted
from threadline.sessions import state_files
from threadline.sessions.context import Context
from threadline.store import heads
from threadline.store.index import Index
from threadline.store.roots import Root
from threadline.threads import replay
from threadline.threads.said import said_in_events
from threadline.threads.states import ENDED

_FINISHED = (*ENDED, "forgotten")


class OldTurns(NamedTuple):
    thread: str
    turns: int
    until: str  # the time of the last event that holds any


def find(ctx: Context, before: str, only: str | None = None) -> list[OldTurns]:
    """The stored turns of the root's finished threads that were last active before this time, or of `only` one."""
    old = []
    for thread_id in _finished_before(ctx.root, before):
        if only not in (None, thread_id):
            continue
        history = heads.history(ctx.root, thread_id)
        if holding := [event for event in history if redactions.holds_turns(event)]:
            old.append(OldTurns(thread_id, _count(history), max(event["ts"] for event in holding)))
    return old


def remove(root: Root, agreed: list[OldTurns], before: str) -> list[OldTurns]:
    """Returns those that it removed. A thread that was taken up again while the person was asked keeps its turns."""
    still_finished = set(_finished_before(root, before))
    due = [old for old in agreed if old.thread in still_finished]
    try:
        for old in due:
            transcript_copies.withhold_turns(replay.thread_from(old.thread, heads.history(root, old.thread)))
            log_rewriting.take_out(root, old.thread, Unwanted(""), old.until)
    finally:
        traces.forget_turns(root, [old.thread for old in due])
    return due


def _finished_before(root: Root, before: str) -> list[str]:
    """Not one that the board still lists, or that a session is on."""
    in_use = {session.thread for session in state_files.load_all() if session.where.root == root.name}
    return sorted(
        thread_id
        for thread_id, card in Index(root).all_threads().items()
        if card.word in _FINISHED and card.last_active < before and not card.listed and thread_id not in in_use
    )


def _count(history: list[Event]) -> int:
    """At least one, for a thread that holds only an answer or a plan."""
    return max(1, sum(said.by == "user" for said in said_in_events(history)))
