"""Finds the checkouts under a folder, and their linked worktrees, without starting git."""

import os
from collections.abc import Callable, Iterator

from threadline.features.radar.noise import is_noise_folder
from threadline.git.layout import Layout
from threadline.system import files, paths

# Walking whole work trees would cost more than asking git, whose status names the deeper ones that are not ignored.
_LEVELS_IN_A_CHECKOUT = 3


def checkouts_under(
    folder: str, levels: float, left_out: Callable[[str], bool], unreadable: dict[str, str]
) -> Iterator[str]:
    """The real paths of the checkouts at most `levels` below `folder`. Folders that fail go into `unreadable`."""
    home = os.path.realpath(paths.user_home())
    pending = [(folder, levels, False)]
    while pending:
        current, left, in_checkout = pending.pop()
        is_checkout = _has_git(current)
        if current != folder and current == home + "/Library" and not is_checkout:
            # Dropbox and iCloud are as deep there as a folder of the home would be.
            clouds = [f"{current}/{name}" for name in paths.CLOUD_FOLDERS]
            pending += [(cloud, left + 1, in_checkout) for cloud in clouds if os.path.isdir(cloud)]
            continue
        if current != folder and (
            is_noise_folder(current, in_checkout=in_checkout, is_checkout=is_checkout) or left_out(current)
        ):
            continue
        if is_checkout:
            yield current
            if current != home:
                left, in_checkout = (left if current == folder else min(left, _LEVELS_IN_A_CHECKOUT)), True
        if left <= 0:
            continue
        try:
            with os.scandir(current) as listing:
                entries = [entry for entry in listing if entry.name != ".git" and _is_folder(entry)]
        except OSError as error:
            if not in_checkout:
                unreadable[current] = error.strerror or "cannot be read"
            continue
        if {"objects", "refs"} <= {entry.name for entry in entries} and os.path.exists(current + "/HEAD"):
            yield from filter(_has_git, linked_worktrees(current))  # a bare repository
            continue
        for entry in entries:
            if not entry.is_symlink():
                pending.append((entry.path, left - 1, in_checkout))
            elif not in_checkout and _has_git(entry.path):  # other links could loop, or lead anywhere
                pending.append((os.path.realpath(entry.path), 0, False))


def enclosing_checkout(path: str) -> str | None:
    """The checkout that a real path lies in. A home kept in git does not own all that is under it."""
    home = os.path.realpath(paths.user_home())
    while path not in (home, "/"):
        if _has_git(path):
            return path
        path = os.path.dirname(path)
    return None


def main_checkout(checkout: Layout) -> str:
    """The checkout that owns the repository; for a bare one, the repository's folder."""
    if checkout.private == checkout.common:
        return checkout.worktree
    return checkout.common.removesuffix("/.git")


def linked_worktrees(common: str) -> list[str]:
    """The linked worktrees that exist, or are locked because their disk may be away."""
    found = []
    for name in sorted(files.names_in(os.path.join(common, "worktrees"))):
        private = os.path.join(common, "worktrees", name)
        pointer = files.read_text(os.path.join(private, "gitdir")).rstrip("\r\n")
        if pointer and "\0" not in pointer:
            worktree = os.path.realpath(os.path.dirname(os.path.join(private, pointer)))
            if _has_git(worktree) or os.path.exists(os.path.join(private, "locked")):
                found.append(worktree)
    return found


def _has_git(folder: str) -> bool:
    return os.path.lexists(folder + "/.git")


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that loops
        return False
