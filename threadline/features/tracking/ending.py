"""The end of a session: SessionEnd, which is mostly one append, and the stamp that salvage makes too."""

from __future__ import annotations

from threadline.capture.kept import Captured
from threadline.clients import cursors, registry
from threadline.clients.hook_input import HookInput
from threadline.events import make
from threadline.events.schema import CapturedFields, Draft
from threadline.sessions import private_marks, state_files
from threadline.sessions.state import SessionState
from threadline.store import logs, writer
from threadline.store.last_position import last_known_position
from threadline.store.roots import Root, Roots
from threadline.system import clock


def on_end(payload: HookInput) -> None:
    """Only a turn that no Stop followed, as after Esc, leaves it more to do than the stamp."""
    with state_files.lock(payload.session_id):
        session = state_files.load(payload.session_id)
        if session is None:
            state_files.remove(payload.session_id)
            return
        session.process.note_end(payload.reason)
        _find_transcript(session, payload.client, payload.transcript)
        if payload.ends_fully_logged:
            session.reading.take_prompts()
        if _has_more_to_take(session):
            from threadline.features.tracking.last_steps import take_the_rest

            state_files.save(session)  # if this hook runs out of time, salvage knows that it was not cut off
            take_the_rest(session, "end")
        if payload.reason in ("clear", "resume"):
            state_files.hand_over(session)
        if not session.reading.is_behind:
            stamp(session, Roots(), {"reason": payload.reason or None})
            state_files.remove(session.id)
            if payload.ends_to_rewind and session.thread:
                state_files.keep_ended(session)


def _find_transcript(session: SessionState, client: str, named_by_hook: str) -> None:
    name = state_files.file_name(session.id)
    path = registry.client(client).find_transcript(name, named_by_hook, session.reading.transcript)
    session.reading.use_transcript(path or "")


def _has_more_to_take(session: SessionState) -> bool:
    reading = session.reading
    if not session.process.hooked:
        return False
    if reading.prompt or reading.is_behind or session.has_an_unanswered_turn:
        return True
    if state_files.unread_subagent_edits(session):
        return True
    if registry.client(session.process.client).is_at_the_end(reading.transcript, session.id, reading.cursor):
        return False
    from threadline.sessions.unread import has_unread_steps

    return has_unread_steps(session)


def stamp(session: SessionState, roots: Roots, fields: Draft) -> None:
    """Append the session's `detach`, with the evidence that was still waiting and where its transcript was left."""
    root = roots.by_name.get(session.where.root)
    if not root or not session.thread or (root.syncable and private_marks.is_private(session.id)):
        return
    root.require()
    with writer.thread_lock(root, session.thread) as lock:
        if not logs.signature(root.folder_of(session.thread)):
            return
        if session.captured.get("unlogged") or session.has_an_unanswered_turn:
            latest, news = _last_news(root, session.thread, session.captured, fields.get("ts") or clock.now())
        else:
            latest, news = last_known_position(root, session.thread), {}
        draft = make.detach(news, cursors.bookmark(session.reading.cursor)) | {"by": "tool", "session": session.id}
        writer.append(root, session.thread, lock, writer.stamped([draft | fields], latest))
    if root.notes and root.capture and roots.config.model_command.strip():
        from threadline.features.notes import queue

        queue.add(root, session.thread, session.id)


def _last_news(root: Root, thread_id: str, captured: Captured, now: str) -> tuple[str, CapturedFields]:
    """Where the thread's logs end, and what the session has captured that they lack."""
    from threadline.capture.evidence import evidence
    from threadline.store.index import Index

    head = Index(root).current_head(thread_id)
    return head.latest, evidence(captured, head, "ended", now)
