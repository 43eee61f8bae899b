"""Which thread each note of a folder belongs to, and which threads its parents are."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from unicodedata import normalize

from threadline.events.event import digest
from threadline.features.obsidian.note import same_words
from threadline.features.obsidian.note_read import Note
from threadline.store import threads
from threadline.store.roots import Root
from threadline.text import names
from threadline.text.secrets import scrub
from threadline.threads.thread import Thread


@dataclass(eq=False)
class Filed:
    path: str
    note: Note
    modified: str
    thread: str = ""

    @property
    def keys(self) -> list[str]:
        """What it is known by at the next import, the surest first: it may have been moved, renamed or retitled."""
        note = self.note
        if note.exported and note.id:
            return [digest(["export", note.id])]
        keys = [["path", self.path], ["name", note.id or note.name, note.created or note.title]]
        keys += [["title", note.title, note.created]] if note.created else []
        return list(map(digest, keys))


def assign(root: Root, pool: list[Filed], existing: list[Thread]) -> None:
    """Give each note its thread's id: of one that exists, or an unused one."""
    ids = {thread.id for thread in existing}
    by_key: dict[str, list[str]] = {}
    for thread in existing:
        keys = thread.opening.get("note_keys")
        for key in keys if isinstance(keys, list) else ():
            by_key.setdefault(str(key), []).append(thread.id)
    for filed in pool:
        is_ours = filed.note.exported or names.stem(filed.note.id) != filed.note.id
        filed.thread = filed.note.id if is_ours and filed.note.id in ids else by_key.get(filed.keys[0], [""])[0]
    claimed = {filed.thread for filed in pool}
    for filed in (filed for filed in pool if not filed.thread):
        free = (each for key in filed.keys for each in by_key.get(key, ()) if each not in claimed)
        filed.thread = next(free, "") or _new_id(root, filed, claimed)
        claimed.add(filed.thread)
        if filed.note.exported and filed.note.id:  # a sync tool's second copy of a note is the same thread
            for copy in (each for each in pool if each.note.exported and each.note.id == filed.note.id):
                copy.thread = filed.thread


def _new_id(root: Root, filed: Filed, claimed: set[str]) -> str:
    note = filed.note
    keeps_id = note.exported and re.fullmatch(r"\w[\w .-]{0,79}", note.id) and not scrub(note.id)[1]
    wanted = note.id if keeps_id else None
    while (thread_id := threads.unused_id(root, wanted, names.slug(scrub(note.title)[0]))) in claimed:
        wanted = None
    return thread_id


class Links:
    """Finds the thread that a [[link]] means, as Obsidian would and more loosely."""

    def __init__(self, pool: list[Filed], existing: list[Thread]) -> None:
        self._threads: dict[str, str] = {}
        for name, thread_id in (
            *((filed.note.name, filed.thread) for filed in pool),
            *((filed.note.id, filed.thread) for filed in pool),
            *((thread.id, thread.id) for thread in existing),
            *((name, filed.thread) for filed in pool for name in (filed.note.title, *filed.note.aliases)),
            *((name, thread.id) for thread in existing for name in (names.stem(thread.id), thread.title)),
        ):
            self._threads.setdefault(_loose(name), thread_id)
        self._threads.pop("", None)

    def thread_of(self, link: str) -> str | None:
        return self._threads.get(_loose(link)) or self._threads.get(_loose(os.path.basename(link).removesuffix(".md")))


def _loose(name: str) -> str:
    return same_words(re.sub("[-_]", " ", normalize("NFC", name).casefold()))
