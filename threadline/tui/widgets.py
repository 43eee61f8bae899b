"""The widgets that several screens share."""

from rich.text import Text
from textual import events
from textual.containers import Vertical
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widgets import Input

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


class Pager(ScrollView, can_focus=True):
    """Shows what a view made, in which the only escapes left are colours. Long lines wrap under their own indent."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self._lines: list[str | Text] = []

    def show(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self._wrap()

    def on_resize(self) -> None:
        self._wrap()

    def _wrap(self) -> None:
        width = max(self.size.width - self.styles.scrollbar_size_vertical, 10)
        self._lines = []
        for line in self.text.split("\n"):
            self._lines += [line] if len(line) <= width and line.isascii() else self._wrapped(line, width)
        self.virtual_size = Size(0, len(self._lines))
        self.refresh()

    def _wrapped(self, line: str, width: int) -> list[Text]:
        indent = min(len(line) - len(words := line.lstrip(" ")), width // 2)
        return [Text(" " * indent) + part for part in Text.from_ansi(words).wrap(self.app.console, width - indent)]

    def render_line(self, y: int) -> Strip:
        at = y + self.scroll_offset.y
        line = self._lines[at] if at < len(self._lines) else ""
        strip = Strip((Text.from_ansi(line) if isinstance(line, str) else line).render(self.app.console))
        return strip.apply_style(self.rich_style).adjust_cell_length(self.size.width, self.rich_style)
