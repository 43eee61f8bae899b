"""One thread in full, and its versions."""

from __future__ import annotations

from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from threadline.features.browse.versions_view import versions_text
from threadline.render.failure import failure_text
from threadline.render.phrases import typed
from threadline.render.style import Style
from threadline.tui.lanes import Lane
from threadline.tui.pager import Pager
from threadline.tui.pool import Page, Pool

_LONGEST = 100_000  # characters; wrapping more would hold up the keys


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
        self.versions.display = True
