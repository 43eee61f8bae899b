"""Finds the sessions that ended without a stamp, and salvages what they left unread."""

import time

from threadline.sessions import state_files
from threadline.sessions.state import SessionState
from threadline.store.logs import OutOfTime
from threadline.system import clock, liveness, paths
from threadline.system.locks import Busy
from threadline.text import times
from threadline.text.errors import ThreadlineError

# After its last hook, where its process is not known, and where it is in another container.
_PRESUMED_DEAD, _SILENT_ELSEWHERE = 12 * times.HOUR, times.HOUR
_UNRELATED_AT_ONCE = 3
_TIME_TO_BRIEF = 1.0


def salvage_all(folder: str, starting: str, replaced: str) -> None:
    """Salvage the dead sessions that worked in or under `folder`, and a few others.

    `starting` is the new session, and `replaced` the one whose place it takes in its client.
    """
    sessions = state_files.load_all()
    died = [each for each in sessions if _is_dead(each, folder) or (each.id != starting and _is_stuck(each, folder))]
    dead = died + [each for each in sessions if each not in died and each.id == replaced]
    near = [each for each in dead if each.id == starting or _worked_in(each, folder)]
    for session in near + [each for each in dead if each not in near][:_UNRELATED_AT_ONCE]:
        if clock.time_left() < _TIME_TO_BRIEF:
            return
        from threadline.store import hook_errors

        try:
            salvage(session, cut_off=session.process.hooked and session in died)
        except Busy:
            continue  # another new session is on it
        except (ThreadlineError, OSError, OutOfTime) as error:
            hook_errors.record("start", error)
    state_files.remove_strays(older_than=time.time() - times.HOUR)


def _is_dead(session: SessionState, folder: str) -> bool:
    """One that is taken for dead and is not finds its thread again in the logs."""
    if (alive := liveness.is_alive(session.process.id)) is not None:
        return not alive
    silence = times.age(session.process.seen, clock.now()) or 0
    # Its process was in another container, and this one, which has the same folder, came after its last sign of life.
    was_rebuilt = (
        session.process.id and _worked_in(session, folder) and silence > (liveness.age_of_namespace() or silence)
    )
    return bool(was_rebuilt) or silence > (_SILENT_ELSEWHERE if session.process.id else _PRESUMED_DEAD)


def _is_stuck(session: SessionState, folder: str) -> bool:
    """People turn to another agent when one reaches its limit, and leave that one open."""
    if not session.process.hooked or not _worked_in(session, folder) or clock.time_left() < _TIME_TO_BRIEF:
        return False
    from threadline.sessions.transcripts import turn_under_way

    return turn_under_way(session, keeps_text=False).get("limit", False)


def _worked_in(session: SessionState, folder: str) -> bool:
    return any(paths.contains(folder, own) for own in session.folders)


def salvage(found: SessionState, cut_off: bool) -> None:
    from threadline.features.tracking import session_end
    from threadline.features.tracking.route_edits import take_the_rest
    from threadline.sessions import transcripts

    with state_files.lock(found.id, patience=0.2):
        if (session := state_files.load(found.id)) is None:
            state_files.remove(found.id)
            return
        call = take_the_rest(session, transcripts.read_new_steps(session) if session.process.hooked else [], "start")
        if session.reading.cursor.get("behind"):
            state_files.save(session)  # the next start goes on with it
            return
        # Dated when it died: being found is not activity.
        thread = call.index.head(call.attached) if call.attached else None
        record = thread.sessions.get(session.id, {}) if thread else {}
        last_seen = max(
            session.process.seen, min(session.reading.cursor.get("time", ""), clock.now()), record.get("last", "")
        )
        ended = times.shifted(last_seen or clock.now(), 0.001)
        # A hook that came after the stamp leaves state behind too.
        session_end.stamp(session, call.roots, {"ts": ended, "cut_off": (cut_off and not record.get("ended")) or None})
        if thread:
            call.index.written(thread.id)
        state_files.remove(session.id)
