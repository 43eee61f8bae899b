"""The shipped table of topics: "quiescence" belongs to chess engines, "first layer" to 3D printing.

A topic is only a number here. Each line of the file is a term or a pair of terms, a tab, and `topic:share` entries.
"""

from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from math import hypot
from operator import itemgetter

from threadline.text import lexicon

WHOLE = 99  # the share of a term that belongs to one topic alone

_OF_A_THREAD, _OF_A_THOUGHT = 8, 24  # how many of its strongest topics count
_PHRASE = 1.2  # against 1 for a rare word
_FIRST, _FULL = 256, 255  # in a profile a topic is a character from _FIRST on, and its strength one up to _FULL


def pairs(terms: list[str]) -> list[str]:
    """Neighbouring terms, as the table spells a phrase."""
    return [f"{first} {second}" for first, second in pairwise(terms)]


def phrases(terms: list[str]) -> list[str]:
    """The pairs that the table knows, once each."""
    return [pair for pair in dict.fromkeys(pairs(terms)) if _of(pair)]


def profile(weights: Mapping[str, float]) -> str:
    """A thread's topics, from its terms and phrases. Of one length, so that a pool's can be joined and searched."""
    # Squared, so that a topic on which several words agree leaves the other senses of each far behind.
    strongest = [(topic, strength**2) for topic, strength in _strongest(weights, _OF_A_THREAD)]
    length = hypot(*(strength for _, strength in strongest))
    text = "".join(chr(_FIRST + topic) + chr(round(_FULL * strength / length)) for topic, strength in strongest)
    return text.ljust(2 * _OF_A_THREAD, "\0")


def shared(weights: Mapping[str, float], profiles: str) -> dict[int, float]:
    """How much a thought has in common with each of the joined profiles, by their position. Strangers are left out."""
    found: dict[int, float] = {}
    for topic, strength in _strongest(weights, _OF_A_THOUGHT):
        at = -1
        while (at := profiles.find(chr(_FIRST + topic), at + 1)) >= 0:
            position = at // (2 * _OF_A_THREAD)
            found[position] = found.get(position, 0.0) + strength * ord(profiles[at + 1]) / _FULL
    return found


def fit(key: str, one_profile: str) -> float:
    return shared({key: 1.0}, one_profile).get(0, 0.0)


def _strongest(weights: Mapping[str, float], count: int) -> list[tuple[int, float]]:
    strengths: dict[int, float] = {}
    for key, weight in weights.items():
        if " " in key:
            entries, boost = _of(key), _PHRASE
        else:
            entries, boost = _of(key) or _of(lexicon.nearest_known(key) or key), 1.0
        for topic, share in entries:
            strengths[topic] = strengths.get(topic, 0.0) + boost * weight * share
    return sorted(strengths.items(), key=itemgetter(1), reverse=True)[:count]


@lru_cache(maxsize=20_000)
def _of(key: str) -> tuple[tuple[int, float], ...]:
    """The topics of a term or pair, each with its share: the more topics, the smaller."""
    entries = (entry.partition(b":") for entry in _line(key.encode(errors="replace")).split())
    return tuple((int(topic), int(share) / WHOLE) for topic, _, share in entries)


def _line(key: bytes) -> bytes:
    """A binary search of the sorted file as it is: parsing it would cost more than a whole query."""
    table = lexicon.data("topics.txt")
    low, high = 0, len(table)
    while low < high:
        start = table.rfind(b"\n", 0, (low + high) // 2) + 1
        end = table.find(b"\n", start) + 1 or len(table)
        found, _, entries = table[start:end].partition(b"\t")
        if found == key:
            return entries
        low, high = (end, high) if found < key else (low, start)
    return b""
