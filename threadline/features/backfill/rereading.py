"""Reads again the sessions of which an earlier release kept less, and appends what it would keep today."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from threadline.capture.evidence import evidence
from threadline.capture.kept import Captured
from threadline.clients.steps import Step
from threadline.events import make
from threadline.events.event import position
from threadline.features.backfill.found import captured_in
from threadline.features.backfill.known import SOURCE, Stay
from threadline.features.backfill.places import Map
from threadline.features.backfill.segments import Move, WorkSegment, turns_of
from threadline.store import heads, threads
from threadline.store.index import Index
from threadline.text import times
from threadline.threads import replay

_ALREADY_COUNTED = ("edits", "requests")


@dataclass
class Reread:
    session: str
    stay: Stay
    captured: Captured


def rereads(
    session: str, stays: list[Stay], segments: list[WorkSegment], title: list[Step], known: Map
) -> Iterator[Reread]:
    """Each turn goes to the thread that the session was on when the turn ended."""
    stays = sorted(stays, key=lambda stay: stay.last)
    shares: dict[Stay, tuple[WorkSegment, list[Move]]] = {}
    for segment in segments:
        for turn in turns_of(segment.moves):
            ended = max(move.scene.ended for move in turn)
            stay = next((each for each in stays if ended <= each.last), None if stays[-1].left else stays[-1])
            if stay and stay.root is segment.root and stay.is_old:
                shares.setdefault(stay, (segment, []))[1].extend(turn)
    for stay, (segment, moves) in shares.items():
        yield Reread(session, stay, captured_in(segment, moves, title if stay is stays[0] else [], known))


def write(index: Index, reread: Reread) -> bool:
    """The event is dated at the end of the session's stay, so that later sessions still outrank it."""
    stay = reread.stay
    history = replay.standing_events(heads.history(index.root, stay.thread))
    before = [each for each in history if position(each) <= stay.last]
    # As if the session had said nothing yet; its files and commits are known, and need not be told again.
    thread = replay.thread_from(stay.thread, before)
    thread.said = [each for each in thread.said if each[0] != reread.session]
    thread.has_goal = bool(thread.said)
    news = evidence(reread.captured, thread, "left" if stay.left else "ended")
    draft = {name: value for name, value in make.heartbeat(news, {}).items() if name not in _ALREADY_COUNTED}
    draft |= {"by": "tool", "session": reread.session, "source": SOURCE, "reread": True}
    try:
        threads.append(index, stay.thread, [draft | {"ts": times.shifted(stay.last, 0.001)}])
    except threads.Gone:
        return False
    return True
