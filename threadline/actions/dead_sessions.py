"""Finds the sessions that ended without a stamp, and has them salvaged."""

from __future__ import annotations

import time

from threadline.clients.claude import liveness
from threadline.model import times
from threadline.model.errors import Failure
from threadline.store import sessions
from threadline.store.logs import OutOfTime
from threadline.system import clock, paths
from threadline.system.locks import Busy

_PRESUMED_DEAD = 12 * times.HOUR  # after its last hook, where its process cannot be seen
_UNRELATED_AT_ONCE = 3
_TIME_TO_BRIEF = 1.0


def salvage_all(folder: str, starting: str, replaced: tuple[int, str, str] | None) -> None:
    """Salvage the dead sessions that worked in or under `folder`, and a few others.

    `starting` is the new session. `replaced` is its client, when it takes another session's place there.
    """
    dead = [
        each
        for each in sessions.load_all()
        if _is_dead(each) or (each.id != starting and replaced and each.process == replaced)
    ]
    near = [each for each in dead if each.id == starting or _worked_in(each, folder)]
    for session in near + [each for each in dead if each not in near][:_UNRELATED_AT_ONCE]:
        if clock.time_left() < _TIME_TO_BRIEF:
            return
        from threadline.actions.salvage import salvage
        from threadline.store import hook_errors

        try:
            salvage(session, cut_off=session.hooked and _is_dead(session))
        except Busy:
            continue  # another new session is on it
        except (Failure, OSError, OutOfTime) as error:
            hook_errors.record("start", error)
    sessions.remove_strays(older_than=time.time() - times.HOUR)


def _is_dead(session: sessions.Session) -> bool:
    alive = liveness.is_alive(session.process)
    return (times.age(session.seen, clock.now()) or 0) > _PRESUMED_DEAD if alive is None else not alive


def _worked_in(session: sessions.Session, folder: str) -> bool:
    folders = [session.cwd, session.edited_in, *(home["worktree"] for home in session.homes)]
    return any(paths.contains(folder, each) for each in folders if each)
