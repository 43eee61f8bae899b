"""A resumed session's local state is gone, but its thread's log knows it."""

from threadline.clients import cursors
from threadline.sessions import binding, privacy_record
from threadline.sessions.state import Attachment, SessionState
from threadline.store.index import Index


def recover_from_logs(session: SessionState, index: Index) -> None:
    found = index.heads(index.threads_of_session(session.id))
    if not (thread := max(found, key=lambda each: each.sessions[session.id]["last"], default=None)):
        privacy_record.note_if_removed(session.id, index.root)
        return
    record = thread.sessions[session.id]
    session.reading.cursor = cursors.from_bookmark(record.get("read_to", "")) or {"after": record["last"]}
    session.where.root = index.root.name
    if record.get("left"):
        session.known.left = thread.id
        return
    session.attachment = Attachment(thread.id, bool(record.get("pinned")))
    binds = sorted(thread.places.values(), key=lambda bind: bind["worktree"] == record.get("worktree"))
    session.attachment.bound_places = list(map(binding.home_from, binds))
