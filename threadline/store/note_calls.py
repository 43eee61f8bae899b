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
    """The last week's calls, oldest first."""
    since = times.shifted(clock.now(), -7 * times.DAY)
    calls = map(Call._make, cache.load(paths.local("notes", "calls"), _TAG) or ())
    return [call for call in calls if call.ts >= since]


def made_today() -> int:
    """How many calls have sent text to the model today, by local time."""
    today = _local_day(clock.now())
    return len([call for call in recent() if call.characters and _local_day(call.ts) == today])


def _local_day(stamp: str) -> tuple[int, ...]:
    return time.localtime(times.seconds(stamp))[:3]


def add(characters: int, outcome: str) -> None:
    """Record a call. This comes before the call, so that one which is killed counts too."""
    _save([*recent(), Call(clock.now(), characters, outcome)])


def settle(outcome: str) -> None:
    """Record how the latest call ended."""
    calls = recent()
    if calls:
        calls[-1] = calls[-1]._replace(outcome=outcome)
    _save(calls)


def _save(calls: list[Call]) -> None:
    cache.store(paths.local("notes", "calls"), _TAG, list(map(tuple, calls)))
