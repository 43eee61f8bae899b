"""Turns a transcript into evidence: short excerpts with secrets removed, held with the session until appended."""

from __future__ import annotations

from threadline.claude import transcript
from threadline.claude.records import Span
from threadline.model.text import excerpt, valid_unicode
from threadline.store import sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.actions.call import Call
    from threadline.model.events import Event
    from threadline.model.thread import Thread
    from threadline.store.sessions import Session

_REQUEST, _WORDS, _LINE = 240, 200, 100
_TODOS, _REQUESTS_KEPT, _TICKETS = 6, 4, 3
_TEXT = ("request", "first_request", "title", "last_words", "todos", "tickets")


def quote(text: str, limit: int) -> str:
    """Secrets go before the text is cut, since half a secret is no longer recognised."""
    from threadline.model.secrets import scrub

    return excerpt(scrub(valid_unicode(text[:8000]))[0], limit)


def read_on(session: Session) -> Span:
    """What the session's transcript has gained."""
    path = transcript.find(sessions.file_name(session.id), session.transcript)
    if path is None:
        return Span(session.cursor)
    session.transcript = path
    return transcript.read_on(path, session.cursor)


def requests_so_far(call: Call) -> list[str]:
    """What the session was asked, even when no heartbeat has seen it yet or it may not be stored."""
    session = call.session
    path = transcript.find(sessions.file_name(session.id), session.transcript)
    # A fork's copied requests are no evidence of its own, but they do tell which work it is.
    from_start = (session.forked and not session.left) or not call.root.capture
    cursor: Event = {} if from_start else {name: session.cursor.get(name, "") for name in ("after", "proof", "time")}
    cursor["offset"] = 0 if from_start else session.cursor.get("offset", 0)
    unheard = transcript.read_on(path, cursor).requests if path else []
    if session.left and not session.cleared_at:
        return (unheard or session.requests)[-1:]
    return list(dict.fromkeys([*unheard[:1], *session.requests, *unheard[-_REQUESTS_KEPT:]]))


def hear_request(session: Session, text: str) -> None:
    from threadline.model.likeness import is_chatter
    from threadline.model.recall import subject_asked_about
    from threadline.model.tickets import ticket_keys

    request, pending = quote(text, _REQUEST), session.pending
    tells_of_work = not is_chatter(text)
    if session.request_is_old and tells_of_work and request not in session.requests:
        session.requests, session.request_is_old = [], False
        pending.pop("request", None)
    if request not in session.requests[-1:] and (tells_of_work or all(map(is_chatter, session.requests))):
        session.requests = [*session.requests[:1], *session.requests[1:][2 - _REQUESTS_KEPT :], request]
    if tells_of_work:
        pending.setdefault("first_request", pending.get("request", request))
        pending["request"] = request
        pending.pop("last_words", None)
    # Neither a pasted list of tickets nor a question about one is what the work is about.
    if 0 < len(keys := ticket_keys(quote(text, 2000))) <= _TICKETS and subject_asked_about(text) is None:
        _extend(pending, "tickets", keys)


def hear(session: Session, span: Span, with_text: bool) -> None:
    """Add all that the span shows, but for its edits, to the session's pending evidence."""
    pending = session.pending
    if session.withheld:
        from threadline.model.withheld import without

        for texts in (span.requests, span.commits, span.todos or []):
            texts[:] = [without(text, session.withheld) for text in texts]
        span.title, span.last_words = (without(text, session.withheld) for text in (span.title, span.last_words))
    if span.requests:
        pending["requests"] = pending.get("requests", 0) + len(span.requests)
    _extend(pending, "commits", [quote(commit, _LINE) if with_text else commit[:7] for commit in span.commits])
    if not with_text:
        forget_text(session)
        return
    for request in span.requests[:1] + span.requests[1:][-_REQUESTS_KEPT:]:
        hear_request(session, request)
    # A title sums up the whole session, other roots' work included.
    if span.title and not session.crossed_roots and (title := quote(span.title, _LINE)) != session.title:
        session.title = pending["title"] = title
    if span.todos is not None:
        pending["todos"] = [quote(todo, _LINE) for todo in span.todos[:_TODOS]]
    if span.last_words:
        pending["last_words"] = quote(span.last_words, _WORDS)


def hear_edits(session: Session, files: list[str]) -> None:
    _extend(session.pending, "files", files)
    session.pending["edits"] = session.pending.get("edits", 0) + len(files)


def forget_text(session: Session) -> None:
    session.requests, session.title = [], ""
    session.cursor.pop("tasks", None)
    for name in _TEXT:
        session.pending.pop(name, None)


def news_for(thread: Thread, session: Session) -> Event:
    """The pending evidence that the thread does not already hold."""
    news = dict(session.pending)
    hashes = {commit[:7] for commit in thread.commits}
    news["commits"] = list(
        {commit[:7]: commit for commit in news.get("commits", ()) if commit[:7] not in hashes}.values()
    )
    news["files"] = [file for file in news.get("files", ()) if file not in thread.files]
    news["tickets"] = [key for key in news.get("tickets", ()) if key not in thread.tickets]
    if thread.first_request or news.get("first_request") == news.get("request"):
        news.pop("first_request", None)
    known = {"request": thread.request, "title": thread.title, "todos": thread.todos}
    known |= {} if news.get("request", thread.request) != thread.request else {"last_words": thread.last_words}
    return {name: value for name, value in news.items() if value != known.get(name, []) and (value or name == "todos")}


def _extend(pending: Event, name: str, values: list[str]) -> None:
    if values:
        pending[name] = list(dict.fromkeys([*pending.get(name, ()), *values]))
