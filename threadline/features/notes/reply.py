"""A model's reply as a note. The reply is data: only these four lists are read, bounded and scrubbed."""

import json
import re
from typing import Any, NamedTuple

from threadline.events import make
from threadline.events.schema import Draft
from threadline.text.inert import inert
from threadline.text.secrets import scrub
from threadline.text.strings import excerpt, valid_unicode

_KEYS = ("done", "left", "questions", "decisions")
_ITEMS, _ITEM = 8, 300
_SHORTEST_QUOTE = 8  # bytes; a shorter one is in any session, unless it is a whole message
_PLAIN = str.maketrans("‘’“”", "''\"\"", "*`")


class Note(NamedTuple):
    draft: Draft | None  # None when the reply gave nothing
    dropped: int  # decisions whose quote nobody said


def note_from(reply: str, said: list[str]) -> Note:
    """The note that the reply ends with. A decision is kept only if its quote is in one of the messages `said`."""
    lists = _last_note_in(reply)
    spoken = [_plain(message) for message in said]
    offered = [item for item in _list(lists.get("decisions")) if isinstance(item, dict) and _text(item.get("what"))]
    quoted = [item for item in offered if _was_said(item.get("quote"), spoken)]
    dropped = len(offered) - len(quoted)
    done, left, questions = _texts(lists.get("done")), _texts(lists.get("left")), _texts(lists.get("questions"))
    decided = [
        (_text(item["what"]).removesuffix("."), _text(item.get("why")), _text(item["quote"]))
        for item in quoted[:_ITEMS]
    ]
    if not any((done, left, questions, decided)):
        return Note(None, dropped)
    return Note(make.handoff(done, left, questions, decided), dropped)


def _last_note_in(reply: str) -> dict[str, Any]:
    """The last object with a note's keys, whatever stands around it. An earlier one was a draft, and never counts."""
    decoder = json.JSONDecoder(strict=False)
    note: dict[str, Any] = {}
    note_ends = 0
    for start in re.finditer(r'\{\s*"(\w*)', reply):
        if start.start() < note_ends:
            continue
        try:
            candidate, end = decoder.raw_decode(reply, start.start())
        except RecursionError:
            return {}
        except ValueError:
            if start[1] in _KEYS:  # a later note, broken or cut off
                note = {}
            continue
        if candidate.keys() & set(_KEYS):
            note, note_ends = candidate, end
    return note


def _texts(value: object) -> list[str]:
    texts = [_text(item) for item in _list(value)]
    return [text for text in texts if text][:_ITEMS]


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: object) -> str:
    return excerpt(scrub(valid_unicode(value))[0], _ITEM) if isinstance(value, str) else ""


def _plain(text: str) -> str:
    """Without what a model changes when it copies, and as the prompt gave it."""
    return " ".join(inert(valid_unicode(text)).translate(_PLAIN).casefold().split()).strip("\"'.… ")


def _was_said(quote: object, spoken: list[str]) -> bool:
    if not isinstance(quote, str) or not (quote := _plain(quote)):
        return False
    return quote in spoken or (len(quote.encode()) >= _SHORTEST_QUOTE and any(quote in each for each in spoken))
