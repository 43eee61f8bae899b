"""What a thread's captured sessions tell: its goal, what the user said, and who worked on it last."""

from __future__ import annotations

from threadline.events.schema import Event
from threadline.text.strings import shortened
from threadline.threads.thread import SAID_LENGTH, Thread, message_id

_A_SENTENCE = 20


def is_overtaken(thread: Thread, entry: Event) -> bool:
    """Whether files were edited or committed after a next action or a wait was declared."""
    return bool(thread.worked_at > entry["ts"])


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


def not_withdrawn(thread: Thread, messages: list[str]) -> list[str]:
    """Without the corrections that `resolve` has withdrawn. A message may be whole, or its excerpt in `said`."""
    if not thread.resolved_messages:
        return messages
    return [text for text in messages if message_id(text) not in thread.resolved_messages]


def user_said(thread: Thread) -> list[str]:
    """Newest first, without the goal and an unanswered request, which have lines of their own."""
    shown = ("" if "goal" in thread.fields else goal_of(thread), thread.unanswered)
    said = [text for _, text in reversed(thread.said)]
    said = not_withdrawn(thread, said)
    # A request that was stopped, and sent again with more to it, stands once.
    whole = [text for text, later in zip(said, ["", *said], strict=False) if not _is_start_of(text, later)]
    return [text for text in dict.fromkeys(whole) if text not in shown]


def _is_start_of(text: str, later: str) -> bool:
    return len(text) > _A_SENTENCE and later.startswith(text)
