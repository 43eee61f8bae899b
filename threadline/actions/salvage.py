"""Finishes the record of a session that ended without a stamp."""

from __future__ import annotations

from threadline.actions import capture, follow, heartbeat, session_end
from threadline.actions.call import Call
from threadline.git.place import locate
from threadline.model import times
from threadline.store import sessions
from threadline.system import clock


def salvage(found: sessions.Session, cut_off: bool) -> None:
    with sessions.lock(found.id, patience=0.2):
        if sessions.load(found.id) is None:
            sessions.remove(found.id)
            return
        call = Call(cwd=found.edited_in or found.cwd or "/", session_id=found.id, hook="start")
        call.named_thread = None  # the environment is the new session's
        session = call.session
        if session.root in call.roots.by_name:
            call.use_root(call.roots.named(session.root))
        last_seen = _read_the_rest(call) if session.hooked else session.seen
        # Dated when it died: being found is not activity.
        thread = call.index.head(call.attached) if call.attached else None
        record = thread.sessions.get(session.id, {}) if thread else {}
        ended = times.shifted(max(last_seen, record.get("last", "")) or clock.now(), 0.001)
        # A hook that came after the stamp leaves state behind too.
        session_end.stamp(session, call.roots, {"ts": ended, "cut_off": (cut_off and not record.get("ended")) or None})
        if thread:
            call.index.written(thread.id)
        sessions.remove(session.id)


def _read_the_rest(call: Call) -> str:
    """Returns the time of the last sign of life."""
    session = call.session
    span = capture.read_on(session)
    edits = heartbeat.new_edits(call, span, "")
    if not call.attached:
        heartbeat.take_in(call, span, edits, only_work=True)
        return max(session.seen, min(span.last_time, clock.now()))
    # Its checkout may be on another branch by now, so the session is not followed: all is its own thread's.
    visits = {path: place for path in edits if (place := follow.place_of_edit(path))}
    roots = {call.root_of(place) for place in (*visits.values(), *map(locate, span.folders))}
    for root in roots:
        call.note_visit(root)
    capture.hear(session, span, with_text=call.root.capture and roots <= {call.root, call.roots.default})
    if own := [follow.file_as_logged(call, path) for path in visits if call.root_of(visits[path]) is call.root]:
        capture.hear_edits(session, own)
    return max(session.seen, min(span.last_time, clock.now()))
