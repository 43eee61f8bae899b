"""What a search gives back."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from threadline.events.schema import Fields
from threadline.text.query import Query
from threadline.threads.states import DerivedState

TRANSCRIPT_SECONDS = 5

FoundBy = Literal["words", "transcript", "likeness", "file", "commit"]


class Hit(NamedTuple):
    derived: DerivedState
    label: str  # of the line that matches best
    line: str
    by: FoundBy
    turn: int | None = None
    session: str = ""
    decisions: Sequence[tuple[Fields, str]] = ()  # each with any doubt about it


class Results:
    def __init__(self, query: Query, hits: list[Hit], total: int) -> None:
        self.query = query
        self.hits = hits
        self.total = total
        self.total_is_exact = True  # otherwise there are at most that many
        self.transcripts_cut_short = False  # by their time limit
        self.warning = ""
