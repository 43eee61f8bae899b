"""A thread's open items that need its owner, and its news that does, under the board's words for them."""

from __future__ import annotations

from threadline.threads.open_item import OpenItem
from threadline.threads.open_items import open_items
from threadline.threads.states import DerivedState
from threadline.threads.thread import BY_A_MODEL

# The most pressing first. Only a running session shows a `plan`, a `permission` prompt or `your turn`.
KINDS = ("question", "plan", "permission", "blocked", "overdue", "cut off", "wait ended", "your turn")
_WORDS = {"question": "question", "block": "blocked", "wait": "overdue", "cut off": "cut off"}

Need = tuple[str, str]  # its kind, and what it is about


def need_of(derived: DerivedState) -> Need | None:
    return next(iter(needs_of(derived)), None)


def needs_of(derived: DerivedState) -> list[Need]:
    """The most pressing first."""
    if not derived.listed:
        return []
    items = open_items(derived)
    needs = [_as_a_need(item) for item in (*items.resolvable, items.cut_off) if item and item.needs_you]
    return needs + [("wait ended", news["text"]) for news in reversed(derived.news) if news["kind"] == "wait"]


def _as_a_need(item: OpenItem) -> Need:
    mark = BY_A_MODEL if item.source == "note" else ""
    return _WORDS[item.kind], mark + item.text
