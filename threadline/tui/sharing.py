"""Sharing a thread: the preview, the ask and the drops, and only then the file."""

from __future__ import annotations

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Static

from threadline.features.share import share
from threadline.render.failure import cause_and_mends
from threadline.tui.dialogs import Box, Line
from threadline.tui.lanes import Lane
from threadline.tui.pager import Pager
from threadline.tui.pool import Pool


class Sharing(ModalScreen[str]):
    """Ends with the file's path, if one was written."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("up", "scroll_preview(-1)"),
        Binding("down", "scroll_preview(1)"),
        Binding("pageup", "scroll_preview(-10)", priority=True),
        Binding("pagedown", "scroll_preview(10)", priority=True),
        Binding("enter", "save", priority=True),
    ]

    def __init__(self, pool: Pool, thread_id: str, version: int | None) -> None:
        super().__init__()
        self._prepare = lambda: pool.shared_copy(thread_id, version)
        self.pager, self.problem = Pager(), Static(id="problem", markup=False)
        self.ask = Line(placeholder="What do you need from the reader?", id="ask", compact=True)
        self.drop = Line(placeholder="Numbers of the resources to leave out", id="drop", compact=True)
        self.pager.can_focus = False
        self._copy: share.SharedCopy | None = None
        self._saving = False
        self._previews = Lane(self, self._failed, latest_only=True)
        self._saves = Lane(self, self._failed, latest_only=False)

    def compose(self) -> ComposeResult:
        with Box("Share: all of this goes out", "enter save · ↑↓ scroll · tab next field · esc cancel"):
            yield from (self.pager, self.problem, self.ask, self.drop)

    def on_mount(self) -> None:
        self.pager.show("Preparing the preview…")
        self._previews.run(self._prepare, self._prepared)

    def _prepared(self, copy: share.SharedCopy) -> None:
        self._previews.run(lambda: share.preview(copy), lambda text: self._first_preview(copy, text))

    def _first_preview(self, copy: share.SharedCopy, text: str) -> None:
        self._copy = copy
        self.pager.show(text)
        self.on_input_changed()

    def on_input_changed(self) -> None:
        if copy := self._copy:
            typed = self.ask.value, self.drop.value
            self._previews.run(lambda: share.preview(_revised(copy, *typed)), self._show)

    def _show(self, text: str) -> None:
        self.pager.show(text)
        self.problem.update("")

    def _failed(self, error: Exception) -> None:
        self._saving = False
        self.problem.update(cause_and_mends(error)[0])
        if not self._copy:
            self.pager.show("")

    def action_scroll_preview(self, by: int) -> None:
        self.pager.scroll_relative(y=by, animate=False)

    def action_save(self) -> None:
        if (copy := self._copy) and not self._saving:
            self._saving, typed = True, (self.ask.value, self.drop.value)
            self._saves.run(lambda: share.write(_revised(copy, *typed)), self._saved)

    def _saved(self, path: str) -> None:
        if self.is_current:
            self.dismiss(path)


def _revised(copy: share.SharedCopy, ask: str, drop: str) -> share.SharedCopy:
    return share.revise(copy, ask=ask, drop=drop.replace(",", " ").split())
