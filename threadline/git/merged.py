"""Whether a commit's work is in a default branch. `git cherry` misses squashes, and `merge-tree` writes objects."""

from typing import NamedTuple

from threadline.events.schema import HowMerged
from threadline.git import merge_times, run
from threadline.git.layout import DEFAULT_NAMES
from threadline.git.patches import Patch, patches

_MOST_OWN_COMMITS = 250  # a longer branch is only compared as a whole
_MOST_PATHS = 500
_OLDEST, _NEWEST = 400, 100  # of the default branches' commits to the same files since the fork


class Merge(NamedTuple):
    how: HowMerged
    time: int | None  # None when git does not tell


class _Landing(NamedTuple):
    how: HowMerged
    commits: list[str]  # those that hold the work in the default branch, unless it is there as it was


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
    landing = _landing(worktree, rev, default_refs(worktree) if defaults is None else defaults)
    return landing.how if landing else None


def dated_merge(worktree: str, commit: str) -> Merge | None:
    """As `merged`, with when it happened."""
    defaults = default_refs(worktree)
    landing = _landing(worktree, commit, defaults)
    if landing is None:
        return None
    if landing.commits:
        return Merge(landing.how, merge_times.of_commits(worktree, landing.commits))
    return Merge(landing.how, merge_times.of_ancestor(worktree, commit, defaults))


def _landing(worktree: str, rev: str, defaults: list[str]) -> _Landing | None:
    if not defaults or rev.startswith("-"):
        return None
    limit = f"--max-count={_MOST_OWN_COMMITS + 1}"
    listing = run.ask(worktree, "rev-list", "--topo-order", "--parents", limit, rev, "--not", *defaults, "--")
    if not listing:
        return None if listing is None else _Landing("merged", [])
    parents = {commit: rest for commit, *rest in map(str.split, listing.split("\n"))}
    tip, complete = next(iter(parents)), len(parents) <= _MOST_OWN_COMMITS
    forks = {parent for of_one in parents.values() for parent in of_one} - set(parents)
    base = forks.pop() if complete and len(forks) == 1 else run.ask(worktree, "merge-base", tip, *defaults)
    ours = base and patches(worktree, [*(parents if complete else ()), f"{tip} {base}"], [])
    if not ours:
        return None
    *steps, whole = ours
    if not whole.ids:  # it adds nothing: either it took its own squash back in, or it undid its work
        has_a_merge = any(len(of_one) > 1 for of_one in parents.values())
        return _Landing("squashed", [tip]) if has_a_merge else None
    theirs = _landed_since(worktree, tip, defaults, sorted({path for patch in ours for path in patch.results}))
    if copies := _copies_of([step for step in steps if step.ids], theirs):
        return _Landing("rebased", copies)
    if squashes := _copies_of([whole], theirs) or _with_same_results(whole, theirs):
        return _Landing("squashed", squashes)
    return None


def _landed_since(worktree: str, tip: str, defaults: list[str], paths: list[str]) -> dict[str, Patch]:
    """The default branches' commits to these paths since the fork, oldest first."""
    paths = paths if len(paths) <= _MOST_PATHS else []
    walk = ("--literal-pathspecs", "rev-list", "--no-merges", "--full-history", *defaults, "--not", tip, "--", *paths)
    commits = (run.ask(worktree, *walk) or "").split()
    del commits[_NEWEST:-_OLDEST]
    if not commits:
        return {}
    commits.reverse()
    return dict(zip(commits, patches(worktree, commits, paths) or [], strict=False))


def _copies_of(wanted: list[Patch], landed: dict[str, Patch]) -> list[str]:
    """A commit for each patch, or none at all. A change made, undone and made again is not shown by one copy."""
    left = dict(landed)
    copies = []
    for patch in wanted:
        copy = next((commit for commit, other in left.items() if patch.ids <= other.ids), None)
        if copy is None:
            return []
        copies.append(copy)
        del left[copy]
    return copies


def _with_same_results(whole: Patch, landed: dict[str, Patch]) -> list[str]:
    """The commits that gave each file its final content, if all have it: it was squashed in several goes."""
    first_with: dict[tuple[str, bytes], str] = {}
    for commit, patch in landed.items():
        for result in patch.results.items():
            first_with.setdefault(result, commit)
    if not first_with.keys() >= whole.results.items():
        return []
    return sorted({first_with[result] for result in whole.results.items()})
