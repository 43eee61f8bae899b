"""Starts threads and adds events to them."""

import os
from collections.abc import Callable

from threadline.events.event import Draft, Event
from threadline.store import logs, writer
from threadline.store.index import Index
from threadline.store.roots import Root
from threadline.store.tombstones import Tombstones
from threadline.system import files, ids
from threadline.system.locks import Lock
from threadline.text import names
from threadline.text.errors import ThreadlineError
from threadline.threads.thread import Thread


class Gone(ThreadlineError):
    """The thread was removed between being chosen and being written to."""


def starting_lock(root: Root) -> Lock:
    """Held from finding that a place has no thread until it has one, so that racing first writes start one."""
    return Lock(root.local("starting.lock"))


def start(index: Index, title: str, drafts: list[Draft], thread_id: str | None = None) -> tuple[str, list[Event]]:
    """Make a thread from its first events, under an id made from the title. Returns the id and the events."""
    root = index.root
    root.require()
    root.create()
    thread_id = unused_id(root, thread_id, names.stem_for(title))
    whole = writer.stamped(drafts, "")
    with writer.thread_lock(root, thread_id) as lock:
        files.make_folder(root.folder_of(thread_id))
        files.sync_folder(root.threads)
        writer.append(root, thread_id, lock, whole)
    index.note_append(thread_id)
    return thread_id, whole


def unused_id(root: Root, wanted: str | None, stem: str) -> str:
    """`wanted`, unless a thread has or had it; else a new id with this stem."""
    tombstones = Tombstones(root)

    def is_taken(thread_id: str) -> bool:
        was_removed = names.stem(thread_id) != thread_id and tombstones.might_hide(thread_id)
        return was_removed or bool(logs.signature(root.folder_of(thread_id)))

    while wanted is None or is_taken(wanted):
        wanted = f"{stem}-{ids.thread_suffix()}"
    return wanted


def append(index: Index, thread_id: str, drafts: list[Draft] | Callable[[Thread], list[Draft]]) -> list[Event]:
    """Add events, durably. Given a function, it gets the thread's head under the lock and returns the drafts."""
    root = index.root
    root.require()
    with writer.thread_lock(root, thread_id) as lock:
        signature = logs.signature(root.folder_of(thread_id))
        if not signature or Tombstones(root).hide(thread_id):
            cause = f"the thread {thread_id} is gone, moved or redacted; nothing was written"
            raise Gone(cause, "find it, and write again: threadline board --all --all-roots")
        head = index.current_head(thread_id)
        whole = writer.stamped(drafts(head) if callable(drafts) else drafts, head.latest)
        if whole:
            if not os.path.lexists(root.local("made-at")):  # the root was made by hand, or arrived by sync
                root.create()
            writer.append(root, thread_id, lock, whole)
            index.note_append(thread_id)
    return whole
