"""SessionEnd: one append, no git, no replay."""

from __future__ import annotations

from threadline.store import heads, logs, sessions, writer
from threadline.store.roots import Roots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.claude.payload import Payload
    from threadline.model.events import Event


def end(payload: Payload) -> None:
    with sessions.lock(payload.session_id):
        if session := sessions.load(payload.session_id):
            if payload.reason in ("clear", "resume"):
                sessions.hand_over(session)
            stamp(session, Roots(), {"reason": payload.reason or None})
        sessions.remove(payload.session_id)


def stamp(session: sessions.Session, roots: Roots, fields: Event) -> None:
    """Append the session's `detach`, with the evidence that was still waiting and where its transcript was left."""
    root = roots.by_name.get(session.root)
    if not root or not session.thread or (root.syncable and sessions.is_private(session.id)):
        return
    root.require()
    with writer.thread_lock(root, session.thread) as lock:
        if not logs.signature(root.folder_of(session.thread)):
            return
        _, head = heads.cached(root, session.thread) or ((), None)
        waiting = dict(session.pending)
        if head and "files" in waiting:
            waiting["files"] = [file for file in waiting["files"] if file not in head.files] or None
        cursor = session.cursor
        bookmark = f"{cursor['offset']} {cursor['proof']} {cursor['time']}" if cursor.get("offset") else None
        draft = {"type": "detach", "by": "tool", "session": session.id, **waiting, "read_to": bookmark, **fields}
        writer.append(root, session.thread, lock, writer.stamped([draft], head.latest if head else ""))
