"""Verdicts on drafts, and taking them back."""

from collections.abc import Callable

from textual.widget import Widget

from threadline.events.schema import StatusName
from threadline.features.record.writing import Written
from threadline.render.failure import failure_text
from threadline.render.style import clip
from threadline.tui.lanes import Lane
from threadline.tui.pool import Pool, Row

DEFAULT_REASON = "turned down in the inbox, without being tried"
_SAID = {"active": "Accepted", "parked": "Parked", "dead-end": "Killed"}


class Inbox:
    """A judged draft leaves the list at once, so that the next key is about the next one.

    `changed` reads the threads again, and is given a thread to go to.
    """

    def __init__(self, screen: Widget, pool: Pool, changed: Callable[[str | None], None]) -> None:
        self._screen, self._pool, self._changed = screen, pool, changed
        self.in_flight: set[str] = set()
        self.has_judged = False
        self._done: list[tuple[Row, Written]] = []  # touched in the lane only, so an undo waits for its verdict
        self._lane = Lane(screen, self._failed, latest_only=False)

    def judge(self, row: Row, status: StatusName, reason: str | None) -> None:
        def write() -> Exception | None:
            try:
                self._done.append((row, self._pool.judge_draft(row.id, status, reason)))
            except Exception as error:
                return error
            return None

        def written(error: Exception | None) -> None:
            self.in_flight.discard(row.id)
            if error:
                self._failed(error)
            else:
                self._say(f"{_SAID[status]}: {clip(row.title, 60)} (u undoes it)", None)

        self.has_judged = True
        self.in_flight.add(row.id)
        self._lane.run(write, written)

    def undo(self) -> None:
        def take_back() -> Row | None:
            if not self._done:
                return None
            row, written = self._done.pop()
            self._pool.take_back(written)
            return row

        def taken_back(row: Row | None) -> None:
            self._say(f"A draft again: {clip(row.title, 60)}" if row else "Nothing to undo.", row.id if row else None)

        self._lane.run(take_back, taken_back)

    def finish(self) -> None:
        """Every key that was pressed is written before the app ends."""
        self._lane.finish()

    def _say(self, text: str, go_to: str | None) -> None:
        self._screen.app.clear_notifications()
        self._screen.notify(text, markup=False)
        self._changed(go_to)

    def _failed(self, error: Exception) -> None:
        self._screen.notify(failure_text(error), severity="error", markup=False, timeout=15)
        self._changed(None)
