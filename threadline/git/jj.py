"""In a repository that is shared with jj, HEAD names no branch. The work's branch is its nearest bookmark."""

from __future__ import annotations

import os

from threadline.git import run
from threadline.git.layout import DEFAULT_NAMES, Layout
from threadline.system import files, process

# As of the last operation, so that jj neither takes a snapshot nor writes anything else.
_ASK = ("--ignore-working-copy", "--at-op=@", "--no-pager", "--color=never", "log", "--no-graph", "--limit=1")
_NEAREST = ("-r", "heads(::@ & bookmarks())", "-T", 'local_bookmarks.map(|each| each.name()).join("\\n")')
_known: dict[tuple[str, ...], str | None] = {}


def bookmark(checkout: Layout) -> str | None:
    """Asked once for each of jj's operations. Raises GitUnavailable."""
    worktree, head = checkout.worktree, files.read_text(f"{checkout.private}/HEAD")
    key = (worktree, head, *files.names_in(f"{worktree}/.jj/repo/op_heads/heads"))
    if key not in _known:
        names = _by_jj(worktree) or _by_git(worktree)
        # A bookmark that was just made at the default branch's commit is where the work is going.
        _known[key] = min(names, key=lambda name: (name in DEFAULT_NAMES, name), default=None)
    return _known[key]


def beyond_bookmark(checkout: Layout, head: str | None, changed: list[str]) -> tuple[str | None, list[str]]:
    """The tip and the unsaved files. What git calls uncommitted is saved where the bookmark is on the working copy."""
    worktree, name = checkout.worktree, bookmark(checkout)
    tip, *parents = (
        (name and run.ask(worktree, "log", "-1", "--format=%H %P", f"refs/heads/{name}", "--")) or "-"
    ).split()
    if head not in parents:
        return head, changed
    rows = (row.partition("\t") for row in (run.ask(worktree, "ls-tree", "-rz", tip) or "").split("\0") if row)
    saved = {path: facts.split()[2] for facts, _, path in rows}
    present = [path for path in changed if os.path.isfile(f"{worktree}/{path}") and "\n" not in path]
    hashed = run.run(worktree, "hash-object", "--no-filters", "--stdin-paths", stdin=os.fsencode("\n".join(present)))
    now = dict(zip(present, hashed.stdout.decode().split(), strict=False))
    return tip, [path for path in changed if now.get(path) != saved.get(path)]


def _by_jj(worktree: str) -> list[str]:
    try:
        answer = process.run(["jj", "-R", worktree, *_ASK, *_NEAREST], timeout=min(5, run.time_left()))
    except OSError:  # a hook's PATH may lack it
        return []
    return [name.strip('"') for name in os.fsdecode(answer.stdout).split()]


def _by_git(worktree: str) -> list[str]:
    """git's HEAD is the parent of jj's working copy, so a bookmark on that itself goes unseen."""
    listing = run.ask(worktree, "log", "-200", "--format=%D", "--decorate-refs=refs/heads/", "HEAD", "--") or ""
    return next((line.split(", ") for line in listing.split("\n") if line), [])
