"""Where a checkout keeps its git files, found without starting git."""

import os

from threadline.system import files


class Layout:
    """`private` holds one worktree's HEAD and index; `common` the refs and config that all its siblings share."""

    def __init__(self, worktree: str, private: str, common: str) -> None:
        self.worktree = worktree
        self.private = private
        self.common = common


def uses_jj(worktree: str) -> bool:
    return os.path.isdir(f"{worktree}/.jj")


def layout(worktree: str) -> Layout | None:
    """None unless `worktree` is the top folder of a checkout."""
    private = os.path.join(worktree, ".git")
    if os.path.isdir(private):
        return Layout(worktree, private, private)
    pointer = files.read_text(private)
    if not pointer.startswith("gitdir: ") or "\0" in pointer:
        return None
    private = os.path.realpath(os.path.join(worktree, pointer.removeprefix("gitdir: ").rstrip("\r\n")))
    shared = files.read_text(os.path.join(private, "commondir")).rstrip("\r\n")
    return Layout(worktree, private, os.path.normpath(os.path.join(private, shared)))


DEFAULT_NAMES = ("main", "master", "trunk", "develop")
