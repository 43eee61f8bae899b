"""The threads that are most like a query, though they lack some of its words. Each way of telling has a vote."""

from threadline.features.search import embeddings, search_threads
from threadline.sessions.context import Context
from threadline.text.errors import ThreadlineError

MOST, _BESIDE_EXACT = 10, 3
_CANDIDATES = 50
_SOME_WORDS, _RELATED_WORDS, _MEANING = 0.3, 1.0, 1.5  # what the best of each is worth


def alike(ctx: Context, query: str, wanted: list[str], exact: list[str]) -> tuple[list[str], str]:
    """The best first, and any fault of the model. Only the model adds to threads that have all the words."""
    try:
        by_meaning, warning = embeddings.nearest(ctx.index, query), ""
    except ThreadlineError as failure:
        by_meaning, warning = {}, f"{failure.cause}: {failure.hint}"
    if exact:
        return [each for each in by_meaning if each not in exact][: max(0, _BESIDE_EXACT - len(exact))], warning
    from threadline.store import nearness  # most searches end above
    from threadline.text.nearness.pool import Pool

    pool = Pool.from_state({name: entry.prepared for name, entry in nearness.entries(ctx.index).items()})
    votes = (
        (_SOME_WORDS, search_threads.with_some(ctx.index, wanted, _CANDIDATES)),
        (_RELATED_WORDS, {name: score for name, score, _ in pool.closest(query, _CANDIDATES)}),
        (_MEANING, by_meaning),
    )
    totals: dict[str, float] = {}
    for worth, scores in votes:
        for name, score in scores.items():
            totals[name] = totals.get(name, 0) + worth * score / max(scores.values())
    return sorted(totals, key=lambda name: (-totals[name], name))[:MOST], warning
