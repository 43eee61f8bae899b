"""Redacted text, as a running session knows it again without holding it: by its length and checksum.

The checksum stays with the session, on the machine whose transcript has the text itself.
"""

import re
import zlib
from collections.abc import Iterable

from threadline.text import strings

Fingerprint = tuple[int, int]


def fingerprint(words: str) -> Fingerprint:
    line = _on_one_line(words)
    return len(line), zlib.crc32(line)


def without(said: str, fingerprints: Iterable[Fingerprint]) -> str:
    for size, checksum in fingerprints:
        # An excerpt, from which the words may have been copied, has no emphasis.
        for line in dict.fromkeys((_on_one_line(said), _on_one_line(said.replace("**", "")))):
            windows = (line[at : at + size] for at in range(len(line) - size + 1))
            if words := next((window for window in windows if zlib.crc32(window) == checksum), None):
                said = re.sub(pattern_for(words.decode(errors="replace")), strings.REDACTED, said)
    return said


def pattern_for(words: str) -> str:
    """Finds the words however they are spaced, and with Markdown's emphasis anywhere between their letters."""
    emphasis = r"(?:\*\*)?"
    spelled = (emphasis.join(map(re.escape, word)) for word in words.split())
    return rf"{emphasis}\s+{emphasis}".join(spelled) or "(?!)"


def _on_one_line(words: str) -> bytes:
    return " ".join(words.split()).encode(errors="replace")
