"""The shipped table of English terms: how rare each is, and a vector that lies near those of related terms.

Its two files are constants of the package, too large to be source. Each is loaded on first use.
"""

from __future__ import annotations

import os
from functools import cache, lru_cache
from mmap import ACCESS_READ, mmap

DIMENSIONS = 256
MIDDLE, SCALE = 8, 44  # a stored number is MIDDLE + SCALE × that of the unit vector, in four bits

_HIGH = bytes(byte >> 4 for byte in range(256))
_LOW = bytes(byte & 15 for byte in range(256))


@cache
def data(name: str) -> mmap:
    """Mapped, since a query needs only a few rows of the larger files."""
    with open(_path(name), "rb") as file:
        return mmap(file.fileno(), 0, access=ACCESS_READ)


@lru_cache(maxsize=20_000)
def rank(term: str) -> int | None:
    """The term's row, which is its place by frequency. A scan: for a few terms, cheaper than building a dict."""
    listing = text("terms.txt")
    at = listing.find(f"\n{term}\n")
    return listing.count("\n", 0, at) if at >= 0 else None


@cache
def text(name: str) -> str:
    """A small file whole, with a newline before its first line too."""
    with open(_path(name), encoding="utf-8") as file:
        return "\n" + file.read()


def _path(name: str) -> str:
    return os.path.join(os.path.dirname(__file__), "data", name)


def rarity(term: str) -> float:
    """From 0.1 for a word that any text holds, to 1 for one that the table lacks."""
    row = rank(term)
    return 1.0 if row is None else (row + 80) / (row + 560)


@lru_cache(maxsize=20_000)
def nearest_known(term: str) -> str | None:
    """The term, or a known one that it comes from or begins: `untest` → `test`, `kuberne` → `kubernet`."""
    if rank(term) is not None:
        return term
    if len(term) < 4 or not (term.isascii() and term.isalpha()):
        return None
    listing = text("terms.txt")
    if (at := listing.find(f"\n{term}")) >= 0:
        return listing[at + 1 : listing.find("\n", at + 1)]
    roots = [term.removeprefix(prefix) for prefix in ("un", "re", "de", "mis", "pre", "auto", "over", "under", "multi")]
    roots += [term[:-cut] for cut in (1, 2, 3, 4) if len(term) - cut >= 5]
    return next((root for root in roots if root != term and len(root) > 3 and rank(root) is not None), None)


def vector(term: str) -> bytes | None:
    """DIMENSIONS stored numbers, or None for an unknown term."""
    known = nearest_known(term)
    row = rank(known) if known else None
    if row is None:
        return None
    packed = data("vectors.bin")[row * DIMENSIONS // 2 : (row + 1) * DIMENSIONS // 2]
    return packed.translate(_HIGH) + packed.translate(_LOW)
