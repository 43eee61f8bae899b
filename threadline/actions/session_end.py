"""SessionEnd: one append. Only a turn that no Stop followed, as after Esc, leaves it more to do."""

from __future__ import annotations

from threadline.clients.claude import cursors
from threadline.store import heads, logs, sessions, writer
from threadline.store.roots import Roots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.clients.claude.payload import Payload
    from threadline.model.events import Event


def end(payload: Payload) -> None:
    with sessions.lock(payload.session_id):
        if session := sessions.load(payload.session_id):
            _take_the_rest(session, payload)
            if payload.reason in ("clear", "resume"):
                sessions.hand_over(session)
            if session.cursor.get("behind"):
                sessions.save(session)  # it is salvaged from here
                return
            stamp(session, Roots(), {"reason": payload.reason or None})
        sessions.remove(payload.session_id)


def _take_the_rest(session: sessions.Session, payload: Payload) -> None:
    session.transcript = cursors.find(sessions.file_name(session.id), payload.transcript, session.transcript) or ""
    is_unread = session.prompt or sessions.subagent_edits(session.id, session.subagent_edits_read)[0]
    if not session.hooked or not (
        is_unread or _is_in_a_turn(session) or not cursors.is_at_the_end(session.transcript, session.cursor)
    ):
        return
    from threadline.actions.capture import read_new_steps

    if (steps := read_new_steps(session)) or _is_in_a_turn(session):
        from threadline.actions.salvage import take_the_rest
        from threadline.git import run

        run.ration(run.SECONDS_IN_A_HOOK)
        take_the_rest(session, steps, "end")


def _is_in_a_turn(session: sessions.Session) -> bool:
    return any(turn["state"] != "answered" for turn in session.captured.get("turns", [])[-1:])


def stamp(session: sessions.Session, roots: Roots, fields: Event) -> None:
    """Append the session's `detach`, with the evidence that was still waiting and where its transcript was left."""
    root = roots.by_name.get(session.root)
    if not root or not session.thread or (root.syncable and sessions.is_private(session.id)):
        return
    root.require()
    with writer.thread_lock(root, session.thread) as lock:
        if not (signature := logs.signature(root.folder_of(session.thread))):
            return
        draft = {"type": "detach", "by": "tool", "session": session.id, "read_to": cursors.bookmark(session.cursor)}
        if session.captured.get("unlogged") or _is_in_a_turn(session):
            from threadline.capture.evidence import evidence

            head = heads.current(root, session.thread, signature)
            latest, draft = head.latest, draft | evidence(session.captured, head, "ended")
        else:
            latest = cached[1].latest if (cached := heads.cached(root, session.thread)) else ""
        writer.append(root, session.thread, lock, writer.stamped([draft | fields], latest))
