"""Which threads is a half-thought about? Each word votes for the threads that are near it in meaning or hold it."""

from __future__ import annotations

from functools import cached_property, lru_cache
from math import hypot, log

from threadline.model import lexicon
from threadline.model.lanes import packed, unpacked
from threadline.model.lexicon import DIMENSIONS, MIDDLE, SCALE
from threadline.model.words import STOP_WORDS, stem, terms, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    # A thread's direction in meaning, its title's terms and all its terms. Terms have a space on either side.
    Prepared = tuple[bytes, str, str]
    State = dict[str, Prepared]

VERSION = 1  # of prepared data; raise it with any change to `prepare`, `words.terms` or the lexicon

_FIELDS = {
    "title": 1.5, "about": 1.0, "goal": 1.0, "problem": 0.9, "next_action": 0.6, "summary": 0.6, "thinking": 0.6,
    "reason": 0.6, "decisions": 0.5, "boundary": 0.4, "notes": 0.4,
}  # fmt: skip
_FIELD_CHARS, _THOUGHT_CHARS, _THOUGHT_TERMS = 2000, 2000, 24
_ZERO, _UNIT = 128, 400  # a thread's number is stored as _ZERO + _UNIT × that of its unit vector
_MOST_FROM_MEANING = 0.5  # so that several related words outvote one that is very near, perhaps in another sense
_KNOWN_HIT, _UNKNOWN_HIT = 0.05, 0.6  # a name, a key or a word of another language has only its spelling to go by
_CLOSE = 0.22
_SHARE_OF_BEST = 0.5
_RELATED = 0.2


def prepare(fields: Mapping[str, str]) -> Prepared:
    """What the pool needs of one thread. Depends on no other thread, and can be marshalled."""
    weights: dict[str, float] = {}
    for field, field_weight in _FIELDS.items():
        rarities = {term: lexicon.rarity(term) for term in terms((fields.get(field) or "")[:_FIELD_CHARS])}
        length = max(1.0, hypot(*rarities.values()))
        for term, rarity in rarities.items():
            weights[term] = weights.get(term, 0.0) + field_weight * rarity / length
    title = terms((fields.get("title") or "")[:_FIELD_CHARS])
    return _direction(weights), f" {' '.join(title)} ", f" {' '.join(weights)} "


class Pool:
    def __init__(self, threads: Mapping[str, Mapping[str, str]]) -> None:
        self.state: State = {thread: prepare(fields) for thread, fields in threads.items()}
        self._votes = lru_cache(maxsize=256)(self._votes_of)  # typing asks for the same words again and again

    @classmethod
    def from_state(cls, state: State) -> Pool:
        """The pool for a saved `state`, which is `{id: prepare(fields)}` and may be put together thread by thread."""
        pool = cls({})
        pool.state = dict(state)
        return pool

    def closest(self, text: str, limit: int = 3) -> list[tuple[str, float, list[str]]]:
        """(id, score, the text's words that point to it), best first; empty when nothing is close."""
        said = {stem(word): word for word in words(text[:_THOUGHT_CHARS]) if word not in STOP_WORDS}
        telling = sorted(list(said)[: 3 * _THOUGHT_TERMS], key=lexicon.rarity, reverse=True)[:_THOUGHT_TERMS]
        if not telling or not self.state:
            return []
        ballots = {term: self._votes(term) for term in said if term in telling}
        length = max(0.6, hypot(*(weight for weight, _ in ballots.values())))
        totals = [0.0] * len(self.state)
        for weight, votes in ballots.values():
            totals = [total + weight * vote for total, vote in zip(totals, votes, strict=True)]
        enough = max(_CLOSE * length, _SHARE_OF_BEST * max(totals))
        best = sorted(
            (-total, thread, at)
            for at, (thread, total) in enumerate(zip(self.state, totals, strict=True))
            if total >= enough
        )
        return [
            (
                thread,
                round(-total / length, 3),
                [said[term] for term, (_, votes) in ballots.items() if votes[at] >= _RELATED],
            )
            for total, thread, at in best[:limit]
        ]

    def _votes_of(self, term: str) -> tuple[float, list[float]]:
        """How much the term counts, and its vote for each thread."""
        vector = lexicon.vector(term)
        votes = self._nearness(vector) if vector else [0.0] * len(self.state)
        is_known = lexicon.rank(term) is not None
        hit = _KNOWN_HIT if is_known or (term.isdigit() and len(term) < 3) else _UNKNOWN_HIT
        spelling = f" {term} " if is_known or len(term) < 4 or not term.isalpha() else f" {term}"
        holders = 0
        for at, (_, title, everything) in enumerate(self.state.values()):
            if spelling in everything:
                votes[at] += hit if spelling in title else 0.7 * hit
                holders += 1
        size = len(self.state) + 100  # a small pool says little about which words are common in it
        weight = lexicon.rarity(term) * log(1 + size / (holders + 1)) / log(1 + size)
        return weight if vector or holders else 0.3 * weight, votes

    def _nearness(self, vector: bytes) -> list[float]:
        """The vector's cosine with every thread, all at once."""
        by_number = [0] * 16
        for number, column in zip(vector, self._columns, strict=True):
            by_number[number] += column
        offset = 1 << 24  # keeps every lane positive
        lanes = offset * packed(b"\1" * len(self.state))
        lanes += sum((number - MIDDLE) * columns for number, columns in enumerate(by_number))
        offset += _ZERO * (sum(vector) - MIDDLE * DIMENSIONS)
        cosines = [(lane - offset) / (SCALE * _UNIT) for lane in unpacked(lanes, len(self.state))]
        return [cosine if cosine < _MOST_FROM_MEANING else _MOST_FROM_MEANING for cosine in cosines]

    @cached_property
    def _columns(self) -> list[int]:
        rows = b"".join(direction for direction, _, _ in self.state.values())
        return [packed(rows[dimension::DIMENSIONS]) for dimension in range(DIMENSIONS)]


def _direction(weights: dict[str, float]) -> bytes:
    lanes = total = 0
    for term, weight in weights.items():
        if vector := _packed_vector(term):
            share = round(1000 * weight)
            lanes, total = lanes + share * vector, total + share
    sums = [lane - MIDDLE * total for lane in unpacked(lanes, DIMENSIONS)]
    scale = _UNIT / (hypot(*sums) or 1)
    numbers = [int(_ZERO + 0.5 + scale * value) for value in sums]
    return bytes(numbers if min(numbers) >= 0 and max(numbers) <= 255 else (min(255, max(0, n)) for n in numbers))


@lru_cache(maxsize=10_000)
def _packed_vector(term: str) -> int:
    return packed(lexicon.vector(term) or b"")
