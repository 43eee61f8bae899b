"""Which private root, one that is not syncable, a session's steps reach. Hooks and backfill both go by this rule.

From the first turn that reaches such a root, the session's text belongs there: the model may quote what it saw in
any later answer. A step reaches a root if it happens in one of its folders, gives a path inside one, or asks threadline
about that root. So a reader must not pass over any command while `PrivateRoots.exist`.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator

from threadline.clients import steps as step
from threadline.git.place import Place, locate
from threadline.store.roots import Root, Roots
from threadline.system import paths
from threadline.text.patterns import lazy

_IN_A_PATH = r"""[^\s"'`;:,|&<>()\[\]=*@\0]"""
_HOME_VARIABLE = lazy(r'"?\$(?:HOME\b|\{HOME\})"?')
_ROOT_OPTION = lazy(r"""--root[= ]+["']?([\w.-]+)""")
_LONGEST_PATH = 4096
_SPOKEN = (step.UserMessage, step.Interjection, step.AgentMessage, step.Plan, step.Asked)


def may_keep_words(root: Root, worked_in: Iterable[Root]) -> bool:
    """True if this root may keep the words of a turn that worked in those roots, and so may tell of them.

    A private root keeps what tells of a syncable one that captures. No other words pass from one root to another.
    """
    others = [other for other in worked_in if other is not root]
    if root.syncable:
        return root.capture and not others
    return root.capture and all(other.syncable and other.capture for other in others)


class PrivateRoots:
    """It looks at each folder once. `root_of` gives the root of a place, for the session whose steps these are."""

    def __init__(self, roots: Roots, root_of: Callable[[Place], Root]) -> None:
        self._roots = roots
        self._root_of = root_of
        self._private = [root for root in roots.all() if not root.syncable]
        self._folders = [folder for root in self._private for folder in (*root.folders, *root.named_folders, root.path)]
        self._by_path: dict[str, Root | None] = {}

    @property
    def exist(self) -> bool:
        return bool(self._private)

    def reached_by(self, steps: Iterable[step.Step]) -> Root | None:
        """The first private root that these steps reach."""
        return next(self.all_reached_by(steps), None)

    def all_reached_by(self, steps: Iterable[step.Step]) -> Iterator[Root]:
        """A private root each time that one of these steps reaches it."""
        if not self.exist:
            return
        for taken in steps:
            yield from self._asked_about(taken)
            yield from filter(None, map(self._holding, self.paths_in(taken)))

    def _asked_about(self, taken: step.Step) -> list[Root]:
        """The private roots that a step names to one of threadline's own tools or commands."""
        names = []
        if isinstance(taken, step.RootSeen):
            names = [taken.name]
        elif "threadline" in (line := _command_line(taken)):
            if "--all-roots" in line:
                return self._private
            names = _ROOT_OPTION.findall(line)
        return [root for root in self._private if root.name in names]

    def paths_in(self, taken: step.Step) -> Iterator[str]:
        """The step's folder, and each path that it gives."""
        if taken.folder:
            yield taken.folder
        if isinstance(taken, step.FileEdit | step.PathSeen):
            yield taken.path
        elif isinstance(taken, step.Command):
            folder = taken.ran_in or taken.folder
            yield from self._paths_in_command(taken.line, folder)
            yield from self._paths_in_output(taken.output, folder)
        elif isinstance(taken, step.InFlight):
            yield from self._paths_in_command(taken.text, taken.folder)
        elif isinstance(taken, step.Answered):
            yield from self._paths_in_prose(f"{taken.question}\n{taken.answer}", taken.folder)
        elif isinstance(taken, step.Rejected):
            yield from self._paths_in_prose(f"{taken.call}\n{taken.reason}", taken.folder)
        elif isinstance(taken, _SPOKEN):
            yield from self._paths_in_prose(taken.text, taken.folder)

    def _paths_in_prose(self, text: str, folder: str) -> Iterator[str]:
        for word in dict.fromkeys(self._words(text)):
            if "/" in word and self._is_a_path(path := _absolute(word.rstrip(".!?"), folder)):
                yield path

    def _paths_in_command(self, line: str, folder: str) -> Iterator[str]:
        """Any word of a command may be a path, from the folder that the last `cd` led to."""
        previous = ""
        for word in self._words(line):
            path = _absolute(word, folder)
            if self._is_a_path(path):
                yield path
            if previous in ("cd", "pushd", "-C"):
                folder = path
            previous = word

    def _paths_in_output(self, output: str, folder: str) -> Iterator[str]:
        """A search that began further up prints each match after its file's path."""
        for line in output.splitlines():
            start = line.partition(":")[0].strip()
            if "/" in start.rstrip("/") and self._is_spelled_private(path := _absolute(start, folder)):
                yield path

    def _words(self, text: str) -> list[str]:
        """The text, split where a path would end. A space in the name of a root's folder ends none."""
        names = {name for folder in self._folders for name in folder.split("/")}
        odd_names = [re.escape(name) for name in names if name and not re.fullmatch(f"{_IN_A_PATH}+", name)]
        plain = _HOME_VARIABLE.sub("~", text).replace("\\ ", " ")
        return re.findall(f"(?:{'|'.join([*odd_names, _IN_A_PATH])})++", plain)

    def _is_a_path(self, path: str) -> bool:
        return bool(path) and (self._is_spelled_private(path) or os.path.lexists(path))

    def _is_spelled_private(self, path: str) -> bool:
        """True if it begins with a private folder's name, which takes no look at the disk."""
        return any(paths.contains(folder, path) for folder in self._folders)

    def _holding(self, path: str) -> Root | None:
        """The private root of a file or folder, which need not exist."""
        if path not in self._by_path:
            self._roots.containing(path)  # which learns of a symlink that the path passes through
            real = os.path.realpath(path)
            folder = real if os.path.isdir(real) else os.path.dirname(real)
            if folder not in self._by_path:
                self._by_path[folder] = self._holding_folder(folder)
            self._by_path[path] = self._by_path[folder]
        return self._by_path[path]

    def _holding_folder(self, folder: str) -> Root | None:
        for root in self._private:
            if paths.contains(os.path.realpath(root.path), folder):  # its threads themselves
                return root
        place = locate(folder)
        root = self._roots.containing(folder)
        # A root's folder can lie inside another root's repository, as when the home folder is one.
        is_inside_anothers = root is not self._roots.containing(*place.anchors)
        if root.syncable or root.is_default or not is_inside_anothers:
            root = self._root_of(place)
        # The default root also gets whatever no root names, such as /usr/bin.
        if root.syncable or (root.is_default and not self._is_spelled_private(folder)):
            return None
        return root


def _command_line(taken: step.Step) -> str:
    if isinstance(taken, step.Command):
        return taken.line
    return taken.text if isinstance(taken, step.InFlight) else ""


def _absolute(word: str, folder: str) -> str:
    """The path that a word names from this folder. Empty if it can name none."""
    if len(word) > _LONGEST_PATH or "\0" in word:
        return ""
    if word == "~" or word.startswith("~/"):
        word = os.path.expanduser(word)
    path = os.path.normpath(os.path.join(folder, word))
    return path if path.startswith("/") else ""
