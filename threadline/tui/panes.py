"""The two panes: the list of threads, and one thread in full with its versions."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widgets import Static

from threadline.features.browse.history import versions_text
from threadline.render.failure import failure_text
from threadline.render.phrases import typed
from threadline.render.style import Style, fit, pad, width_of
from threadline.tui.lanes import Lane
from threadline.tui.pool import Page, Pool, Row
from threadline.tui.widgets import Pager

_WORD, _AGE, _REPO = 10, 4, 12
_TALL = 16  # lines; a lower pane lists the versions only while one of them is shown
_LONGEST = 100_000  # characters; wrapping more would hold up the keys


class ThreadList(ScrollView, can_focus=True, inherit_bindings=False):
    """It draws only the rows in sight, so thousands cost no more than ten."""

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
        self._longest_title = self._repo_width = 0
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
        self._repo_width = min(max((width_of(row.repo) for row in rows), default=0), _REPO)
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
            line = _line(self.rows[at], width, self._longest_title, self._repo_width, at == self.cursor)
            style += self.get_component_rich_style("thread-list--cursor") if at == self.cursor else None
        else:
            line = Text.assemble((f"  {self.when_empty}" if at == 0 else "", "dim"))
        return Strip(line.render(self.app.console)).apply_style(style).adjust_cell_length(width, style)


def _line(row: Row, width: int, longest_title: int, repo: int, is_cursor: bool) -> Text:
    left = max(width - _WORD - _AGE - 8 - (repo and repo + 2), 8)
    title = min(longest_title, left if left < 36 else left // 2)
    return Text.assemble(
        ("▸" if is_cursor else " ", "cyan"),
        ("● " if row.running else "  ", "green"),
        (pad(fit(row.title, title), title), "bold" if is_cursor else ""),
        (f" {row.age:>{_AGE}}  ", "dim"),
        (pad(fit(row.repo, repo), repo + 2) if repo else "", "dim"),
        (row.label[0].ljust(_WORD + 1), row.label[1]),
        (fit(row.headline, left - title) if left - title > 8 else "", "dim"),
    )


class DetailPane(Vertical):
    """The logs answer first, and git's answer replaces theirs when it comes."""

    def __init__(self, pool: Pool) -> None:
        super().__init__()
        self.pool = pool
        self.thread: str | None = None
        self.version: int | None = None
        self.page: Page | None = None
        self.pager, self.versions = Pager(), Static(id="versions", markup=False)
        self._asked = 0
        self._logs = Lane(self, lambda error: self.pager.show(failure_text(error)), latest_only=True)
        self._git = Lane(self, lambda _: None, latest_only=True)  # the logs' answer stays

    def compose(self) -> ComposeResult:
        yield self.pager
        yield self.versions

    def show(self, thread_id: str | None) -> None:
        """For the thread that is shown, this reads it again and keeps the version and the scroll."""
        if thread_id != self.thread:
            self.thread, self.version, self.page = thread_id, None, None
            self.pager.scroll_home(animate=False)
        self._asked += 1
        if thread_id is None:
            self.pager.show("")
            self.versions.display = False
            return
        read = partial(self.pool.page, thread_id, self.version)
        asked = self._asked

        def from_git(page: Page) -> None:
            if asked == self._asked:
                self._draw(page)

        def from_logs(page: Page) -> None:
            if asked == self._asked:
                # Drawing it again without git would make git's lines blink at every update.
                if not self.page or (self.page.version, self.page.versions) != (page.version, page.versions):
                    self._draw(page)
                if page.version is None:
                    self._git.run(partial(read, with_git=True), from_git)

        self._logs.run(partial(read, with_git=False), from_logs)

    def step(self, by: int) -> None:
        """Past the last version is the present."""
        if self.page and self.page.versions:
            last = len(self.page.versions)
            number = max(1, (self.version or (last if last > 1 and by < 0 else last + 1)) + by)
            self.version = number if number <= last else None
            self.show(self.thread)

    def _draw(self, page: Page) -> None:
        self.page, text = page, page.text
        if len(text) > _LONGEST:
            text = f"{text[:_LONGEST]}\n\nThere is more: threadline show {typed(page.id)}"
        self.pager.show(text)
        self._draw_versions()

    def on_resize(self) -> None:
        self._draw_versions()

    def _draw_versions(self) -> None:
        if not (page := self.page):
            return
        total, room = len(page.versions), max(2, self.size.height // 5)
        first = max(0, min((page.version or total) - 1 - room // 2, total - room))
        shown = page.versions[first : first + room]
        lines = Text.from_ansi(versions_text(shown, Style(True, max(self.size.width - 2, 10)))).split()
        for version, line in zip(shown, lines, strict=False):
            line.stylize("reverse" if version.number == page.version else "")
        self.versions.update(Text("\n").join(lines))
        which = f"Version {page.version} of {total}" if page.version else f"Versions ({total})"
        self.versions.border_title = f"{which} · ← → to step"
        self.versions.display = page.version is not None or self.size.height >= _TALL
