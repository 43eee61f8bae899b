"""What a pack's mentions come to on this machine: which checkouts, and which root."""

from __future__ import annotations

import os
from functools import cache

from threadline.features.radar.git.discover import enclosing_checkout, main_checkout
from threadline.features.radar.packs.mentions import Mentions, expanded
from threadline.features.radar.scope import Scope
from threadline.git.layout import layout
from threadline.system import paths


class _Named:
    """What one line, or one section, names."""

    def __init__(self, mentions: Mentions, swept: list[str], scope: Scope) -> None:
        self.checkouts: list[str] = []  # of this root: those named by a path, then by their folder's name
        self.owners: set[str] = set()  # of its paths: "ours", "default" or "other"
        self.has_repository_path = False
        for path in filter(scope.could_hold_work, map(real_path, mentions.paths)):
            checkout = layout(enclosing_checkout(path) or path)
            folders = [path, main_checkout(checkout)] if checkout else [path]
            self.has_repository_path |= checkout is not None
            if scope.owns(*folders):
                self.owners.add("ours")
                self.checkouts += [checkout.worktree] if checkout else []
            else:
                self.owners.add("default" if scope.roots.containing(*folders) is scope.roots.default else "other")
        names = {part.lower() for name in mentions.names for part in (name, name.partition("/")[0])}
        self.checkouts += [path for path in swept if path.rpartition("/")[2].lower() in names]
        self.checkouts = list(dict.fromkeys(self.checkouts))


class PackPlaces:
    def __init__(self, file: str, swept: list[str], scope: Scope) -> None:
        self._pack_is_ours = scope.owns(os.path.realpath(file))
        self._named = cache(lambda mentions: _Named(mentions, swept, scope))  # every item asks about its section

    def checkouts(self, mentions: Mentions) -> list[str]:
        return self._named(mentions).checkouts

    def are_this_roots(self, levels: tuple[Mentions, ...], names_our_checkout: bool) -> bool:
        """Words belong to the root of the nearest repository's path around them, and with none, of their pack."""
        owners: set[str] = set()
        for named in map(self._named, levels):
            owners |= named.owners
            if named.has_repository_path:
                break
        if not owners:
            return self._pack_is_ours or names_our_checkout
        return "ours" in owners and "other" not in owners  # words about two roots go to the one that is kept apart


def real_path(written: str) -> str:
    return os.path.realpath(expanded(written.replace("\0", ""), paths.user_home()))
