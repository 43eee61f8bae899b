"""The stretches of a past session that no log holds, each with the thread that it goes on from."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from threadline.clients.steps import AgentMessage, Interjection, UserMessage
from threadline.features.backfill.coverage import Coverage
from threadline.features.backfill.known import Held, Part, Visit
from threadline.features.backfill.segments import Move, WorkSegment, first_time, last_time, turns_of
from threadline.text import times


class Unlogged(NamedTuple):
    segment: WorkSegment
    moves: list[Move]
    follows: Part | Visit | None = None
    has_left: bool = False  # the session was taken off its thread before, so this must not slip back onto it


def unlogged_in(segments: list[WorkSegment], held: Held, coverage: Coverage) -> Iterator[Unlogged]:
    starts = ["", *(segment.began for segment in segments[1:]), times.NEVER]
    for number, segment in enumerate(segments):
        if held.hooked:
            visits = [visit for visit in held.visits if starts[number] <= visit.since < starts[number + 1]]
            yield from _beside_hooks(segment, sorted(visits, key=lambda visit: visit.since))
        else:
            yield from _beside_backfill(segment, coverage)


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
