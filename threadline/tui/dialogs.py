"""The dialogs: why a resume failed, a new tangent, and sharing."""

from functools import cached_property
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from threadline.features.record.writing import Written
from threadline.features.share import share
from threadline.features.tangents.suggest import Suggester, Suggestion, suggestions_text
from threadline.render.failure import cause_and_mends, failure_text
from threadline.render.style import Style, one_line
from threadline.tui.lanes import Lane
from threadline.tui.pool import Pool
from threadline.tui.widgets import Box, Line, Pager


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


class Intake(ModalScreen[Written | str]):
    """A half-thought, and the threads it may belong to. Ends with what was written, or the text left in the box."""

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
            self._diving.run(lambda: self.pool.dive(event.value, parent), self.dismiss)

    def _not_written(self, error: Exception) -> None:
        self.panel.update(Text(failure_text(error), "red"))
        self.line.disabled = False
        self.line.focus()

    def action_leave(self) -> None:
        if not self.line.disabled:
            self.dismiss(self.line.value)


class Sharing(ModalScreen[str]):
    """The preview, the ask and the drops, and only then the file. Ends with its path, if one was written."""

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
        self.drop = Line(placeholder="Numbers of what to leave out, such as 3 or q2", id="drop", compact=True)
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
