"""Which folders one root's radar sweeps, and what it may speak of."""

import os

from threadline.features.radar.git import discover
from threadline.features.radar.noise import is_ignored
from threadline.git.layout import Layout
from threadline.store.roots import Root, Roots
from threadline.system import paths
from threadline.text.errors import UsageError

HOME_LEVELS = 4


class Scope:
    def __init__(self, root: Root, named: list[str]) -> None:
        self.roots = Roots()
        self.root = self.roots.named(root.name)
        self.home = os.path.realpath(paths.user_home())
        self.settings = self.roots.config.radar
        self.named = list(dict.fromkeys(map(_existing_folder, named)))
        self.ignore = [self._anchored(glob) for glob in self.settings.get("ignore", ()) if glob]
        # A root that is kept in git would otherwise show its threads' ids as uncommitted files.
        self._stores = [os.path.realpath(each) for each in (paths.store_home(), *(r.path for r in self.roots.all()))]
        configured = [os.path.realpath(self.from_home(folder)) for folder in self.settings.get("folders", ())]
        own = [] if self.root is self.roots.default else [*self.root.folders, *self.roots.outlying(self.root)]
        self.folders = self.named or list(dict.fromkeys([*filter(self.owns, configured), *own]))
        self.sweeps_home = not self.folders and self.root is self.roots.default
        if self.sweeps_home:
            self.folders = [self.home]

    def from_home(self, path: str) -> str:
        """A path from the config, where a relative one must not depend on the current folder."""
        return os.path.join(self.home, os.path.expanduser(path.replace("\0", "")))

    def checkouts(self, skipped: dict[str, str]) -> list[str]:
        levels = HOME_LEVELS if self.sweeps_home else float("inf")
        # The default root's own folders may lie inside another root's, or deeper than the sweep of home goes.
        inner = [each for each in self.root.folders if any(paths.contains(folder, each) for folder in self.folders)]
        found: list[str] = []
        for folder in dict.fromkeys([*self.folders, *inner]):
            if self.owns(folder):
                found += discover.checkouts_under(folder, levels, self.leaves_out, skipped)
        return found + [outer for folder in self.named if folder not in found and (outer := self._around(folder))]

    def owns(self, *folders: str) -> bool:
        """Whether a place is this root's, or the person named a folder of the root that it belongs to."""
        owner = self.roots.containing(*folders)
        return owner is self.root or any(
            self.roots.containing(named) is owner and any(paths.contains(named, folder) for folder in folders)
            for named in self.named
        )

    def wants(self, checkout: Layout) -> bool:
        worktree = checkout.worktree
        if not self.owns(worktree, discover.main_checkout(checkout)):
            return False
        return worktree in self.named or not (self._is_store(worktree) or self._is_ignored(worktree))

    def leaves_out(self, path: str) -> bool:
        return (
            self._is_store(path) or self._is_ignored(path) or (bool(self.roots.config.roots) and self._is_foreign(path))
        )

    def shows(self, checkout: str) -> bool:
        """Whether what a thread or pack says of a checkout is wanted: naming folders narrows those too."""
        return not self.named or any(
            paths.contains(named, checkout) or paths.contains(checkout, named) for named in self.named
        )

    def could_hold_work(self, path: str) -> bool:
        """Unlike the `/api/v1` or `/etc/hosts` of a pack."""
        folders = (self.home, *self.folders, *(folder for root in self.roots.all() for folder in root.folders))
        return any(paths.contains(folder, path) for folder in folders)

    def may_read(self, file: str) -> bool:
        """A pack in another root's folder is that root's. One in no root's folder is shared, item by item."""
        real = os.path.realpath(file)
        return self.owns(real) or not any(
            paths.contains(own, real) for root in self.roots.all() for own in root.folders
        )

    def _around(self, folder: str) -> str | None:
        outer = discover.enclosing_checkout(folder)
        return outer if outer and self.owns(outer) else None

    def _is_foreign(self, path: str) -> bool:
        """A file of this root's linked worktree is not, wherever that worktree is."""
        owner = self.roots.containing(path)
        return owner is not self.roots.default and not self.owns(path)

    def _is_store(self, path: str) -> bool:
        return any(paths.contains(store, path) for store in self._stores)

    def _is_ignored(self, path: str) -> bool:
        """A folder that the person names is swept even when a glob ignores it."""
        named = [folder for folder in self.named if paths.contains(folder, path)]
        return any(
            is_ignored(path, [glob]) and not any(is_ignored(each, [glob]) for each in named) for glob in self.ignore
        )

    def _anchored(self, glob: str) -> str:
        glob = os.path.expanduser(glob.replace("\0", ""))
        return os.path.realpath(glob) if os.path.isabs(glob) else glob


def _existing_folder(folder: str) -> str:
    path = os.path.join(paths.working_folder(), os.path.expanduser(folder))
    if not os.path.isdir(path):
        raise UsageError(f"{folder!r} is not a folder", "threadline radar [FOLDER]...")
    return os.path.realpath(path)
