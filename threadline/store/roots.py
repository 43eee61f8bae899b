"""Roots: the separate stores, and which one a folder belongs to."""

import os
from functools import cached_property
from typing import NamedTuple

from threadline.store.aliases import Aliases, checkouts_around
from threadline.system import config, files, paths
from threadline.text import names
from threadline.text.errors import ThreadlineError, UsageError
from threadline.text.strings import shell_word

_TEMPLATES = os.path.join(os.path.dirname(__file__), "templates")
_CHECKOUTS_KEPT = 1000
_GUIDES = {
    "FORMAT.md": "FORMAT.md",
    ".gitignore": "gitignore",
    ".gitattributes": "gitattributes",
    ".stignore": "stignore",
}


def is_glob(folder: str) -> bool:
    """True if a configured folder is a pattern, and not a real folder with such characters in its name."""
    return any(mark in folder for mark in "*?[") and not os.path.exists(folder)


def expanded(folder: str) -> list[str]:
    """The real paths that a configured folder stands for now. For `**`, only those one level down."""
    if not is_glob(folder):
        return [os.path.realpath(folder)]
    from glob import glob

    return sorted(os.path.realpath(path) for path in glob(folder, include_hidden=True) if os.path.isdir(path))


class Root:
    def __init__(
        self, name: str, path: str, folders: list[str], syncable: bool, capture: bool, notes: bool | None = None
    ) -> None:
        self.name = name
        self.path = path
        self.named_folders = folders  # as in the config, where one may be a glob
        self.folders = [path for folder in folders for path in expanded(folder)]
        self.syncable = syncable
        self.capture = capture
        self.notes = notes  # None where the config does not say
        self.is_default = name == config.DEFAULT_ROOT
        self.allows_a_model = syncable or self.is_default or bool(notes)  # whether model_command may see its text
        self.threads = os.path.join(path, "threads")
        self._local = paths.local("roots", name)

    def claim_on(self, lineage: dict[object, int]) -> int:
        """The depth of this root's deepest folder around a path, given its `paths.lineage`. -1 if none is around it."""
        depths = [lineage.get(name, -1) for folder in self.folders for name in paths.names_of(folder)]
        for pattern in filter(is_glob, self.named_folders):  # by name too, for a folder that is gone or deep
            from fnmatch import fnmatchcase

            matching = [at for name, at in lineage.items() if isinstance(name, str) and fnmatchcase(name, pattern)]
            depths += [at for at in matching[:1] if "**" in pattern or at == pattern.count("/")]
        return max(depths, default=-1)

    def folder_of(self, thread_id: str) -> str:
        if not names.can_be_id(thread_id):
            raise UsageError(f"{thread_id!r} cannot be a thread's id", "threadline board --all")
        return f"{self.threads}/{thread_id}"

    def local(self, *parts: str) -> str:
        """A path among this root's own indexes and locks."""
        return "/".join((self._local, *parts))

    def page_of(self, thread_id: str) -> str:
        """Where `show --web` keeps the thread's page."""
        return self.local("pages", f"{thread_id}.html")

    def require(self) -> None:
        """Raise if the root's folder is missing, since it may be on a disk that is not mounted.

        Only the default root in its usual place is made on demand.
        """
        if self.path != os.path.join(paths.store_home(), config.DEFAULT_ROOT) and self._is_missing():
            raise ThreadlineError(
                f"the folder of root {self.name} is missing: {self.path}",
                f"mount or restore it; or, to start it empty: mkdir -p {shell_word(self.threads)}",
            )

    def _is_missing(self) -> bool:
        """True if the folder is gone, or is empty though this machine made a root there, as a mount point is."""
        if os.path.isdir(self.threads) or os.path.exists(f"{self.path}/FORMAT.md"):
            return False
        return not os.path.isdir(self.path) or files.read_text(self.local("made-at")) == self.path

    def create(self) -> None:
        """Make the folder, and the guides for hand-writers and sync tools that it lacks."""
        files.make_folder(paths.store_home())
        files.make_folder(self.threads)
        for name in _GUIDES:
            self.add_guide(name)
        if not os.path.exists(self.local("made-at")):
            files.replace(self.local("made-at"), os.fsencode(self.path))

    def add_guide(self, name: str) -> None:
        """Copy one of the templates into the root, unless it has a file of that name."""
        if not os.path.lexists(target := os.path.join(self.path, name)):
            files.replace(target, files.read(os.path.join(_TEMPLATES, _GUIDES[name])), durable=True)
            files.sync_folder(os.path.dirname(self.path))


class _Claim(NamedTuple):
    """A root's hold on a path, by a folder of this depth. With a depth of -1, the path only falls to the root."""

    root: Root
    depth: int
    known_as: str  # the path itself, or its alias in the root's folder

    def strength(self) -> tuple[int, bool]:
        return self.depth, not self.root.syncable

    def gives_way_to(self, by_alias: "_Claim") -> bool:
        """Whether a claim through an alias beats this one.

        An alias never takes from a private root, nor a folder that the config itself names.
        """
        if self.depth < 0:
            return self.root.syncable or not by_alias.root.syncable
        return self.root.syncable and not by_alias.root.syncable and self.depth < by_alias.depth


class Roots:
    """All of this machine's roots, by name. Raises ThreadlineError when the config is broken."""

    def __init__(self, settings: config.Config | None = None) -> None:
        self.config = settings or config.load()
        self.by_name: dict[str, Root] = {}
        for name in dict.fromkeys((config.DEFAULT_ROOT, *self.config.roots)):
            table = self.config.roots.get(name, {})
            is_default = name == config.DEFAULT_ROOT
            syncable = table.get("sync", is_default)
            inherits_notes = syncable or is_default  # a private root needs a yes of its own
            self.by_name[name] = Root(
                name,
                os.path.abspath(os.path.expanduser(table.get("path", os.path.join(paths.store_home(), name)))),
                [os.path.expanduser(folder).rstrip("/") or "/" for folder in table.get("folders", ())],
                syncable,
                table.get("capture", self.config.capture),
                table.get("notes", self.config.notes if inherits_notes else None),
            )
        self._containing: dict[tuple[str, ...], Root] = {}
        self.default = self.by_name[config.DEFAULT_ROOT]
        if self.config.roots:
            self._check_separation()

    def all(self) -> list[Root]:
        return list(self.by_name.values())

    def model_command_for(self, root: Root) -> str:
        """Empty when there is none, or the root's text may not go to it."""
        return self.config.model_command.strip() if root.allows_a_model else ""

    def named(self, name: str) -> Root:
        if name not in self.by_name:
            raise UsageError(f"no root is named {name}; there is {', '.join(self.by_name)}", "threadline root list")
        return self.by_name[name]

    def containing(self, *folders: str) -> Root:
        """The root with the deepest folder that holds any of these absolute paths, which may be files' too.

        What a symlink in a root's folder leads to is that root's, and so is a checkout that was moved out.
        Give a path as it was spelled, where that is known: a symlink that it passes through is then never missed.
        """
        if not self.config.roots:
            return self.default
        if folders not in self._containing:
            self._containing[folders] = self._strongest_claim(folders).root
        return self._containing[folders]

    def outlying(self, root: Root) -> list[str]:
        """The folders known to be a root's only through a symlink or a move."""
        if root.is_default:
            return []
        held = [folder for folder in self._aliases.folders() if self.containing(folder) is root]
        return [folder for folder in held if self._configured_claim(folder).root is not root]

    @cached_property
    def _aliases(self) -> Aliases:
        aliases = Aliases([folder for root in self.all() if not root.is_default for folder in root.folders])
        self._note_checkouts(aliases.not_yet_noted(), aliases)
        return aliases

    def _strongest_claim(self, folders: tuple[str, ...]) -> _Claim:
        for folder in folders:
            self._aliases.add_links_in(folder)
        real_paths = list(dict.fromkeys(map(os.path.realpath, folders)))
        self._note_checkouts([top for real in real_paths for top in checkouts_around(real)], self._aliases)
        return max((self._claim(real, self._aliases) for real in real_paths), key=_Claim.strength)

    def _note_checkouts(self, checkouts: list[str], aliases: Aliases) -> None:
        """Remember those that a root claims, so that they are known again after a move."""
        for top in dict.fromkeys(map(os.path.realpath, checkouts)):
            claim = self._claim(top, aliases)
            if claim.depth >= 0:
                aliases.note(top, claim.known_as)
        aliases.save()

    def _claim(self, real: str, aliases: Aliases) -> _Claim:
        """The root that a real path belongs to, by the config or through one of its aliases."""
        configured = self._configured_claim(real)
        stronger = []
        for folder, alias in aliases.around(real):
            at_alias = self._configured_claim(alias)
            by_alias = _Claim(at_alias.root, folder.count("/"), alias + real.removeprefix(folder))
            if at_alias.depth >= 0 and configured.gives_way_to(by_alias):
                stronger.append(by_alias)
        return max(stronger, key=lambda claim: (not claim.root.syncable, claim.depth), default=configured)

    def _configured_claim(self, path: str) -> _Claim:
        """The root that a path belongs to by the config alone."""
        lineage = paths.lineage(path)
        best = max((_Claim(root, root.claim_on(lineage), path) for root in self.all()), key=_Claim.strength)
        return best if best.depth >= 0 else _Claim(self.default, -1, path)

    def note_checkout(self, root: Root, folder: str) -> None:
        """Remember the root of a worktree outside its folders. Only git ties it there, and git may stop answering."""
        if self.containing(folder) is not root and self.last_known(folder) is not root:
            known = files.read_text(paths.local("checkouts"), -1).split("\0")[-_CHECKOUTS_KEPT:]
            files.replace(paths.local("checkouts"), os.fsencode("\0".join([*known, f"{root.name} {folder}"])))

    def last_known(self, folder: str) -> Root | None:
        """The root of a checkout that was at or around this folder."""
        for entry in reversed(files.read_text(paths.local("checkouts"), -1).split("\0")):
            root_name, _, top = entry.partition(" ")
            if entry and paths.contains(top, folder):
                return self.by_name.get(root_name)
        return None

    def private_below(self, folder: str) -> Root | None:
        """A root that is not syncable and has one of its folders inside `folder`."""
        private = (root for root in self.all() if not root.syncable)
        return next((root for root in private if any(paths.holds(folder, own) for own in root.folders)), None)

    def _check_separation(self) -> None:
        """Raise if the config lets one root, or this machine's own files, travel with another root."""
        mend = f"$EDITOR {config.path()}"
        for root in self.all():
            real = os.path.realpath(root.path)
            if root.syncable and paths.holds(real, os.path.realpath(paths.local())):
                raise ThreadlineError(
                    f"root {root.name} is syncable, but holds this machine's own {paths.local()}", mend
                )
            if paths.holds(os.path.realpath(paths.local()), real):
                raise ThreadlineError(
                    f"root {root.name} lies inside this machine's own {paths.local()}, which is a cache", mend
                )
            for other in self.all():
                if other is not root and paths.holds(os.path.realpath(other.path), real):
                    kind = "syncable root" if other.syncable else "root"
                    raise ThreadlineError(f"root {root.name} lies inside the {kind} {other.name}: {real}", mend)
                if other is not root and (shared := set(root.folders) & set(other.folders)):
                    raise ThreadlineError(f"{min(shared)} is a folder of both {root.name} and {other.name}", mend)
