"""The last week's calls for notes: the budget counts them, and `doctor` shows them. It holds no thread's words."""

import time
from typing import NamedTuple

from threadline.system import cache, clock, paths
from threadline.text import times

WRITTEN, UNFINISHED, OVER_BUDGET, SEEN = "written", "it did not finish", "over the budget", "seen"
_TAG = "note calls"


class Call(NamedTuple):
    ts: str
    characters: int  # that were sent
    outcome: str  # one of the above, or why it failed


def recent() -> list[Call]:
    """Oldest first."""
    since = times.shifted(clock.now(), -7 * times.DAY)
    return [Call(*each) for each in cache.load(paths.local("notes", "calls"), _TAG) or () if each[0] >= since]


def made_today() -> int:
    def day(stamp: str) -> tuple[int, ...]:
        return time.localtime(times.seconds(stamp))[:3]

    return sum(bool(each.characters) and day(each.ts) == day(clock.now()) for each in recent())


def add(characters: int, outcome: str) -> None:
    """Before the call, so that one which is killed counts too."""
    _save([*recent(), Call(clock.now(), characters, outcome)])


def settle(outcome: str) -> None:
    calls = recent()
    _save([*calls[:-1], *(each._replace(outcome=outcome) for each in calls[-1:])])


def _save(calls: list[Call]) -> None:
    cache.store(paths.local("notes", "calls"), _TAG, list(map(tuple, calls)))
