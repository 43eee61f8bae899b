"""Reminds an agent that has worked for a while to record something, a few times at most."""

from threadline.sessions.context import Context
from threadline.sessions.state import SessionState
from threadline.system import clock, switches
from threadline.text import times

_WORK_BEFORE_THE_FIRST = 6
_WORK_BETWEEN = 40
_TIME_BETWEEN = 30 * times.MINUTE
_MOST = 3
_NUDGE = (
    "threadline: nothing is recorded for this work. When convenient, run threadline set next_action '<the next step>', "
    "and threadline decide '<what>' '<why>' for anything chosen or ruled out."
)


def take(ctx: Context) -> str:
    """The nudge, if one is due. It then counts as given."""
    is_turned_off = not ctx.roots.config.nudge or switches.is_set("THREADLINE_NO_NUDGE")
    if is_turned_off or not ctx.attached or ctx.is_nowhere or not _is_due(ctx.session, clock.now()):
        return ""
    ctx.session.pace.note_nudge(clock.now())
    return _NUDGE


def _is_due(session: SessionState, now: str) -> bool:
    pace = session.pace
    if pace.nudges >= _MOST:
        return False
    if pace.nudged and (times.age(pace.nudged, now) or 0) < _TIME_BETWEEN:
        return False
    if pace.nudges or session.last_written:
        return pace.unrecorded_work >= _WORK_BETWEEN
    return pace.unrecorded_work >= _WORK_BEFORE_THE_FIRST
