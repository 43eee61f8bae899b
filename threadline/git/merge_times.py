"""When work reached a default branch, as far as its commits and the reflogs tell."""

from threadline.git import run

_MOST_MOVES = 200
_HEARD_OF_IT = ("fetch", "pull", "clone")  # these say when this clone learnt of a merge, not when it happened


def of_commits(worktree: str, commits: list[str]) -> int | None:
    """When the last of these commits was made. A squash or a rebase makes them as it merges."""
    listing = run.ask(worktree, "rev-list", "--no-walk", "--timestamp", *commits, "--") or ""
    return max((int(line.split()[0]) for line in listing.splitlines()), default=None)


def of_ancestor(worktree: str, commit: str, defaults: list[str]) -> int | None:
    """When a commit that is in a default branch got there, by a merge commit or a fast-forward."""
    merges = [at for ref in defaults if (at := _merge_commit_time(worktree, commit, ref))]
    return min(merges, default=None) or _fast_forward_time(worktree, commit, defaults) or of_commits(worktree, [commit])


def _merge_commit_time(worktree: str, commit: str, ref: str) -> int | None:
    """The time of the merge that brought `commit` into ref's line of first parents. None if there was none."""
    walk = ("rev-list", "--ancestry-path", "--topo-order", "--timestamp", "--parents", f"{commit}..{ref}", "--")
    rows = [line.split() for line in (run.ask(worktree, *walk) or "").splitlines()]
    descendants = {row[1]: (int(row[0]), row[2]) for row in rows}
    merged_at, parent = None, next(iter(descendants), commit)
    while parent in descendants:
        merged_at, parent = descendants[parent]
    return None if parent.startswith(commit) else merged_at


def _fast_forward_time(worktree: str, commit: str, defaults: list[str]) -> int | None:
    """When a default branch was moved to `commit` from this clone."""
    walk = ("log", "--walk-reflogs", f"--max-count={_MOST_MOVES}", "--date=unix", "--format=%H %gd %gs")
    moments = []
    for line in (run.ask(worktree, *walk, *defaults, "--") or "").splitlines():
        moved_to, name, message = [*line.split(" ", 2), "", ""][:3]
        if moved_to.startswith(commit) and not message.startswith(_HEARD_OF_IT):
            moments.append(int(name.rpartition("{")[2].rstrip("}")))
    return min(moments, default=None)
