"""Where a past session was at each scene, and where the files that it edited belong."""

import copy
import os
from bisect import bisect_right

from threadline.events.schema import Fields
from threadline.features.backfill.scenes import Scene, Script
from threadline.git.place import Place, as_seen_from, locate
from threadline.services.model_command import FOLDER_PREFIX
from threadline.store.roots import Root, Roots
from threadline.system import files, paths
from threadline.text import times

_WORKTREE_FOLDERS = ("worktrees", ".worktrees")
_MOVED = "checkout: moving from "


class PastPlaces:
    """Places as they were some time ago: their folders may be gone, and their checkouts on other branches.

    It looks at each folder, and asks git about each repository, once. Equal places are the same object.
    """

    def __init__(self) -> None:
        self._real = {"/": "/"}
        self._tops: dict[str, Place | None] = {}
        self._clones: dict[str, Place] = {}
        self._places: dict[tuple[str, str, bool], Place] = {}
        self._moves: dict[str, tuple[list[float], list[str]]] = {}

    def real(self, folder: str) -> str:
        if folder not in self._real:
            parent, name = os.path.split(folder)
            plain = name not in ("", ".", "..") and folder.count("/") < 100 and not os.path.islink(folder)
            self._real[folder] = os.path.join(self.real(parent), name) if plain else os.path.realpath(folder)
        return self._real[folder]

    def checkout_around(self, real: str) -> Place | None:
        """The checkout that holds this folder, or that held it."""
        if real not in self._tops:
            self._tops[real] = self._find_top(real)
        return self._tops[real]

    def _find_top(self, real: str) -> Place | None:
        if os.path.lexists(f"{real}/.git") and (place := locate(real)).checkout:
            place.take_names_from(self._clones.setdefault(place.clone, place))
            return place
        parent = os.path.dirname(real)
        around = self.checkout_around(parent) if parent != real and real.count("/") < 100 else None
        if around and os.path.basename(parent) in _WORKTREE_FOLDERS and not os.path.isdir(real):
            gone = copy.copy(around)
            gone.folder, gone.branch = real, None
            return gone
        return around

    def outside_git(self, real: str, branch: str = "") -> Place:
        """A plain folder; or with a branch, a checkout of which nothing is left."""
        if (key := (real, branch, False)) not in self._places:
            place = self._places[key] = Place(real, None)
            place.branch = branch or None
        return self._places[key]

    def on_branch(self, top: Place, branch: str) -> Place:
        if (key := (top.folder, branch, True)) not in self._places:
            place = self._places[key] = copy.copy(top)
            place.branch = branch or None
        return self._places[key]

    def of_bind(self, bind: Fields) -> Place:
        """The place that a `bind` describes."""
        worktree, branch = bind["worktree"], bind.get("branch", "")
        top = self.checkout_around(worktree)
        if top is None or top.folder != worktree:
            return self.outside_git(worktree, branch)
        return self.on_branch(top, branch)

    def branch_at(self, top: Place, moment: float) -> str:
        """The branch that was checked out then, by the checkout's reflog. Empty when that does not tell."""
        moments, branches = self._history(top)
        if moments and moments[0] - times.DAY < moment < moments[0]:
            moment = moments[0] + times.MINUTE  # work just before `git init` goes on in the branch that was then set up
        branch = branches[bisect_right(moments, moment)] if moments else top.branch or ""
        return "" if len(branch) >= 40 and not branch.strip("0123456789abcdef") else branch

    def existed_at(self, place: Place, moment: float) -> bool:
        """Whether the repository is known to have been on this disk then."""
        clone = self.checkout_around(place.clone)
        return bool(clone and (moments := self._history(clone)[0]) and moments[0] <= moment)

    def _history(self, top: Place) -> tuple[list[float], list[str]]:
        """When HEAD moved, and its branch before, between and after those moments."""
        if top.folder not in self._moves:
            exists = top.checkout and top.checkout.worktree == top.folder
            log = files.read_text(f"{top.checkout.private}/logs/HEAD", 16 << 20) if top.checkout and exists else ""
            moments: list[float] = []
            branches = [""]
            for line in log.split("\n"):
                facts, _, message = line.partition("\t")
                moved = message.startswith(_MOVED)
                if (moved or not moments) and len(fields := facts.split()) >= 4 and fields[-2].isdecimal():
                    moments.append(float(fields[-2]))
                    branches.append(message.removeprefix(_MOVED).partition(" to ")[0] if moved else "")
                    if moved and len(moments) > 1:
                        branches[-2] = branches[-1]  # a branch is named as it was when HEAD left it
            branches[-1] = top.branch or ""
            branches[0] = branches[-1] if len(moments) == 1 else ""
            self._moves[top.folder] = moments, branches
        return self._moves[top.folder]


class FolderMap:
    """This machine's folders, as one run finds them."""

    def __init__(self, roots: Roots) -> None:
        self.roots = roots
        self.places = PastPlaces()
        self.home = os.path.realpath(paths.user_home())
        self._store = os.path.realpath(paths.store_home())
        self._temporary: dict[str, bool] = {}
        self._bookkeeping: dict[str, bool] = {}
        self._roots: dict[Place, Root] = {}

    def is_automatic(self, real: str) -> bool:
        """~/Library, where apps run sessions of their own, and where `model_command` runs."""
        return paths.is_apps_own(real) or os.path.basename(real).startswith(FOLDER_PREFIX)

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
        if real not in self._bookkeeping:
            self._bookkeeping[real] = paths.is_agents_own(f"{real}/") or paths.contains(self._store, real)
        return self._bookkeeping[real]

    def root_of(self, place: Place) -> Root:
        if place not in self._roots:
            self._roots[place] = self.roots.containing(*place.anchors)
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


class SessionPlaces:
    """The places of one session. Ask about its scenes in order."""

    def __init__(self, folder_map: FolderMap, script: Script) -> None:
        self.map, self.places = folder_map, folder_map.places
        self.launch = self.places.real(next(iter(script.folders)))
        self._launch_branch = script.launch_branch
        top = self.places.checkout_around(self.launch)
        # The client saw a checkout there, so one that is gone is not to be taken for a folder of home's dotfiles.
        vanished = top is None or (top.folder == folder_map.home and not os.path.isdir(self.launch))
        self._vanished = vanished and bool(script.launch_branch)
        self._parents: dict[Place, Place] = {}  # of submodules
        self._launch_top = None if self._vanished else top
        self._clones = [self.places.real(folder) for folder in script.committed_in if folder.startswith("/")]
        self.is_left_out = folder_map.is_left_out(top or self.places.outside_git(self.launch, script.launch_branch))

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

    def _in_git(self, folder: str, scene: Scene) -> Place | None:
        branch = scene.branch
        if self._vanished and paths.contains(self.launch, folder):
            top = self.places.checkout_around(folder)
            if not top or top.folder == self.map.home:
                return self.places.outside_git(self.launch, branch or self._launch_branch)
        if (top := self.places.checkout_around(folder)) is None:
            return None
        if (parent := self._parents.get(top)) is None:
            parent = self._parents[top] = as_seen_from(self.launch, top)
        top = self.places.checkout_around(parent.folder) or top
        # The client names the branch of the checkout that it was launched in, or of a worktree that it has entered.
        is_here = top is self.places.checkout_around(self.places.real(scene.cwd or self.launch))
        if top is self._launch_top and (is_here or branch == self._launch_branch):
            self._launch_branch = branch
        elif not is_here or branch == self._launch_branch:
            branch = ""
        if not branch and scene.ended:
            branch = self.places.branch_at(top, times.seconds(scene.ended))
        return self.places.on_branch(top, branch)
