"""Takes credentials out of text.

Three nets look for them, the surest first: a known shape or place, a label, and the look of the word itself.
A false hit loses someone's words, so the less a word looks like a secret, the more its place must say that it is one.
"""

from collections.abc import Callable, Iterable, Sequence

from threadline.text import secret_labels, secret_shapes, secret_words
from threadline.text.secret_values import Span
from threadline.text.strings import MASK

Net = Callable[[str], Iterable[Span]]

_NETS = (secret_shapes.spans_in, secret_labels.spans_in, secret_words.spans_in)
_MOST_ROUNDS = 25


def scrub(text: str) -> tuple[str, int]:
    """The text with each password, key or token replaced by `[secret]`, and how many there were."""
    return _scrub_with(_NETS, text)


def scrub_strictly(text: str) -> tuple[str, int]:
    """Like `scrub`, but a word that only could be a secret goes too, wherever it stands.

    For text that travels, where a miss costs more and the log still has the word.
    """
    return _scrub_with((*_NETS, secret_words.doubtful_spans_in), text)


def _scrub_with(nets: Sequence[Net], text: str) -> tuple[str, int]:
    """Repeats until nothing changes, since a mask can uncover a secret that was glued to the one before."""
    total = 0
    for _ in range(_MOST_ROUNDS):
        total_before = total
        for net in nets:
            text, count = _masked(text, net(text))
            total += count
        if total == total_before:
            break
    return text, total


def _masked(text: str, spans: Iterable[Span]) -> tuple[str, int]:
    """The text with a mask for each span, and how many. Spans that overlap share one."""
    kept = []
    position = 0
    for start, end in sorted(spans):
        if start >= position:
            kept.append(text[position:start])
        position = max(position, end)
    return MASK.join([*kept, text[position:]]), len(kept)
