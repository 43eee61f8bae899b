"""Reads what is new in a session's transcript, in pieces, and logs and saves as it goes."""

import time
from collections.abc import Sequence

from threadline.capture import kept
from threadline.clients import cursors
from threadline.clients.steps import Step
from threadline.features.tracking import recording
from threadline.features.tracking.route_steps import Router
from threadline.sessions import state_files, transcripts
from threadline.sessions.context import Context
from threadline.sessions.state import SessionState
from threadline.system import clock

_SECONDS_FOR_THE_REST = 0.75  # of a hook, which begins no piece with less left
_SECONDS_BETWEEN_SAVES = 0.1  # a save can cost several times as much as a piece


def catch_up(router: Router, reported: Sequence[Step] = ()) -> None:
    """Route the session's new steps, until the transcript ends or the hook's time runs short.

    `reported` is what the hook itself was told. The caller holds the session's lock, and saves the last pieces.
    """
    session = router.ctx.session
    if not state_files.exists(session.id):
        state_files.save(session)  # so that it is salvaged, even if this hook is killed
    _skip_what_is_logged(router.ctx)
    if not router.ctx.note_subagents_reach():
        session.reading.leave_for_later()  # its words must wait until their root is known
        return
    saved_at = time.monotonic()
    while True:
        _take_piece(router, reported)
        session.reading.note_progress()
        if not session.reading.is_behind:
            return
        if _has_time() and time.monotonic() - saved_at < _SECONDS_BETWEEN_SAVES:
            continue
        recording.record_piece(router.ctx, has_ended=router.has_ended)
        state_files.save(session)
        saved_at = time.monotonic()
        if not _has_time():
            return


def _has_time() -> bool:
    return clock.time_left() >= _SECONDS_FOR_THE_REST


def _take_piece(router: Router, reported: Sequence[Step]) -> None:
    session = router.ctx.session
    now = clock.now()
    reported_at = min(now, session.process.seen or now) if router.has_ended else now
    try:
        router.take(transcripts.read_new_steps(session, router.ctx.caller, reported, reported_at))
    except BaseException:
        _unread_piece(session)
        raise


def _unread_piece(session: SessionState) -> None:
    """Go back to the last save, so that a piece which was only half taken is read again."""
    if saved := state_files.load(session.id):
        session.go_back_to(saved)


def _skip_what_is_logged(ctx: Context) -> None:
    """A hook that was killed between its append and its save has left the log ahead of the session's file."""
    session = ctx.session
    thread = ctx.index.head(ctx.attached) if ctx.attached else None
    logged_to = thread.sessions.get(session.id, {}).get("read_to") if thread else None
    read_to = cursors.bookmark(session.reading.cursor)
    if logged_to and cursors.furthest([logged_to, read_to]) != read_to:
        session.reading.go_on_from(cursors.from_bookmark(logged_to))
        session.keep(kept.once_logged(session.captured))
