"""What a subagent edits in its parent's place is the parent's work."""

from collections.abc import Sequence
from contextlib import suppress

from threadline.features.tracking import follow, recording
from threadline.features.tracking.catching_up import catch_up
from threadline.features.tracking.route_steps import Router
from threadline.git.place import locate
from threadline.sessions import session_location, state_files
from threadline.sessions.caller import Caller
from threadline.sessions.context import Locked, enter
from threadline.system.locks import Busy


def take_edits(caller: Caller, edited: Sequence[str]) -> None:
    """Record a subagent's edits for its parent, the caller.

    Many run at once, so an edit is first put where no lock is needed, and git's status is left to the parent.
    """
    unlocked = enter(caller)
    if not edited:
        return
    where = unlocked.session.where
    parents_place = locate(where.edited_in or where.cwd or caller.cwd)
    has_news = False
    for path in edited:
        place = follow.place_of_edit(path, where.started_in)
        if place is None:
            continue
        unlocked.note_visit(unlocked.root_of(place))
        if place.checkout and place.key == parents_place.key:
            state_files.add_subagent_edit(caller.session_id, path)
            has_news = True
    if not has_news:
        return
    with suppress(Busy), Locked(caller, unlocked.workspace) as ctx:  # if it is busy, the next hook takes them in
        router = Router(session_location.move_session(ctx, parents_place))
        catch_up(router)
        recording.record(router.ctx, None, turn_over=False)
