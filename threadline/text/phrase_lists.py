"""Finds any of a list of phrases in a line.

A list is one text, with `|` or a line break between its phrases. A line has a space before and after each word.
"""

from functools import cache


@cache
def listed(phrases: str) -> list[str]:
    return phrases.strip().replace("\n", "|").split("|")


def holds(line: str, phrases: str) -> bool:
    """Whether the line has one of the phrases."""
    by_first_word = _by_first_word(phrases)
    first_words = by_first_word.keys() & line.split()
    return any(phrase in line for word in first_words for phrase in by_first_word[word])


def begins(line: str, phrases: str) -> bool:
    """Whether the line starts with one of the phrases."""
    return line.startswith(_padded(phrases))


@cache
def _padded(phrases: str) -> tuple[str, ...]:
    return tuple(f" {phrase} " for phrase in listed(phrases))


@cache
def _by_first_word(phrases: str) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for phrase in _padded(phrases):
        grouped.setdefault(phrase.split()[0], []).append(phrase)
    return grouped
