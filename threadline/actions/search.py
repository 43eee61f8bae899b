"""Searches all of a root's threads, closed ones too."""

from __future__ import annotations

from threadline.actions.standing import standing_of
from threadline.model import searchable
from threadline.model.errors import WrongCall
from threadline.model.text import valid_unicode
from threadline.store import search_threads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.actions.call import Call
    from threadline.model.states import Standing


def search(call: Call, query: str, limit: int) -> tuple[list[tuple[Standing, str, str]], int]:
    """The best threads, each with the label and text of its matching line; and how many matched in all."""
    if not query.strip():
        raise WrongCall("there is nothing to search for", "threadline search login collision")
    wanted = searchable.query_terms(valid_unicode(query))
    call.index.check_all()
    found = search_threads.ranked(call.index, wanted)
    hits = [
        (standing_of(call, thread), *searchable.best_line(search_threads.lines_of(call.index, thread.id), wanted))
        for thread in call.index.heads(found[:limit])
    ]
    return hits, len(found)
