"""What is left in a thread. Every view asks `open_items`, and only words the answer."""

from __future__ import annotations

from threadline.events.schema import Wait
from threadline.threads import waits
from threadline.threads.open_item import OpenItem, OpenItems, recorded
from threadline.threads.states import DerivedState
from threadline.threads.thread import SessionRecord, Thread


def open_items(derived: DerivedState) -> OpenItems:
    """Its steps, questions, blocks, waits and cut-off, each with its source, its age and whether it needs you."""
    thread = derived.thread
    questions = [recorded("question", entry, needs_you=True) for entry in reversed(thread.questions.values())]
    return OpenItems(
        steps=derived.steps,
        questions=questions + _quoted_questions(derived),
        blocks=[recorded("block", entry, needs_you=True) for entry in reversed(thread.blocks.values())],
        waits=[recorded("wait", wait, _is_overdue(wait, derived.now)) for wait in reversed(derived.waits)],
        cut_off=_cut_off(derived),
    )


def _is_overdue(wait: Wait, now: str) -> bool:
    due = waits.due(wait)
    return due is not None and due <= now


def _quoted_questions(derived: DerivedState) -> list[OpenItem]:
    """The question that the last turn ended with, and those of a model's note."""
    thread = derived.thread
    questions = []
    if asked := thread.closing_question:
        questions.append(OpenItem("question", "answer", asked, thread.turn_at))
    if note := thread.handoff:
        questions += [OpenItem("question", "note", text, note["ts"], note) for text in thread.noted_questions]
    return [
        question._replace(needs_you=_still_needs_you(derived, question.since))
        for question in questions
        if question.text not in thread.answered_questions
    ]


def _cut_off(derived: DerivedState) -> OpenItem | None:
    thread = derived.thread
    last_at_work = next(filter(thread.took_part, reversed(thread.sessions.values())), None)
    session = newly_cut_off(thread) or last_at_work  # a mere visit settles nothing
    if not session or not _was_cut_off(session):
        return None
    doing = thread.running or thread.unanswered
    if session.get("limit"):
        doing = cut_off_text(True, doing)
    return OpenItem("cut off", "session", doing, session["last"], None, _still_needs_you(derived, session["last"]))


def _still_needs_you(derived: DerivedState, since: str) -> bool:
    """Whether what a session said or left at that time still waits for the person, or is only history."""
    has_gone_on = derived.is_at_work or derived.thread.steered_at > since
    if has_gone_on or derived.completed_at or derived.thread.status != "active":
        return False
    return derived.running or derived.now < derived.calls_until


def newly_cut_off(thread: Thread) -> SessionRecord | None:
    """The session that stopped in the middle of a turn, if none has begun or been briefed since."""
    last = thread.last_session()
    # A backfilled session was never briefed, so its start is not in `thread.seen`.
    seen = max([thread.seen, *(session["started"] for session in thread.sessions.values())])
    for session in reversed(thread.sessions.values()):
        is_unseen = session is last or session["last"] >= seen
        if is_unseen and _was_cut_off(session):
            return session
    return None


def _was_cut_off(session: SessionRecord) -> bool:
    """Without a transcript, all that is known is that it ended with no stamp."""
    if "turn" in session:
        has_stopped = session.get("ended") or session.get("limit")
        return bool(session["turn"] == "working" and has_stopped and not session.get("left"))
    return bool(session.get("cut_off")) and "aside" not in session


def cut_off_text(by_limit: bool, doing: str) -> str:
    """Why a session stopped, and what it was doing."""
    if by_limit and doing:
        return f"by a usage limit: {doing}"
    return "by a usage limit" if by_limit else doing
