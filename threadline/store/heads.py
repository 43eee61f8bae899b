"""Replays a thread's logs: whole, with its `thread.json`, or only as far as its head needs."""

import gc
import json
from typing import NamedTuple

from threadline.events.event import Event
from threadline.store import logs, writer
from threadline.store.logs import Signature
from threadline.store.roots import Root
from threadline.system import files
from threadline.text.strings import valid_unicode
from threadline.threads.thread import Thread

_LARGE = 128 << 10  # from here on, a thread is folded step by step and its thread.json waits for `show`


class Head(NamedTuple):
    """A thread's head, and the logs that it was made from."""

    thread: Thread
    signature: Signature


def brought_up_to_date(root: Root, thread_id: str, signature: Signature, saved: Head | None) -> Head:
    """The head for logs with this signature, which was taken before any reading. `saved` may be changed."""
    if saved and saved.signature == signature:
        return saved
    is_large = logs.size_of(signature) >= _LARGE
    if saved and is_large and _advance(root, saved.thread, saved.signature, signature):
        return Head(saved.thread.head(), signature)
    thread = whole(root, thread_id, signature, project=not is_large, partly=True).head()
    if saved and thread.unreadable:  # go on with it as it was last read, so that its place gets no second thread
        saved.thread.unreadable = True
        saved.thread.damage = thread.damage
        return Head(saved.thread, signature)
    return Head(thread, signature)


def whole(root: Root, thread_id: str, signature: Signature, *, project: bool = True, partly: bool = False) -> Thread:
    """Replay every log. With `project`, also bring `thread.json` up to date."""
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
            _withdraw_if_rewritten(root, thread_id, signature)
        _note_acknowledged(root, thread)
    return thread


def remove_projection(root: Root, thread_id: str) -> None:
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
    if not logs.has_only_grown(signature, logs.signature(root.folder_of(thread_id))):
        remove_projection(root, thread_id)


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
