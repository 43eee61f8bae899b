"""Whether a session continues a thread that it was offered."""

from threadline.events.event import wording
from threadline.sessions.routing import CLEARLY, NO, PERHAPS
from threadline.text import likeness, times
from threadline.text.tickets import ticket_keys
from threadline.threads.thread import Thread

RECENT = 3 * times.DAY


def continues(thread: Thread, requests: list[str], title: str, now: str) -> tuple[int, str]:
    """How surely, and why. `requests` are the session's, oldest first."""
    if any(map(likeness.declines_to_go_on, requests)):
        return NO, ""
    asked = {key for request in requests for key in ticket_keys(request)}
    known = {*thread.ticket_keys(), *ticket_keys(f"{thread.title}\n{thread.text('next_action')}")}
    if asked & known:
        return CLEARLY, f"the ticket {min(asked & known)}"
    if asked and known:
        return NO, ""
    recent = (times.age(max(thread.activity, default=None), now) or 0) <= RECENT
    surely, why = asks_to_continue(requests, _said(thread))
    if surely != CLEARLY and recent and title and likeness.titles_match(title, thread.title):
        return CLEARLY, "a matching title"
    return (surely, why) if requests else (PERHAPS, "it was offered here")


def asks_to_continue(requests: list[str], known: list[str]) -> tuple[int, str]:
    """By the requests alone: whether they ask for the work that these texts describe."""
    telling = [request for request in requests if not likeness.is_chatter(request)]
    if any(likeness.like_request(request, known) for request in telling):
        return CLEARLY, "a like request"
    return (PERHAPS, "it was asked to go on") if not telling and any(map(likeness.is_go_on, requests)) else (NO, "")


def _said(thread: Thread) -> list[str]:
    entries = [*thread.decisions.values(), *thread.waits.values(), *thread.blocks.values(), *thread.questions.values()]
    texts = [thread.title, thread.first_request, thread.request, *thread.todos, *thread.remains]
    texts += [wording(entry) for entry in (*thread.fields.values(), *entries)]
    return [text[:1000] for text in dict.fromkeys(texts) if text]
