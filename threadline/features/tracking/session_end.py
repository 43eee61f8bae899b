"""SessionEnd: one append. Only a turn that no Stop followed, as after Esc, leaves it more to do."""

from __future__ import annotations

from threadline.clients import cursors, registry
from threadline.clients.hook_input import HookInput
from threadline.events import make
from threadline.events.schema import Draft
from threadline.sessions import state_files
from threadline.sessions.state import SessionState
from threadline.store import logs, writer
from threadline.store.index import Index
from threadline.store.roots import Roots
from threadline.system import clock


def on_end(payload: HookInput) -> None:
    with state_files.lock(payload.session_id):
        if session := state_files.load(payload.session_id):
            _take_the_rest(session, payload)
            if payload.reason in ("clear", "resume"):
                state_files.hand_over(session)
            if session.reading.cursor.get("behind"):
                state_files.save(session)  # it is salvaged from here
                return
            stamp(session, Roots(), {"reason": payload.reason or None})
        state_files.remove(payload.session_id)


def _take_the_rest(session: SessionState, payload: HookInput) -> None:
    client = registry.client(payload.client)
    session.reading.transcript = (
        client.find_transcript(state_files.file_name(session.id), payload.transcript, session.reading.transcript) or ""
    )
    is_unread = session.reading.prompt or state_files.unread_subagent_edits(session)
    if not session.process.hooked or not (
        is_unread
        or _is_in_a_turn(session)
        or not client.is_at_the_end(session.reading.transcript, session.id, session.reading.cursor)
    ):
        return
    from threadline.sessions.transcripts import read_new_steps

    if (steps := read_new_steps(session)) or _is_in_a_turn(session):
        from threadline.features.tracking.route_edits import take_the_rest
        from threadline.git import run

        run.set_git_budget(run.SECONDS_IN_A_HOOK)
        take_the_rest(session, steps, "end")


def _is_in_a_turn(session: SessionState) -> bool:
    return any(turn["state"] != "answered" for turn in session.captured.get("turns", [])[-1:])


def stamp(session: SessionState, roots: Roots, fields: Draft) -> None:
    """Append the session's `detach`, with the evidence that was still waiting and where its transcript was left."""
    root = roots.by_name.get(session.where.root)
    if not root or not session.thread or (root.syncable and state_files.is_private(session.id)):
        return
    root.require()
    with writer.thread_lock(root, session.thread) as lock:
        if not logs.signature(root.folder_of(session.thread)):
            return
        if session.captured.get("unlogged") or _is_in_a_turn(session):
            from threadline.capture.evidence import evidence

            head = Index(root).current_head(session.thread)
            latest, news = head.latest, evidence(session.captured, head, "ended", fields.get("ts") or clock.now())
        else:
            latest, news = Index(root).last_known_position(session.thread), {}
        draft = make.detach(news, cursors.bookmark(session.reading.cursor)) | {"by": "tool", "session": session.id}
        writer.append(root, session.thread, lock, writer.stamped([draft | fields], latest))
    if root.notes and root.capture and roots.config.model_command.strip():
        from threadline.features.notes import queue

        queue.add(root, session.thread, session.id)
