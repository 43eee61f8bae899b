"""A model's reply as a note. The reply is data: only these four lists are read, bounded and scrubbed."""

import json
import re
from itertools import islice
from typing import Any, NamedTuple

from threadline.events import make
from threadline.events.schema import Draft
from threadline.text.secrets import scrub
from threadline.text.strings import excerpt, valid_unicode

_KEYS = ("done", "left", "questions", "decisions")
_ITEMS, _ITEM = 8, 300
_SHORTEST_QUOTE = 8  # bytes; a shorter one is in any session, unless it is a whole message
_OBJECTS_TRIED = 50
_PLAIN = str.maketrans("‘’“”", "''\"\"", "*`")


class Note(NamedTuple):
    draft: Draft | None  # None when the reply gave nothing
    dropped: int  # decisions whose quote nobody said


def note_from(reply: str, said: list[str]) -> Note:
    found, spoken = _object_in(reply), list(map(_plain, said))
    offered = [each for each in _list(found.get("decisions")) if isinstance(each, dict) and _text(each.get("what"))]
    quoted = [each for each in offered if _was_said(each.get("quote"), spoken)]
    done, left, questions = (list(filter(None, map(_text, _list(found.get(name)))))[:_ITEMS] for name in _KEYS[:3])
    decided = [
        (_text(each["what"]).removesuffix("."), _text(each.get("why")), _text(each["quote"]))
        for each in quoted[:_ITEMS]
    ]
    draft = make.handoff(done, left, questions, decided) if done or left or questions or decided else None
    return Note(draft, len(offered) - len(quoted))


def _object_in(reply: str) -> dict[str, Any]:
    """Whatever stands around it, such as a code fence."""
    for start in islice(re.finditer(r'\{\s*"', reply), _OBJECTS_TRIED):
        try:
            found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(reply, start.start())[0]
        except (ValueError, RecursionError):
            continue
        if found.keys() & set(_KEYS):
            return found
    return {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: object) -> str:
    return excerpt(scrub(valid_unicode(value))[0], _ITEM) if isinstance(value, str) else ""


def _plain(text: str) -> str:
    """Without what a model changes when it copies."""
    return " ".join(valid_unicode(text).translate(_PLAIN).casefold().split()).strip("\"'.… ")


def _was_said(quote: object, spoken: list[str]) -> bool:
    if not isinstance(quote, str) or not (quote := _plain(quote)):
        return False
    return quote in spoken or (len(quote.encode()) >= _SHORTEST_QUOTE and any(quote in each for each in spoken))
