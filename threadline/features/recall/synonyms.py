"""The shipped table of words that stand for one another.

In data/synonyms.txt, the words before a `<` stand for one another. Those after it stand for them, but not the other way
round: a product for its technique, never for its rival. `_` joins a phrase.
"""

from threadline.text import lexicon
from threadline.text.words import stem


def implied_by(term: str) -> list[str]:
    """A scan: for one request, cheaper than stemming the whole table."""
    table, found = lexicon.text("synonyms.txt"), []
    start = term[:-1] if len(term) > 3 else term
    at = table.find(start) if len(term) > 1 else -1
    while at >= 0:
        if table[at - 1] in " \n" and stem(table[at : at + 40].split(None, 1)[0]) == term:
            line = table[table.rfind("\n", 0, at) : table.find("\n", at)]
            found += [stem(word) for word in line.partition("<")[0].split() if "_" not in word]
        at = table.find(start, at + len(start))
    return found
