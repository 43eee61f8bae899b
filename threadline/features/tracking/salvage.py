"""Finds the sessions that ended without a stamp, and salvages what they left unread.

A start gives this only part of its time, and is briefed whatever happens here. What is read is saved as it goes, so
the next start goes on from there. A session that twice gets nowhere is set aside for `backfill`.
"""

import time
from collections.abc import Iterator
from contextlib import suppress

from threadline.sessions import state_files
from threadline.sessions.state import SessionState
from threadline.store.roots import Roots
from threadline.system import clock, liveness, paths
from threadline.system.locks import Busy
from threadline.text import times
from threadline.text.known_clients import PAYLOAD_CLIENTS

# After its last hook, a session is taken for dead this late if its process is not known, or is in another container.
_SILENCE_WITH_NO_PROCESS = 12 * times.HOUR
_SILENCE_IN_ANOTHER_CONTAINER = times.HOUR
_UNRELATED_AT_ONCE = 3
_SECONDS_TO_BEGIN_ONE = 0.85
_SECONDS_FOR_THE_BRIEF = 0.55


def salvage_at_a_start(folder: str, starting: str, replaced: str) -> bool:
    """Salvage the dead sessions that worked in or under `folder`, then a few others. True if none of the first is left.

    `starting` is the new session, and `replaced` the one whose place it takes in its client.
    """
    _reopen_the_rewound()
    sessions = sorted(state_files.load_all(), key=lambda session: session.process.seen, reverse=True)
    dead = [session for session in sessions if _is_dead(session, folder)]
    here = [session for session in dead if session.id == starting or _worked_in(session, folder)]
    unfinished = {session.id for session in here if session.process.hooked}
    try:
        with clock.leaving(_SECONDS_FOR_THE_BRIEF):
            for session, cut_off in _in_order(sessions, dead, here, folder, starting, replaced):
                if clock.time_left() < _SECONDS_TO_BEGIN_ONE:
                    break
                if not session.reading.is_set_aside and _try_to_salvage(session.id, cut_off):
                    unfinished.discard(session.id)
            state_files.remove_strays(older_than=time.time() - times.HOUR)
    except clock.TimeIsUp:
        pass  # what was read is saved
    except Exception as error:
        _log(error)
    return not unfinished


def _in_order(
    sessions: list[SessionState],
    dead: list[SessionState],
    here: list[SessionState],
    folder: str,
    starting: str,
    replaced: str,
) -> Iterator[tuple[SessionState, bool]]:
    """Each session to salvage, the most useful to this brief first, and whether it was cut off."""
    for session in here:
        yield session, True
    for session in sessions:
        if session in dead or session.id == starting:
            continue
        if session.id == replaced:
            yield session, False
        elif _worked_in(session, folder) and _is_stopped_by_its_limit(session):
            yield session, True
    others = [session for session in dead if session not in here and not session.reading.is_set_aside]
    for session in others[:_UNRELATED_AT_ONCE]:
        yield session, True


def salvage_every_session() -> None:
    """With no limit on time, those that were set aside too. Backfill then reads whatever this could not."""
    _reopen_the_rewound()
    for session in state_files.load_all():
        if _is_dead(session, "") and not _try_to_salvage(session.id, cut_off=True):
            _try_to_salvage(session.id, cut_off=True, reads_the_rest=False)


def _reopen_the_rewound() -> None:
    """Give its state back to each session that was rewound just after its end, so that it is salvaged."""
    try:
        for session in state_files.load_ended():
            if clock.time_left() < _SECONDS_TO_BEGIN_ONE:
                break
            _reopen_if_rewound(session)
    except Exception as error:
        _log(error)


def _reopen_if_rewound(session: SessionState) -> None:
    from threadline.clients.steps import Rewound
    from threadline.sessions.unread import unread_steps

    if any(isinstance(step, Rewound) for step in unread_steps(session)):
        with suppress(Busy), state_files.lock(session.id, patience=0.2):
            if not state_files.exists(session.id):
                state_files.save(session)
            state_files.forget_ended(session.id)
    elif state_files.has_ended_for(session.id, times.MINUTE):
        state_files.forget_ended(session.id)


def _is_dead(session: SessionState, folder: str) -> bool:
    """True if the session no longer runs. One that is taken for dead and is not finds its thread again in the logs."""
    process = session.process
    if process.has_ended:
        return True
    is_alive = liveness.is_alive(process.id)
    if is_alive is not None:
        return not is_alive
    silence = times.age(process.seen, clock.now()) or 0
    if not process.id:
        return silence > _SILENCE_WITH_NO_PROCESS
    # Its process was in another container. This one has the same folder, and began after its last sign of life.
    was_rebuilt = _worked_in(session, folder) and silence > (liveness.age_of_namespace() or silence)
    return was_rebuilt or silence > _SILENCE_IN_ANOTHER_CONTAINER


def _is_stopped_by_its_limit(session: SessionState) -> bool:
    """People turn to another agent when one reaches its usage limit, and leave that one open."""
    if not session.process.hooked:
        return False
    from threadline.sessions.unread import turn_under_way

    return turn_under_way(session, keeps_text=False).get("limit", False)


def _worked_in(session: SessionState, folder: str) -> bool:
    return bool(folder) and any(paths.contains(folder, own) for own in session.folders)


def _try_to_salvage(session_id: str, cut_off: bool, reads_the_rest: bool = True) -> bool:
    """True if the session is now stamped and gone."""
    try:
        with state_files.lock(session_id, patience=0.2):
            return _salvage(session_id, cut_off, reads_the_rest)
    except Busy:
        return False  # another new session is on it
    except Exception as error:
        _log(error)
        return False


def _salvage(session_id: str, cut_off: bool, reads_the_rest: bool) -> bool:
    from threadline.features.tracking.last_steps import take_the_rest

    session = state_files.load(session_id)
    if session is None:
        state_files.remove(session_id)
        return True
    # The try is counted beforehand, since a failure may be a kill. Each piece that is saved clears the count.
    session.reading.count_salvage_try()
    state_files.save(session)
    if reads_the_rest:
        take_the_rest(session, "start")
        if session.reading.is_behind:
            return False
    _stamp(session, cut_off)
    state_files.remove(session.id)
    return True


def _stamp(session: SessionState, cut_off: bool) -> None:
    """The stamp is dated when the session died, since being found is not activity."""
    from threadline.features.tracking import ending
    from threadline.store.index import Index

    roots = Roots()
    root = roots.by_name.get(session.where.root)
    if root is None or not session.thread:
        return
    root.require()
    index = Index(root)
    thread = index.head(session.thread)
    record = thread.sessions.get(session.id, {}) if thread else {}
    last_step = min(session.reading.last_step_time, clock.now())
    last_seen = max(session.process.seen, last_step, record.get("last", "")) or clock.now()
    # A hook that came after SessionEnd's own stamp leaves state behind too.
    ended_in_order = session.process.has_ended or record.get("ended")
    if session.process.client in PAYLOAD_CLIENTS and not session.has_an_unanswered_turn:
        ended_in_order = True  # these clients often tell of no end
    was_cut_off = cut_off and session.process.hooked and not ended_in_order
    fields = {"ts": times.shifted(last_seen, 0.001), "cut_off": was_cut_off or None}
    ending.stamp(session, roots, fields | {"reason": session.process.end_reason or None})
    if thread:
        index.note_append(thread.id)


def _log(error: Exception) -> None:
    from threadline.store import hook_errors

    hook_errors.record("start", error)
