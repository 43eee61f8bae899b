"""Reads the configured sources, and adds the best of what is new as drafts."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from typing import TYPE_CHECKING

from threadline.actions.call import Call
from threadline.actions.suggest import Suggester
from threadline.model import scouting, urls
from threadline.model.errors import Failure
from threadline.model.likeness import titles_match
from threadline.model.scouting import Article, Digest
from threadline.model.thread import Thread
from threadline.model.words import terms
from threadline.outside import feeds, model_command
from threadline.store import threads
from threadline.system import scout_settings
from threadline.system.locks import Lock

if TYPE_CHECKING:
    from threadline.model.events import Event

_SHOWN_TO_THE_MODEL = 60


def scout(call: Call, *, dry_run: bool = False) -> Digest:
    settings = scout_settings.read(call.config.scout)
    if not dry_run and (refusal := call.refusal()):
        raise refusal
    call.root.require()
    digest = Digest(dry_run, 0, "rubric" if settings.rubric.strip() else "source")
    found = _read_sources(settings, call.index.now, digest)
    # Two scouts at once would both find the same articles new.
    with Lock(call.root.local("scout.lock"), patience=120):
        call.index.look_again()
        _skip_known(call, [each for each in found if not each.skipped])
        for each in _ranked(call, [each for each in found if not each.skipped], settings.rubric.strip(), digest):
            if len(digest.added) == settings.limit:
                each.skip(f"it ranks below the best {settings.limit}")
                continue
            each.thread = None if dry_run else threads.start(call.index, each.title, _drafts(each))[0]
            digest.added.append(each)
    digest.skipped = [each for each in found if each.skipped]
    return digest


def _read_sources(settings: scout_settings.ScoutSettings, now: str, digest: Digest) -> list[Article]:
    """Each source's first, then each one's second: their own scores cannot be compared."""
    with ThreadPoolExecutor(8) as workers:
        reading = [(name, workers.submit(read)) for name, read in feeds.sources(settings, now)]
    digest.sources, lists = len(reading), []
    for name, outcome in reading:
        if error := outcome.exception():  # of any kind: no feed may stop the rest
            digest.failures.append((name, error.cause if isinstance(error, Failure) else repr(error)))
        else:
            lists.append(outcome.result())
    return [each for row in zip_longest(*lists) for each in row if each]


def _skip_known(call: Call, articles: list[Article]) -> None:
    suggester, seen = Suggester(call), set[object]()
    for each in articles:
        marks = {urls.page_key(each.url), frozenset(terms(each.title)) or each.title}
        if thread := _thread_with(call, suggester, each):
            reason = thread.status_event.get("reason")
            each.thread = thread.id
            each.skip(f"already in {thread.id} ({thread.status}{f': {reason}' if reason else ''})")
        elif marks & seen:
            each.skip("it came twice")
        seen |= marks


def _thread_with(call: Call, suggester: Suggester, article: Article) -> Thread | None:
    """By its page or its title's words. For a dead end, a title that mostly matches is enough."""
    if holders := call.index.heads(suggester.holding(article.url)):
        return min(holders, key=lambda each: each.status != "dead-end")
    words = set(terms(article.title))
    for close in suggester.suggest(article.title, limit=10):
        if words == set(terms(close.title)) or (
            close.status == "dead-end" and titles_match(article.title, close.title)
        ):
            return call.index.head(close.id)
    return None


def _ranked(call: Call, articles: list[Article], rubric: str, digest: Digest) -> list[Article]:
    scouting.score_by_rubric(articles, rubric)
    articles = sorted((each for each in articles if each.score >= 0), key=lambda each: -each.score)
    if articles and call.config.model_command.strip():
        shortlist, rest = articles[:_SHOWN_TO_THE_MODEL], articles[_SHOWN_TO_THE_MODEL:]
        answer = model_command.ask(call.config, scouting.model_prompt(shortlist, rubric))
        digest.model_failed = not scouting.score_by_model(shortlist, answer or "")
        if not digest.model_failed:
            digest.ranked_by, articles = "model", sorted(shortlist, key=lambda each: -each.score)
            for each in (each for each in rest if not each.skipped):
                each.skip(f"it ranks below the {_SHOWN_TO_THE_MODEL} that the model saw")
    return [each for each in articles if not each.skipped]


def _drafts(article: Article) -> list[Event]:
    """The source's words are marked as imported, so that no brief passes them off as the owner's."""
    theirs = {"by": "tool", "imported": "scout", "author": article.source}
    return [
        {"type": "open", "title": article.title, "source": "scout", **theirs},
        {"type": "status", "value": "draft", "by": "tool"},
        {**urls.page_link(article.url), "title": article.title, **theirs},
        *([{"type": "set", "field": "about", "value": article.summary, **theirs}] if article.summary else []),
        {"type": "note", "text": f"Scouted from {article.source}; {article.why}", "by": article.judge},
    ]
