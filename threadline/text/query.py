"""What was typed into a search: words in any of their forms, and identifiers and quoted phrases exactly."""

import heapq
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

from threadline.text.patterns import lazy
from threadline.text.words import STOP_WORDS, is_unspaced, stem, terms, words

_MOST_TERMS = 32
_LIKELY_LINES = 40
_NO_SCORE = (0, 0, False)
_PART = lazy(r'["“]([^"“”]+)["”]|(\S+)')
_PLAIN_WORD = lazy(r"[^\W_]+(?:['’][^\W_]+)?")
_HYPHENATED_WORDS = lazy(r"[^\W\d_]+(?:-[^\W\d_]+)+")
_CAMEL_CASE = lazy(r"[a-z][A-Z]")
_BETWEEN_WORDS = r"[\s*`]+"  # Markdown's marks do not break a phrase
_IN_A_NAME = "[A-Za-z0-9_]"


class Literal(NamedTuple):
    """A part of a query that must stand in the text as it was typed, but for its case."""

    text: str
    pattern: re.Pattern[str]


class Query:
    def __init__(self, typed: str) -> None:
        self.typed = typed
        self.terms = query_terms(typed)
        self._beginnings = [term[: max(3, len(term) - 1)] for term in self.terms]  # a stem may end otherwise
        self.literals: list[Literal] = []
        self.plain_words: list[str] = []
        self.has_phrase = False
        for phrase, word in _PART.findall(typed)[:_MOST_TERMS]:
            word = _without_punctuation_around(word)
            if words(phrase):
                self.has_phrase = True
                self.literals.append(_phrase(phrase))
            elif _HYPHENATED_WORDS.fullmatch(word):
                self.literals.append(_hyphenated(word))
            elif _is_identifier(word):
                self.literals.append(_phrase(word))
            elif words(word):
                self.plain_words.append(word)

    def as_phrase(self) -> "Query":
        """The same words, which must now follow each other."""
        return Query('"' + re.sub('["“”]', " ", self.typed) + '"')

    def telling_words(self) -> list[str]:
        """The plain words without stop words, unless the query has nothing else."""
        telling = [word for word in self.plain_words if word.lower() not in STOP_WORDS]
        return telling if telling or self.literals else self.plain_words

    def count_terms_in(self, text: str) -> int:
        """A term of three letters or more also counts as the beginning of a word."""
        present = f" {' '.join(tokens(text))} "
        return sum((f" {term}" if len(term) > 2 else f" {term} ") in present for term in self.terms)

    def count_literals_in(self, text: str) -> int:
        return sum(bool(literal.pattern.search(text)) for literal in self.literals)

    def has_literals_in(self, text: str) -> bool:
        return all(literal.pattern.search(text) for literal in self.literals)

    def is_all_in(self, text: str) -> bool:
        if not self.terms or not self.has_literals_in(text):
            return False
        return not self.plain_words or self.count_terms_in(text) == len(self.terms)

    def spans_in(self, text: str) -> Iterator[tuple[int, int]]:
        """Where the literals are, and then the words that have a term."""
        spans = [match.span() for literal in self.literals for match in literal.pattern.finditer(text)]
        yield from spans
        if self.plain_words or not spans:
            yield from (word.span() for word in re.finditer(r"\w+", text) if self.count_terms_in(word[0]))

    def best_line_in(self, texts: Sequence[str]) -> tuple[int, str]:
        """The line with most of the query, and which text has it. Of equal lines it is the first."""
        lines = [(number, line) for number, text in enumerate(texts) for line in self.lines_of(text)]
        # Stemming every line of a long thread would be slow, so a rough count goes first.
        likely = heapq.nlargest(_LIKELY_LINES, lines, key=lambda line: self._rough_score(line[1]))
        if likely and self._rough_score(likely[0][1]) == self._score(likely[0][1]) != _NO_SCORE:
            return likely[0]
        if not any(self.count_terms_in(line) for _, line in likely):
            likely = lines
        return max(likely, key=lambda line: (*self._score(line[1]), -line[0]), default=(0, ""))

    def excerpt(self, line: str, limit: int) -> str:
        """About `limit` characters of the line, around the first match. Each cut is marked."""
        line = " ".join(line.split())
        if len(line) <= limit:
            return line
        match_start, match_end = next(self.spans_in(line), (0, 0))
        start = max(0, min(match_start - limit // 3, len(line) - limit))
        end = max(start + limit, match_end)
        if start and (space := line.find(" ", start - 1, match_start)) >= 0:
            start = space + 1
        if end < len(line) and (space := line.rfind(" ", match_end, end + 1)) >= 0:
            end = space
        before = "…" if start else ""
        after = "…" if end < len(line) else ""
        return before + line[start:end] + after

    def lines_of(self, text: str) -> list[str]:
        """A phrase that runs over the end of a line joins it to the next."""
        for literal in self.literals:
            text = literal.pattern.sub(lambda match: match[0].replace("\n", " "), text)
        return [line.strip() for line in text.split("\n")]

    def _score(self, line: str) -> tuple[int, int, bool]:
        return self.count_literals_in(line), self.count_terms_in(line), self.typed.lower() in line.lower()

    def _rough_score(self, line: str) -> tuple[int, int, bool]:
        lower = line.lower()
        beginnings = sum(map(lower.__contains__, self._beginnings))
        return self.count_literals_in(line), beginnings, self.typed.lower() in lower


def query_terms(typed: str) -> list[str]:
    return list(dict.fromkeys(terms(typed) or map(stem, words(typed))))[:_MOST_TERMS]


def tokens(text: str) -> list[str]:
    """What a text is found by. Stop words stay, for a query of nothing else, and so does each CJK character."""
    stems = list(map(stem, words(text)))
    if text.isascii():
        return stems
    return stems + [char for char in text if is_unspaced(char)]


def _without_punctuation_around(word: str) -> str:
    """The punctuation of a sentence goes. That of `foo()`, `--flag` and `.env` stays."""
    word = word.lstrip("\"“'`(").rstrip("\"”'`,;:.!?。？")
    if "(" not in word:
        return word.rstrip(")")
    return word


def _is_identifier(word: str) -> bool:
    if not words(word):
        return False
    if _CAMEL_CASE.search(word) or sum(map(is_unspaced, word)) > 1:
        return True
    has_punctuation = any(char.isascii() and not char.isalnum() for char in word)
    return has_punctuation and not _PLAIN_WORD.fullmatch(word)


def _phrase(text: str) -> Literal:
    """It is no part of a longer name: `get_user` is not in `get_user_id`, nor `--force` in `--force-with-lease`."""
    text = text.strip()
    pattern = _BETWEEN_WORDS.join("".join(map(_any_spelling, word)) for word in normalize("NFC", text).split())
    if text.startswith("-"):
        pattern = f"(?<![\\w-]){pattern}(?!-\\w)"
    elif re.match(_IN_A_NAME, text[0]):
        pattern = f"(?<!{_IN_A_NAME}){pattern}"
    if re.match(_IN_A_NAME, text[-1]):
        pattern += f"(?!{_IN_A_NAME})"
    return Literal(text, re.compile(pattern, re.IGNORECASE))


def _any_spelling(char: str) -> str:
    """A pattern for the character as any keyboard writes it."""
    if char in "'’":
        return "['’]"
    if (decomposed := normalize("NFD", char)) != char:
        return f"(?:{re.escape(char)}|{re.escape(decomposed)})"
    return re.escape(char)


def _hyphenated(text: str) -> Literal:
    """`rate-limit` may be a name or prose, so it also finds "rate limits"."""
    pattern = r"[\s-]".join(map(re.escape, text.split("-")))
    return Literal(text, re.compile(f"(?<!{_IN_A_NAME}){pattern}", re.IGNORECASE))
