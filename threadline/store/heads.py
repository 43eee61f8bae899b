"""A thread's head, cached against its logs, and its whole replay with `thread.json`."""

import gc
import json

from threadline.events.event import Event
from threadline.store import logs, writer
from threadline.store.logs import Signature
from threadline.store.roots import Root
from threadline.system import cache, files
from threadline.text.strings import valid_unicode
from threadline.threads.thread import Thread, restored

# Raise it whenever reading, folding or the states change: every cache is then rebuilt.
CACHE_VERSION = 15
_LARGE = 128 << 10  # from here on, a thread is folded step by step and its thread.json waits for `show`


def cached(root: Root, thread_id: str) -> tuple[Signature, Thread] | None:
    """The head as it was last saved, which may be out of date, and the logs that it was made from."""
    found = cache.load(root.local("heads", thread_id), f"head {CACHE_VERSION} {thread_id}")
    return found and (found[0], restored(found[1]))


def current(root: Root, thread_id: str, signature: Signature) -> Thread:
    """The head for logs with this signature, which was taken before any reading."""
    before, head = cached(root, thread_id) or ((), None)
    if head and before == signature:
        return head
    large = logs.size_of(signature) >= _LARGE
    if head and large and _advance(root, head, before, signature):
        return _save(root, head, signature)
    read = whole(root, thread_id, signature, project=not large, partly=True).head()
    if head and read.unreadable:  # as it was last read, so that its place does not get a second thread
        head.unreadable, head.damage = True, read.damage
    return head if head and read.unreadable else read


def whole(root: Root, thread_id: str, signature: Signature, *, project: bool = True, partly: bool = False) -> Thread:
    """Replay every log, and bring the caches up to date."""
    from threadline.threads.replay import replay

    collecting = gc.isenabled()
    gc.disable()  # events hold no cycles, and the collector would double the time
    try:
        read = logs.read_all(root.folder_of(thread_id), signature, partly=partly)
        thread = replay(thread_id, read)
    finally:
        if collecting:
            gc.enable()
    thread.unreadable = not all(log.readable for log in read)
    if not thread.unreadable:
        if project:
            _project(root, thread)
        _note_acknowledged(root, thread)
        _save(root, thread, signature)
    return thread


def forget(root: Root, thread_id: str) -> None:
    """Remove the two caches that hold the thread's words."""
    files.remove(root.local("heads", thread_id))
    files.remove(f"{root.folder_of(thread_id)}/thread.json")


def _note_acknowledged(root: Root, thread: Thread) -> None:
    if thread.damage:
        from threadline.store import acknowledged

        seen = acknowledged.keys(root, thread.id)
        thread.damage = [
            fault | {"acknowledged": True} if acknowledged.key(fault) in seen else fault for fault in thread.damage
        ]


def _withdraw_if_rewritten(root: Root, thread_id: str, signature: Signature) -> None:
    """Readers take no lock, so this one may just have cached what `redact` took out while it was reading."""
    folder = root.folder_of(thread_id)
    now = logs.signature(folder)
    if not now or not {log[:2] for log in signature} <= {log[:2] for log in now}:
        forget(root, thread_id)


def history(root: Root, thread_id: str) -> list[Event]:
    """Every event of the thread in order, retracted ones too."""
    from threadline.threads import replay

    folder = root.folder_of(thread_id)
    return replay.history(logs.read_all(folder, logs.signature(folder)))


def _advance(root: Root, head: Thread, before: Signature, signature: Signature) -> bool:
    """Fold only what this machine has appended, when nothing else has changed."""
    from threadline.threads.replay import advance

    changed = set(signature) - set(before)
    if len(changed) != 1 or not writer.is_as_left(root, head.id, grown := changed.pop()):
        return False
    earlier = set(before) - set(signature)
    if any(log[:2] != grown[:2] or log[2] > grown[2] for log in earlier):
        return False
    folder = root.folder_of(head.id)
    tail = logs.read(folder, grown[0], start=sum(log[2] for log in earlier))
    return not tail.damage and logs.signature(folder) == signature and advance(head, tail.events)


def _save(root: Root, thread: Thread, signature: Signature) -> Thread:
    head = thread.head()
    cache.save(root.local("heads", thread.id), f"head {CACHE_VERSION} {thread.id}", (signature, vars(head)))
    _withdraw_if_rewritten(root, thread.id, signature)
    return head


def _project(root: Root, thread: Thread) -> None:
    from threadline.threads.projection import projection

    path = f"{root.folder_of(thread.id)}/thread.json"
    # One key a line. The `indent` option would do more, but only in json's slow encoder.
    lines = ",\n".join(
        f' "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in projection(thread).items()
    )
    data = valid_unicode(f"{{\n{lines}\n}}\n").encode()
    try:
        if files.read(path, len(data) + 1) == data:
            return
    except OSError:
        pass
    try:
        root.add_guide(".stignore")  # the root may have arrived by Syncthing, which leaves that file out
        files.replace(path, data, in_new_folder=False)
    except OSError:
        pass  # only a cache
