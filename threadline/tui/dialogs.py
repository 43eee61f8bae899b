"""The small dialogs, and the input box that all of them share."""

from __future__ import annotations

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from threadline.render.failure import cause_and_mends, failure_text
from threadline.render.style import one_line


class Line(Input):
    def on_mount(self) -> None:
        if self.screen.is_modal and not self.screen.focused:
            self.screen.set_focus(self)  # automatic focus comes too late for keys that were typed ahead

    def on_paste(self, event: events.Paste) -> None:
        event.text = one_line(event.text)  # Input would keep the first line only


class Box(Vertical):
    """Both titles are read as markup, so they are never stored text."""

    def __init__(self, title: str, keys: str) -> None:
        super().__init__()
        self.border_title, self.border_subtitle = title, keys


class Reason(ModalScreen[str]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]

    def __init__(self, draft_title: str) -> None:
        super().__init__()
        self.draft_title = draft_title

    def compose(self) -> ComposeResult:
        with Box("Dead end", "enter kill · esc cancel"):
            yield Static(self.draft_title, markup=False)
            yield Line(placeholder="Why is it a dead end?")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value.strip():
            self.dismiss(event.value)


class CannotResume(ModalScreen[bool]):
    """Stays until it is read, unlike a notification. True means to resume in the current folder."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,enter,q", "dismiss(False)"),
        Binding("h", "dismiss(True)"),
        Binding("c", "copy"),
    ]

    def __init__(self, error: Exception) -> None:
        super().__init__()
        self.error = error

    def compose(self) -> ComposeResult:
        with Box("Cannot resume", "c copy the command · h resume here · esc close"):
            yield Static(failure_text(self.error), markup=False)

    def action_copy(self) -> None:
        if mends := cause_and_mends(self.error)[1]:
            self.app.copy_to_clipboard(mends[0])
            self.notify("Copied, if this terminal allows it.")
