"""Searches all of a root's threads, closed ones too: by words, in transcripts, by likeness, and by their code."""

from threadline.features.record.premises import doubt
from threadline.features.search import by_code, likeness, search_threads, texts
from threadline.features.search.hits import FoundBy, Hit, Results
from threadline.sessions.context import Context
from threadline.sessions.derived_state import derived_state_of
from threadline.sessions.state import SessionState
from threadline.store.index import Index
from threadline.text.errors import UsageError
from threadline.text.query import Query
from threadline.text.strings import valid_unicode

_MOST_COUNTED = 100  # beyond the limit, threads whose logs are read only to count them


def search(ctx: Context, typed: str = "", limit: int = 20, *, file: str = "", commit: str = "") -> Results:
    """Each thing that is given narrows it."""
    if not (typed.strip() or file or commit):
        raise UsageError("there is nothing to search for", "threadline search login collision")
    query = Query(valid_unicode(typed).strip())
    if file or commit:
        return _by_code(ctx, query, limit, by_code.threads_of(ctx, file, commit))
    with_all_words = search_threads.with_all(ctx.index, query)
    results = _exact(ctx, query, with_all_words, limit)
    if not any(_settles_it(ctx.session, query, hit) for hit in results.hits):
        _add_from_transcripts(ctx, results, limit)
    if not query.has_phrase and results.total < limit:
        _add_alike(ctx, results, with_all_words, limit)
    return results


def _exact(ctx: Context, query: Query, with_all_words: list[str], limit: int) -> Results:
    """The threads that also have the query's identifiers and phrases."""
    candidates = search_threads.may_have_literals(ctx.index, query, with_all_words)
    results = Results(query, [], len(candidates))
    ctx.index.heads(candidates[:limit])  # in one transaction
    for number, thread_id in enumerate(candidates):
        is_full = len(results.hits) == limit
        if is_full and not query.literals:
            break
        if is_full and number >= limit + _MOST_COUNTED:
            results.total_is_exact = False
            break
        thread_texts = _readable_texts(ctx.index, thread_id)
        if not _has_literals(query, thread_texts):
            results.total -= 1
        elif not is_full:
            results.hits.append(_hit(ctx, query, thread_id, thread_texts, "words"))
    return results


def _settles_it(session: SessionState, query: Query, hit: Hit) -> bool:
    """Whether its line has the whole query. An agent's own session does not count: it may only have been asked."""
    is_own = bool(session.id) and hit.session == session.id
    return not is_own and query.is_all_in(hit.line)


def _add_from_transcripts(ctx: Context, results: Results, limit: int) -> None:
    """They go first. So where the store has the words scattered, a transcript must have them in a row."""
    from threadline.features.search import in_transcripts  # most searches need no client's reader

    query = results.query
    if results.hits and len(query.literals) + len(query.plain_words) > 1:
        query = query.as_phrase()
    hits, results.transcripts_cut_short = in_transcripts.hits_for(ctx, query, limit)
    thread_ids = {hit.derived.thread.id for hit in hits}
    others = [hit for hit in results.hits if hit.derived.thread.id not in thread_ids]
    results.total += len(hits) + len(others) - len(results.hits)
    results.hits = [*hits, *others][:limit]


def _add_alike(ctx: Context, results: Results, with_all_words: list[str], limit: int) -> None:
    query = results.query
    exact = [hit.derived.thread.id for hit in results.hits]
    alike, results.warning = likeness.alike(ctx, query.typed, query.terms, exact)
    if not exact:  # the nearest are those that only spell an identifier otherwise
        alike = list(dict.fromkeys([*with_all_words[: likeness.MOST], *alike]))[: likeness.MOST]
    results.total += len(alike)
    for thread_id in alike[: limit - len(exact)]:
        if thread_texts := _readable_texts(ctx.index, thread_id):
            results.hits.append(_hit(ctx, query, thread_id, thread_texts, "likeness"))


def _by_code(ctx: Context, query: Query, limit: int, changes: by_code.Found) -> Results:
    thread_ids = list(changes)
    if query.terms:
        with_all_words = set(search_threads.with_all(ctx.index, query))
        thread_ids = [thread_id for thread_id in thread_ids if thread_id in with_all_words]
    if query.literals:
        thread_ids = [
            thread_id for thread_id in thread_ids if _has_literals(query, _readable_texts(ctx.index, thread_id))
        ]
    hits = [_explained(ctx, thread_id, *changes[thread_id]) for thread_id in thread_ids[:limit]]
    return Results(query, hits, len(thread_ids))


def _explained(ctx: Context, thread_id: str, by: FoundBy, change: str) -> Hit:
    thread = ctx.index.whole(thread_id, partly=True)
    decisions = [(decision, doubt(thread, decision, ctx.place)) for decision in thread.decisions.values()]
    return Hit(derived_state_of(ctx, thread), by, change, by, decisions=decisions)


def _readable_texts(index: Index, thread_id: str) -> list[texts.Text]:
    """Empty when a log cannot be read, which the front end reports."""
    head = index.head(thread_id)
    if head is None or head.unreadable:
        return []
    return texts.all_of(index, head)


def _has_literals(query: Query, thread_texts: list[texts.Text]) -> bool:
    return bool(thread_texts) and query.has_literals_in("\0".join(text.text for text in thread_texts))


def _hit(ctx: Context, query: Query, thread_id: str, thread_texts: list[texts.Text], by: FoundBy) -> Hit:
    number, line = query.best_line_in([text.text for text in thread_texts])
    text = thread_texts[number]
    (head,) = ctx.index.heads([thread_id])
    return Hit(derived_state_of(ctx, head), text.label, line, by, text.turn, text.session)
