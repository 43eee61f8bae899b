"""What the rest of threadline asks of a client's transcripts. Hooks import this for the checker only."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from threadline.clients.steps import Step

# Plain data that only its reader understands. It holds none of the session's words.
Cursor = dict[str, Any]
# Whether a shell command, still undecoded, may matter. It lets a reader of long histories pass over the rest.
CommandFilter = Callable[[bytes], object]


class Transcript(Protocol):
    path: str

    def read(self, cursor: Cursor, until: int | None = None) -> tuple[list[Step], Cursor]:
        """The steps after `cursor`, up to the position `until`, and the cursor to go on from.

        An empty cursor is the start. In a hook the read stops in time, and sets the cursor's `behind`.
        """


@dataclass
class PastSession:
    """One session's files."""

    id: str
    path: str
    modified: float
    size: int  # its subagents' files included
    subagents: list[str] = field(default_factory=list)
