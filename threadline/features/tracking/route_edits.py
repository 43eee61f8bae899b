"""Follows a session through its new steps, so that each is kept for the thread and the root where it happened."""

from threadline.capture import commands
from threadline.capture.evidence import has_a_result, leaves_work
from threadline.clients.steps import Command, FileEdit, Step, UserMessage
from threadline.features.tracking import follow, recording
from threadline.git.place import Place, locate
from threadline.sessions import session_location, transcripts
from threadline.sessions.caller import Caller
from threadline.sessions.context import Context, enter
from threadline.sessions.routing import Choice
from threadline.sessions.state import SessionState
from threadline.system import paths
from threadline.threads.thread import WORK_IN_A_COMMIT


class Turn:
    """Steps from one request up to the next, with the place of each file that they edited."""

    def __init__(self, ctx: Context, steps: list[Step]) -> None:
        self.steps = steps
        edited = [(step, path) for step in steps for path in commands.edited_by(step)]
        self.edits = [(step, place, path) for step, path in edited if (place := follow.place_of_edit(ctx, path))]
        self.commits = sum(len(commands.committed_by(step)) for step in steps)


def route_edits(ctx: Context, steps: list[Step], *, ended: bool = False) -> tuple[Context, Choice | None]:
    """Returns where it got to, and the last choice. Once a session has `ended`, its checkout may have moved on."""
    starts = [at for at, step in enumerate(steps) if not at or isinstance(step, UserMessage)]
    turns = [Turn(ctx, steps[start:end]) for start, end in zip(starts, [*starts[1:], len(steps)], strict=False)]
    for place in (place for turn in turns for place in _visited(ctx, turn)):
        ctx.note_visit(ctx.root_of(place))
    _time_commands(ctx, steps)
    committed, choice = any(turn.commits for turn in turns), None
    stays = ended and bool(ctx.attached)
    for turn in turns:
        ctx, later = _take_turn(ctx, turn, committed, stays)
        choice = later or choice
    return ctx, None if stays else choice or _without_edits(ctx, committed, ended)


def _visited(ctx: Context, turn: Turn) -> list[Place]:
    """With one root, there is no need to know."""
    folders = {step.folder for step in turn.steps if step.folder}
    return [*map(locate, folders), *(place for _, place, _ in turn.edits)] if ctx.roots.config.roots else []


def _take_turn(ctx: Context, turn: Turn, committed: bool, stays: bool) -> tuple[Context, Choice | None]:
    session = ctx.session
    moves = [] if stays else [place for step, place, _ in turn.edits if place.checkout and not step.by_subagent]
    # The words belong with the edits that they led to, and to no root that the session has left.
    if moves and ctx.root_of(moves[0]) is not ctx.root:
        ctx = session_location.move_session(ctx, moves[0])
    roots = {ctx.root_of(place) for place in _visited(ctx, turn)} - {ctx.roots.default}
    with_text = ctx.root.capture and roots | set(map(ctx.root_of, moves)) <= {ctx.root}
    session.pace.unrecorded_work += len(turn.edits) + WORK_IN_A_COMMIT * turn.commits
    choice, waiting = None, [step for step in turn.steps if not step.by_subagent]
    for step, place, path in turn.edits:
        before = waiting.index(step) + 1 if step in waiting else len(waiting) if step.by_subagent else 0
        transcripts.keep(session, _not_edits(waiting[:before]), with_text, ctx.place.folder)
        del waiting[:before]
        if stays:
            _keep_edit(ctx, step, place, path)
        elif not step.by_subagent or (place.checkout and place.key == ctx.place.key):
            ctx = _move_to(ctx, place)
            choice = _follow_edit(ctx, step, place, path, committed) or choice
    transcripts.keep(session, _not_edits(waiting), with_text, ctx.place.folder)
    return ctx, choice


def _not_edits(steps: list[Step]) -> list[Step]:
    return [step for step in steps if not isinstance(step, FileEdit)]


def _move_to(ctx: Context, place: Place) -> Context:
    """What was edited in the place that it leaves is recorded first."""
    if not place.checkout or place.key == ctx.place.key:
        return ctx
    if ctx.session.captured.get("files"):
        recording.record(ctx, recording.status_here(ctx), turn_over=True)
    return session_location.move_session(ctx, place)


def _follow_edit(ctx: Context, step: Step, place: Place, path: str, committed: bool) -> Choice | None:
    session, choice = ctx.session, None
    session.where.edited_in = place.folder if place.checkout else session.where.edited_in
    inside = place.checkout or paths.contains(ctx.place.folder, place.folder)
    if ctx.root_of(place) is ctx.root and (inside or ctx.attached):
        if inside:
            choice = follow.follow(ctx, "edit", edited=[follow.file_as_logged(ctx, path)], committed=committed)
        _keep_edit(ctx, step, place, path)
        session.attachment.working = bool(ctx.attached)
    return choice


def _keep_edit(ctx: Context, step: Step, place: Place, path: str) -> None:
    if ctx.root_of(place) is ctx.root:
        transcripts.keep(ctx.session, [FileEdit(follow.file_as_logged(ctx, path)).at(step.time)], ctx.root.capture)


def _without_edits(ctx: Context, committed: bool, ended: bool) -> Choice | None:
    captured = ctx.session.captured
    if ctx.attached:
        return follow.follow(ctx, "arrive", committed=committed)
    if (is_work := leaves_work(captured, ended)) or has_a_result(captured):
        return follow.follow(ctx, "edit", edited=captured.get("files"), is_work=is_work)
    return None if ended else follow.follow(ctx, "arrive")


def _time_commands(ctx: Context, steps: list[Step]) -> None:
    """By when a command ran, `recording` tells the files that it changed without naming them."""
    ran = [step for step in steps if isinstance(step, Command) and step.began and not step.by_subagent]
    for command in filter(commands.may_write_unnamed_files, ran):
        ctx.session.reading.time_command(command.began, command.time)


def take_the_rest(session: SessionState, steps: list[Step], hook: str) -> Context:
    """Take in the last steps of a session that has ended. The caller holds its lock."""
    where = session.where
    ctx = enter(Caller("tool", where.edited_in or where.cwd or "/", session.id, hook=hook), session=session)
    ctx = ctx.go_to(ctx.place, ctx.roots.by_name.get(where.root))
    if session.process.hooked:
        for step in steps:
            step.time = min(step.time, session.process.seen) if step.reported else step.time
        ctx, _ = route_edits(ctx, steps, ended=True)
        if session.reading.commands_ran and (edits := recording.changed_by_commands(ctx, recording.status_here(ctx))):
            ctx, _ = route_edits(ctx, edits, ended=True)
        recording.name_commits(ctx)
    return ctx
