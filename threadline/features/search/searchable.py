"""A thread as lines to search, and which of them matches best."""

from __future__ import annotations

from threadline.events.event import ENTRIES, LIST_FIELDS, field_name, is_understood
from threadline.text import names
from threadline.text.words import is_unspaced, stem, terms, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from threadline.events.schema import Fields
    from threadline.threads.thread import Thread

    Line = tuple[int, str, str]  # its column, a label, and its text

TITLE, SAID, EVIDENCE = range(3)
_MOST_TERMS = 32
_PARTS = ("what", "why", "text", "value", "ref", "title", "summary", "note", "reason")
_EVIDENCE = {"first_request": "request", "request": "request", "last_words": "last words", "title": "session"}
_EVIDENCE |= {"said": "request", "asides": "side question", "earlier_answers": "answer", "asked": "asked"}
_EVIDENCE |= {"remains": "remains", "plan": "plan", "recap": "recap", "failing": "failing", "prs": "pr"}
_EVIDENCE |= {"branch": "branch", "todos": "todo", "files": "file", "commits": "commit", "tickets": "ticket"}


def lines(thread: Thread, standing: Sequence[Fields]) -> list[Line]:
    """All that was said there, also what has since been replaced or resolved, and the evidence."""
    found: list[Line] = [(TITLE, "title", thread.title)]
    for event in filter(is_understood, reversed(standing)):
        kind = event["type"]
        if kind in ("resolve", "status"):
            found.append((SAID, kind, event.get("note") or event.get("reason") or ""))
        elif kind in ENTRIES and kind != "state":
            label = field_name(event["field"]) if kind == "set" else kind
            label += ", imported" if event.get("imported") else ""
            text = ": ".join(event[part] for part in _PARTS if event.get(part))
            found.append((SAID, label, text) if thread.in_force(event["id"]) else (EVIDENCE, f"earlier {label}", text))
        else:
            for name in _EVIDENCE.keys() & event.keys():
                texts = event[name] if name in LIST_FIELDS else [event[name]]
                found += [(EVIDENCE, _EVIDENCE[name], text) for text in texts]
    found.append((EVIDENCE, "id", names.stem(thread.id)))
    return sorted((line for line in dict.fromkeys(found) if line[2]), key=lambda line: line[0])


def tokens(text: str) -> list[str]:
    """Stop words stay, for a query made of nothing else; and a single CJK character can be found."""
    found = list(map(stem, words(text)))
    return found if text.isascii() else found + [char for char in text if is_unspaced(char)]


def columns(found: list[Line]) -> list[str]:
    return [" ".join(tokens("\n".join(text for at, _, text in found if at == column))) for column in range(3)]


def query_terms(query: str) -> list[str]:
    return list(dict.fromkeys(terms(query) or map(stem, words(query))))[:_MOST_TERMS]


def best_line(found: list[Line], wanted: list[str]) -> tuple[str, str]:
    """The label and the text of the line with most of the terms. Of a long entry, only its best part."""

    def score(text: str) -> int:
        present = " " + " ".join(tokens(text))
        return sum(f" {term}" in present for term in wanted)

    # An entry says more than the title, which is shown anyway.
    _, label, text = max(found, key=lambda line: (score(line[2]), line[0] == SAID))
    if len(text) > 200:
        parts = [("…" if at else "") + text[at : at + 160] for at in range(0, len(text), 80)]
        text = max(parts, key=score) + "…"
    return label, text
