"""Logs the turn in progress, so that the brief after a compaction does not tell of the turn before."""

from threadline.clients.hook_input import HookInput
from threadline.features.tracking import hook_session, recording
from threadline.features.tracking.catching_up import catch_up
from threadline.features.tracking.route_steps import Router
from threadline.store import hook_errors


def record_turn_so_far(payload: HookInput) -> None:
    """Append all that the session has done, however little. It is briefed whatever happens here."""
    try:
        with hook_session.locked_session(payload, "start") as ctx:
            router = Router(ctx, turn_over=False)
            catch_up(router)
            recording.name_commits(router.ctx)
            recording.record_piece(router.ctx, has_ended=False)
    except Exception as error:
        hook_errors.record("start", error)
