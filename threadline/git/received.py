"""Commits that came from a remote though no remote-tracking ref holds them, as far as the reflogs show."""

import os
from collections.abc import Iterable

from threadline.git import branches, run
from threadline.system import files

_LONGEST_LOG = 8 << 20


def tracks_nothing(config: str) -> bool:
    """`git clone --bare` copies the remote's branches as its own, and keeps no other record of them."""
    return "\tbare = true" in config and "refs/remotes/" not in config and "[include" not in config


def by_a_bare_clone(common: str) -> set[str]:
    """What the clone brought, and what was pulled since. Work in a worktree leaves a reflog; cloning does not."""
    if "logallrefupdates = false" in files.read_text(f"{common}/config").lower():
        return set()
    logs = f"{common}/logs/refs/heads"
    brought, made = set(), set()
    for line in files.read_text(f"{common}/packed-refs", -1).split("\n"):
        commit, is_branch, name = line.partition(" refs/heads/")
        if is_branch and not os.path.lexists(f"{logs}/{name}"):
            brought.add(commit)
    for folder, _, names in os.walk(logs):
        for moves in (_moves(f"{folder}/{name}") for name in names):
            brought.update(before for before, _, _ in moves[:1] if before.strip("0"))
            for _, after, words in moves:
                is_forward = words.lower().endswith("fast-forward")
                if is_forward and words.startswith(("pull", "fetch")):
                    brought.add(after)
                elif not (is_forward or words.lower().startswith(("branch:", "reset:"))):
                    made.add(after)
    return set(filter(branches.is_hash, brought - made))


def for_review(common: str, names: Iterable[str]) -> set[str]:
    """The heads of PRs that were fetched into these branches, as `gh pr checkout` does. The forge keeps those."""
    return {
        after
        for branch in names
        for _, after, words in _moves(f"{common}/logs/refs/heads/{branch}")
        if words.startswith("fetch") and any(map(_is_a_prs_head, words.split()))
    }


def still_here(worktree: str, commits: set[str]) -> list[str]:
    """A reflog may name a commit that has been pruned."""
    if not (asked := "\n".join(filter(branches.is_hash, commits))):
        return []
    listing = run.require(worktree, "cat-file", "--batch-check", stdin=asked.encode())
    return [row[0] for row in map(str.split, listing.split("\n")) if row[1:2] == ["commit"]]


def _is_a_prs_head(refspec: str) -> bool:
    source = refspec.partition(":")[0].removeprefix("+").removeprefix("refs/").split("/")
    return source[0] in ("pull", "merge-requests") and source[2:] == ["head"]


def _moves(log: str) -> list[tuple[str, str, str]]:
    """From which commit, to which, and git's words for it."""
    entries = (line.partition("\t") for line in files.read_text(log, _LONGEST_LOG).split("\n"))
    return [(ids[0], ids[1], words) for facts, _, words in entries if len(ids := facts.split()) >= 4]
