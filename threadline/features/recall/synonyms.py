"""The words by which a prompt may ask for a thing without naming it as the decision does.

In data/synonyms.txt, the words before a `<` stand for one another. Those after it stand for them, but not the other way
round: a product for its technique, never for its rival. `_` joins a phrase.
"""

from __future__ import annotations

from functools import lru_cache

from threadline.features.recall.meanings import places
from threadline.text import lexicon
from threadline.text.words import stem


@lru_cache(maxsize=2048)
def implied_by(term: str) -> tuple[str, ...]:
    """What a term, or `two_words`, may stand for."""
    table = lexicon.text("synonyms.txt")
    lines = (table[table.rfind("\n", 0, at) : table.find("\n", at)] for at in places(term, table))
    return tuple(stem(word) for line in lines for word in line.partition("<")[0].split() if "_" not in word)
