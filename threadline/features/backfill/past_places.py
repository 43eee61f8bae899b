"""The places that work was in some time ago. Their folders may be gone, and their checkouts on other branches."""

from __future__ import annotations

import copy
import os
from bisect import bisect_right

from threadline.git.place import Place, locate
from threadline.system import files

_WORKTREE_FOLDERS = ("worktrees", ".worktrees")
_MOVED = "checkout: moving from "


class PastPlaces:
    """Looks at each folder, and asks git about each repository, once. Equal places are the same object."""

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
            return self._with_known_names(place)
        parent = os.path.dirname(real)
        around = self.checkout_around(parent) if parent != real and real.count("/") < 100 else None
        if around and os.path.basename(parent) in _WORKTREE_FOLDERS and not os.path.isdir(real):
            gone = copy.copy(around)
            gone.folder, gone.branch = real, None
            return gone
        return around

    def _with_known_names(self, place: Place) -> Place:
        first = self._clones.setdefault(place.clone, place)
        place.take_names_from(first)
        return place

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

    def branch_at(self, top: Place, moment: float) -> str:
        """The branch that was checked out then, by the checkout's reflog. Empty when that does not tell."""
        moments, branches = self._history(top)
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
