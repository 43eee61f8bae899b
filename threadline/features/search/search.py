"""Searches all of a root's threads, closed ones too."""

from __future__ import annotations

from threadline.features.search import search_threads, searchable
from threadline.sessions.derived_state import derived_state_of
from threadline.text.errors import UsageError
from threadline.text.strings import valid_unicode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.sessions.context import Context
    from threadline.threads.states import DerivedState


def search(ctx: Context, query: str, limit: int) -> tuple[list[tuple[DerivedState, str, str]], int]:
    """The best threads, each with the label and text of its matching line; and how many matched in all."""
    if not query.strip():
        raise UsageError("there is nothing to search for", "threadline search login collision")
    wanted = searchable.query_terms(valid_unicode(query))
    ctx.index.check_all()
    found = search_threads.ranked(ctx.index, wanted)
    hits = [
        (derived_state_of(ctx, thread), *searchable.best_line(search_threads.lines_of(ctx.index, thread.id), wanted))
        for thread in ctx.index.heads(found[:limit])
    ]
    return hits, len(found)
