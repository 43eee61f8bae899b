"""The work that all of a repository's checkouts share: commits on no remote, and stashes."""

from __future__ import annotations

import os
import re

from threadline.features.radar import findings
from threadline.features.radar.git.refs import Refs
from threadline.features.radar.report import Finding
from threadline.git import received, run
from threadline.git.layout import Layout
from threadline.git.merged import merged
from threadline.system import files, paths
from threadline.text import strings, times

_MOST_COUNTED = 10_000
_SECONDS_KEPT_BACK = 5  # of a repository's time: comparing patches stops early, and the rest stays at risk
_REFLOG_ENTRY = re.compile(r"> (\d+) [+-]\d{4}\t(.*)")
_STASHED_ON = re.compile(r"(?:WIP on|On) ([^\s:]+): ")


def unsaved_in_repository(checkout: Layout, branch: str | None, refs: Refs) -> list[Finding]:
    """Every finding is placed at the checkout, whose branch is `branch`. Raises when git cannot answer."""
    path = checkout.worktree
    found = _stashes(checkout) if "refs/stash" in refs.commits else []
    if refs.branches:
        found += _unpushed(checkout, refs) if refs.remotes else [_no_remote(path, branch)]
    return found


class _Unpushed:
    """The commits behind these tips that no remote has. A remote also has those that it `sent`."""

    def __init__(self, path: str, tips: set[str], sent: set[str]) -> None:
        walk = ("rev-list", "--timestamp", "--parents", "--stdin", "--not", "--remotes", "--")
        asked = "\n".join([*tips, *(f"^{commit}" for commit in received.still_here(path, sent))]).encode()
        rows = [line.split() for line in run.require(path, *walk, stdin=asked).splitlines()]
        self.parents = {row[1]: row[2:] for row in rows}
        self.dates = {row[1]: int(row[0]) for row in rows}

    def behind(self, tip: str) -> set[str]:
        """The tip's unpushed commits, and the pushed ones that they stand on."""
        seen, pending = {tip}, [tip]
        while pending:
            fresh = [parent for parent in self.parents.get(pending.pop(), ()) if parent not in seen]
            seen.update(fresh)
            pending += fresh
        return seen


def _unpushed(checkout: Layout, refs: Refs) -> list[Finding]:
    path, common = checkout.worktree, checkout.common
    tips = set(refs.branches.values()) - set(refs.remote_branches.values())
    if not tips:
        return []
    sent = received.for_review(common, (branch for branch, tip in refs.branches.items() if tip in tips))
    if received.tracks_nothing(files.read_text(f"{common}/config")):
        sent |= received.by_a_bare_clone(common)
    history = _Unpushed(path, tips, sent)
    found = []
    for branch, tip in refs.branches.items():
        if tip not in history.parents:
            continue
        reached = history.behind(tip)
        count, since = len(reached & history.parents.keys()), times.read_logged(history.dates[tip])
        if to := refs.pushed_to(branch):
            state = _state_of(path, refs.remote_branches.get("/".join(to)), tip, reached)
            finding = findings.unpushed(path, branch, count, to, state, since)
        else:
            finding = findings.never_pushed(path, branch, count, refs.push_remote(branch), since)
        remote, target = to or (refs.push_remote(branch), branch)
        if f"{remote}/{target}" not in refs.remote_branches and not refs.tracks(remote, target):
            finding.evidence = findings.untracked_branch(count, remote)
        # Work that is only in a local default branch is reported there, once.
        defaults = [ref for ref in refs.defaults if ref.startswith("refs/remotes/") or not refs.is_default(branch)]
        # Default branches that have not moved on cannot hold a copy of the work, unless it merged them in.
        may_be_merged = any(refs.commits[ref] == tip or refs.commits[ref] not in reached for ref in defaults)
        may_be_merged |= any(len(history.parents.get(commit, ())) > 1 for commit in reached)
        found.append((finding, tip, defaults if may_be_merged else []))
    return [finding for finding, tip, defaults in found if not _shown_merged(path, tip, defaults)]


def _state_of(path: str, theirs: str | None, tip: str, reached: set[str]) -> str:
    if theirs is None:
        return "gone"
    is_behind = theirs in reached or run.run(path, "merge-base", "--is-ancestor", theirs, tip).code == 0
    return "behind" if is_behind else "diverged"


def _shown_merged(path: str, tip: str, defaults: list[str]) -> bool:
    return run.time_left() > _SECONDS_KEPT_BACK and merged(path, tip, defaults) is not None


def _no_remote(path: str, branch: str | None) -> Finding:
    rows = run.require(path, "rev-list", "--timestamp", f"--max-count={_MOST_COUNTED}", "--branches", "--").split("\n")
    date, latest = rows[0].split()
    commits = strings.count(len(rows), "commit") + (" or more" if len(rows) == _MOST_COUNTED else "")
    stem = os.path.join(paths.user_home(), f"{os.path.basename(path)}-{latest[:8]}")
    while os.path.lexists(stem + ".bundle"):  # git would overwrite it
        stem += "-new"
    return findings.no_remote(path, branch, commits, stem + ".bundle", times.read_logged(int(date)))


def _stashes(checkout: Layout) -> list[Finding]:
    """One finding for each branch, as old as its oldest stash: a fresh one must not hide a forgotten one."""
    by_branch: dict[str | None, list[tuple[int, str, str]]] = {}
    for number, (date, subject) in enumerate(_stash_log(checkout)):
        named = _STASHED_ON.match(subject)
        by_branch.setdefault(named[1] if named else None, []).append((number, date, subject))
    found = []
    for branch, entries in by_branch.items():
        number, date, subject = entries[-1]
        found.append(
            findings.stashes(checkout.worktree, branch, len(entries), number, subject, times.read_logged(date))
        )
    return found


def _stash_log(checkout: Layout) -> list[tuple[str, str]]:
    """Each stash's time and subject, newest first. git is asked unless the reflog is a plain file."""
    lines = files.read_text(f"{checkout.common}/logs/refs/stash", -1).split("\n")[:-1]
    entries = [(found[1], found[2]) for line in reversed(lines) if (found := _REFLOG_ENTRY.search(line))]
    if entries and len(entries) == len(lines):
        return entries
    log = ("log", "--walk-reflogs", "--no-notes", "--format=%ct %gs", "refs/stash", "--")
    return [line.partition(" ")[::2] for line in run.require(checkout.worktree, *log).split("\n") if line]
