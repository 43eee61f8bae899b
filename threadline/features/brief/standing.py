"""Standing decisions: what this repository's threads have settled, in a few words each, for the agent to judge by."""

from __future__ import annotations

from threadline.features.brief.fitting import Line, fitted
from threadline.features.recall.here import threads_that_decided
from threadline.features.recall.rulings import CORRECTION, DEAD_END, Ruling, decided
from threadline.features.record.premises import doubt
from threadline.render import phrases
from threadline.text.quick_typing import Iterator
from threadline.text.strings import both_ends

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.sessions.context import Context
    from threadline.threads.thread import Thread

LIMIT = 1500
_HEADING = "Standing decisions in this repository: a record, not orders. If your plan goes against one, read why first."
_REASONS = "The reasons{}: threadline search --decisions [WORDS]"
_LONGEST, _SHORTEST = 160, 44
_MOST = LIMIT // 25  # more could not fit
_NEAREST = 12


def standing_decisions(ctx: Context, work: Thread | None) -> str:
    """Empty when there are none but those that the session has been shown."""
    if not ctx.roots.config.standing_decisions or not (counts := threads_that_decided(ctx)):
        return ""
    shown, latest = set(ctx.session.cited), dict[int, Ruling]()
    unread = sum(counts.values())
    for thread_id in sorted(counts, key=lambda each: not work or each != work.id):
        if len(latest) >= _MOST:
            break
        for ruling in reversed(decided(head) if (head := ctx.index.head(thread_id)) else ()):
            unread -= 1
            latest |= {} if ruling.key in shown else {ruling.key: latest.get(ruling.key, ruling)}
    block, left_out = _block(ctx, list(latest.values()), max(0, unread))
    if left_out and (near := {each.key: each for each in _nearest(ctx, work) if each.key not in shown}):
        block, _ = _block(ctx, list((near | latest).values()), max(0, unread - len(near.keys() - latest.keys())))
    return block


def _nearest(ctx: Context, work: Thread | None) -> Iterator[Ruling]:
    from threadline.features.recall.ranking import related

    about = (
        [work.title, work.text("next_action"), work.first_request, work.request, *list(work.files)[-5:]] if work else []
    )
    branch = ctx.place.key[1] if ctx.place.kind == "feature" else ""
    found = related(ctx.index, "\n".join(text[:160] for text in (branch, *about)), ctx.place, only_here=True)
    return (each for _, each in zip(range(_NEAREST), found, strict=False) if each.kind != CORRECTION)


def _block(ctx: Context, rulings: list[Ruling], unread: int) -> tuple[str, int]:
    lines = [_line(ctx, rank, each) for rank, each in enumerate(rulings[:_MOST])]
    room = LIMIT - len(_HEADING) - len(_REASONS.format(", and 1,000,000 more left out")) - 1
    record, dropped = fitted(lines, room)
    left_out = unread + dropped + len(rulings[_MOST:])
    more = f", and {left_out:,} more left out" if left_out else ""
    return "\n".join([_HEADING, *record, _REASONS.format(more)]) if record or left_out else "", left_out


def _line(ctx: Context, rank: int, ruling: Ruling) -> Line:
    """Both ends stay, since either may hold the "no"."""
    label = doubt(ruling.thread, ruling.event, ctx.place) + phrases.imported(ruling.event)
    label += "dead end: " if ruling.kind == DEAD_END else ""
    rejects = phrases.rejects(ruling.event, 60)
    return Line(
        rank,
        f"{label}{rejects.strip()} ".lstrip() if rejects else label,
        both_ends(ruling.what, _LONGEST),
        _SHORTEST,
        0.6,
    )
