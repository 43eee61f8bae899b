"""Finds a query in text that nobody has indexed or taken the secrets out of."""

import json
import re
from collections.abc import Callable, Iterator

from threadline.text.query import Query
from threadline.text.secrets import scrub_strictly
from threadline.text.strings import valid_unicode

_PIECE = 16_000  # characters
_MARGIN = 8_000  # on each side of a piece: enough for any secret in it to be seen whole
_LINE_NUMBER = re.compile(r"(?m)^ {0,8}\d{1,7}(?:[→\t]|[|:] )")  # as the clients' tools print a file


class RawQuery:
    """Here a word is found as it was typed, also as the beginning of a longer one."""

    def __init__(self, query: Query) -> None:
        self._query = query
        words = query.telling_words()
        self._patterns = [literal.pattern for literal in query.literals]
        self._patterns += [re.compile(f"(?<![a-z0-9]){re.escape(word)}", re.IGNORECASE) for word in words]
        typed = " ".join([*(literal.text for literal in query.literals), *words])
        longest_first = sorted(set(re.findall(r"\w+", typed)), key=len, reverse=True)
        self._spellings = [_spellings_in_json(run) for run in longest_first]

    def may_be_in_json(self, record: bytes) -> bool:
        lower = record.lower()
        return all(any(spelling in lower for spelling in spellings) for spellings in self._spellings)

    def may_be_in(self, text: str) -> bool:
        return all(pattern.search(text) for pattern in self._patterns)

    def safe_line_in(self, text: str, check_time: Callable[[], None]) -> str:
        """A line with the whole query and no secret. Empty when there is none.

        Secrets go before the query is looked for, so that no guess at one is confirmed.
        """
        for piece, is_first, is_last in _pieces(_LINE_NUMBER.sub("", valid_unicode(text))):
            check_time()
            if not self._line_in(piece):
                continue
            scrubbed, _ = scrub_strictly(piece)
            # Half a secret, where the piece was cut, is not recognised.
            start = 0 if is_first else _MARGIN // 2
            end = None if is_last else -_MARGIN // 2
            if line := self._line_in(scrubbed[start:end]):
                return line
        return ""

    def _line_in(self, text: str) -> str:
        return next(filter(self.may_be_in, self._query.lines_of(text)), "")


def _pieces(text: str) -> Iterator[tuple[str, bool, bool]]:
    """Each with its margins, and whether it has the text's start and its end."""
    for at in range(0, len(text), _PIECE):
        start, end = max(0, at - _MARGIN), at + _PIECE + _MARGIN
        yield text[start:end], start == 0, end >= len(text)


def _spellings_in_json(word: str) -> set[bytes]:
    """`bytes.lower` changes only ASCII, and JSON may have any other letter as an escape."""
    cases = {word, word.lower(), word.upper(), word.title()}
    escaped = {json.dumps(case).strip('"') for case in cases}
    return {spelling.encode().lower() for spelling in cases | escaped}
