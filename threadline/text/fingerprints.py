"""Redacted text, as a running session knows it again without holding it: by its length and checksum.

The checksum stays with the session, on the machine whose transcript has the text itself.
"""

import zlib
from collections.abc import Iterable

from threadline.text import strings

Fingerprint = tuple[int, int]


def fingerprint(words: str) -> Fingerprint:
    line = _on_one_line(words)
    return len(line), zlib.crc32(line)


def without(said: str, fingerprints: Iterable[Fingerprint]) -> str:
    """A text that held any of them comes back on one line."""
    for size, checksum in fingerprints:
        line = _on_one_line(said)
        windows = (line[at : at + size] for at in range(len(line) - size + 1))
        if found := next((each for each in windows if zlib.crc32(each) == checksum), None):
            said = line.replace(found, strings.REDACTED.encode()).decode(errors="replace")
    return said


def _on_one_line(words: str) -> bytes:
    return " ".join(words.split()).encode(errors="replace")
