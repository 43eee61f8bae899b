"""How people word what is open, what is done, and when a pack was written."""

from __future__ import annotations

import re
from datetime import datetime

_LABELS = {
    "next": r"next(?: (?:steps?|actions?|moves?|up))?",
    "lane": r"open lanes?",
    "blocker": r"(?:(?:open|current|known) )?(?:blockers?|blocked(?: on| by)?|gates?|waiting (?:on|for))",
    "thread": r"open (?:threads?|items?)",
}
_ANY_LABEL = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _LABELS.items())
_LABEL = re.compile(rf"\W*(?:{_ANY_LABEL})\s*(?:\([^)]*\))?\s*(?:[:—–]|-\s|$)\s*(?P<rest>.*)", re.IGNORECASE)
_INNER_LABEL = re.compile(r"(?<=[\s(])(?:Next|NEXT|Open lane):\s*\S")
_DONE_WORDS = r"done|closed|merged|shipped|completed?|resolved|cleared|landed|dropped|abandoned|cancell?ed"
_DONE_ITEM = re.compile(
    rf"\[[xX]\]|~~|[✅✔✓]|(?i:{_DONE_WORDS})\s*[:—–]|.*(?:[✅✔✓]|\((?i:{_DONE_WORDS})\)|\bDONE)\W*$"
)
_DONE_STATE = re.compile(rf"\W*(?:{_DONE_WORDS})\b|[✅✔✓]", re.IGNORECASE)
_NOTHING = re.compile(r"\W*(?:(?:none|nothing|n/a|no blockers)(?: (?:yet|known|open|now|currently|left))?)?\W*", re.I)
_DATE = re.compile(r"\d{4}-\d\d-\d\d|[A-Z][a-z]{2,8} \d{1,2},? \d{4}|\d{1,2} [A-Z][a-z]{2,8} \d{4}")
_DATE_CUES = (r"snapshot", r"\b(?:as of|updated|last.verified)\b", r"^\W*date\b|^# ")
_DONE_HEADING = re.compile(rf"\W*(?:recently )?(?:{_DONE_WORDS}|archived?)(?: \w+)?\W*", re.IGNORECASE)


def labelled(text: str) -> tuple[str | None, str]:
    """The kind of item that a label such as "Next:" announces, and its text. With no text, a list follows."""
    if found := _LABEL.match(text):
        return next(kind for kind in _LABELS if found[kind]), found["rest"]
    inner = _INNER_LABEL.search(text)
    return (labelled(text[inner.start() :])[0], text) if inner else (None, "")


def is_done(item: str) -> bool:
    """An item that opens with "Done:" but goes on to a "Next:" is still open."""
    return bool(_DONE_ITEM.match(item)) and (item.startswith(("~~", "[")) or not _INNER_LABEL.search(item))


def is_done_state(cell: str) -> bool:
    return bool(_DONE_STATE.match(cell))


def is_done_heading(title: str) -> bool:
    return is_done(title) or bool(_DONE_HEADING.fullmatch(title))


def is_nothing(text: str) -> bool:
    return bool(_NOTHING.fullmatch(text))


def without_date(name: str) -> str:
    return _DATE.sub("", name).strip("-_ ")


def snapshot(lines: list[str], name: str) -> str | None:
    cued = (line[found.start() :] for cue in _DATE_CUES for line in lines if (found := re.search(cue, line, re.I)))
    return next(filter(None, map(date_in, cued)), None) or date_in(name)


def date_in(text: str) -> str | None:
    for written in _DATE.findall(text):
        for form in ("%Y-%m-%d", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y"):
            try:
                return datetime.strptime(written.replace(",", ""), form).date().isoformat() + "T00:00:00.000Z"
            except ValueError:
                continue
    return None
