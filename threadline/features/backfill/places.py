"""Where a past session was at each scene, and where the files that it edited belong."""

from __future__ import annotations

import os

from threadline.features.backfill.past_places import PastPlaces
from threadline.features.backfill.scenes import Reading, Scene
from threadline.git.place import Place
from threadline.services.model_command import FOLDER_PREFIX
from threadline.store.roots import Root, Roots
from threadline.system import paths
from threadline.text import times


class Map:
    """This machine's folders, as one run finds them."""

    def __init__(self, roots: Roots) -> None:
        self.roots = roots
        self.places = PastPlaces()
        self.home = os.path.realpath(paths.user_home())
        self._store = os.path.realpath(paths.store_home())
        self._temporary: dict[str, bool] = {}
        self._roots: dict[Place, Root] = {}

    def is_automatic(self, real: str) -> bool:
        """~/Library, where apps run sessions of their own, and where `model_command` runs."""
        return paths.contains(f"{self.home}/Library", real) or os.path.basename(real).startswith(FOLDER_PREFIX)

    def is_temporary(self, real: str) -> bool:
        if real not in self._temporary:
            self._temporary[real] = paths.is_temporary(real)
        return self._temporary[real]

    def is_left_out(self, place: Place) -> bool:
        """A clone is work wherever it lies."""
        return self.is_automatic(place.folder) or (
            self.is_temporary(place.folder) and not (place.checkout or place.branch)
        )

    def is_bookkeeping(self, real: str) -> bool:
        return paths.is_agents_own(f"{real}/") or paths.contains(self._store, real)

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
        # Nor does a clone in a temporary folder say whose it is.
        orphan = (not place.checkout and place.kind == "feature") or self.is_temporary(place.clone)
        claimed = any(paths.contains(folder, place.folder) for folder in root.folders)
        return (orphan and not claimed) or self.roots.private_below(place.folder) is not None


class Whereabouts:
    """One session's. Ask about its scenes in order."""

    def __init__(self, known: Map, reading: Reading) -> None:
        self.map, self.places = known, known.places
        self.launch = self.places.real(next(iter(reading.folders)))
        self._launch_branch = reading.launch_branch
        top = self.places.checkout_around(self.launch)
        # The client saw a checkout there, so one that is gone is not to be taken for a folder of home's dotfiles.
        vanished = top is None or (top.folder == known.home and not os.path.isdir(self.launch))
        self._vanished = vanished and bool(reading.launch_branch)
        self._launch_top = None if self._vanished else top
        self._clones = [self.places.real(folder) for folder in reading.committed_in if folder.startswith("/")]
        self.is_left_out = known.is_left_out(top or self.places.outside_git(self.launch, reading.launch_branch))

    def of_scene(self, scene: Scene) -> Place:
        folder = self.places.real(scene.cwd) if scene.cwd else self.launch
        return self._in_git(folder, scene) or self.places.outside_git(folder)

    def of_edit(self, path: str, scene: Scene) -> tuple[Place, str] | None:
        """The file's place and its real path. None when it is not the work."""
        folder, _, name = path.rpartition("/")
        real = self.places.real(folder or "/")
        place = self._in_git(real, scene) or self.places.outside_git(real)
        if self.map.is_left_out(place) and any(paths.contains(clone, real) for clone in self._clones):
            place = self.of_scene(scene)  # a temporary clone that is gone by now
        if self.map.is_bookkeeping(real) or self.map.is_left_out(place):
            return None
        return place, f"{real.rstrip('/')}/{name}"

    def of_folder(self, folder: str) -> Place:
        real = self.places.real(folder)
        return self.places.checkout_around(real) or self.places.outside_git(real)

    def _in_git(self, folder: str, scene: Scene) -> Place | None:
        branch = scene.branch
        if self._vanished and paths.contains(self.launch, folder):
            top = self.places.checkout_around(folder)
            if not top or top.folder == self.map.home:
                return self.places.outside_git(self.launch, branch or self._launch_branch)
        if (top := self.places.checkout_around(folder)) is None:
            return None
        # The client names the branch of the checkout that it was launched in, or of a worktree that it has entered.
        is_here = top is self.places.checkout_around(self.places.real(scene.cwd or self.launch))
        if top is self._launch_top and (is_here or branch == self._launch_branch):
            self._launch_branch = branch
        elif not is_here or branch == self._launch_branch:
            branch = ""
        if not branch and scene.ended:
            branch = self.places.branch_at(top, times.seconds(scene.ended))
        return self.places.on_branch(top, branch)
