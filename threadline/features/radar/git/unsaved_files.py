"""The work that lives in one checkout alone: its files, a paused operation, and commits on a detached HEAD."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass

from threadline.features.radar import findings
from threadline.features.radar.noise import is_noise_file, is_vendored_clone
from threadline.features.radar.report import Finding
from threadline.git import run
from threadline.git.layout import Layout
from threadline.git.merged import merged
from threadline.git.place import Place
from threadline.git.status import status
from threadline.system import clock
from threadline.text import times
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
    if state.commit and not work.branch:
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


def _last_touched(paths: list[str]) -> str | None:
    """The latest time that is not in the future. A deleted file is dated by the folder that it left."""
    latest, limit = 0.0, times.seconds(clock.now()) + times.CLOCK_SLACK
    for path in paths:
        while True:
            try:
                modified = os.lstat(path).st_mtime
                break
            except OSError:
                path = os.path.dirname(path)
        if modified <= limit:
            latest = max(latest, modified)
    return times.stamp(latest) if latest else None
