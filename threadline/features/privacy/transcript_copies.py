"""Keeps what was redacted from coming back out of the clients' transcripts, which threadline never changes."""

from collections.abc import Sequence
from contextlib import suppress

from threadline.clients import registry
from threadline.sessions import copied_requests, privacy_record
from threadline.sessions.privacy_record import THE_START, Span
from threadline.system import clock
from threadline.text.fingerprints import Fingerprint
from threadline.text.known_clients import DEFAULT_CLIENT
from threadline.threads.thread import SessionRecord, Thread


def withhold_thread(thread: Thread) -> None:
    """Withholds all that its sessions have said; of one that went on to other work, all that it said until then."""
    for session in thread.sessions.values():
        until = session["last"] if session.get("left") else max(session["last"], clock.now())
        privacy_record.note_span(session["id"], Span("redacted", THE_START, until))
        _note_requests(session)


def withhold_turns(thread: Thread) -> None:
    """Withholds all that its sessions said until their last event in it."""
    for session in thread.sessions.values():
        privacy_record.note_span(session["id"], Span("redacted", THE_START, session["last"]))
        _note_requests(session)


def withhold_text(thread: Thread, fingerprints: Sequence[Fingerprint]) -> None:
    for session in thread.sessions.values():
        privacy_record.note_redacted_text(session["id"], fingerprints)
        _note_requests(session)


def _note_requests(session: SessionRecord) -> None:
    client = session.get("client", DEFAULT_CLIENT)
    if client in registry.NAMES:
        with suppress(OSError):  # a transcript that cannot be read must not stop a redaction
            copied_requests.note_transcript(client, session["id"], session.get("transcript", ""))
