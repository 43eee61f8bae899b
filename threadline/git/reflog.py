"""A branch's life as its reflog tells it: when it was made, what it was called, and whether it got commits."""

import os

from threadline.system import files

_RENAMED = "Branch: renamed refs/heads/"
_COMMITTING = ("commit", "cherry-pick", "revert", "am")


def left_at(git_folder: str, branch: str, since: float) -> tuple[str, bool] | None:
    """Where a branch stood when a worktree last switched away from it, and whether it had got commits there.

    HEAD's reflog outlasts a deleted branch's own.
    """
    found, committed = None, False
    for line in files.read_text(f"{git_folder}/logs/HEAD", 8 << 20).split("\n"):
        facts, _, message = line.partition("\t")
        if message.startswith("checkout: moving from ") and len(fields := facts.split()) >= 4:
            if message.split()[3:4] == [branch] and fields[-2].isdigit() and int(fields[-2]) >= int(since):
                found = (fields[0], committed or bool(found and found[1]))
            committed = False
        committed |= message.startswith(_COMMITTING)
    return found


class Reflog:
    def __init__(self, git_folder: str, branch: str | None) -> None:
        self.branch = branch
        self.born = 0.0  # when the name last began to mean this branch; 0 when that is unknown
        self.from_remote = False
        self.has_commits = False
        self.former_names: list[str] = []
        self.steps = 0
        self.last = ("", 0.0, "")  # its latest move: from which commit, when, and git's words for it
        path = f"{git_folder}/logs/refs/heads/{branch}"
        for line in files.read_text(path).split("\n") if git_folder and branch else ():
            facts, _, message = line.partition("\t")
            if len(fields := facts.split()) >= 4 and fields[-2].isdigit():
                self._take(fields[0], float(fields[-2]), message, str(branch))
        if self.steps == 1 and self.born:
            self._sharpen(path)

    def _take(self, old: str, at: float, message: str, branch: str) -> None:
        self.steps += 1
        self.last = (old, at, message)
        if message.startswith(_RENAMED):
            self.former_names.append(message.removeprefix(_RENAMED).partition(" to refs/heads/")[0])
        elif not old.strip("0") or (message.startswith("branch: Reset to") and old):
            self.born, self.has_commits, self.former_names, self.steps = at, False, [], 1
            source = message.rpartition(" ")[2]
            self.from_remote = message.startswith("clone:") or source.endswith(f"/{branch}")
        self.has_commits |= message.startswith(_COMMITTING)

    def _sharpen(self, path: str) -> None:
        """A reflog counts in seconds. While the birth is its last line, the file's own time is exact."""
        try:
            modified = os.stat(path).st_mtime
        except OSError:
            return
        if 0 <= modified - self.born < 2:
            self.born = modified
