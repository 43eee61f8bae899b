"""Searches all of a root's threads, closed ones too."""

from typing import Any

from threadline.features.search import search_threads
from threadline.render import phrases
from threadline.render.rows import row_json
from threadline.render.style import Style, clip, one_line, span
from threadline.sessions.context import Context
from threadline.sessions.derived_state import derived_state_of
from threadline.text.errors import UsageError
from threadline.text.strings import valid_unicode
from threadline.threads.states import DerivedState

Hit = tuple[DerivedState, str, str]


def search(ctx: Context, query: str, limit: int) -> tuple[list[Hit], int]:
    """The best threads, each with the label and text of its matching line; and how many matched in all."""
    if not query.strip():
        raise UsageError("there is nothing to search for", "threadline search login collision")
    wanted = search_threads.query_terms(valid_unicode(query))
    ctx.index.check_all()
    found = search_threads.ranked(ctx.index, wanted)
    hits = [
        (
            derived_state_of(ctx, thread),
            *search_threads.best_line(search_threads.lines_of(ctx.index, thread.id), wanted),
        )
        for thread in ctx.index.heads(found[:limit])
        if not thread.unreadable
    ]
    return hits, len(found)


def search_text(hits: list[Hit], total: int, style: Style) -> str:
    lines = []
    for derived, label, text in hits:
        facts = f"  {phrases.word(derived)} · {span(derived.quiet_for)} · "
        lines.append(
            style.row((one_line(derived.thread.id), "bold"), (facts, "dim"), (clip(derived.thread.title, 100), ""))
        )
        lines.append(style.row((f"  {one_line(label)}: ", "cyan"), (one_line(text), "")))
    if total > len(hits):
        lines.append(style.row((f"{total - len(hits):,} more: add --limit {total}", "dim")))
    return "\n".join(lines) or "No thread matches."


def search_json(hits: list[Hit], total: int, root: str) -> dict[str, Any]:
    threads = [row_json(derived, root) | {"match": text, "match_in": label} for derived, label, text in hits]
    return {"threads": threads, "total": total}
