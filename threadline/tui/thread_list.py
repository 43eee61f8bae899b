"""The list of threads. It draws only the rows in sight, so thousands cost no more than ten."""

from __future__ import annotations

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from threadline.render.phrases import WORD_COLOURS
from threadline.render.style import fit, pad
from threadline.tui.pool import Row

_WORD, _AGE = 10, 4


class ThreadList(ScrollView, can_focus=True, inherit_bindings=False):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"thread-list--cursor"}
    # With priority, as the screen's keys have, so that a burst of keys keeps its order.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", show=False, priority=True),
        Binding("down,j", "move(1)", show=False, priority=True),
        Binding("pageup", "page(-1)", show=False, priority=True),
        Binding("pagedown", "page(1)", show=False, priority=True),
        Binding("home,g", "move(-1000000000)", show=False, priority=True),
        Binding("end,G", "move(1000000000)", show=False, priority=True),
    ]

    class Moved(Message):
        """Another row, or none, is under the cursor."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self.cursor = 0
        self._longest_title = 0
        self.when_empty = "Reading the threads…"

    @property
    def row(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    def show(self, rows: list[Row], when_empty: str, go_to: str | None = None) -> None:
        """The cursor stays on its thread, wherever that moves; failing that, at its height."""
        before = self.row
        wanted = go_to or (before.id if before else None)
        self.rows, self.when_empty = rows, when_empty
        self._longest_title = max((row.title_width for row in rows), default=0)
        self.virtual_size = Size(0, len(rows))
        self._put_cursor(next((at for at, row in enumerate(rows) if row.id == wanted), self.cursor), before)

    def action_move(self, by: int) -> None:
        self._put_cursor(self.cursor + by, self.row)

    def action_page(self, by: int) -> None:
        self.action_move(by * self.size.height)

    def on_click(self, event: events.Click) -> None:
        if at := event.get_content_offset(self):
            self._put_cursor(at.y + self.scroll_offset.y, self.row)

    def _put_cursor(self, at: int, before: Row | None) -> None:
        moved, self.cursor = at != self.cursor, max(0, min(at, len(self.rows) - 1))
        if moved:  # a live update must not undo the mouse wheel
            self.scroll_to_region(Region(0, self.cursor, 1, 1), animate=False)
        if (self.row and self.row.id) != (before and before.id):
            self.post_message(self.Moved())
        self.refresh()

    def render_line(self, y: int) -> Strip:
        at, width, style = y + self.scroll_offset.y, self.scrollable_content_region.width, self.rich_style
        if at < len(self.rows):
            line = _line(self.rows[at], width, self._longest_title, at == self.cursor)
            style += self.get_component_rich_style("thread-list--cursor") if at == self.cursor else None
        else:
            line = Text.assemble((f"  {self.when_empty}" if at == 0 else "", "dim"))
        return Strip(line.render(self.app.console)).apply_style(style).adjust_cell_length(width, style)


def _line(row: Row, width: int, longest_title: int, is_cursor: bool) -> Text:
    left = max(width - _WORD - _AGE - 8, 8)
    title = min(longest_title, left if left < 45 else left * 3 // 5)
    return Text.assemble(
        ("▸" if is_cursor else " ", "cyan"),
        ("● " if row.running else "  ", "green"),
        (pad(fit(row.title, title), title), "bold" if is_cursor else ""),
        (f" {row.age:>{_AGE}}  ", "dim"),
        (row.word.replace("_", " ").ljust(_WORD + 1), WORD_COLOURS.get(row.word, "dim")),
        (fit(row.headline, left - title) if left - title > 8 else "", "dim"),
    )
