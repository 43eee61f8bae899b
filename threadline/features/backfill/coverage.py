"""Which stretches of one transcript the store holds: by their positions where a bookmark fits, otherwise by time."""

from threadline.clients import cursors, registry
from threadline.clients.protocol import PastSession
from threadline.clients.steps import AgentMessage, FileEdit, Step, UserMessage
from threadline.features.backfill.known import Held, Part
from threadline.text import times

_LONGEST_LAG = 30  # seconds, from a record's time until the client has written it


class Coverage:
    def __init__(self, past: PastSession, held: Held) -> None:
        self._parts: list[Part] = []
        self._outdated: Part | None = None  # the latest whose transcript has been rewritten since
        self._hooks_read_to = 0
        self._logged_until = held.logged_until
        self._reported = ("", "")  # between these times, hooks told of steps before the transcript had them
        history = registry.history(past.client)
        for part in held.parts:
            if history.proof(past, part.end) == part.proof:
                self._parts.append(part)
            elif self._outdated is None or part.time > self._outdated.time:
                self._outdated = part
        if self._outdated:
            self._logged_until = max(self._logged_until, self._outdated.time)
        if cursor := cursors.from_bookmark(held.bookmark or ""):
            if history.proof(past, cursor["offset"]) == cursor["proof"]:
                self._hooks_read_to = cursor["offset"]
            else:
                self._logged_until = max(self._logged_until, cursor["time"])
            if held.caught_up_at:
                self._reported = (
                    max(cursor["time"], times.shifted(held.caught_up_at, -_LONGEST_LAG)),
                    held.caught_up_at,
                )

    @property
    def is_empty(self) -> bool:
        return not (self._parts or self._hooks_read_to or self._logged_until)

    @property
    def cuts(self) -> set[int]:
        """The positions at which what is held begins or ends."""
        ends = {offset for part in self._parts for offset in (part.start, part.end)}
        return (ends | {self._hooks_read_to}) - {0}

    def holds(self, step: Step, position: int) -> bool:
        """Whether the step is in a log. `position` is the cut after which it was read."""
        if position < self._hooks_read_to or self._part_at(position):
            return True
        if self._logged_until and step.time <= self._logged_until:
            return True
        since, until = self._reported
        return since < step.time <= until and isinstance(step, UserMessage | AgentMessage | FileEdit)

    def backfilled_part(self, position: int) -> Part | None:
        """The part that an earlier run made of a stretch that is held."""
        return self._part_at(position) or self._outdated

    def _part_at(self, position: int) -> Part | None:
        return next((part for part in self._parts if part.start <= position < part.end), None)
