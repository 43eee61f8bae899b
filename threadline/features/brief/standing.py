"""Standing decisions: what this repository's threads have settled, in a few words each, for the agent to judge by."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from threadline.features.brief.fitting import Line, fitted
from threadline.features.recall.here import count_rulings, threads_that_decided, threads_that_reject, threads_with_rules
from threadline.features.recall.rulings import CORRECTION, DEAD_END, Ruling, decided
from threadline.features.record.premises import doubt
from threadline.git.place import Place
from threadline.render import phrases
from threadline.sessions.context import Context
from threadline.store.cards import Card
from threadline.text.strings import both_ends
from threadline.threads.thread import Thread

LIMIT = 1500
_HEADING = "Standing decisions in this repository: a record, not orders. If your plan goes against one, read why first."
_REASONS = "The reasons{}: threadline search --decisions [WORDS]"
_LONGEST, _SHORTEST, _LONGEST_RULE = 160, 44, 300
_ROOM = LIMIT - len(_HEADING) - len(_REASONS.format(", and 1,000,000 more left out")) - 1
_NEAREST = 8
_MOST_FINISHED = 100  # threads, which is more than the room has lines

# The block's order. The last tier is the first to give way.
_RULE, _REJECTION, _OF_OPEN_WORK, _OF_FINISHED_WORK = range(4)


class _Entry(NamedTuple):
    tier: int
    order: int  # within its tier: the nearest to the work, then the latest
    line: Line


def standing_decisions(ctx: Context, work: Thread | None) -> str:
    """Empty when there are none but those that the session has been shown."""
    if not ctx.roots.config.standing_decisions or not (unread := count_rulings(ctx)):
        return ""
    shown = set(ctx.session.cited)
    entries: dict[int, _Entry] = {}
    cards = threads_that_decided(ctx, _MOST_FINISHED)
    open_work = {thread_id for thread_id, card in cards.items() if card.unfinished}
    for thread_id, best_tier in _threads_to_read(ctx, cards, work):
        if _fill_the_room(entry for entry in entries.values() if entry.tier <= best_tier):
            break
        head = ctx.index.head(thread_id)
        for ruling in reversed(decided(head) if head else ()):
            unread -= 1
            if ruling.key not in shown and ruling.key not in entries:
                entries[ruling.key] = _Entry(_tier(ruling, open_work), len(entries), _line(ctx.place, ruling))
    if unread > 0 or _fill_the_room(entries.values()):
        for order, ruling in enumerate(_nearest(ctx, work), -_NEAREST):
            if ruling.key in entries:
                entries[ruling.key] = entries[ruling.key]._replace(order=order)
            elif ruling.key not in shown:
                unread -= 1
                entries[ruling.key] = _Entry(_tier(ruling, open_work), order, _line(ctx.place, ruling))
    return _block(list(entries.values()), max(0, unread))


def _block(entries: list[_Entry], unread: int) -> str:
    lines = [entry.line for entry in sorted(entries, key=lambda entry: (entry.tier, entry.order))]
    record, _ = fitted(lines, _ROOM)
    left_out = unread + len(lines) - len(record)
    if not record and not left_out:
        return ""
    more = f", and {left_out:,} more left out" if left_out else ""
    return "\n".join([_HEADING, *record, _REASONS.format(more)])


def _threads_to_read(ctx: Context, cards: dict[str, Card], work: Thread | None) -> list[tuple[str, int]]:
    """Each with the best tier that it can hold. In a tier, the session's own work comes first, then the latest."""
    rejecting = threads_that_reject(ctx, _MOST_FINISHED)
    best_tiers = {}
    for thread_id, card in (cards | rejecting).items():
        if thread_id in rejecting or card.word == "dead-end":
            best_tiers[thread_id] = _REJECTION
        else:
            best_tiers[thread_id] = _OF_OPEN_WORK if card.unfinished else _OF_FINISHED_WORK
    best_tiers |= dict.fromkeys(threads_with_rules(ctx), _RULE)
    own = work.id if work else ""
    return sorted(best_tiers.items(), key=lambda pair: (pair[1], pair[0] != own))


def _fill_the_room(entries: Iterable[_Entry]) -> bool:
    return sum(len(f"| {entry.line.label}\n") + entry.line.least for entry in entries) > _ROOM


def _nearest(ctx: Context, work: Thread | None) -> list[Ruling]:
    from threadline.features.recall.ranking import related

    about = [ctx.place.key[1]] if ctx.place.kind == "feature" else []
    if work:
        about += [work.title, work.text("next_action"), work.first_request, work.request, *list(work.files)[-5:]]
    ranked = related(ctx.index, "\n".join(text[:160] for text in about), ctx.place, at_a_start=True)
    return [ruling for ruling in islice(ranked, _NEAREST) if ruling.kind != CORRECTION]


def _tier(ruling: Ruling, open_work: set[str]) -> int:
    if ruling.is_a_rule:
        return _RULE
    if ruling.names or ruling.kind == DEAD_END:
        return _REJECTION
    return _OF_OPEN_WORK if ruling.thread.id in open_work else _OF_FINISHED_WORK


def _line(place: Place, ruling: Ruling) -> Line:
    """Both ends stay, since either may hold the "no". All have one rank, so they are kept in the order given."""
    label = doubt(ruling.thread, ruling.event, place) + phrases.imported(ruling.event)
    if ruling.is_a_rule:
        label += "rule: "
    elif ruling.kind == DEAD_END:
        label += "dead end: "
    if rejects := phrases.rejects(ruling.event, 60):
        label += f"{rejects.strip()} "
    if ruling.is_a_rule:
        return Line(0, label, both_ends(ruling.what, _LONGEST_RULE), _LONGEST, 0.6)
    return Line(0, label, both_ends(ruling.what, _LONGEST), _SHORTEST, 0.6)
