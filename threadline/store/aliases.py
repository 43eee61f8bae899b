"""Checkouts that lie outside a root's folders, yet have or had a path inside: through a symlink, or before a move.

That path is the checkout's alias. Only aliases are kept, never roots, so the config always has the last word.
"""

import json
import os
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from threadline.system import files, paths

_MOST_FOLDERS_LISTED = 300
_MOST_MARKS = 10_000


class _Sighting(NamedTuple):
    top: str
    alias: str


class Aliases:
    """`folders` are the real paths of the roots' folders, which are searched for symlinks and checkouts."""

    def __init__(self, folders: list[str]) -> None:
        self._file = os.path.join(paths.store_home(), "checkouts.json")  # not in local/: it cannot be rebuilt
        self._sightings = _load(self._file)
        self._is_changed = False
        links, self._checkouts = _survey(folders)
        self._target_by_link: dict[str, str] = {}
        for link in links:
            self._add_link(link)
        self.add_links_in(os.environ.get("PWD", ""))  # a shell remembers the way that it came

    def add_links_in(self, path: str) -> None:
        """Take in the symlinks that a path passes through. The search may not have gone so deep."""
        for part in _path_and_above(path):
            if os.path.isabs(part) and os.path.islink(part):
                folder, name = os.path.split(part)
                self._add_link(os.path.join(os.path.realpath(folder), name))

    def _add_link(self, link: str) -> None:
        """Remember a symlink and its target, unless that holds the home or the link: it would claim every folder."""
        target = os.path.realpath(link)
        if not paths.contains(target, link) and not paths.contains(target, os.path.realpath(paths.user_home())):
            self._target_by_link[link] = target

    def around(self, real: str) -> list[tuple[str, str]]:
        """Each folder at or above a real path that has an alias, with that alias."""
        linked = [(target, link) for link, target in self._target_by_link.items() if paths.contains(target, real)]
        moved = [(top, alias) for top in checkouts_around(real) for alias in self._former_paths(top)]
        return linked + moved

    def folders(self) -> list[str]:
        """The folders that are known to have an alias."""
        moved = [top for top, alias in self._sightings.values() if top != alias]
        return sorted(filter(os.path.isdir, {*self._target_by_link.values(), *moved}))

    def not_yet_noted(self) -> list[str]:
        """The checkouts in the roots' folders. One may be moved out before any session has been there."""
        noted = {path for sighting in self._sightings.values() for path in sighting}
        return [checkout for checkout in self._checkouts if checkout not in noted]

    def note(self, top: str, alias: str) -> None:
        """Remember the alias of the checkout at `top`, wherever that goes."""
        for mark in _marks_of(top):
            if self._sightings.get(mark) != (top, alias):
                self._sightings[mark] = _Sighting(top, alias)
                self._is_changed = True

    def save(self) -> None:
        if not self._is_changed:
            return
        latest = list(self._sightings.items())[-_MOST_MARKS:]
        with suppress(OSError):  # in a sandbox, or on a read-only home; the next hook notes the same
            files.replace(self._file, json.dumps(dict(latest)).encode(), durable=True)
        self._is_changed = False

    def _former_paths(self, top: str) -> Iterator[str]:
        for mark in _marks_of(top):
            last = self._sightings.get(mark)
            if not last:
                continue
            is_a_twin = os.path.realpath(last.top) != top and mark in _marks_of(last.top)  # the other is still there
            if not is_a_twin:
                yield last.alias


def checkouts_around(real: str) -> list[str]:
    """The top folders of the checkouts that hold a path."""
    return [folder for folder in _path_and_above(real) if _is_checkout(folder)]


def _is_checkout(folder: str) -> bool:
    return os.path.exists(f"{folder}/.git")


def _path_and_above(path: str) -> Iterator[str]:
    while path.strip("/"):
        yield path
        path = os.path.dirname(path)


def _marks_of(top: str) -> list[str]:
    """What a checkout is known by after a move. It has two: git trims a reflog, and another disk has other inodes."""
    git_files, written_once = f"{top}/.git", "description"
    if pointer := files.read_text(git_files).removeprefix("gitdir: ").strip():
        git_files, written_once = os.path.join(top, pointer), "commondir"
    marks = []
    with suppress(OSError, ValueError):
        status = os.stat(f"{git_files}/{written_once}")
        marks.append(f"file {status.st_ino} {status.st_mtime_ns}")  # an inode alone is soon used again
    if first_entry := files.read_text(f"{git_files}/logs/HEAD", 1000).partition("\n")[0]:
        commit = first_entry.partition(" ")[2][:12]
        marks.append(f"reflog {commit} {zlib.crc32(os.fsencode(first_entry))}")
    return marks


def _survey(folders: list[str]) -> tuple[list[str], list[str]]:
    """The symlinks and the checkouts in these folders, nearest first. It enters no checkout below them."""
    links: list[str] = []
    checkouts = [folder for folder in folders if _is_checkout(folder)]
    waiting = deque(folders)
    for _ in range(_MOST_FOLDERS_LISTED):
        if not waiting:
            break
        for entry in _links_and_folders_in(waiting.popleft()):
            if entry.is_symlink():
                links.append(entry.path)
            if _is_checkout(entry.path):
                checkouts.append(entry.path)
            elif not entry.is_symlink() and not entry.name.startswith("."):
                waiting.append(entry.path)
    return links, checkouts


def _links_and_folders_in(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return [entry for entry in entries if entry.is_symlink() or entry.is_dir()]
    except OSError:
        return []


def _load(file: str) -> dict[str, _Sighting]:
    """The last sighting of each mark."""
    try:
        stored = json.loads(files.read(file))
        return {mark: _Sighting(str(top), str(alias)) for mark, (top, alias) in stored.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
