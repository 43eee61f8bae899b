"""What is wrong with the store, over all roots, and what can be mended without touching a log."""

import os
import shlex
import shutil
import stat
import tempfile
import time
from collections.abc import Iterator
from typing import Any

from threadline.clients.setup.report import Problem
from threadline.events import redactions
from threadline.events.log import Log
from threadline.store import acknowledged, logs, tombstones
from threadline.store.index import Index
from threadline.store.roots import Root, Roots
from threadline.system import clock, files, paths
from threadline.text import times
from threadline.text.errors import ThreadlineError
from threadline.text.strings import count
from threadline.threads import replay

Fault = dict[str, Any]  # `file`, `line` and `problem`

_MOST_PER_THREAD = 10
_ACKNOWLEDGE = "threadline doctor --repair"


def store_problems() -> list[Problem]:
    try:
        roots = Roots().all()
    except ThreadlineError as failure:
        return [(failure.cause, failure.hint)]
    problems = [*_folder_problems(paths.store_home()), *_folder_problems(paths.local(), private=False)]
    if not problems:
        problems += _folder_problems(paths.local("sessions"), private=False)
    for root in roots:
        try:
            root.require()
            problems += _root_problems(root)
        except ThreadlineError as failure:
            problems.append((failure.cause, failure.hint))
        except OSError as error:
            problems.append((f"{error.filename} cannot be read: {error.strerror}", f"ls -ld {shlex.quote(root.path)}"))
    return list(dict.fromkeys(problems))


def repair() -> list[str]:
    """Rebuild the caches, make the folders private and acknowledge damage. Returns what was done.

    It raises nothing: what it could not mend, `store_problems` still reports.
    """
    try:
        roots = [root for root in Roots().all() if os.path.isdir(root.path)]
    except ThreadlineError:
        return []
    done: list[str] = []
    for steps in (_make_private(paths.store_home()), *map(_repair_root, roots)):
        try:
            for step in steps:
                done.append(step)
        except (OSError, ThreadlineError):
            continue
    return done


def _root_problems(root: Root) -> list[Problem]:
    problems = [*_folder_problems(root.path, private=not _is_in_home(root))]
    problems += _folder_problems(root.threads, private=False) if not problems else ()
    for path in tombstones.unreadable(root):
        problems.append((f"the tombstone {path} cannot be read", "restore it from another machine, or remove it"))
    index = Index(root)
    where = "" if root.is_default else f" --root {root.name}"
    for thread_id in index.hidden_copies():
        name = shlex.quote(thread_id)
        cause = f"a copy of a removed thread came back, and is hidden: {root.folder_of(thread_id)}"
        keep = f"threadline move {name} --from {root.name} --root NAME   # or, to keep what is new in it"
        problems.append((cause, f"threadline redact {name}{where}\n{keep}"))
    for thread_id in sorted(index.all_threads()):
        problems += _thread_problems(index, thread_id, where)
    return problems


def _thread_problems(index: Index, thread_id: str, where: str) -> Iterator[Problem]:
    folder = index.root.folder_of(thread_id)
    read, seen = _logs_worth_reading(index, thread_id), acknowledged.keys(index.root, thread_id)
    for log in read:
        if not log.readable:
            yield f"{folder}/{log.name} {log.damage[0]['problem']}", f"ls -l {shlex.quote(folder)}"
    new = [fault for fault in _faults(read) if acknowledged.key(fault) not in seen]
    for fault in new[:_MOST_PER_THREAD]:
        line = f":{fault['line']}" if fault["line"] else ""
        first = "set that machine's clock" if "ahead" in fault else "record again what was lost"
        yield f"{folder}/{fault['file']}{line}: {fault['problem']}", f"{_ACKNOWLEDGE}   # {first}, then this"
    if more := new[_MOST_PER_THREAD:]:
        yield f"{folder} has {count(len(more), 'more fault')}", f"threadline show {shlex.quote(thread_id)}{where}"
    heal = redactions.healer([cut for log in read for cut in log.cuts])
    for log in read:
        if any(heal(event) is not event for event in log.events):
            cause = f"a copy of redacted text came back, and is hidden: {folder}/{log.name}"
            yield cause, f"threadline redact {shlex.quote(thread_id)} --copies{where}"


def _logs_worth_reading(index: Index, thread_id: str) -> list[Log]:
    """Nothing, for the usual thread whose head shows that all is well."""
    head, folder = index.head(thread_id), index.root.folder_of(thread_id)
    if head and (head.damage or head.redacted or times.is_future(max((head.latest, *head.activity)), clock.now())):
        return logs.read_all(folder, logs.signature(folder), partly=True)
    return []


def _faults(read: list[Log]) -> list[Fault]:
    """What can be acknowledged. A log that cannot be read just now cannot: all its words are missing."""
    faults, now = replay.damage_in([log for log in read if log.readable]), clock.now()
    for log in read:
        if ahead := [event for event in log.events if times.is_future(event["ts"], now)]:
            last = max(ahead, key=lambda event: event["ts"])
            host = f" from {last['host']}" if "host" in last else ""
            problem = f"the time {last['ts']}{host} is in the future, and is left out of ages"
            faults.append({"file": log.name, "line": 0, "problem": problem, "ahead": True})
    return faults


def _folder_problems(folder: str, private: bool = True) -> Iterator[Problem]:
    if not os.path.lexists(folder):
        return
    quoted = shlex.quote(folder)
    try:
        with tempfile.NamedTemporaryFile(dir=folder, prefix=".", suffix=".tmp", buffering=0) as probe:
            probe.write(b"\n")
    except OSError as error:
        mend = f"chmod u+rwx {quoted}" if isinstance(error, PermissionError) else f"ls -ld {quoted}; df -h {quoted}"
        yield f"{folder} cannot be written: {error.strerror}", mend
    if private and _is_open_to_others(folder):
        yield f"other users can read {folder}", f"chmod 700 {quoted}"


def _is_in_home(root: Root) -> bool:
    """The private home shields such a root, whatever mode `git clone` gave it."""
    return paths.contains(os.path.realpath(paths.store_home()), os.path.realpath(root.path))


def _is_open_to_others(folder: str) -> bool:
    return os.path.isdir(folder) and bool(os.stat(folder).st_mode & (stat.S_IRWXG | stat.S_IRWXO))


def _make_private(folder: str) -> Iterator[str]:
    if _is_open_to_others(folder):
        os.chmod(folder, 0o700)
        yield f"made {folder} private"


def _repair_root(root: Root) -> Iterator[str]:
    root.require()
    yield from _make_private(root.path)
    root.create()
    index = Index(root)
    for thread_id in sorted(index.all_threads()):
        folder, seen = root.folder_of(thread_id), acknowledged.keys(root, thread_id)
        faults = _faults(logs.read_all(folder, logs.signature(folder), partly=True))
        acknowledged.replace(root, thread_id, faults)
        if new := [fault for fault in faults if acknowledged.key(fault) not in seen]:
            yield f"acknowledged {count(len(new), 'fault')} in the logs of {thread_id}"
    _drop_caches(root)
    index = Index(root)
    for thread_id in (rebuilt := index.all_threads()):
        index.whole(thread_id, partly=True)
    yield f"rebuilt the caches of {count(len(rebuilt), 'thread')} in {root.name}"


def _drop_caches(root: Root) -> None:
    projections = [f"{root.threads}/{name}/thread.json" for name in files.names_in(root.threads)]
    for path in filter(os.path.isdir, (root.local("index.db"), root.local("index.lock"), *projections)):
        shutil.rmtree(path, ignore_errors=True)  # a folder is in the file's way
    Index(root).discard()
    files.remove_abandoned(root.path, older_than=time.time() - times.HOUR)
    files.remove_abandoned(root.local(), older_than=time.time() - times.HOUR)
