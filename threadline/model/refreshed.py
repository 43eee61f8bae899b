"""What a refresh did, as data."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadline.model.errors import Failure
    from threadline.model.events import Event


@dataclass
class Refreshed:
    now: str
    appended: dict[str, list[Event]] = field(default_factory=dict)  # for each thread that was checked
    states: dict[str, tuple[str, str]] = field(default_factory=dict)  # each one's word, before and after
    unanswered: dict[str, str | None] = field(default_factory=dict)  # these keep the facts of that time, if any
    problems: list[Failure] = field(default_factory=list)
