"""Unsaved work: a checkout's files, paused operation and detached HEAD; a repository's stashes and unpushed commits."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass

from threadline.features.radar import findings
from threadline.features.radar.findings import Finding
from threadline.features.radar.git.refs import Refs
from threadline.features.radar.noise import is_noise_file, is_vendored_clone
from threadline.git import received, run
from threadline.git.layout import Layout, uses_jj
from threadline.git.merged import merged
from threadline.git.place import Place
from threadline.git.status import status
from threadline.system import clock, files, paths
from threadline.text import strings, times
from threadline.text.errors import ThreadlineError

_PAUSED = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_MOST_FILES_DATED = 2000
_MOST_COUNTED = 10_000
_SECONDS_KEPT_BACK = 5  # of a repository's time: comparing patches stops early, and the rest stays at risk
_REFLOG_ENTRY = re.compile(r"> (\d+) [+-]\d{4}\t(.*)")
_STASHED_ON = re.compile(r"(?:WIP on|On) ([^\s:]+): ")


@dataclass
class CheckoutWork:
    branch: str | None  # also the one that a paused rebase will return to
    findings: list[Finding]
    nested: list[str]  # the repositories inside it, which are not its own work


def unsaved_in_checkout(checkout: Layout, left_out: Callable[[str], bool]) -> CheckoutWork:
    """Raises ThreadlineError when git cannot read the checkout."""
    path = checkout.worktree
    state = status(path)
    if state is None:
        run.require(path, "rev-parse", "--git-dir")  # for git's own words, when it has any
        raise ThreadlineError("git cannot read this checkout")
    operation, began = _paused(checkout)
    work = CheckoutWork(state.branch or Place(path, checkout).branch, [], [])
    untracked, changed = set(state.untracked), []
    for name in state.changed:
        is_repository = os.path.lexists(f"{path}/{name}/.git")
        if is_noise_file(name, name not in untracked and not is_repository) or left_out(f"{path}/{name}".rstrip("/")):
            continue
        if is_repository and is_vendored_clone(name):
            continue
        if name.endswith("/") and is_repository:
            work.nested.append(f"{path}/{name[:-1]}")
        else:
            changed.append(name)
    touched = _last_touched([f"{path}/{name}" for name in changed[:_MOST_FILES_DATED]] + began)
    if operation:
        work.findings.append(findings.paused(path, work.branch, operation, touched))
    if changed:
        work.findings.append(findings.uncommitted(path, work.branch, changed, touched))
    if state.commit and (not work.branch or uses_jj(path)):  # a bookmark does not move by itself
        work.findings += _detached(path, state.commit)
    return work


def _paused(checkout: Layout) -> tuple[str | None, list[str]]:
    for name, operation in _PAUSED.items():
        if os.path.exists(marker := os.path.join(checkout.private, name)):
            return operation, [marker]
    return None, []


def _detached(path: str, tip: str) -> list[Finding]:
    dates = run.require(path, "rev-list", "--timestamp", tip, "--not", "--branches", "--remotes", "--tags", "--")
    if not dates or merged(path, tip):
        return []
    return [findings.detached(path, tip, dates.count("\n") + 1, times.read_logged(int(dates.split()[0])))]


def _last_touched(changed: list[str]) -> str | None:
    """The latest time that is not in the future. A deleted file is dated by the folder that it left."""
    latest, limit = 0.0, times.seconds(clock.now()) + times.CLOCK_SLACK
    for path in changed:
        while True:
            try:
                modified = os.lstat(path).st_mtime
                break
            except OSError:
                path = os.path.dirname(path)
        if modified <= limit:
            latest = max(latest, modified)
    return times.stamp(latest) if latest else None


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
    is_behind = theirs in reached or run.run(path, "merge-base", "--is-ancestor", theirs, tip).returncode == 0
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
