"""Whether a commit's work is in a default branch. `git cherry` misses squashes, and `merge-tree` writes objects."""

from __future__ import annotations

from threadline.events.schema import HowMerged
from threadline.git import run
from threadline.git.layout import DEFAULT_NAMES
from threadline.git.patches import Patch, patches

_MOST_OWN_COMMITS = 250  # a longer branch is only compared as a whole
_MOST_PATHS = 500
_OLDEST, _NEWEST = 400, 100  # of the default branches' commits to the same files since the fork


def default_refs(worktree: str) -> list[str]:
    """The full names of the default branches that exist, remote ones first."""
    remote = [f"refs/remotes/*/{name}" for name in ("HEAD", *DEFAULT_NAMES)]
    listing = run.ask(worktree, "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", *remote) or ""
    targets = dict(line.partition(" ")[::2] for line in listing.split("\n") if line)
    return defaults_among(list(targets), [target for name, target in targets.items() if name.endswith("/HEAD")])


def defaults_among(refs: list[str], remote_heads: list[str]) -> list[str]:
    """The default branches, given the refs that exist and those that the remotes' HEADs point to."""
    heads = [head for head in remote_heads if head.startswith("refs/remotes/")]
    names = [*(head.split("/", 3)[-1] for head in heads), *DEFAULT_NAMES]
    remote = [ref for ref in refs if ref.startswith("refs/remotes/") and ref.split("/", 3)[-1] in DEFAULT_NAMES]
    local = [ref for name in names if (ref := f"refs/heads/{name}") in refs]
    return list(dict.fromkeys([*heads, *remote, *local]))


def merged(worktree: str, rev: str, defaults: list[str] | None = None) -> HowMerged | None:
    """How rev's work reached a default branch: "merged", "rebased" or "squashed". None when that is not shown."""
    defaults = default_refs(worktree) if defaults is None else defaults
    if not defaults or rev.startswith("-"):
        return None
    limit = f"--max-count={_MOST_OWN_COMMITS + 1}"
    listing = run.ask(worktree, "rev-list", "--topo-order", "--parents", limit, rev, "--not", *defaults, "--")
    if not listing:
        return None if listing is None else "merged"
    parents = {commit: rest for commit, *rest in map(str.split, listing.split("\n"))}
    tip, complete = next(iter(parents)), len(parents) <= _MOST_OWN_COMMITS
    forks = {parent for each in parents.values() for parent in each} - set(parents)
    base = forks.pop() if complete and len(forks) == 1 else run.ask(worktree, "merge-base", tip, *defaults)
    ours = base and patches(worktree, [*(parents if complete else ()), f"{tip} {base}"], [])
    if not ours:
        return None
    *steps, whole = ours
    if not whole.ids:  # it adds nothing: either it took its own squash back in, or it undid its work
        return "squashed" if any(len(each) > 1 for each in parents.values()) else None
    theirs = _landed_since(worktree, tip, defaults, sorted({path for patch in ours for path in patch.results}))
    if steps and _each_is_among([step for step in steps if step.ids], theirs):
        return "rebased"
    # Squashed in several goes, or with a file's history between: then each file's final content is there.
    results = {result for patch in theirs for result in patch.results.items()}
    return "squashed" if _each_is_among([whole], theirs) or results >= set(whole.results.items()) else None


def _landed_since(worktree: str, tip: str, defaults: list[str], paths: list[str]) -> list[Patch]:
    paths = paths if len(paths) <= _MOST_PATHS else []
    walk = ("--literal-pathspecs", "rev-list", "--no-merges", "--full-history", *defaults, "--not", tip, "--", *paths)
    commits = (run.ask(worktree, *walk) or "").split()
    del commits[_NEWEST:-_OLDEST]
    return (patches(worktree, commits, paths) or []) if commits else []


def _each_is_among(wanted: list[Patch], landed: list[Patch]) -> bool:
    """Each needs a commit of its own: a change made, undone and made again is not shown by one copy."""
    left = list(landed)
    for patch in wanted:
        match = next((other for other in left if patch.ids <= other.ids), None)
        if match is None:
            return False
        left.remove(match)
    return bool(wanted)
