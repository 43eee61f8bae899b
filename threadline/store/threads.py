"""Starts threads and adds events to them."""

from __future__ import annotations

import os

from threadline.model import names
from threadline.model.errors import Failure
from threadline.store import heads, logs, writer
from threadline.system import files, ids
from threadline.system.locks import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from threadline.model.events import Event
    from threadline.model.thread import Thread
    from threadline.store.index import Index
    from threadline.store.roots import Root


class Gone(Failure):
    """The thread was removed between being chosen and being written to."""


def starting_lock(root: Root) -> Lock:
    """Held from finding that a place has no thread until it has one, so that racing first writes start one."""
    return Lock(root.local("starting.lock"))


def start(index: Index, title: str, drafts: list[Event], thread_id: str | None = None) -> tuple[str, list[Event]]:
    """Make a thread from its first events, under an id made from the title. Returns the id and the events."""
    from threadline.model.secrets import scrub

    root = index.root
    root.require()
    root.create()
    while thread_id is None or logs.signature(root.folder_of(thread_id)):
        thread_id = f"{names.slug(scrub(title)[0])}-{ids.thread_suffix()}"
    whole = writer.stamped(drafts, "")
    with writer.thread_lock(root, thread_id) as lock:
        files.make_folder(root.folder_of(thread_id))
        files.sync_folder(root.threads)
        writer.append(root, thread_id, lock, whole)
    index.written(thread_id)
    return thread_id, whole


def append(index: Index, thread_id: str, drafts: list[Event] | Callable[[Thread], list[Event]]) -> list[Event]:
    """Add events, durably. Given a function, it gets the thread's head under the lock and returns the drafts."""
    root = index.root
    root.require()
    with writer.thread_lock(root, thread_id) as lock:
        signature = logs.signature(root.folder_of(thread_id))
        if not signature:
            raise Gone(f"the thread {thread_id} is gone; nothing was written", "threadline board --all")
        head = heads.current(root, thread_id, signature)
        whole = writer.stamped(drafts(head) if callable(drafts) else drafts, head.latest)
        if whole:
            if not os.path.lexists(f"{root.path}/.stignore"):  # the root arrived by sync, which leaves that file out
                root.create()
            writer.append(root, thread_id, lock, whole)
            index.written(thread_id)
    return whole
