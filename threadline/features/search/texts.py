"""The texts by which a thread is found: its record, and its whole turns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from threadline.events.event import ENTRIES, LIST_FIELDS, field_name, is_understood
from threadline.events.schema import Fields
from threadline.store import heads
from threadline.store.index import Index
from threadline.text import names
from threadline.threads import replay
from threadline.threads.handoff import decisions_in
from threadline.threads.thread import Thread
from threadline.threads.turns import numbered

TITLE, SAID, EVIDENCE, TURNS = range(4)

_PARTS = ("what", "why", "text", "value", "ref", "title", "summary", "note", "reason", "rests_on")
_EVIDENCE_LABELS = {
    "first_request": "request",
    "request": "request",
    "last_words": "last words",
    "title": "session",
    "said": "request",
    "asides": "side question",
    "earlier_answers": "answer",
    "asked": "asked",
    "remains": "remains",
    "plan": "plan",
    "recap": "recap",
    "compaction": "recap",
    "running": "command",
    "failing": "failing",
    "prs": "pr",
    "branch": "branch",
    "todos": "todo",
    "files": "file",
    "commits": "commit",
    "tickets": "ticket",
}


class Text(NamedTuple):
    column: int  # which decides its weight
    label: str
    text: str
    turn: int | None = None  # as `show --turns` numbers them
    session: str = ""


def record_of(index: Index, head: Thread) -> list[Text]:
    """Without the whole turns, which no hook has time for."""
    return record_in(*_replayed(index, head))


def turns_of(index: Index, head: Thread) -> list[Text]:
    thread, _ = _replayed(index, head)
    return list(_turns_in(thread))


def all_of(index: Index, head: Thread) -> list[Text]:
    """The most telling first: entries, then turns, and only then the title and the excerpts of those turns."""
    thread, events = _replayed(index, head)
    texts = [*record_in(thread, events), *_turns_in(thread)]
    return sorted(texts, key=lambda text: (SAID, TURNS, TITLE, EVIDENCE).index(text.column))


def _replayed(index: Index, head: Thread) -> tuple[Thread, Sequence[Fields]]:
    """The whole thread, and its events that have not been taken back."""
    history = heads.history(index.root, head.id)
    return replay.thread_from(head.id, history, earlier=head), replay.standing_events(history)


def record_in(thread: Thread, events: Sequence[Fields]) -> list[Text]:
    """The title, every entry, also one that has since been replaced or resolved, and the evidence. Newest first."""
    texts = [Text(TITLE, "title", thread.title)]
    for event in filter(is_understood, reversed(events)):
        texts += _in_event(thread, event)
    texts.append(Text(EVIDENCE, "id", names.stem(thread.id)))
    return sorted((text for text in dict.fromkeys(texts) if text.text), key=lambda text: text.column)


def _in_event(thread: Thread, event: Fields) -> Iterator[Text]:
    kind = event["type"]
    if kind in ("resolve", "status"):
        yield Text(SAID, kind, event.get("note") or event.get("reason") or "")
    elif event["type"] == "handoff":
        for name in ("done", "remains", "questions"):
            yield from (Text(EVIDENCE, "note, by a model", text) for text in event.get(name, ()))
        for decision in decisions_in(event):
            text = f"{decision['what']}: {decision['why']}"
            yield _entry("decide, by a model", text, in_force=decision["id"] in thread.decisions)
    elif kind in ENTRIES and kind != "state":
        yield _entry(_label_of(event), _wording_of(event), in_force=bool(thread.in_force(event["id"])))
    else:
        for name in filter(event.__contains__, _EVIDENCE_LABELS):
            values = event[name] if name in LIST_FIELDS else [event[name]]
            yield from (Text(EVIDENCE, _EVIDENCE_LABELS[name], value) for value in values)


def _entry(label: str, text: str, in_force: bool) -> Text:
    if in_force:
        return Text(SAID, label, text)
    return Text(EVIDENCE, f"earlier {label}", text)


def _label_of(entry: Fields) -> str:
    label: str = field_name(entry["field"]) if entry["type"] == "set" else entry["type"]
    if entry.get("imported"):
        return f"{label}, imported"
    if entry.get("by") == "model":
        return f"{label}, by a model"
    return label


def _wording_of(entry: Fields) -> str:
    text = ": ".join(entry[part] for part in _PARTS if entry.get(part))
    if entry.get("rejects"):
        text += f" (rejects {', '.join(entry['rejects'])})"
    return text


def _turns_in(thread: Thread) -> Iterator[Text]:
    for number, turn in numbered(thread.turns).items():
        labelled = {
            "side question" if turn["aside"] else "request": turn["messages"],
            "answer": [turn["answer"]],
            "plan": turn["plans"],
            "error": turn["errors"],
            "command": [command for command in turn["commands"] if not _is_a_search(command)],
        }
        for label, texts in labelled.items():
            yield from (Text(TURNS, label, text, number, turn["session"]) for text in texts if text)


def _is_a_search(command: str) -> bool:
    """Otherwise an agent's search would from then on find itself."""
    return "threadline search " in command or ("threadline show " in command and "--match" in command)
