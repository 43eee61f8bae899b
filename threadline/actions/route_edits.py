"""Follows a session through its new steps, so that each is kept for the thread and the root where it happened."""

from __future__ import annotations

from threadline.actions import capture, follow, recording, whereabouts
from threadline.capture import commands
from threadline.capture.evidence import has_a_result, leaves_work
from threadline.clients.steps import Command, FileEdit, Step, UserMessage
from threadline.git.place import Place, locate
from threadline.model.thread import WORK_IN_A_COMMIT
from threadline.system import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.actions.call import Call
    from threadline.model.routing import Choice

_COMMANDS_TIMED = 50


class Turn:
    """Steps from one request up to the next, with the place of each file that they edited."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps
        edited = [(step, path) for step in steps for path in commands.edited_by(step)]
        self.edits = [(step, place, path) for step, path in edited if (place := follow.place_of_edit(path))]
        self.commits = sum(len(commands.committed_by(step)) for step in steps)


def route_edits(call: Call, steps: list[Step], *, ended: bool = False) -> Choice | None:
    """Returns the last choice made. Once a session has `ended`, its checkout may be on another branch by now."""
    starts = [at for at, step in enumerate(steps) if not at or isinstance(step, UserMessage)]
    turns = [Turn(steps[start:end]) for start, end in zip(starts, [*starts[1:], len(steps)], strict=False)]
    for place in (place for turn in turns for place in _visited(call, turn)):
        call.note_visit(call.root_of(place))
    _time_commands(call, steps)
    committed, choice = any(turn.commits for turn in turns), None
    stays = ended and bool(call.attached)
    for turn in turns:
        choice = _take_turn(call, turn, committed, stays) or choice
    return None if stays else choice or _without_edits(call, committed, ended)


def _visited(call: Call, turn: Turn) -> list[Place]:
    """With one root, there is no need to know."""
    folders = {step.folder for step in turn.steps if step.folder}
    return [*map(locate, folders), *(place for _, place, _ in turn.edits)] if call.config.roots else []


def _take_turn(call: Call, turn: Turn, committed: bool, stays: bool) -> Choice | None:
    session = call.session
    moves = [] if stays else [place for step, place, _ in turn.edits if place.checkout and not step.by_subagent]
    # The words belong with the edits that they led to, and to no root that the session has left.
    if moves and call.root_of(moves[0]) is not call.root:
        whereabouts.go_to(call, moves[0])
    roots = {call.root_of(place) for place in _visited(call, turn)} - {call.roots.default}
    with_text = call.root.capture and roots | set(map(call.root_of, moves)) <= {call.root}
    session.unrecorded_work += len(turn.edits) + WORK_IN_A_COMMIT * turn.commits
    choice, waiting = None, [step for step in turn.steps if not step.by_subagent]
    for step, place, path in turn.edits:
        before = waiting.index(step) + 1 if step in waiting else len(waiting) if step.by_subagent else 0
        capture.keep(session, _not_edits(waiting[:before]), with_text, call.place.folder)
        del waiting[:before]
        if stays:
            _keep_edit(call, step, place, path)
        elif not step.by_subagent or (place.checkout and place.key == call.place.key):
            choice = _follow_edit(call, step, place, path, committed) or choice
    capture.keep(session, _not_edits(waiting), with_text, call.place.folder)
    return choice


def _not_edits(steps: list[Step]) -> list[Step]:
    return [step for step in steps if not isinstance(step, FileEdit)]


def _follow_edit(call: Call, step: Step, place: Place, path: str, committed: bool) -> Choice | None:
    session, choice = call.session, None
    if place.checkout and place.key != call.place.key:
        if session.captured.get("files"):
            recording.record(call, recording.status_here(call), turn_over=True)
        whereabouts.go_to(call, place)
    session.edited_in = place.folder if place.checkout else session.edited_in
    inside = place.checkout or paths.contains(call.place.folder, place.folder)
    if call.root_of(place) is call.root and (inside or call.attached):
        if inside:
            choice = follow.follow(call, "edit", edited=[follow.file_as_logged(call, path)], committed=committed)
        _keep_edit(call, step, place, path)
        session.working = bool(call.attached)
    return choice


def _keep_edit(call: Call, step: Step, place: Place, path: str) -> None:
    if call.root_of(place) is call.root:
        capture.keep(call.session, [FileEdit(follow.file_as_logged(call, path)).at(step.time)], call.root.capture)


def _without_edits(call: Call, committed: bool, ended: bool) -> Choice | None:
    captured = call.session.captured
    if call.attached:
        return follow.follow(call, "arrive", committed=committed)
    if (is_work := leaves_work(captured, ended)) or has_a_result(captured):
        return follow.follow(call, "edit", edited=captured.get("files"), is_work=is_work)
    return None if ended else follow.follow(call, "arrive")


def _time_commands(call: Call, steps: list[Step]) -> None:
    """By when a command ran, `recording` tells the files that it changed without naming them."""
    ran = [step for step in steps if isinstance(step, Command) and step.began and not step.by_subagent]
    if writing := [(step.began, step.time) for step in ran if commands.may_write_unnamed_files(step)]:
        call.session.commands_ran = [*call.session.commands_ran, *writing][-_COMMANDS_TIMED:]
