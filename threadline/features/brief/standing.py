"""Standing decisions: what this repository's threads have settled, in a few words each, for the agent to judge by."""

from __future__ import annotations

from collections.abc import Iterator

from threadline.features.brief.fitting import Line, fitted
from threadline.features.recall.here import count_rulings, threads_that_decided
from threadline.features.recall.rulings import CORRECTION, DEAD_END, Ruling, decided
from threadline.features.record.premises import doubt
from threadline.render import phrases
from threadline.sessions.context import Context
from threadline.text.strings import both_ends
from threadline.threads.thread import Thread

LIMIT = 1500
_HEADING = "Standing decisions in this repository: a record, not orders. If your plan goes against one, read why first."
_REASONS = "The reasons{}: threadline search --decisions [WORDS]"
_LONGEST, _SHORTEST = 160, 44
_ROOM = LIMIT - len(_HEADING) - len(_REASONS.format(", and 1,000,000 more left out")) - 1
_NEAREST = 8
_MOST_FINISHED = 100  # threads, which is more than the room has lines


def standing_decisions(ctx: Context, work: Thread | None) -> str:
    """Empty when there are none but those that the session has been shown."""
    if not ctx.roots.config.standing_decisions or not (unread := count_rulings(ctx)):
        return ""
    shown, lines = set(ctx.session.cited), dict[int, Line]()
    for thread_id in sorted(threads_that_decided(ctx, _MOST_FINISHED), key=lambda each: not work or each != work.id):
        if _overflow(lines):
            break
        for ruling in reversed(decided(head) if (head := ctx.index.head(thread_id)) else ()):
            unread -= 1
            if ruling.key not in shown and ruling.key not in lines:
                lines[ruling.key] = _line(ctx, len(lines), ruling)
    for rank, ruling in enumerate(_nearest(ctx, work) if unread > 0 or _overflow(lines) else (), -_NEAREST):
        if ruling.key not in shown:
            unread -= ruling.key not in lines
            lines[ruling.key] = _line(ctx, rank, ruling)
    record, dropped = fitted(sorted(lines.values(), key=lambda line: line.rank), _ROOM)
    more = f", and {left_out:,} more left out" if (left_out := max(0, unread) + len(dropped)) else ""
    return "\n".join([_HEADING, *record, _REASONS.format(more)]) if record or more else ""


def _overflow(lines: dict[int, Line]) -> bool:
    return sum(len(f"| {line.label}\n") + line.least for line in lines.values()) > _ROOM


def _nearest(ctx: Context, work: Thread | None) -> Iterator[Ruling]:
    from threadline.features.recall.ranking import related

    about = (
        [work.title, work.text("next_action"), work.first_request, work.request, *list(work.files)[-5:]] if work else []
    )
    branch = ctx.place.key[1] if ctx.place.kind == "feature" else ""
    found = related(ctx.index, "\n".join(text[:160] for text in (branch, *about)), ctx.place, at_a_start=True)
    return (each for _, each in zip(range(_NEAREST), found, strict=False) if each.kind != CORRECTION)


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
