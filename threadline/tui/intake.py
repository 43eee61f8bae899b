"""The intake box: a half-thought, and the threads that it may belong to."""

from __future__ import annotations

from functools import cached_property
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from threadline.features.record.writing import Written
from threadline.features.tangents.suggest import Suggester
from threadline.features.tangents.view import Suggestion, suggestions_text
from threadline.render.failure import failure_text
from threadline.render.style import Style, one_line
from threadline.tui.dialogs import Box, Line
from threadline.tui.lanes import Lane
from threadline.tui.pool import Pool


class Intake(ModalScreen[Written | str]):
    """Ends with what was written, or with the text that was left in the box."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "leave"),
        Binding("down", "choose_parent(1)"),
        Binding("up", "choose_parent(-1)"),
    ]

    def __init__(self, pool: Pool, text: str, here: str | None, selected: str | None) -> None:
        super().__init__()
        self.pool = pool
        self.line = Line(text, placeholder="Half a thought, or a URL", select_on_focus=False)
        self.panel, self.parent_line = Static(id="suggestions", markup=False), Static(id="parent", markup=False)
        self.parent_id = here or ""
        self._at_hand = [self.parent_id, "", *filter(None, [selected])]
        self._close: list[Suggestion] = []
        self._suggesting = Lane(self, lambda error: self.panel.update(failure_text(error)), latest_only=True)
        self._diving = Lane(self, self._not_written, latest_only=False)

    def compose(self) -> ComposeResult:
        with Box("New tangent", "enter dive · ↑↓ parent · esc close"):
            yield self.line
            yield self.parent_line
            yield self.panel

    def on_mount(self) -> None:
        self.action_choose_parent(0)
        self._suggest(self.line.value)  # which reads the pool before the first key

    def on_unmount(self) -> None:
        self._diving.finish()

    @cached_property
    def _suggester(self) -> Suggester:
        return Suggester(self.pool.context())

    def on_input_changed(self, event: Input.Changed) -> None:
        self._suggest(event.value)

    def _suggest(self, text: str) -> None:
        def show(close: list[Suggestion]) -> None:
            self._close = close
            style = Style(True, self.panel.size.width or None)
            self.panel.update(Text.from_ansi(suggestions_text(close, style)) if text.strip() else "")

        self._suggesting.run(lambda: self._suggester.suggest(text), show)

    def action_choose_parent(self, by: int) -> None:
        choices = list(dict.fromkeys([*self._at_hand[:2], *(each.id for each in self._close), *self._at_hand]))
        at = choices.index(self.parent_id) if self.parent_id in choices else 0
        self.parent_id = choices[(at + by) % len(choices)]
        self.parent_line.update(f"Parent: {one_line(self.parent_id) or 'none'}")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value.strip() and not self.line.disabled:
            self.line.disabled, parent = True, self.parent_id
            self._diving.run(lambda: self.pool.dive(event.value, parent), self._written)

    def _written(self, written: Written) -> None:
        self.dismiss(written)

    def _not_written(self, error: Exception) -> None:
        self.panel.update(Text(failure_text(error), "red"))
        self.line.disabled = False
        self.line.focus()

    def action_leave(self) -> None:
        if not self.line.disabled:
            self.dismiss(self.line.value)
