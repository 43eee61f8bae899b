"""Where a past session was at each step, and where the files that it edited belong."""

from __future__ import annotations

import os

from threadline.claude.steps import Reading, Step
from threadline.git.past import PastPlaces
from threadline.git.place import Place
from threadline.model import times
from threadline.outside.model_command import FOLDER_PREFIX
from threadline.store.roots import Root, Roots
from threadline.system import paths

_UNKNOWN = ("", "HEAD")


class Map:
    """This machine's folders, as one run finds them."""

    def __init__(self, roots: Roots) -> None:
        self.roots = roots
        self.places = PastPlaces()
        self.home = os.path.realpath(paths.user_home())
        self._not_work = tuple(f"{os.path.realpath(own)}/" for own in (paths.claude_home(), paths.store_home()))
        self._left_out: dict[str, bool] = {}
        self._roots: dict[Place, Root] = {}

    def is_left_out(self, real: str) -> bool:
        """Temporary folders, ~/Library, where apps run sessions of their own, and where `model_command` runs."""
        if real not in self._left_out:
            automatic = paths.contains(f"{self.home}/Library", real) or os.path.basename(real).startswith(FOLDER_PREFIX)
            self._left_out[real] = automatic or paths.is_temporary(real)
        return self._left_out[real]

    def is_work(self, real: str, top: Place | None) -> bool:
        return not f"{real}/".startswith(self._not_work) and not self.is_left_out(top.folder if top else real)

    def root_of(self, place: Place) -> Root:
        if place not in self._roots:
            self._roots[place] = self.roots.containing(place.folder, place.clone)
        return self._roots[place]

    def root_is_unclear(self, place: Place) -> bool:
        """Whether work here may really be that of a root that is not syncable."""
        root = self.root_of(place)
        if not root.syncable or not any(not each.syncable and each.folders for each in self.roots.all()):
            return False
        # A worktree's root is its main checkout's, and one that is gone no longer says which that was.
        orphan = not place.checkout and place.kind == "feature"
        claimed = any(paths.contains(folder, place.folder) for folder in root.folders)
        return (orphan and not claimed) or self.roots.private_below(place.folder) is not None


class Whereabouts:
    """One session's. Ask about its steps in order."""

    def __init__(self, known: Map, reading: Reading) -> None:
        self.map, self.places = known, known.places
        self.launch = self.places.real(next(iter(reading.folders)))
        self._launch_branch = reading.launch_branch
        top = self.places.checkout_around(self.launch)
        # The client saw a checkout there, so one that is gone is not to be taken for a folder of home's dotfiles.
        vanished = top is None or (top.folder == known.home and not os.path.isdir(self.launch))
        self._vanished = vanished and reading.launch_branch not in _UNKNOWN
        self._launch_top = None if self._vanished else top

    def of_step(self, step: Step) -> Place:
        folder = self.places.real(step.cwd) if step.cwd else self.launch
        return self._in_git(folder, step) or self.places.outside_git(folder)

    def of_edit(self, path: str, step: Step) -> tuple[Place, str] | None:
        """The file's place and its real path. None when it is not the work."""
        folder, _, name = path.rpartition("/")
        real = self.places.real(folder or "/")
        place = self._in_git(real, step)
        if not self.map.is_work(real, place):
            return None
        return place or self.places.outside_git(real), f"{real.rstrip('/')}/{name}"

    def of_folder(self, folder: str) -> Place:
        real = self.places.real(folder)
        return self.places.checkout_around(real) or self.places.outside_git(real)

    def _in_git(self, folder: str, step: Step) -> Place | None:
        branch = "" if step.branch in _UNKNOWN else step.branch
        if self._vanished and paths.contains(self.launch, folder):
            top = self.places.checkout_around(folder)
            if not top or top.folder == self.map.home:
                return self.places.outside_git(self.launch, branch or self._launch_branch)
        if (top := self.places.checkout_around(folder)) is None:
            return None
        # The client names the branch of the checkout that it was launched in, or of a worktree that it has entered.
        is_here = top is self.places.checkout_around(self.places.real(step.cwd or self.launch))
        if top is self._launch_top and (is_here or branch == self._launch_branch):
            self._launch_branch = branch
        elif not is_here or branch == self._launch_branch:
            branch = ""
        if not branch and (began := times.read_logged(step.ended)):
            branch = self.places.branch_at(top, times.seconds(began))
        return self.places.on_branch(top, branch)
