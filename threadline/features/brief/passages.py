"""The two kinds of quotation that a plain cut would spoil: a text with lines, and a message that may hold a rule."""

from bisect import bisect_right

from threadline.features.brief.fitting import MARK, Line
from threadline.render.style import lines_of, one_line
from threadline.text.answers import is_item, sentences
from threadline.text.strings import both_ends, count, first_words, shortened

_NEW_LINE = f"\n{MARK}  "
_CUT = " …"
_LONGEST_SENTENCE = 240
_START_OF_A_MESSAGE = 60


class Passage(Line):
    """An answer or a plan, line for line below its label.

    When it is cut, every line keeps its start. Only if those would be under `narrowest` do lines go:
    code first, then prose, and headings and numbered items last.
    """

    def __init__(self, rank: float, label: str, text: str, least: int, narrowest: int) -> None:
        self.lines = [_not_like_a_label(line.rstrip()) for line in lines_of(text) if line.strip()]
        self.narrowest = narrowest
        if len(self.lines) > 1:
            super().__init__(rank, f"{label}:", "")
            self.text = _joined(self.lines)
        else:
            super().__init__(rank, f"{label}: ", text.strip(), start=0.4)
        self.least = min(least, len(self.text))

    def cut_to(self, size: int) -> str:
        if len(self.lines) == 1:
            return super().cut_to(size)
        lines = _with_last_sentence_apart(self.lines)
        if not _fits(lines, self.narrowest, size):
            lines = _without_code(lines)
        if not _fits(lines, self.narrowest, size):
            lines = _outline(lines, self.narrowest, size)
        width = bisect_right(range(1, size), False, key=lambda width: not _fits(lines, width, size))
        return _joined([_start_of(line, width) for line in lines])


def _joined(lines: list[str]) -> str:
    return "".join(_NEW_LINE + line for line in lines)


def _fits(lines: list[str], width: int, size: int) -> bool:
    return sum(len(_NEW_LINE) + min(len(line), width) for line in lines) <= size


def _start_of(line: str, width: int) -> str:
    if len(line) <= width:
        return line
    return first_words(line, width - len(_CUT)) + _CUT


def _with_last_sentence_apart(lines: list[str]) -> list[str]:
    """A closing question or offer becomes a line, so that it is not cut off with the end of its paragraph."""
    *body, closing = lines
    if is_item(closing) or closing.startswith(("|", "#")):
        return lines
    last_sentence = sentences(closing)[-1]
    rest = closing.removesuffix(last_sentence).rstrip()
    if not rest:
        return lines
    return [*body, rest, _not_like_a_label(last_sentence)]


def _without_code(lines: list[str]) -> list[str]:
    """Each fenced block becomes one line that counts it."""
    kept: list[str] = []
    block: list[str] | None = None
    for line in lines:
        is_a_fence = line.lstrip().startswith("```")
        if block is None and is_a_fence:
            block = []
        elif block is None:
            kept.append(line)
        elif is_a_fence:
            kept.append(f"… ({count(len(block), 'line')} of code)")
            block = None
        else:
            block.append(line)
    return kept + (block or [])


def _outline(lines: list[str], width: int, size: int) -> list[str]:
    """The lines that tell most, as many as fit at this width. What goes is marked on the line before it."""
    opening = next((at for at, line in enumerate(lines) if not line.startswith("#")), 0)
    order = [0, len(lines) - 1, opening, *sorted(range(len(lines)), key=lambda at: _depth_in_outline(lines[at]))]
    kept = set()
    for at in dict.fromkeys(order):
        size -= len(_NEW_LINE) + min(len(lines[at] + _CUT), width)
        if size < 0:
            break
        kept.add(at)
    outline = []
    for at in sorted(kept):
        is_before_a_gap = at + 1 < len(lines) and at + 1 not in kept
        outline.append(lines[at] + _CUT if is_before_a_gap else lines[at])
    return outline


def _depth_in_outline(line: str) -> int:
    if line.startswith("#"):
        return 0
    if is_item(line) and line[0].isdecimal():
        return 1
    if line.startswith(("|", "**")) or (is_item(line) and not line[0].isspace()):
        return 2
    return 3


class Message(Line):
    """What the user said, on one line. Its `constraints` are the last of it to be cut, wherever they stand."""

    def __init__(
        self, rank: float, label: str, text: str, least: int, constraints: list[str], heading: str = ""
    ) -> None:
        flat = _flat(text)
        if heading:
            flat = _not_like_a_label(flat)
        super().__init__(rank, label, flat, least, 0.7, heading)
        self.constraints = list(dict.fromkeys(map(_flat, constraints)))
        if self.constraints:
            needed = sum(min(len(sentence), _LONGEST_SENTENCE) + len(" … ") for sentence in self.constraints)
            self.least = min(max(least, _START_OF_A_MESSAGE + needed), len(self.text))

    def cut_to(self, size: int) -> str:
        """Both ends, with the constraints that those would leave out between them."""
        between: list[str] = []
        while True:
            room = size - sum(len(sentence) + len(" … ") for sentence in between)
            head, tail = self._ends(room)
            lost = [sentence for sentence in self.constraints if sentence not in head and sentence not in tail]
            lost = [both_ends(sentence, _LONGEST_SENTENCE) for sentence in lost]
            if len(lost) <= len(between):
                return " … ".join([*filter(None, [head]), *between, tail]).rstrip()
            between = lost

    def _ends(self, room: int) -> tuple[str, str]:
        """Neither has part of a constraint, which is then quoted in one piece."""
        head_ends = len(first_words(self.text, int((room - len(" … ")) * self.start)))
        tail_starts = len(self.text) - len(first_words(self.text[::-1], room - len(" … ") - head_ends))
        if not self.text[tail_starts - 1].isspace() and self.text[tail_starts:].isascii():
            tail_starts = len(self.text)  # not even its last word fits
        for sentence in self.constraints:
            at = self.text.find(sentence)
            if 0 <= at < head_ends < at + len(sentence):
                head_ends = at
            if 0 <= at < tail_starts < at + len(sentence):
                tail_starts = at + len(sentence)
        return self.text[:head_ends].strip(), self.text[tail_starts:].strip()


def _flat(text: str) -> str:
    return one_line(shortened(text, len(text) * 2))


def _not_like_a_label(line: str) -> str:
    """A quoted line must not pass for the brief's own `next` or `asked you`."""
    if line.lstrip().lower().startswith(("next", "asked you")) and ":" in line:
        return f'"{line}"'
    return line
