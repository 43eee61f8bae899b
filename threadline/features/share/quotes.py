"""What a copy says in words that nobody recorded on purpose: the goal, steps and questions that sessions left."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from threadline.render import phrases
from threadline.text.answers import sentences_and_gaps
from threadline.text.words import terms
from threadline.threads.inference import goal_of
from threadline.threads.open_item import OpenItem
from threadline.threads.open_items import open_items
from threadline.threads.states import DerivedState

EDITED = "edited"  # the source of a quote that the sender has rewritten
SOURCES = phrases.SOURCES | {"first request": "from the request that began the work"}
_EMPTY_ITEM = re.compile(r"(?m)^[ \t]*(?:[-*+]|\d+[.)])[ \t]*(?:\n|\Z)")
_ENOUGH_TO_TELL = 2  # words, by which a sentence is known for a part of a longer quote


@dataclass(frozen=True)
class Quote:
    kind: str  # goal, step or question
    source: str
    text: str
    since: str
    item: OpenItem | None = None


def quotes_of(derived: DerivedState) -> list[Quote]:
    thread, items = derived.thread, open_items(derived)
    quotes = []
    if "goal" not in thread.fields and (goal := goal_of(thread)):
        started = min((session["started"] for session in thread.sessions.values()), default="")
        quotes.append(Quote("goal", "first request", goal, started))
    for item in (*items.steps, *items.questions):
        if item.is_quoted:
            quotes.append(Quote(item.kind, item.source, item.text, item.since, item))
    return quotes


def holds_the_words(text: str, quote: str) -> bool:
    """Words are compared, since a quote has lost its Markdown and may have lost its middle."""
    quoted = set(terms(quote))
    return bool(quoted) and quoted <= set(terms(text))


def without_quotes(text: str, quotes: Collection[str]) -> str:
    """The text without the sentences that repeat one of the quotes, or a part of one."""
    if not quotes:
        return text
    kept = []
    for sentence, gap in sentences_and_gaps(text):
        if not any(_repeats(sentence, quote) for quote in quotes):
            kept.append(sentence + gap)
        elif "\n" in gap:
            kept.append(gap)
    return _EMPTY_ITEM.sub("", "".join(kept)).strip()


def _repeats(sentence: str, quote: str) -> bool:
    is_a_part = len(terms(sentence)) >= _ENOUGH_TO_TELL and holds_the_words(quote, sentence)
    return is_a_part or holds_the_words(sentence, quote)
