"""What is unsaved in a checkout. Takes no lock, writes nothing, and runs no program that a config file names."""

import os

from threadline.git import filters, run
from threadline.git.layout import DEFAULT_NAMES, layout, uses_jj
from threadline.system import files, paths

_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


class Status:
    def __init__(self) -> None:
        self.commit: str | None = None  # None before the first
        self.branch: str | None = None  # None on a detached HEAD
        self.upstream: str | None = None  # as `origin/main`, even when that branch is gone
        self.ahead = 0
        self.behind = 0
        self.changed: list[str] = []  # from the top of the checkout; a repository inside it ends in "/"
        self.untracked: list[str] = []  # the part of `changed` that git does not know


def status(worktree: str) -> Status | None:
    """The state of the checkout whose top folder is `worktree`, or None when git cannot read one there."""
    checkout = layout(worktree)
    if checkout is None:
        return None
    real = os.path.realpath(worktree)
    names = filters.configured(checkout)
    # A repository of dotfiles would list the whole home, so there its own setting decides.
    untracked = [] if paths.contains(real, os.path.realpath(paths.user_home())) else ["--untracked-files=all"]
    # git would enter submodules with their own filters on, so they are asked one by one below.
    options = ["--porcelain=v2", "--branch", "-z", "--no-renames", "--ignore-submodules=dirty", *untracked]
    # Without the ceiling, a damaged checkout inside another would get the outer one's answer.
    env = filters.ENVIRONMENT | {"GIT_CEILING_DIRECTORIES": os.path.dirname(real)}
    finished = run.run(worktree, *filters.switched_off(names), "status", *options, env=env)
    if finished.returncode != 0:
        return None
    found, edited = _parse(os.fsdecode(finished.stdout))
    if same := filters.falsely_changed(checkout, names, edited):
        found.changed = [path for path in found.changed if path not in same]
    if found.branch in (None, *DEFAULT_NAMES) and uses_jj(real):
        from threadline.git import jj

        found.branch = jj.bookmark(checkout) or found.branch
        found.commit, found.changed = jj.beyond_bookmark(checkout, found.commit, found.changed)
    found.changed += [path for path in submodules(real) if path not in found.changed and _is_dirty(real, path)]
    return found


def unpushed(worktree: str, rev: str = "HEAD") -> int:
    """How many of rev's commits are on no remote. In a repository with no remote: on no default branch."""
    checkout = layout(worktree)
    config = files.read_text(os.path.join(checkout.common, "config")) if checkout else ""
    has_remote = '[remote "' in config or ((not checkout or "[include" in config) and run.ask(worktree, "remote"))
    saved = ["--remotes"] if has_remote else [f"refs/heads/{name}" for name in DEFAULT_NAMES]
    if rev.startswith("-"):
        return 0
    if checkout and has_remote and "\tbare = true" in config:
        from threadline.git import received

        saved += sorted(received.by_a_bare_clone(checkout.common)) if received.tracks_nothing(config) else []
    return int(run.ask(worktree, "rev-list", "--count", "--ignore-missing", rev, "--not", *saved, "--") or 0)


def submodules(worktree: str) -> list[str]:
    """The paths of the submodules that are checked out, but for those that `.gitmodules` says to ignore."""
    if not os.path.isfile(os.path.join(worktree, ".gitmodules")):
        return []
    listing = run.ask(worktree, "config", "-z", "--file", ".gitmodules", "--list") or ""
    settings = dict(entry.partition("\n")[::2] for entry in listing.split("\0"))
    return [
        path
        for key, path in settings.items()
        if key.endswith(".path")
        and settings.get(key.removesuffix("path") + "ignore") not in ("dirty", "all")
        and os.path.realpath(folder := os.path.join(worktree, path)) == folder  # no link or ".." leads back up
        and folder.startswith(worktree + "/")
        and os.path.exists(os.path.join(folder, ".git"))
    ]


def _is_dirty(worktree: str, submodule: str) -> bool:
    inner = status(os.path.join(worktree, submodule))
    return inner is None or bool(inner.changed)


def _parse(output: str) -> tuple[Status, dict[str, str]]:
    """The status, and the indexed blob of each file whose only change is unstaged content."""
    found, edited = Status(), {}
    for entry in output.split("\0"):
        if entry.startswith("# "):
            _read_header(found, *entry[2:].partition(" ")[::2])
        elif entry[:1] in _FIELDS_BEFORE_PATH:
            *fields, path = entry.split(" ", _FIELDS_BEFORE_PATH[entry[0]])
            found.changed.append(path)
            if fields == ["?"]:
                found.untracked.append(path)
            elif fields[:3] == ["1", ".M", "N..."] and fields[4] == fields[5]:
                edited[path] = fields[7]
    found.changed = list(dict.fromkeys(found.changed))  # `git rm --cached` lists a path twice
    return found, edited


def _read_header(found: Status, name: str, value: str) -> None:
    if name == "branch.oid" and value != "(initial)":
        found.commit = value
    elif name == "branch.head" and value != "(detached)":
        found.branch = value
    elif name == "branch.upstream":
        found.upstream = value
    elif name == "branch.ab":
        found.ahead, found.behind = (abs(int(count)) for count in value.split())
