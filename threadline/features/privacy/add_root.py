"""Adds a root to `config.toml`, and finds the threads that began in its folders before it was there."""

import os
import shlex
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from threadline.events.schema import Fields
from threadline.git.place import locate
from threadline.store import heads
from threadline.store.index import Index
from threadline.store.roots import Root, Roots
from threadline.system import config, config_check, config_edit, files, paths
from threadline.text.errors import ThreadlineError, UsageError
from threadline.threads.thread import Thread


class Added(NamedTuple):
    root: Root
    is_new: bool
    missing_folders: list[str]  # of those it is for; perhaps mistyped


class Stray(NamedTuple):
    root: Root
    id: str
    title: str


def add(name: str, folders: Iterable[str], path: str | None = None, *, sync: bool = False) -> Added:
    """Make the root, or give it more folders. The sandbox is left to the caller: see `install.allow_sandbox_writes`."""
    if not config_check.is_root_name(name):
        raise UsageError(f"{name!r} will not do: {config_check.ROOT_NAME_RULE}", "threadline root add --help")
    wanted = list(dict.fromkeys(map(_absolute, folders)))
    if not wanted:
        raise UsageError("a root needs a folder to be for", f"threadline root add {name} --for FOLDER")
    with config_edit.alone():
        return _add(name, wanted, None if path is None else _absolute(path), sync)


def strays(root: Root) -> list[Stray]:
    """The threads of other roots whose work is in a place which is now this root's."""
    roots, found = Roots(), []
    for other in roots.all():
        if other.name != root.name:
            index = Index(other)
            for thread in index.heads(sorted(index.all_threads())):
                if any(_root_of(roots, bind) == root.name for bind in _places_of(other, thread)):
                    found.append(Stray(other, thread.id, thread.title))
    return found


def _places_of(root: Root, thread: Thread) -> list[Fields]:
    """Where it is bound. For one that is bound nowhere, such as a conversation or a merge's parent, where it was."""
    if thread.places:
        return list(thread.places.values())
    past = (event for event in heads.history(root, thread.id) if event["type"] in ("bind", "attach"))
    return list({event["worktree"]: event for event in past if isinstance(event.get("worktree"), str)}.values())


def _root_of(roots: Roots, bind: Fields) -> str:
    folders = [
        each for each in (bind["worktree"], str(bind.get("clone", ""))) if os.path.isabs(each) and "\0" not in each
    ]
    clones = [locate(folder).clone for folder in folders[:1] if os.path.isdir(folder)]
    return roots.containing(*map(os.path.realpath, folders), *clones).name


def _add(name: str, folders: list[str], path: str | None, sync: bool) -> Added:
    before = Roots().by_name.get(name)
    if before and path and os.path.realpath(path) != os.path.realpath(before.path):
        mend = f"move that folder, then set its path in {config.path()}"
        raise UsageError(f"the root {name} is already kept in {before.path}", mend)
    if before and sync and not before.syncable:
        raise UsageError(f"the root {name} is there, and is not syncable", f"set sync = true in {config.path()}")
    known = before.folders if before else []
    new = [folder for folder in folders if os.path.realpath(folder) not in known]
    data = _edited(name, new, None if before else path, sync and not before)
    try:
        root = Roots(config.Config(config_check.parse(data, config.path()))).named(name)
    except ThreadlineError as refusal:
        raise UsageError(f"{refusal.cause}; nothing was changed", "threadline root list") from None
    if before:
        root.require()
    else:
        _refuse_a_folder_in_use(root)
    # The config first: a root's folder with no config reads as a config that was lost.
    files.make_folder(root.path)
    config_edit.save(data)
    root.create()
    config.load()  # so that its loss will be noticed
    return Added(root, before is None, [folder for folder in folders if not os.path.isdir(folder)])


def _refuse_a_folder_in_use(root: Root) -> None:
    """A root's folder is private and gets git and sync rules of its own, so it cannot be one that has another job."""
    names = [name for name in files.names_in(root.path) if not name.startswith(".") and name != "lost+found"]
    if names and not {"FORMAT.md", "threads"} & set(names):
        inside = shlex.quote(os.path.join(root.path, "threadline"))
        raise UsageError(
            f"{root.path} holds other files; nothing was changed", f"use a folder of its own: --path {inside}"
        )
    with suppress(OSError):
        os.chmod(root.path, 0o700)


def _edited(name: str, folders: list[str], path: str | None, sync: bool) -> bytes:
    def change(document: Any) -> None:
        table = config_edit.root_table(document, name)
        if "folders" not in table:
            table["folders"] = []
        table["folders"].extend(map(_from_home, folders))
        if path:
            table["path"] = _from_home(path)
        if sync:
            table["sync"] = True

    return config_edit.edited(change)


def _absolute(folder: str) -> str:
    if not folder.strip():
        raise UsageError("a folder's name is empty", "threadline root add --help")
    path = os.path.abspath(os.path.expanduser(folder))
    if os.path.exists(path) and not os.path.isdir(path):
        raise UsageError(f"{path} is not a folder", "threadline root add --help")
    if path.encode(errors="replace") != os.fsencode(path):
        raise UsageError(f"{path} is not named in UTF-8, so config.toml cannot hold it", "name a symlink to it")
    return path


def _from_home(path: str) -> str:
    home = paths.user_home().rstrip("/")
    return "~" + path[len(home) :] if home and paths.contains(home, path) else path
