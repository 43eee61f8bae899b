"""What a thread needs from its owner, as far as the logs and the clock tell."""

from __future__ import annotations

from threadline.threads import waits
from threadline.threads.inference import cut_off_session, was_cut_off
from threadline.threads.states import DerivedState

# The most pressing first. Only a running session shows the last.
KINDS = ("question", "blocked", "overdue", "cut off", "wait ended", "your turn")

Need = tuple[str, str]  # its kind, and what it is about


def need_of(derived: DerivedState) -> Need | None:
    return next(iter(needs_of(derived)), None)


def needs_of(derived: DerivedState) -> list[Need]:
    thread = derived.thread
    if not derived.listed:
        return []
    # What a session left is settled once a person has written to the thread since.
    is_unseen = thread.seen <= thread.last_session().get("last", "")
    overdue = [each["text"] for each in derived.waits if (due := waits.due(each)) and due <= derived.now]
    worked = next(filter(thread.took_part, reversed(thread.sessions.values())), None)  # a mere visit settles nothing
    stopped = cut_off_session(thread) or (worked if worked and was_cut_off(worked) else None)
    cut_off = stopped if is_unseen and not derived.is_at_work else None
    about = {
        "question": [each["text"] for each in thread.questions.values()]
        or [thread.asked] * (is_unseen and not derived.is_at_work and bool(thread.asked)),
        "blocked": [each["text"] for each in thread.blocks.values()],
        "overdue": overdue,
        "cut off": [cut_off_text(bool(cut_off.get("limit")), thread.running or thread.unanswered)] if cut_off else [],
        "wait ended": [news["text"] for news in derived.news if news["kind"] == "wait"],
    }
    return [(kind, text) for kind, texts in about.items() for text in reversed(texts)]


def cut_off_text(by_limit: bool, doing: str) -> str:
    return ": ".join(filter(None, ("by a usage limit" * by_limit, doing)))
