"""Takes in what a session left unread when it ended."""

from threadline.features.tracking import command_edits, recording
from threadline.features.tracking.catching_up import catch_up
from threadline.features.tracking.route_steps import Router
from threadline.git import run
from threadline.sessions.caller import Caller
from threadline.sessions.context import Context, enter
from threadline.sessions.state import SessionState
from threadline.system import clock


def take_the_rest(session: SessionState, hook: str) -> Context:
    """Returns where the session got to. If time ran short, it is saved and still behind. The caller holds its lock."""
    if clock.is_limited():
        run.set_git_budget(run.SECONDS_IN_A_HOOK)
    where = session.where
    ctx = enter(Caller("tool", where.edited_in or where.cwd or "/", session.id, hook=hook), session=session)
    ctx = ctx.go_to(ctx.place, ctx.roots.by_name.get(where.root))
    if not session.process.hooked:
        return ctx
    router = Router(ctx, has_ended=True)
    catch_up(router)
    if session.reading.is_behind:
        return router.ctx
    if session.reading.commands_ran:
        edits = command_edits.changed_by_commands(router.ctx, recording.status_here(router.ctx))
        router.take(edits)
    recording.name_commits(router.ctx)
    return router.ctx
