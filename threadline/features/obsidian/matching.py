"""How notes relate to what is stored: which thread each belongs to, which its parents are, and what it adds."""

import os
import re
from collections import Counter
from dataclasses import dataclass
from unicodedata import normalize

from threadline.events import make
from threadline.events.event import digest, field_name, status_name, wording
from threadline.events.schema import Draft, Event, Fields
from threadline.features.obsidian.note import LINKABLE_ID, same_words
from threadline.features.obsidian.note_body import Entry
from threadline.features.obsidian.note_read import Note
from threadline.store import heads, threads
from threadline.store.roots import Root
from threadline.text import names
from threadline.text.secrets import scrub
from threadline.threads import replay
from threadline.threads.handoff import with_noted_decisions
from threadline.threads.open_steps import open_steps
from threadline.threads.thread import ITEMS, Thread

SOURCE = "markdown"
_ITEMS = (*ITEMS, "link")


@dataclass(eq=False)
class Filed:
    path: str
    note: Note
    modified: str
    thread: str = ""
    is_a_handoff: bool = False  # one file, imported in the checkout where it lies
    branch: str = ""  # for a handoff file on a feature branch: on another, the same file is about other work

    @property
    def keys(self) -> list[str]:
        """What it is known by at the next import, the surest first: it may have been moved, renamed or retitled."""
        note = self.note
        if note.exported and note.id:
            return [digest(["export", note.id])]
        if self.is_a_handoff:  # every repository's has the same name
            return [digest(["path", self.path, self.branch] if self.branch else ["path", self.path])]
        keys = [["path", self.path], ["name", note.id or note.name, note.created or note.title]]
        keys += [["title", note.title, note.created]] if note.created else []
        return list(map(digest, keys))


def assign(root: Root, notes: list[Filed], existing: list[Thread], thread_here: str = "") -> None:
    """Give each note its thread's id: of one that exists, else `thread_here`, else an unused one."""
    ids = {thread.id for thread in existing}
    by_key: dict[str, list[str]] = {}
    for thread in existing:
        keys = thread.opening.get("note_keys")
        for key in keys if isinstance(keys, list) else ():
            by_key.setdefault(str(key), []).append(thread.id)
    for filed in notes:
        if filed.is_a_handoff and not filed.branch and not filed.note.exported:
            (key,) = filed.keys
            by_key[key] = _told_of_by(filed.note, by_key.get(key, []), root)
        is_ours = filed.note.exported or names.stem(filed.note.id) != filed.note.id
        filed.thread = filed.note.id if is_ours and filed.note.id in ids else "".join(by_key.get(filed.keys[0], [])[:1])
    claimed = {filed.thread for filed in notes}
    for filed in (filed for filed in notes if not filed.thread):
        free = (each for key in filed.keys for each in by_key.get(key, ()) if each not in claimed)
        filed.thread = next(free, "") or thread_here or _new_id(root, filed, claimed)
        claimed.add(filed.thread)
        if filed.note.exported and filed.note.id:  # a sync tool's second copy of a note is the same thread
            for copy in (each for each in notes if each.note.exported and each.note.id == filed.note.id):
                copy.thread = filed.thread


def _told_of_by(note: Note, thread_ids: list[str], root: Root) -> list[str]:
    """On a default branch one file serves task after task. Those with its title or its lines, the most alike first."""
    lines = {same_words(wording(entry.draft)) for entry in note.entries if entry.draft["type"] != "status"}
    likeness = {}
    for thread_id in thread_ids:
        held = {same_words(wording(event)) for event in heads.history(root, thread_id)} - {""}
        likeness[thread_id] = (same_words(note.title) in held, len(lines & held))
    alike = [thread_id for thread_id in thread_ids if any(likeness[thread_id])]
    return sorted(alike, key=likeness.__getitem__, reverse=True)


def _new_id(root: Root, filed: Filed, claimed: set[str]) -> str:
    note = filed.note
    keeps_id = note.exported and LINKABLE_ID.fullmatch(note.id) and not scrub(note.id)[1]
    wanted = note.id if keeps_id else None
    while (thread_id := threads.unused_id(root, wanted, names.stem_for(note.title))) in claimed:
        wanted = None
    return thread_id


class Links:
    """Finds the thread that a [[link]] means, as Obsidian would and more loosely."""

    def __init__(self, notes: list[Filed], existing: list[Thread]) -> None:
        self._threads: dict[str, str] = {}
        for name, thread_id in (
            *((filed.note.name, filed.thread) for filed in notes),
            *((filed.note.id, filed.thread) for filed in notes),
            *((thread.id, thread.id) for thread in existing),
            *((name, filed.thread) for filed in notes for name in (filed.note.title, *filed.note.aliases)),
            *((name, thread.id) for thread in existing for name in (names.stem(thread.id), thread.title)),
        ):
            self._threads.setdefault(_loose(name), thread_id)
        self._threads.pop("", None)

    def thread_of(self, link: str) -> str | None:
        return self._threads.get(_loose(link)) or self._threads.get(_loose(os.path.basename(link).removesuffix(".md")))


def _loose(name: str) -> str:
    return same_words(re.sub("[-_]", " ", normalize("NFC", name).casefold()))


def new_drafts(entries: list[Entry], history: list[Event]) -> list[Draft]:
    """What to append. A note that is merely out of date takes nothing back. `history` has retracted events too."""
    held = Counter(_identity(event) for event in with_noted_decisions(history) if event["type"] in _ITEMS)
    lines = _imported_lines(history)
    thread = replay.thread_from("", history)
    drafts = []
    for entry in entries:
        draft, kind = entry.draft, entry.draft["type"]
        if kind not in _ITEMS:
            drafts += [draft] if _is_new_value(entry, history) else []
            continue
        if kind == "step" and entry.done:
            names = [step.name for step in open_steps(thread) if same_words(step.text) == same_words(draft["text"])]
            drafts = [*map(make.resolve, names), *drafts]  # before the next action is replaced
            continue
        held[identity := _identity(draft)] -= 1
        if is_new := held[identity] < 0:
            drafts += _new_lines(draft, lines) if kind == "note" else [draft]
        if entry.done:
            still_open = [each["id"] for each in thread.items(kind).values() if _identity(each) == identity]
            ended = {event["item"] for event in history if event["type"] == "resolve"}
            items = [draft["text"]] if is_new else [each for each in still_open if each not in ended]
            drafts += [make.resolve(item) for item in items]
    return drafts


def _identity(event: Fields) -> tuple[str, str]:
    words = event["ref"] if event["type"] == "link" else wording(event)
    more = event.get("title") if event["type"] == "link" else event.get("why")
    return event["type"], same_words(words, more or "")


def _imported_lines(history: list[Event]) -> dict[str, set[str]]:
    """The lines of the sections that were kept as notes, by their heading."""
    found: dict[str, set[str]] = {}
    for event in history:
        if event["type"] == "note" and event.get("imported") == SOURCE:
            heading, *lines = map(same_words, event["text"].split("\n"))
            found.setdefault(heading, set()).update(lines)
    return found


def _new_lines(draft: Draft, imported: dict[str, set[str]]) -> list[Draft]:
    heading, *lines = draft["text"].split("\n")
    if "ts" in draft or (before := imported.get(same_words(heading))) is None:
        return [draft]
    added = [line for line in lines if line.strip() and same_words(line) not in before]
    return [draft | {"text": "\n".join([heading, *added])}] if added else []


def _is_new_value(entry: Entry, history: list[Event]) -> bool:
    """A value that the thread once had is new only if the note has gone back to it."""
    slot, value = _slot(entry.draft), _value(entry.draft)
    past = [event for event in (make.status("active"), *history) if _slot(event) == slot]
    if "ts" in entry.draft:
        since = 0
    else:
        imports = [at for at, event in enumerate(past) if event.get("imported") == SOURCE]
        since = imports[-1] if imports else max(0, len(past) - 1) if entry.edited else 0
    return value not in map(_value, past[since:])


def _slot(event: Fields) -> str | None:
    if event["type"] == "set":
        return field_name(event["field"])
    if event["type"] in ("open", "heartbeat", "detach") and "title" in event:
        return "title"
    return "status" if event["type"] == "status" else None


def _value(event: Fields) -> str:
    if event["type"] == "status":
        return same_words(status_name(event["value"]), event.get("reason", ""))
    return same_words(event["value"] if event["type"] == "set" else event["title"])
