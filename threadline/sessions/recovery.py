"""A resumed session's local state is gone, but the logs know its thread, and how far its transcript was read."""

from threadline.clients import cursors
from threadline.clients.protocol import Cursor
from threadline.sessions import binding, privacy_record, private_marks
from threadline.sessions.state import Attachment, SessionState
from threadline.sessions.workspace import Workspace
from threadline.store.roots import Root
from threadline.threads.thread import SessionRecord, Thread


def recover_from_logs(session: SessionState, workspace: Workspace, root: Root) -> None:
    """Put the session back on the thread that it was last on. `root` is that of the place where it is now."""
    its_threads: list[tuple[Root, Thread]] = []
    for searched in _roots_to_search(session.id, workspace, root):
        index = workspace.index(searched)
        its_threads += [(searched, thread) for thread in index.heads(index.threads_of_session(session.id))]
    if not its_threads:
        privacy_record.note_if_removed(session.id, root)
        return
    its_threads.sort(key=lambda pair: (pair[1].sessions[session.id]["last"], not pair[0].syncable))
    records = [thread.sessions[session.id] for _, thread in its_threads]
    session.reading.go_on_from(_cursor_after(records))

    last_root, thread = its_threads[-1]
    record = records[-1]
    own_worktree_last = sorted(thread.places.values(), key=lambda bind: bind["worktree"] == record.get("worktree"))
    attachment = Attachment(thread.id, bool(record.get("pinned")), map(binding.home_from, own_worktree_last))
    session.recover(last_root.name, attachment, has_left=bool(record.get("left")))


def _roots_to_search(session_id: str, workspace: Workspace, root: Root) -> list[Root]:
    """A session that reached a private root stayed there, wherever it went afterwards."""
    mark = private_marks.mark_of(session_id)
    private_root = workspace.roots.by_name.get(mark.root) if mark else None
    if private_root is None or private_root is root:
        return [root]
    return [root, private_root]


def _cursor_after(records: list[SessionRecord]) -> Cursor:
    """Where the logs' account of the session ends. `records` are its threads' records of it, the latest last."""
    cursor = cursors.from_bookmark(cursors.furthest(record.get("read_to") for record in records) or "")
    with_evidence = [record for record in records if "turn" in record or "took_part" in record]
    if with_evidence and (not cursor or with_evidence[-1].get("left")):
        # That evidence came with no bookmark, so only its time tells how far it goes.
        return cursor | {"after": with_evidence[-1]["last"]}
    return cursor
