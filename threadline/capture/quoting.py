"""How a session's words are quoted: without secrets or what was redacted, and cut to size."""

from collections.abc import Sequence

from threadline.text import fingerprints
from threadline.text.strings import shortened, valid_unicode, without_middle
from threadline.threads.thread import SAID_LENGTH

MESSAGE = SAID_LENGTH
REQUEST, LINE, ITEM, ANSWER, SUMMARY = 240, 100, 300, 740, 600
WHOLE = 16 << 10  # bytes of a message, an answer or a plan
_SCRUBBED = 4 * WHOLE  # so much more that a secret at either end of what is kept is seen whole


class TextPolicy:
    """`keeps_text` is a root's `capture`. `withheld` are the fingerprints of redacted texts."""

    def __init__(self, keeps_text: bool = True, withheld: Sequence[tuple[int, int]] = ()) -> None:
        self.keeps_text = keeps_text
        self.withheld = withheld

    def clean(self, text: str) -> str:
        """The text as it is kept whole. Secrets go before it is cut, since half a secret is no longer recognised."""
        from threadline.text.secrets import scrub  # slow to load, and most hooks have no text

        if not self.keeps_text:
            return ""
        text = scrub(without_middle(valid_unicode(text), _SCRUBBED))[0]
        return without_middle(fingerprints.without(text, self.withheld), WHOLE)

    def quote(self, text: str, limit: int, start: float = 0.65) -> str:
        return shortened(self.clean(text), limit, start)
