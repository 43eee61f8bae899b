"""Which threads is a half-thought about? Its words vote for those near in meaning, of one topic, or that hold them."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from math import hypot, log
from typing import Self

from threadline.text import lexicon
from threadline.text.lexicon import DIMENSIONS, MIDDLE, SCALE
from threadline.text.nearness import topics
from threadline.text.nearness.packed_vectors import NARROW, highest_bytes, packed, unpacked
from threadline.text.words import STOP_WORDS, stem, terms, words

# A thread's direction in meaning, its title's terms, all its terms, and its `topics.profile`.
# Terms have a space on either side.
Prepared = tuple[bytes, str, str, str]
State = dict[str, Prepared]

VERSION = 4  # of prepared data; raise it with any change to `prepare`, `words.terms`, the lexicon or the topics

_FIELDS = {
    "title": 1.5, "about": 1.0, "goal": 1.0, "problem": 0.9, "next_action": 0.6, "summary": 0.6, "thinking": 0.6,
    "reason": 0.6, "decisions": 0.5, "boundary": 0.4, "notes": 0.4, "said": 0.6,
}  # fmt: skip
_FIELD_CHARS, _THOUGHT_CHARS, _THOUGHT_TERMS = 2000, 2000, 24
_ZERO, _UNIT = 128, 400  # a thread's number is stored as _ZERO + _UNIT × that of its unit vector
_NO_VOTE, _FULL_VOTE = 100, 100  # a vote is a byte: _NO_VOTE + _FULL_VOTE × its worth
_MOST_FROM_MEANING = 0.5  # so that several related words outvote one that is very near, perhaps in another sense
_CAPPED = bytes(min(vote, round(_NO_VOTE + _FULL_VOTE * _MOST_FROM_MEANING)) for vote in range(256))
_KNOWN_HIT, _UNKNOWN_HIT = 0.05, 0.9  # a name, a key or a word of another language has only its spelling to go by
_TOPICS = 0.7  # what a shared topic is worth, against 1 for the same meaning
_CLOSE = 0.3
_SHARE_OF_BEST = 0.35
_RELATED = 0.2


def prepare(fields: Mapping[str, str]) -> Prepared:
    """What the pool needs of one thread. Depends on no other thread, and can be marshalled."""
    weights: dict[str, float] = {}
    phrases: dict[str, float] = {}
    for field, field_weight in _FIELDS.items():
        held = terms((fields.get(field) or "")[:_FIELD_CHARS])
        rarities = {term: lexicon.rarity(term) for term in held}
        length = max(1.0, hypot(*rarities.values()))
        for term, rarity in rarities.items():
            weights[term] = weights.get(term, 0.0) + field_weight * rarity / length
        for phrase in topics.phrases(held):
            phrases[phrase] = phrases.get(phrase, 0.0) + field_weight / length
    title = terms((fields.get("title") or "")[:_FIELD_CHARS])
    return _direction(weights), f" {' '.join(title)} ", f" {' '.join(weights)} ", topics.profile(weights | phrases)


class Pool:
    def __init__(self, threads: Mapping[str, Mapping[str, str]]) -> None:
        self.state: State = {thread: prepare(fields) for thread, fields in threads.items()}
        self._votes = lru_cache(maxsize=256)(self._votes_of)  # typing asks for the same words again and again

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The pool for a saved `state`, which is `{id: prepare(fields)}` and may be put together thread by thread."""
        pool = cls({})
        pool.state = dict(state)
        return pool

    def closest(self, text: str, limit: int = 3) -> list[tuple[str, float, list[str]]]:
        """(id, score, the text's words that point to it), best first; empty when nothing is close."""
        spoken = [(stem(word), word) for word in words(text[:_THOUGHT_CHARS]) if word not in STOP_WORDS]
        said = dict(spoken)
        telling = sorted(list(said)[: 3 * _THOUGHT_TERMS], key=lexicon.rarity, reverse=True)[:_THOUGHT_TERMS]
        if not telling or not self.state:
            return []
        ballots = {term: self._votes(term) for term in said if term in telling}
        phrases = topics.phrases([term for term, _ in spoken[: 3 * _THOUGHT_TERMS]])
        keys = {term: lexicon.rarity(term) for term in ballots} | dict.fromkeys(phrases, 1.0)
        totals = self._by_meaning_and_spelling(list(ballots.values()))
        for at, shared in topics.shared(keys, self._profiles).items():
            totals[at] += _TOPICS * shared
        length = max(0.6, hypot(*(weight for weight, _ in ballots.values())))
        enough = max(_CLOSE * length, _SHARE_OF_BEST * max(totals))
        best = sorted(
            (-total, thread, at)
            for at, (thread, total) in enumerate(zip(self.state, totals, strict=True))
            if total >= enough
        )
        found = []
        for total, thread, at in best[:limit]:
            pointing = {term for term, (_, votes) in ballots.items() if votes[at] >= _NO_VOTE + _FULL_VOTE * _RELATED}
            on_topic = (key for key in keys if topics.fit(key, self.state[thread][3]) >= _RELATED)
            pointing.update(*map(str.split, on_topic))
            found.append((thread, round(-total / length, 3), [word for term, word in said.items() if term in pointing]))
        return found

    def _by_meaning_and_spelling(self, ballots: list[tuple[float, bytearray]]) -> list[float]:
        counted = [(round(1000 * weight), votes) for weight, votes in ballots]
        lanes = sum(weight * packed(votes) for weight, votes in counted)
        nothing = _NO_VOTE * sum(weight for weight, _ in counted)
        return [(lane - nothing) / (1000 * _FULL_VOTE) for lane in unpacked(lanes, len(self.state))]

    def _votes_of(self, term: str) -> tuple[float, bytearray]:
        """How much the term counts, and its vote for each thread."""
        vector = lexicon.vector(term)
        votes = bytearray(self._nearness(vector) if vector else [_NO_VOTE] * len(self.state))
        is_known = lexicon.rank(term) is not None
        hit = _KNOWN_HIT if is_known or (term.isdigit() and len(term) < 3) else _UNKNOWN_HIT
        spelling = f" {term} " if is_known or len(term) < 4 or not term.isalpha() else f" {term}"
        holders = [(at, each[1]) for at, each in enumerate(self.state.values()) if spelling in each[2]]
        for at, title in holders:
            votes[at] += round(_FULL_VOTE * (hit if spelling in title else 0.7 * hit))
        size = len(self.state) + 100  # a small pool says little about which words are common in it
        weight = lexicon.rarity(term) * log(1 + size / (len(holders) + 1)) / log(1 + size)
        return weight if vector or holders else 0.3 * weight, votes

    def _nearness(self, vector: bytes) -> bytes:
        """The vector's cosine with every thread, all at once, as votes."""
        by_number = [0] * 16
        for number, column in zip(vector, self._columns, strict=True):
            by_number[number] += column
        dots = sum((number - MIDDLE) * columns for number, columns in enumerate(by_number))
        scale = round((_FULL_VOTE << 16) / (SCALE * _UNIT))  # puts the vote in each lane's highest byte
        offset = (_NO_VOTE << 16) + (1 << 15) - scale * _ZERO * (sum(vector) - MIDDLE * DIMENSIONS)
        lanes = scale * dots + offset * packed(b"\1" * len(self.state), NARROW)
        return highest_bytes(lanes, len(self.state)).translate(_CAPPED)

    @cached_property
    def _columns(self) -> list[int]:
        rows = b"".join(each[0] for each in self.state.values())
        return [packed(rows[dimension::DIMENSIONS], NARROW) for dimension in range(DIMENSIONS)]

    @cached_property
    def _profiles(self) -> str:
        return "".join(each[3] for each in self.state.values())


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
