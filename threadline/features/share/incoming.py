"""A thread as a file brought it: checked, in this project's terms, and not yet related to anything here."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadline.events.schema import Draft


@dataclass
class Incoming:
    """Each entry is a draft with its `ts`, `by`, `author`, and an `origin` that names it in every copy."""

    key: str  # names the work
    sender: str  # names whose copy this is
    digest: str  # names this very copy
    title: str
    author: str
    made: tuple[str, str] | None  # what it is as of, and when it was made; None when that is in the future
    speaks_for: tuple[str, ...] = ()  # the fields that are empty when it lacks them, not just unsaid
    fields: dict[str, Draft] = field(default_factory=dict)
    items: list[Draft] = field(default_factory=list)
    links: list[Draft] = field(default_factory=list)
    ended: list[Draft] = field(default_factory=list)  # `resolve` drafts, whose `origin` is their item's
    standing: Draft | None = None  # a `status` or a `state`
