"""What comes next where nobody has said, by what was captured. A request that got its answer never does."""

from __future__ import annotations

from typing import Literal

from threadline.events.schema import Event, GitFacts
from threadline.text.strings import shortened
from threadline.threads.thread import BY_A_MODEL, SAID_LENGTH, SessionRecord, Thread

Source = Literal["note", "todo", "answer", "request", "interrupted"]

_A_SENTENCE = 20


def inferred_steps(thread: Thread) -> tuple[Source, list[str]] | None:
    """None when a next action is declared, since that always wins, or when nothing is known to remain."""
    if "next_action" in thread.fields:
        return None
    if steps := noted_steps(thread):
        return "note", steps
    if thread.open_todos:
        return "todo", thread.open_todos
    request = [thread.unanswered] if thread.unanswered else []
    # "Ready to push" was said before that request, and is no reason to pass over it.
    if (steps := remaining_steps(thread)) and (not request or work_remains(thread)):
        return "answer", steps
    return ("interrupted" if thread.turn == "interrupted" else "request", request) if request else None


def inferred_next(thread: Thread) -> str | None:
    source, steps = inferred_steps(thread) or ("", [])
    return "; ".join(steps[:1] if source == "todo" else steps) or None


def marked_next(thread: Thread) -> str:
    """For a view that does not say where it is from."""
    return BY_A_MODEL * ((inferred_steps(thread) or "-")[0] == "note") + (inferred_next(thread) or "")


def remaining_steps(thread: Thread) -> list[str]:
    """What the last answer says remains."""
    return _not_landed(thread, thread.remains, thread.turn == "working")


def noted_steps(thread: Thread) -> list[str]:
    """What a model's note says is left."""
    return _not_landed(thread, thread.noted_steps, False)


def _not_landed(thread: Thread, steps: list[str], work_went_on: bool) -> list[str]:
    """A step such as "not committed yet" goes once git, or later work, says otherwise."""
    if not steps:
        return []
    from threadline.text.answers import is_landing, only_commits

    facts: GitFacts = next(reversed(thread.git.values()), None) or {}
    has_landed = facts.get("merged") and not (facts.get("own_dirty", facts.get("dirty")) or facts.get("unpushed"))
    has_landed = has_landed and ("dirty" in facts or facts["merged"] != "commits")
    if has_landed or work_went_on:
        return [step for step in steps if not is_landing(step)]
    is_clean = facts.get("dirty") == 0 and not facts.get("gone")
    return [step for step in steps if not (is_clean and only_commits(step))]


def work_remains(thread: Thread) -> bool:
    """Whether the last answer leaves more to do than to commit, push and merge."""
    if not thread.remains:
        return False
    from threadline.text.answers import is_landing

    return not all(map(is_landing, thread.remains))


def is_overtaken(thread: Thread, entry: Event) -> bool:
    """Whether files were edited or committed after a next action or a wait was declared."""
    return bool(thread.worked_at > entry["ts"])


def cut_off_session(thread: Thread) -> SessionRecord | None:
    """The session that stopped in the middle of a turn, if none has been briefed since."""
    last = thread.last_session()
    unseen = (each for each in reversed(thread.sessions.values()) if each is last or each["last"] >= thread.seen)
    return next(filter(was_cut_off, unseen), None)


def was_cut_off(session: SessionRecord) -> bool:
    """Without a transcript, all that is known is that it ended with no stamp."""
    if "turn" in session:
        has_stopped = session.get("ended") or session.get("limit")
        return bool(session["turn"] == "working" and has_stopped and not session.get("left"))
    return bool(session.get("cut_off")) and "aside" not in session


def last_client(thread: Thread) -> str:
    """The client of the last session that took part, where the log says."""
    sessions = list(thread.sessions.values())
    return ([*filter(thread.took_part, sessions)] or sessions or [{}])[-1].get("client", "")


def goal_of(thread: Thread) -> str:
    """The request that asked for the work, as fully as it was kept."""
    if thread.work_request:
        return shortened(thread.work_request, SAID_LENGTH)
    start = thread.first_request.removesuffix("…")
    fuller = (text for _, text in thread.said[:2] if start and text.startswith(start))
    return max((thread.first_request, *fuller), key=len)


def user_said(thread: Thread) -> list[str]:
    """Newest first, without the goal and an unanswered request, which have lines of their own."""
    shown = ("" if "goal" in thread.fields else goal_of(thread), thread.unanswered)
    said = [text for _, text in reversed(thread.said)]
    # A request that was stopped, and sent again with more to it, stands once.
    whole = [text for text, later in zip(said, ["", *said], strict=False) if not _is_start_of(text, later)]
    return [text for text in dict.fromkeys(whole) if text not in shown]


def _is_start_of(text: str, later: str) -> bool:
    return len(text) > _A_SENTENCE and later.startswith(text)
