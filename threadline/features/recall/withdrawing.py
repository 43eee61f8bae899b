"""`resolve` for what comes back from other threads: a rule of the repository, or a recalled correction."""

from typing import NamedTuple

from threadline.events import make
from threadline.features.recall.ranking import standing_corrections
from threadline.features.record.entries import matching_entries
from threadline.features.record.rules import rules_here
from threadline.features.record.writing import Written, checked, finish
from threadline.sessions import thread_names
from threadline.sessions.context import Context
from threadline.store import threads
from threadline.store.index import Index
from threadline.text.errors import UsageError
from threadline.text.strings import excerpt
from threadline.text.words import terms, words


class Withdrawable(NamedTuple):
    kind: str  # "rule" or "correction"
    thread_id: str
    id: str
    text: str


def withdraw(ctx: Context, typed: str, note: str | None) -> tuple[Written, Withdrawable] | None:
    """Withdraw it in every thread where it stands, and return the last write. None if nothing has the typed words."""
    ctx = thread_names.where_to_write(ctx)
    rules, corrections = _rules_named(ctx, typed), _corrections_named(ctx.index, typed)
    if ctx.caller.thread and ctx.caller.said_where:
        thread_id = thread_names.named(ctx, ctx.caller.thread)
        rules, corrections = [], [correction for correction in corrections if correction.thread_id == thread_id]
    if not rules and not corrections:
        return None
    _require_one(typed, rules or corrections)
    ctx.require_writable()
    matching = [*corrections, *rules]
    if rules:  # a rule is often recorded from a correction, which would come back in its place
        matching = [item for item in matching if _plain(rules[0].text) in _plain(item.text)]
    for item in matching:
        draft, secrets = checked(make.resolve(item.id, note))
        (event,) = threads.append(ctx.index, item.thread_id, [ctx.caller.signed(draft)])
        written = finish(ctx, Written(item.thread_id, event, secrets))
    return written, matching[-1]


def _rules_named(ctx: Context, typed: str) -> list[Withdrawable]:
    rules = rules_here(ctx)
    named = matching_entries(typed, [rule for _, rule in rules])
    return [Withdrawable("rule", thread_id, rule["id"], rule["what"]) for thread_id, rule in rules if rule in named]


def _corrections_named(index: Index, typed: str) -> list[Withdrawable]:
    """By id or by all its words; failing that, by a run of whole words. Case and punctuation do not count."""
    standing = [
        Withdrawable("correction", ruling.thread.id, ruling.event["id"], ruling.quote)
        for ruling in standing_corrections(index)
    ]
    wanted = _plain(typed)
    exact = [
        correction for correction in standing if typed.strip() == correction.id or wanted == _plain(correction.text)
    ]
    if exact or not terms(typed):
        return exact
    return [correction for correction in standing if wanted in _plain(correction.text)]


def _require_one(typed: str, matching: list[Withdrawable]) -> None:
    different = {_plain(item.text): item for item in matching}
    if len(different) > 1:
        choices = [f"{item.id}  {excerpt(item.text, 70)}" for item in different.values()]
        cause = (
            f"{excerpt(typed, 60)!r} matches {len(different)} {matching[0].kind}s; give more of its words, or its id"
        )
        raise UsageError(cause, "\n".join(choices[:8]))


def _plain(text: str) -> str:
    return f" {' '.join(words(text))} "
