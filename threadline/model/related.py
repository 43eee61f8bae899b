"""What lies near a thread's work, as data."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadline.model.states import Standing


@dataclass
class Commit:
    hash: str
    ts: str
    author: str
    subject: str

    def as_json(self) -> dict[str, object]:
        return {"hash": self.hash, "ts": self.ts, "author": self.author, "subject": self.subject}


@dataclass
class Related:
    commits: list[Commit] = field(default_factory=list)  # coworkers', newest first
    threads: list[tuple[Standing, str]] = field(default_factory=list)  # each with why it is related
    tickets: dict[str, str] = field(default_factory=dict)  # where each key was found
