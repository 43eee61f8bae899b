"""What a search gives back."""

from dataclasses import dataclass, field
from typing import Literal

from threadline.events.schema import Fields
from threadline.text.query import Query
from threadline.threads.states import DerivedState

TRANSCRIPT_SECONDS = 5

FoundBy = Literal["words", "transcript", "likeness", "file", "commit"]


@dataclass
class Hit:
    derived: DerivedState
    label: str  # of the line that matches best
    line: str
    by: FoundBy
    turn: int | None = None
    session: str = ""
    decisions: list[tuple[Fields, str]] = field(default_factory=list)  # each with any doubt about it


@dataclass
class Results:
    query: Query
    hits: list[Hit]
    total: int
    total_is_exact: bool = True  # otherwise there are at most that many
    transcripts_cut_short: bool = False  # by their time limit
    warning: str = ""
