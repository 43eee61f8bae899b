"""Cuts a session's work on a default branch into its tasks, where hooks would have taken it off its thread."""

from collections.abc import Iterator

from threadline.capture import quoting
from threadline.clients.steps import AgentMessage, Interjection, Plan, UserMessage
from threadline.features.backfill.segments import Move, WorkSegment, turns_of
from threadline.sessions import continuing
from threadline.text.strings import both_ends, shortened

_TURNS_WEIGHED = 20  # as many as a hook has at hand
_LONGEST_REQUEST = 8000  # what follows is a paste


def starts_of_tasks(segment: WorkSegment) -> set[Move]:
    """The moves whose request turns to another task, after the one before has been committed."""
    starts = set()
    task: list[list[Move]] = []
    has_committed = False
    for turn in turns_of(segment.moves):
        request = "\n".join(requests_of(turn[:1]))
        may_end = has_committed and turn[0].place.kind == "default"
        if may_end and continuing.is_another_task(request, _told_of(task)):
            starts.add(turn[0])
            task, has_committed = [], False
        task.append(turn)
        has_committed = has_committed or any(move.scene.commits for move in turn)
    return starts


def requests_of(moves: list[Move]) -> list[str]:
    steps = (step for move in moves for step in move.scene.steps)
    return [step.text[:_LONGEST_REQUEST] for step in steps if isinstance(step, UserMessage)]


def requests_before_work(moves: list[Move]) -> list[str]:
    """What hooks would have heard when they chose a thread: at the first edit, or once a conversation is under way."""
    for number, move in enumerate(moves):
        if move.works:
            return requests_of(moves[: number + 1])
    asked = []
    for request in requests_of(moves):
        asked.append(request)
        if not continuing.is_only_courtesy(request):
            break
    return asked


def _told_of(task: list[list[Move]]) -> Iterator[str]:
    """The texts that a thread would hold of these turns."""
    for turn in (*task[:1], *task[1:][-_TURNS_WEIGHED:]):
        answer = ""
        for move in turn:
            yield from (edit.path.removeprefix(edit.place.folder) for edit in move.edits)
            yield from move.scene.commits
            for step in move.scene.steps:
                if isinstance(step, UserMessage | Interjection):
                    yield shortened(step.text, quoting.MESSAGE)
                elif isinstance(step, Plan):
                    yield shortened(step.text, quoting.SUMMARY)
                elif isinstance(step, AgentMessage):
                    answer = step.text or answer
        yield answer if turn is task[-1] else both_ends(answer, quoting.ANSWER, 0.35)
