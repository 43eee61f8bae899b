"""What keys write to threads, in order, and taking it back."""

from collections.abc import Callable

from textual.widget import Widget

from threadline.features.record.view import secrets_notice
from threadline.features.record.writing import Written
from threadline.render.failure import failure_text
from threadline.render.style import clip
from threadline.tui.lanes import Lane
from threadline.tui.pool import Pool, Row


class Changes:
    """`changed` reads the threads again, and is given a thread to go to."""

    def __init__(self, screen: Widget, pool: Pool, changed: Callable[[str | None], None]) -> None:
        self._screen, self._pool, self._changed = screen, pool, changed
        self.in_flight: set[str] = set()
        self.has_written = False
        self._done: list[tuple[Row, Written]] = []  # touched in the lane only, so an undo waits for its write
        self._lane = Lane(screen, self._failed, latest_only=False)

    def make(self, row: Row, said: str, change: Callable[[], Written]) -> None:
        def write() -> Written | Exception:
            try:
                self._done.append((row, change()))
            except Exception as error:
                return error
            return self._done[-1][1]

        def written(outcome: Written | Exception) -> None:
            self.in_flight.discard(row.id)
            if isinstance(outcome, Exception):
                self._failed(outcome)
            else:
                secrets = f"; {secrets_notice(outcome.secrets)}" if outcome.secrets else ""
                self._say(f"{said}: {clip(row.title, 60)}{secrets} (u undoes it)", None)

        self.has_written = True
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
            said = "A draft again" if row and row.word == "draft" else "Undone"
            self._say(f"{said}: {clip(row.title, 60)}" if row else "Nothing to undo.", row.id if row else None)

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
