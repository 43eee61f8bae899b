"""Rebuilds threadline/text/data/topics.txt, after a change to the lists in topics/ or to `words.terms`.

    python tools/word_vectors/build_topics.py

A line of a list is one topic: the words that name it, a colon, and the words for its details and symptoms.
Hyphens join a phrase. Raise `VERSION` in `text/nearness/pool.py` afterwards, so that cached pools are made again.
"""

from collections import defaultdict
from math import hypot
from pathlib import Path

from threadline.text.nearness.topics import WHOLE, pairs
from threadline.text.words import terms

HERE = Path(__file__).parent
TABLE = HERE.parents[1] / "threadline/text/data/topics.txt"
NAME = 1.2  # the weight of a word that names a topic, against 1 for a detail
PART = 0.4  # of a phrase's weight, for each of its words alone
LEAST = 8  # a smaller share decides nothing
WHEN = "tomorrow yesterday tonight monday tuesday wednesday thursday friday saturday sunday weekend time moment earlier"


def lines_of(pattern):
    lines = [line for path in sorted(HERE.glob(pattern)) for line in path.read_text("utf-8").splitlines()]
    return [line for line in lines if line and not line.startswith("#")]


def weighted_keys(entry):
    found = terms(entry)
    alone = PART if len(found) > 1 else 1
    return [(term, alone) for term in found] + [(pair, 1) for pair in pairs(found)]


def table():
    vague = set(terms(" ".join([WHEN, *lines_of("vague.txt")])))  # these count only as part of a phrase
    weights = defaultdict(dict)
    for topic, line in enumerate(lines_of("topics/*.txt")):
        name, details = line.split(": ")
        for text, weight in ((name, NAME), (details, 1)):
            for key, part in (each for entry in text.split() for each in weighted_keys(entry)):
                weights[key][topic] = max(weights[key].get(topic, 0), weight * part)
    lines = []
    for key in sorted(weights.keys() - vague, key=str.encode):
        length = max(1, hypot(*weights[key].values()))
        shares = {topic: round(WHOLE * weight / length) for topic, weight in weights[key].items()}
        lines.append(f"{key}\t{' '.join(f'{topic}:{share}' for topic, share in shares.items() if share >= LEAST)}\n")
    return "".join(lines)


if __name__ == "__main__":
    TABLE.write_bytes(table().encode())
