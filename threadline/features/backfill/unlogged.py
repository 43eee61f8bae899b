"""The stretches of a past session that no log holds, each with the thread that it goes on from."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from threadline.clients.steps import AgentMessage, Interjection, UserMessage
from threadline.features.backfill.coverage import Coverage
from threadline.features.backfill.known import Held, Part, Visit
from threadline.features.backfill.segments import Move, WorkSegment, first_time, last_time, turns_of
from threadline.features.backfill.tasks import starts_of_tasks
from threadline.text import times


class Unlogged(NamedTuple):
    segment: WorkSegment
    moves: list[Move]
    follows: Part | Visit | None = None
    has_left: bool = False  # the session was taken off its thread before, so this must not slip back onto it
    is_next_task: bool = False


def unlogged_in(segments: list[WorkSegment], held: Held, coverage: Coverage) -> Iterator[Unlogged]:
    starts = ["", *(segment.began for segment in segments[1:]), times.NEVER]
    for number, segment in enumerate(segments):
        if held.hooked:
            visits = [visit for visit in held.visits if starts[number] <= visit.since < starts[number + 1]]
            stretches = list(_beside_hooks(segment, sorted(visits, key=lambda visit: visit.since)))
        else:
            stretches = list(_beside_backfill(segment, coverage))
        new_tasks = starts_of_tasks(segment) if stretches else set()
        for stretch in stretches:
            yield from _by_task(stretch, new_tasks)


def _by_task(stretch: Unlogged, new_tasks: set[Move]) -> Iterator[Unlogged]:
    """The stretch, cut where a new task begins."""
    task = stretch._replace(moves=[])
    for move in stretch.moves:
        if move in new_tasks and not _hooks_have_decided(move, stretch.follows):
            if task.moves:
                yield task
            task = stretch._replace(moves=[], follows=None, is_next_task=True)
        task.moves.append(move)
    yield task


def _hooks_have_decided(move: Move, follows: Part | Visit | None) -> bool:
    """True if the session was still on its thread after this move began, or had been put there by name."""
    return isinstance(follows, Visit) and (follows.pinned or move.scene.began <= follows.last)


def _beside_backfill(segment: WorkSegment, coverage: Coverage) -> Iterator[Unlogged]:
    before = None
    for is_logged, moves in _runs(segment):
        if is_logged:
            before = coverage.backfilled_part(moves[-1].scene.start) or before
        elif any(move.edits or move.scene.steps for move in moves):
            yield Unlogged(segment, moves, before)


def _beside_hooks(segment: WorkSegment, visits: list[Visit]) -> Iterator[Unlogged]:
    """Each turn goes to the thread that the session was on when the turn ended."""
    for is_logged, run in _runs(segment):
        if is_logged:
            continue
        for visit, turns in groupby(turns_of(run), lambda turn: _visit_during(turn, visits)):
            moves = [move for turn in turns for move in turn]
            if any(map(_has_substance, moves)):
                yield Unlogged(segment, moves, visit, has_left=bool(visits) and visit is None)


def _runs(segment: WorkSegment) -> Iterator[tuple[bool, list[Move]]]:
    """The segment's moves in which something happened, in runs that are logged and runs that are not."""
    eventful = [move for move in segment.moves if not move.scene.is_empty]
    for is_logged, moves in groupby(eventful, lambda move: move.scene.is_logged):
        yield is_logged, list(moves)


def _visit_during(turn: list[Move], visits: list[Visit]) -> Visit | None:
    """What came before the session's first `attach` led up to it."""
    if not visits:
        return None
    visit = next((visit for visit in reversed(visits) if visit.since <= last_time(turn)), visits[0])
    if visit.left and visit.last < first_time(turn):
        return None
    return visit


def _has_substance(move: Move) -> bool:
    """False for what a client may still write after its last hook, such as a recap."""
    if move.edits or move.scene.commits:
        return True
    return any(isinstance(step, UserMessage | Interjection | AgentMessage) for step in move.scene.steps)
