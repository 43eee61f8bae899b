"""Searches all of a root's threads, closed ones too: by words, by likeness, and by the code that they changed."""

from dataclasses import dataclass, field

from threadline.events.schema import Fields
from threadline.features.record.premises import doubt
from threadline.features.search import by_code, likeness, search_threads
from threadline.sessions.context import Context
from threadline.sessions.derived_state import derived_state_of
from threadline.text.errors import UsageError
from threadline.text.strings import valid_unicode
from threadline.threads.states import DerivedState


@dataclass
class Hit:
    derived: DerivedState
    label: str  # of the line that matches best
    text: str
    by: str  # words, likeness, file or commit
    decisions: list[tuple[Fields, str]] = field(default_factory=list)  # each with any doubt about it


@dataclass
class Results:
    hits: list[Hit]
    total: int
    warning: str = ""


def search(ctx: Context, query: str = "", limit: int = 20, *, file: str = "", commit: str = "") -> Results:
    """Each thing that is given narrows it."""
    if not (query.strip() or file or commit):
        raise UsageError("there is nothing to search for", "threadline search login collision")
    query, warning = valid_unicode(query), ""
    wanted = search_threads.query_terms(query)
    by_words = search_threads.ranked(ctx.index, wanted)
    if file or commit:
        found = by_code.threads_of(ctx, file, commit)
        ids = [each for each in found if each in by_words or not wanted]
        return Results([_explained(ctx, each, *found[each]) for each in ids[:limit]], len(ids))
    alike, warning = likeness.alike(ctx, query, wanted, by_words)
    hits = []
    for thread in ctx.index.heads([*by_words, *alike][:limit]):
        if not thread.unreadable:
            line = search_threads.best_line(search_threads.lines_of(ctx.index, thread.id), wanted)
            hits.append(Hit(derived_state_of(ctx, thread), *line, "likeness" if thread.id in alike else "words"))
    return Results(hits, len(by_words) + len(alike), warning)


def _explained(ctx: Context, thread_id: str, by: str, text: str) -> Hit:
    thread = ctx.index.whole(thread_id, partly=True)
    decisions: list[tuple[Fields, str]] = [(each, doubt(thread, each, ctx.place)) for each in thread.decisions.values()]
    return Hit(derived_state_of(ctx, thread), by, text, by, decisions)
