"""Which rulings this machine has lately recalled, and to whom, so that a line that keeps coming back stops.

It is kept apart from a session's state, which goes at each end, and it holds none of a ruling's words.
"""

from functools import cached_property
from typing import NamedTuple

from threadline.features.recall.rulings import CORRECTION, Ruling
from threadline.store.roots import Root
from threadline.system import cache, clock
from threadline.text import times

_TAG = "recalled"
_OFTEN = 3  # times, within these days:
_DAYS_FOR_A_CORRECTION, _DAYS_FOR_A_DECISION = 30, 7
_MOST_KEPT = 1000


class _Telling(NamedTuple):
    key: int
    ts: str
    session: str  # empty once its context no longer holds the line


class Tellings:
    """One root's. Of two sessions that write at once one may go uncounted, which costs a line."""

    def __init__(self, root: Root) -> None:
        self._path = root.local("recalled")

    @cached_property
    def _told(self) -> list[_Telling]:
        return list(map(_Telling._make, cache.load(self._path, _TAG) or ()))

    def is_in_context(self, ruling: Ruling, session_id: str) -> bool:
        """True if the session has been told, though it may have ended and been resumed since."""
        return any(told.key == ruling.key and told.session == session_id for told in self._told)

    def is_worn_out(self, ruling: Ruling) -> bool:
        """True if it has been told often of late. Old tellings stop counting, so nothing is silenced for good."""
        days = _DAYS_FOR_A_CORRECTION if ruling.kind == CORRECTION else _DAYS_FOR_A_DECISION
        since = times.shifted(clock.now(), -days * times.DAY)
        return sum(told.key == ruling.key and told.ts >= since for told in self._told) >= _OFTEN

    def add(self, ruling: Ruling, session_id: str) -> None:
        self._told.append(_Telling(ruling.key, clock.now(), session_id))
        self._save(self._told)

    def forget_context(self, session_id: str) -> None:
        """The session's model no longer has what it was told, as after a compaction."""
        if any(told.session == session_id for told in self._told):
            self._save([told._replace(session="") if told.session == session_id else told for told in self._told])

    def _save(self, tellings: list[_Telling]) -> None:
        cache.save(self._path, _TAG, list(map(tuple, tellings[-_MOST_KEPT:])))
