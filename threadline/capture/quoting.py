"""How a session's words are quoted: without secrets or what was redacted, and cut to size."""

from collections.abc import Sequence

from threadline.text import fingerprints
from threadline.text.strings import both_ends, valid_unicode

MESSAGE, REQUEST, LINE, ITEM, ANSWER, SUMMARY = 400, 240, 100, 300, 740, 600
_EACH_END = 8000  # of a long text, enough for a secret at either end to be seen whole


class TextPolicy:
    """`keeps_text` is a root's `capture`. `withheld` are the fingerprints of redacted texts."""

    def __init__(self, keeps_text: bool = True, withheld: Sequence[tuple[int, int]] = ()) -> None:
        self.keeps_text = keeps_text
        self.withheld = withheld

    def clean(self, text: str) -> str:
        """Secrets go before a text is cut, since half a secret is no longer recognised."""
        from threadline.text.secrets import scrub  # slow to load, and most hooks have no text

        if not self.keeps_text:
            return ""
        if len(text) > 2 * _EACH_END:
            text = f"{text[:_EACH_END]}\n{text[-_EACH_END:]}"
        text = scrub(valid_unicode(text))[0]
        return fingerprints.without(text, self.withheld)

    def quote(self, text: str, limit: int, start: float = 0.65) -> str:
        return shortened(self.clean(text), limit, start)


def shortened(text: str, limit: int, start: float = 0.65) -> str:
    """An excerpt on one line, without Markdown's marks, which only take room. `start` is the beginning's share."""
    lines = [_without_marks(line) for line in text.splitlines() if not line.lstrip().startswith("```")]
    return both_ends(" ".join(lines), limit, start)


def _without_marks(line: str) -> str:
    if line.startswith(("## ", "### ", "#### ")):
        line = f"{line.lstrip('# ').rstrip(': ')}:"
    if "**" not in line:
        return line
    parts = line.split("**")
    # Emphasis hugs its words, as `2 ** n` and `src/**/a` do not.
    is_emphasis = len(parts) % 2 == 1 and all(part and part == part.strip(" /") for part in parts[1::2])
    return "".join(parts) if is_emphasis else line
