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
    if saved and is_large and _fold_own_appends(root, saved, signature):
        return Head(saved.thread.head(), signature)
    earlier = saved.thread if saved else None
    thread = whole(root, thread_id, signature, project=not is_large, partly=True, earlier=earlier).head()
    if saved and thread.unreadable:  # go on with it as it was last read, so that its place gets no second thread
        saved.thread.unreadable = True
        saved.thread.damage = thread.damage
        return Head(saved.thread, signature)
    return Head(thread, signature)


def whole(
    root: Root,
    thread_id: str,
    signature: Signature,
    *,
    project: bool = True,
    partly: bool = False,
    earlier: Thread | None = None,
) -> Thread:
    """Replay every log. With `project`, also bring `thread.json` up to date."""
    from threadline.threads.replay import replay

    collecting = gc.isenabled()
    gc.disable()  # events hold no cycles, and the collector would double the time
    try:
        read = logs.read_all(root.folder_of(thread_id), signature, partly=partly)
        thread = replay(thread_id, read, earlier)
    finally:
        if collecting:
            gc.enable()
    thread.unreadable = not all(log.readable for log in read)
    if not thread.unreadable:
        if project:
            _write_projection(root, thread)
            # Readers take no lock, so this one may just have written what `redact` took out while it was reading.
            if not logs.has_only_grown(signature, logs.signature(root.folder_of(thread_id))):
                remove_projection(root, thread_id)
        _mark_acknowledged_faults(root, thread)
    return thread


def remove_projection(root: Root, thread_id: str) -> None:
    """Remove the thread's `thread.json`."""
    files.remove(f"{root.folder_of(thread_id)}/thread.json")


def _mark_acknowledged_faults(root: Root, thread: Thread) -> None:
    """Flag the faults in its logs that a person has already seen, so that views stop warning of them."""
    if not thread.damage:
        return
    from threadline.store import acknowledged

    seen = acknowledged.keys(root, thread.id)
    thread.damage = [
        fault | {"acknowledged": True} if acknowledged.key(fault) in seen else fault for fault in thread.damage
    ]


def history(root: Root, thread_id: str) -> list[Event]:
    """Every event of the thread in order, retracted ones too."""
    from threadline.threads import replay

    folder = root.folder_of(thread_id)
    return replay.history(logs.read_all(folder, logs.signature(folder)))


def _fold_own_appends(root: Root, saved: Head, signature: Signature) -> bool:
    """Fold into a saved head what this machine has appended since. False if anything else has changed its logs."""
    from threadline.threads.replay import advance

    changed_logs = set(signature) - set(saved.signature)
    if len(changed_logs) != 1 or not logs.has_only_grown(saved.signature, signature):
        return False
    own_log = changed_logs.pop()
    if not writer.is_as_left(root, saved.thread.id, own_log):
        return False
    own_name = own_log[0]
    sizes_before = {name: size for name, _, size, *_ in saved.signature}
    folder = root.folder_of(saved.thread.id)
    appended = logs.read(folder, own_name, start=sizes_before.get(own_name, 0))
    if appended.damage or logs.signature(folder) != signature:
        return False
    return advance(saved.thread, appended.events)


def _write_projection(root: Root, thread: Thread) -> None:
    """Write `thread.json`, the thread as other programs may read it, unless it is already up to date."""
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
