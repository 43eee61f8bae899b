"""Takes in the last steps of a session that has ended, with or without a stamp."""

from __future__ import annotations

from threadline.actions import capture, recording, session_end
from threadline.actions.call import Call
from threadline.actions.route_edits import route_edits
from threadline.model import times
from threadline.store import sessions
from threadline.system import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.clients.steps import Step


def salvage(found: sessions.Session, cut_off: bool) -> None:
    with sessions.lock(found.id, patience=0.2):
        if (session := sessions.load(found.id)) is None:
            sessions.remove(found.id)
            return
        call = take_the_rest(session, capture.read_new_steps(session) if session.hooked else [], "start")
        if session.cursor.get("behind"):
            sessions.save(session)  # the next start goes on with it
            return
        # Dated when it died: being found is not activity.
        thread = call.index.head(call.attached) if call.attached else None
        record = thread.sessions.get(session.id, {}) if thread else {}
        last_seen = max(session.seen, min(session.cursor.get("time", ""), clock.now()), record.get("last", ""))
        ended = times.shifted(last_seen or clock.now(), 0.001)
        # A hook that came after the stamp leaves state behind too.
        session_end.stamp(session, call.roots, {"ts": ended, "cut_off": (cut_off and not record.get("ended")) or None})
        if thread:
            call.index.written(thread.id)
        sessions.remove(session.id)


def take_the_rest(session: sessions.Session, steps: list[Step], hook: str) -> Call:
    """The caller holds the session's lock."""
    call = Call(cwd=session.edited_in or session.cwd or "/", session_id=session.id, hook=hook)
    call.session, call.named_thread = session, None  # the environment may be a new session's
    if session.root in call.roots.by_name:
        call.use_root(call.roots.named(session.root))
    if session.hooked:
        for step in steps:
            step.time = min(step.time, session.seen) if step.reported else step.time
        route_edits(call, steps, ended=True)
        if session.commands_ran and (edits := recording.changed_by_commands(call, recording.status_here(call))):
            route_edits(call, edits, ended=True)
        recording.name_commits(call)
    return call
