"""The dialogs of a morning's triage: one line of text, one choice, an answer, and something to read."""

from collections.abc import Callable
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from threadline.tui.widgets import Box, Line, Pager


def if_given(act: Callable[[Any], None]) -> Callable[[Any], None]:
    """A dialog that is cancelled ends with nothing."""
    return lambda given: act(given) if given else None


class AskLine(ModalScreen[str]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]

    def __init__(self, heading: str, about: str, placeholder: str, value: str = "", does: str = "save") -> None:
        super().__init__()
        self.box, self.about = Box(heading, f"enter {does} · esc cancel"), about
        self.line = Line(value, placeholder=placeholder)

    def compose(self) -> ComposeResult:
        with self.box:
            yield Static(self.about, markup=False)
            yield self.line

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if event.value.strip():
            self.dismiss(event.value)


class Choose(ModalScreen[str]):
    """`choices` are labels by value."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q", "dismiss")]

    def __init__(self, heading: str, choices: dict[str, str]) -> None:
        super().__init__()
        self.heading, self.choices = heading, choices

    def compose(self) -> ComposeResult:
        with Box(self.heading, "↑↓ enter · esc cancel"):
            yield OptionList(*map(Text, self.choices.values()), compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(list(self.choices)[event.option_index])


class Answer(ModalScreen[tuple[str, str]]):
    """`items` are what is open, by id. Ends with the one that is over, and any words on how."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("down", "move(1)"),
        Binding("up", "move(-1)"),
    ]

    def __init__(self, items: dict[str, str]) -> None:
        super().__init__()
        self.items, self.at, self.listing = items, 0, Static(markup=False)

    def compose(self) -> ComposeResult:
        with Box("Answer or resolve", "↑↓ choose · enter resolve · esc cancel"):
            yield self.listing
            yield Line(placeholder="Your answer, which the next session is told; or nothing")

    def on_mount(self) -> None:
        self.action_move(0)

    def action_move(self, by: int) -> None:
        self.at = (self.at + by) % len(self.items)
        lines = (
            Text(f"▸ {text}", "bold") if at == self.at else Text(f"  {text}")
            for at, text in enumerate(self.items.values())
        )
        self.listing.update(Text("\n").join(lines))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.dismiss((list(self.items)[self.at], event.value.strip()))


class Reading(ModalScreen[None]):
    AUTO_FOCUS = "Pager"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,t,question_mark", "dismiss")]

    def __init__(self, heading: str, text: str, from_the_end: bool = False) -> None:
        super().__init__()
        self.heading, self.text, self.from_the_end, self.pager = heading, text, from_the_end, Pager()

    def compose(self) -> ComposeResult:
        with Box(self.heading, "↑↓ scroll · esc close"):
            yield self.pager

    def on_mount(self) -> None:
        self.pager.show(self.text)
        if self.from_the_end:
            self.call_after_refresh(self.pager.scroll_end, animate=False)
