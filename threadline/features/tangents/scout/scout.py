"""Reads the configured sources, and adds the best of what is new as drafts."""

from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest

from threadline.events import make
from threadline.events.schema import Draft
from threadline.features.tangents.scout import feeds, ranking
from threadline.features.tangents.scout import settings as scout_settings
from threadline.features.tangents.scout.ranking import Article, Digest
from threadline.features.tangents.suggest import Suggester
from threadline.services import model_command
from threadline.sessions.context import Context
from threadline.store import threads
from threadline.store.index import Index
from threadline.system.locks import Lock
from threadline.text import urls
from threadline.text.errors import ThreadlineError
from threadline.text.likeness import titles_match
from threadline.text.words import terms
from threadline.threads.thread import Thread

_SHOWN_TO_THE_MODEL = 60


def scout(ctx: Context, *, dry_run: bool = False) -> Digest:
    settings = scout_settings.read(ctx.roots.config.scout)
    if not dry_run and (refusal := ctx.refusal()):
        raise refusal
    ctx.root.require()
    digest = Digest(dry_run, 0, "rubric" if settings.rubric.strip() else "source")
    found = _read_sources(settings, ctx.index.now, digest)
    # Two scouts at once would both find the same articles new.
    with Lock(ctx.root.local("scout.lock"), patience=120):
        ctx.index.look_again()
        _skip_known(ctx, [each for each in found if not each.skipped])
        for each in _ranked(ctx, [each for each in found if not each.skipped], settings.rubric.strip(), digest):
            if len(digest.added) == settings.limit:
                each.skip(f"it ranks below the best {settings.limit}")
                continue
            each.thread = None if dry_run else threads.start(ctx.index, each.title, _drafts(each))[0]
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
            digest.failures.append((name, error.cause if isinstance(error, ThreadlineError) else repr(error)))
        else:
            lists.append(outcome.result())
    return [each for row in zip_longest(*lists) for each in row if each]


def _skip_known(ctx: Context, articles: list[Article]) -> None:
    suggester, seen = Suggester(ctx), set[object]()
    for each in articles:
        marks = {urls.page_key(each.url), frozenset(terms(each.title)) or each.title}
        if thread := _thread_with(ctx.index, suggester, each):
            reason = thread.status_event.get("reason")
            each.thread = thread.id
            each.skip(f"already in {thread.id} ({thread.status}{f': {reason}' if reason else ''})")
        elif marks & seen:
            each.skip("it came twice")
        seen |= marks


def _thread_with(index: Index, suggester: Suggester, article: Article) -> Thread | None:
    """By its page or its title's words. For a dead end, a title that mostly matches is enough."""
    if holders := index.heads(suggester.holding(article.url)):
        return min(holders, key=lambda each: each.status != "dead-end")
    words = set(terms(article.title))
    for close in suggester.suggest(article.title, limit=10):
        if words == set(terms(close.title)) or (
            close.status == "dead-end" and titles_match(article.title, close.title)
        ):
            return index.head(close.id)
    return None


def _ranked(ctx: Context, articles: list[Article], rubric: str, digest: Digest) -> list[Article]:
    ranking.score_by_rubric(articles, rubric)
    articles = sorted((each for each in articles if each.score >= 0), key=lambda each: -each.score)
    command = ctx.roots.model_command_for(ctx.root)
    if articles and command:
        shortlist, rest = articles[:_SHOWN_TO_THE_MODEL], articles[_SHOWN_TO_THE_MODEL:]
        answer = model_command.ask(command, ranking.model_prompt(shortlist, rubric))
        digest.model_failed = not ranking.score_by_model(shortlist, answer or "")
        if not digest.model_failed:
            digest.ranked_by, articles = "model", sorted(shortlist, key=lambda each: -each.score)
            for each in (each for each in rest if not each.skipped):
                each.skip(f"it ranks below the {_SHOWN_TO_THE_MODEL} that the model saw")
    return [each for each in articles if not each.skipped]


def _drafts(article: Article) -> list[Draft]:
    """The source's words are marked as imported, so that no brief passes them off as the owner's."""
    theirs = {"by": "tool", "imported": "scout", "author": article.source}
    return [
        make.opening(article.title, source="scout") | theirs,
        make.status("draft") | {"by": "tool"},
        {**make.page_link(article.url), "title": article.title, **theirs},
        *([make.set_field("about", article.summary) | theirs] if article.summary else []),
        make.note(f"Scouted from {article.source}; {article.why}") | {"by": article.judge},
    ]
