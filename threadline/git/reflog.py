"""A branch's life as its reflog tells it: when it was made, what it was called, and whether it got commits."""

import os

from threadline.git import run
from threadline.system import files

_RENAMED = "Branch: renamed refs/heads/"
_COMMITTING = ("commit", "cherry-pick", "revert", "am")


def moves_of(git_folder: str, ref: str) -> list[tuple[str, float, str]]:
    """A ref's moves, oldest first: from which commit, when, and git's words for it."""
    if os.path.isdir(f"{git_folder}/reftable"):
        return _moves_by_git(git_folder, ref)
    lines = (line.partition("\t") for line in files.read_text(f"{git_folder}/logs/{ref}", 8 << 20).split("\n"))
    rows = ((facts.split(), message) for facts, _, message in lines)
    return [(row[0], float(row[-2]), message) for row, message in rows if len(row) >= 4 and row[-2].isdigit()]


def _moves_by_git(git_folder: str, ref: str) -> list[tuple[str, float, str]]:
    """A reftable is no text file. git shows where each move led, which is where the next began."""
    try:
        listing = run.ask(git_folder, "--git-dir=.", "log", "-g", "--date=unix", "--format=%H %gd %gs", ref, "--")
    except run.GitUnavailable:
        return []
    moves, old = [], ""
    for line in reversed((listing or "").splitlines()):
        new, name, message = [*line.split(" ", 2), ""][:3]
        is_birth = message.startswith(("branch: Created", "clone:", "commit (initial)"))
        moves.append(("0" if is_birth else old or new, float(name.rpartition("{")[2].rstrip("}")), message))
        old = new
    return moves


def left_at(git_folder: str, branch: str, since: float) -> tuple[str, bool] | None:
    """Where a branch stood when a worktree last switched away from it, and whether it had got commits there.

    HEAD's reflog outlasts a deleted branch's own.
    """
    found, committed = None, False
    for old, at, message in moves_of(git_folder, "HEAD"):
        if message.startswith("checkout: moving from "):
            if message.split()[3:4] == [branch] and at >= int(since):
                found = (old, committed or bool(found and found[1]))
            committed = False
        committed |= message.startswith(_COMMITTING)
    return found


class Reflog:
    def __init__(self, git_folder: str, branch: str | None) -> None:
        self.branch = branch
        self.born = 0.0  # when the name last began to mean this branch; 0 when that is unknown
        self.from_remote = False
        self.first_commit = 0.0  # when; 0 if it has had none
        self.former_names: list[str] = []
        self.steps = 0
        self.last = ("", 0.0, "")  # its latest move: from which commit, when, and git's words for it
        for move in moves_of(git_folder, f"refs/heads/{branch}") if git_folder and branch else ():
            self._take(*move, str(branch))
        if self.steps == 1 and self.born:
            self._sharpen(f"{git_folder}/logs/refs/heads/{branch}")

    @property
    def has_commits(self) -> bool:
        return bool(self.first_commit)

    def _take(self, old: str, at: float, message: str, branch: str) -> None:
        self.steps += 1
        self.last = (old, at, message)
        if message.startswith(_RENAMED):
            self.former_names.append(message.removeprefix(_RENAMED).partition(" to refs/heads/")[0])
        elif not old.strip("0") or (message.startswith("branch: Reset to") and old):
            self.born, self.first_commit, self.former_names, self.steps = at, 0.0, [], 1
            source = message.rpartition(" ")[2]
            self.from_remote = message.startswith("clone:") or source.endswith(f"/{branch}")
        if message.startswith(_COMMITTING):
            self.first_commit = self.first_commit or at

    def _sharpen(self, path: str) -> None:
        """A reflog counts in seconds. While the birth is its last line, the file's own time is exact."""
        try:
            modified = os.stat(path).st_mtime
        except OSError:
            return
        if 0 <= modified - self.born < 2:
            self.born = modified
