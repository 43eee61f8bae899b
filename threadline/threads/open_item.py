"""The record of one thing that is left in a thread, and of all of them."""

from typing import Literal, NamedTuple

from threadline.events.event import wording
from threadline.events.schema import Event

Kind = Literal["step", "question", "block", "wait", "cut off"]
# An `entry` was recorded on purpose. The others are quotations, and a `note` is a model's.
Source = Literal["entry", "note", "todo", "answer", "earlier answer", "summary", "request", "interrupted", "session"]


class OpenItem(NamedTuple):
    kind: Kind
    source: Source
    text: str  # as it is stored: a view must still make it safe to print
    since: str  # when it was said
    entry: Event | None = None  # the event that holds it, for its author and its other fields
    needs_you: bool = False

    @property
    def is_quoted(self) -> bool:
        return self.source != "entry"

    @property
    def is_a_request(self) -> bool:
        """True for a request of the user's that got no answer."""
        return self.source in ("request", "interrupted")

    @property
    def name(self) -> str:
        """What a `resolve` event names it by: an entry's id, or a quotation's words."""
        if self.entry and not self.is_quoted:
            return self.entry["id"]
        return self.text


class OpenItems(NamedTuple):
    steps: list[OpenItem]  # in the order in which they would be taken
    questions: list[OpenItem]  # the recorded ones, newest first; then the quoted ones
    blocks: list[OpenItem]  # newest first
    waits: list[OpenItem]  # newest first
    cut_off: OpenItem | None  # its text is what the session was doing

    @property
    def next(self) -> OpenItem | None:
        return self.steps[0] if self.steps else None

    @property
    def question(self) -> OpenItem | None:
        return self.questions[0] if self.questions else None

    @property
    def next_steps(self) -> list[OpenItem]:
        """The next step; and if it is quoted from a list, the rest of that list."""
        if not self.next or not self.next.is_quoted:
            return self.steps[:1]
        return [step for step in self.steps if step.source == self.next.source]

    @property
    def later_steps(self) -> list[OpenItem]:
        """The steps that are not among `next_steps`."""
        first = self.next_steps
        return [step for step in self.steps if step not in first]

    @property
    def resolvable(self) -> list[OpenItem]:
        """All that `resolve` can end, the most pressing first."""
        return [*self.questions, *self.blocks, *self.waits, *self.steps]


def recorded(kind: Kind, entry: Event, needs_you: bool = False) -> OpenItem:
    """The item for what a person or an agent wrote on purpose."""
    return OpenItem(kind, "entry", wording(entry), entry["ts"], entry, needs_you)
