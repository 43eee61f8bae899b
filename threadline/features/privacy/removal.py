"""Takes a whole thread out of its root: for good, or to another folder."""

import filecmp
import os
from collections.abc import Callable
from contextlib import suppress

from threadline.store import heads, logs, threads, tombstones, writer
from threadline.store.roots import Root
from threadline.system import files, ids
from threadline.text import names
from threadline.text.errors import ThreadlineError

_ROUNDS = 20


def remove(root: Root, thread_id: str, expected: Callable[[], None]) -> None:
    """`expected` runs with writers kept waiting, and raises to stop the removal."""
    with writer.thread_lock(root, thread_id):
        _require(root, thread_id)
        expected()
        _empty(root, thread_id, "redact", lambda name: None)


def move(root: Root, thread_id: str, target: Root, stem: str | None = None) -> str:
    """Returns its id there: the same, unless that is taken or a new `stem` is given.

    The copy is durable before the tombstone, and the tombstone before anything is removed. Running it again
    finishes a move that was killed, and takes along what another machine has added since.
    """
    target.require()
    target.create()
    with writer.thread_lock(root, thread_id):
        _require(root, thread_id)
        wanted = None if stem else thread_id
        stem = stem or names.stem(thread_id)
        new_id = _earlier_copy(root, thread_id, target, stem) or threads.unused_id(target, wanted, stem)
        source, destination = root.folder_of(thread_id), target.folder_of(new_id)
        with writer.thread_lock(target, new_id):
            _empty(root, thread_id, "move", lambda name: _copy(f"{source}/{name}", f"{destination}/{name}"))
    return new_id


def _require(root: Root, thread_id: str) -> None:
    if not logs.signature(root.folder_of(thread_id)):
        raise threads.Gone(f"the thread {thread_id} is gone", "threadline board --all --all-roots")


def _earlier_copy(root: Root, thread_id: str, target: Root, stem: str) -> str | None:
    hidden = tombstones.Tombstones(target).hide
    there = [each for each in sorted(files.names_in(target.threads)) if stem in (each, names.stem(each))]
    there = [each for each in there if (target.name, each) != (root.name, thread_id) and not hidden(each)]
    if thread_id in there and names.stem(thread_id) != thread_id:  # no other thread has its random suffix
        return thread_id
    own = _event_keys(root, thread_id)
    return next((each for each in there if own & _event_keys(target, each)), None)


def _event_keys(root: Root, thread_id: str) -> set[tuple[str, str]]:
    return {(event["id"], event["ts"]) for event in heads.history(root, thread_id)}


def _empty(root: Root, thread_id: str, reason: str, keep: Callable[[str], None]) -> None:
    """Hand-writers and sync tools take no lock, so a file goes only if it is still as it was when it was kept."""
    folder = root.folder_of(thread_id)
    for _ in range(_ROUNDS):
        found = _contents(folder)
        for name in found:
            if os.path.isfile(f"{folder}/{name}") and name != "thread.json" and not files.is_temporary(name):
                keep(name)
        if logs.signature(folder):
            tombstones.leave(root, thread_id, reason)
        now = _contents(folder)
        for name in [name for name in found if now.get(name) == found[name]]:
            with suppress(FileNotFoundError):
                os.unlink(f"{folder}/{name}")
        if _remove_empty_folders(folder):
            files.sync_folder(root.threads)
            return
    raise ThreadlineError(f"another program keeps adding files to {folder}", "pause the sync tool, and run this again")


def _contents(folder: str) -> dict[str, logs.FileSignature]:
    """Everything but real folders, at any depth."""

    def fail(error: OSError) -> None:
        raise error

    found = {}
    for parent, folders, others in os.walk(folder, onerror=fail):
        for name in (*others, *(name for name in folders if os.path.islink(f"{parent}/{name}"))):
            with suppress(FileNotFoundError):
                status = os.lstat(f"{parent}/{name}")
                found[os.path.relpath(f"{parent}/{name}", folder)] = logs.file_signature(name, status)
    return dict(sorted(found.items()))


def _remove_empty_folders(folder: str) -> bool:
    for parent, _, _ in os.walk(os.path.realpath(folder), topdown=False):
        files.remove_if_empty(parent)
    if os.path.islink(folder) and not os.path.exists(folder):
        os.unlink(folder)
    return not os.path.lexists(folder)


def _copy(source: str, destination: str) -> None:
    """Durably, and never over a file that is there."""
    if os.path.lexists(destination):
        if filecmp.cmp(source, destination, shallow=False):
            return
        start, extension = os.path.splitext(destination)
        destination = f"{start}-{ids.random_text(6)}{extension}"
    with open(files.open_regular(source), "rb") as file:
        files.replace(destination, iter(lambda: file.read(1 << 20), b""), durable=True)
    files.sync_folder(os.path.dirname(os.path.dirname(destination)))
