"""Text that must go: finding it in the shapes that threadline stores it in, and taking it out of a log's bytes."""

import json
import re
from collections.abc import Callable
from typing import Any

from threadline.events import loose_json, redactions
from threadline.events.event import LINE_LIMIT, Unreadable, encode
from threadline.events.log import WHOLE_FILE_LIMIT, Log
from threadline.events.loose_json import normalise
from threadline.events.schema import Event
from threadline.text import fingerprints, names, strings

_SHORTEST_PART = 4  # of the text, where an excerpt is cut
_CUT = re.compile(" … |…")


class Unwanted:
    """Empty text is found nowhere."""

    def __init__(self, words: str) -> None:
        self._line = " ".join(words.split())
        self.fingerprints = [fingerprints.fingerprint(words)] if self._line else []
        # Excerpts and titles hold it on one line, and a damaged line holds it as JSON.
        self._plain = re.compile(fingerprints.pattern_for(words))
        escaped = {json.dumps(words.strip(), ensure_ascii=only)[1:-1] for only in (True, False)} - {""}
        self._raw = re.compile("|".join((*map(re.escape, sorted(escaped)), self._plain.pattern)))

    def spans(self, said: str) -> list[tuple[int, int]]:
        found = _outside_marks(self._plain, said)
        for cut in _CUT.finditer(said) if "…" in said else ():  # an excerpt may stop, or go on, in the middle of it
            sizes = range(min(len(self._line), len(said)), _SHORTEST_PART - 1, -1)
            before = next((size for size in sizes if said.endswith(self._line[:size], 0, cut.start())), 0)
            after = next((size for size in sizes if said.startswith(self._line[-size:], cut.end())), 0)
            for start, end in ((cut.start() - before, cut.start()), (cut.end(), cut.end() + after)):
                if start < end and all(end <= low or high <= start for low, high in found):
                    found.append((start, end))
        return sorted(found)

    def taken_from(self, value: Any) -> Any:
        """Plain data without it."""
        return redactions.changed_texts(value, lambda said: redactions.without(said, self.spans(said)))

    def is_in(self, source: str) -> bool:
        """Whether a file's text holds it, as it is or as JSON."""
        return bool(_outside_marks(self._raw, source))

    def taken_from_source(self, source: str) -> str:
        return redactions.without(source, _outside_marks(self._raw, source))

    def shows_in_id(self, thread_id: str) -> bool:
        """Whether the id gives away all of it, or its start."""
        slug, stem = names.slug(self._line), names.stem(thread_id).casefold()
        if not any(map(str.isalnum, self._line)):
            return False
        starts = (f"-{slug}"[:size] for size in range(_SHORTEST_PART + 1, len(slug) + 1))
        return self.is_in(thread_id) or slug in stem or f"-{stem}".endswith(tuple(starts))


def _outside_marks(pattern: re.Pattern[str], said: str) -> list[tuple[int, int]]:
    marks = [mark.span() for mark in re.finditer(re.escape(strings.REDACTED), said)] if strings.REDACTED in said else []
    spans = (found.span() for found in pattern.finditer(said))
    return [(start, end) for start, end in spans if not any(low <= start and end <= high for low, high in marks)]


def rewritten(data: bytes, heal: Callable[[Event], Event], unwanted: Unwanted) -> bytes:
    """A log with its events healed, and the text taken from its damage. What needs no change stays as it was."""
    if codec := strings.wide_encoding(data):
        narrow = data.decode(codec, "replace").encode()
        parts = [narrow] if len(data) < WHOLE_FILE_LIMIT else narrow.split(b"\n")
    else:
        parts = [data] if len(data) < WHOLE_FILE_LIMIT else data.split(b"\n")
    log = Log("")
    changed = [_rewritten_part(part, log, heal, unwanted) for part in parts]
    return data if changed == parts else b"\n".join(changed)


def _rewritten_part(part: bytes, log: Log, heal: Callable[[Event], Event], unwanted: Unwanted) -> bytes:
    source = strings.decode(part).replace("\0", "")
    pieces, at = [], 0
    for _, found, start, end in loose_json.located(source) if len(part) <= LINE_LIMIT else ():
        if isinstance(found, dict):
            pieces.append(unwanted.taken_from_source(source[at:start]))
            pieces.append(_rewritten_object(found, source[start:end], log, heal, unwanted))
            at = end
    result = "".join((*pieces, unwanted.taken_from_source(source[at:])))
    return part if result == source else result.encode()


def _rewritten_object(
    found: dict[str, Any], source: str, log: Log, heal: Callable[[Event], Event], unwanted: Unwanted
) -> str:
    try:
        event = normalise(found)
    except Unreadable:
        clean = unwanted.taken_from(found)
        return source if clean == found else encode(clean).decode()[:-1]
    if str(event["type"]) == "redact":
        return source
    clean = heal(event := log.identified(event))
    # A key that is given twice hides its first value from the event, but not from the file.
    hidden = unwanted.is_in(source) and not unwanted.is_in(encode(clean).decode())
    return source if clean is event and not hidden else encode(clean).decode()[:-1]
