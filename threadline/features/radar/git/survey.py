"""Surveys many repositories at once. One that fails or is slow is skipped, and never passes for clean."""

import os
import re
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial

from threadline.features.radar.findings import Finding
from threadline.features.radar.git import discover
from threadline.features.radar.git.refs import Refs
from threadline.features.radar.git.unsaved import CheckoutWork, unsaved_in_checkout, unsaved_in_repository
from threadline.git import filters, run
from threadline.git.layout import Layout, layout
from threadline.git.merged import merged
from threadline.git.place import locate
from threadline.git.reflog import Reflog
from threadline.system import files
from threadline.text.errors import ThreadlineError

SECONDS_EACH = 15.0
_WORKERS = 6  # enough that a few which hang do not hold up the rest; many more would fight for the interpreter


@dataclass
class Repository:
    common: str
    refs: Refs | None = None  # None when it could not be read
    checkouts: dict[str, str | None] = field(default_factory=dict)  # each one's branch; the main one first
    findings: list[Finding] = field(default_factory=list)

    def is_clone_of(self, repo: str) -> bool:
        """`repo` is a repository's name as a bind holds it. git is asked only when this could be the one."""
        if not self.refs or not self.checkouts:
            return False
        urls = [self.refs.settings[f"remote.{name}.url"] for name in self.refs.remotes]
        last_part = repo.rpartition("/")[2].lower()
        could_be = any(last_part in url.lower() for url in urls) if urls else repo.startswith("commit:")
        return could_be and repo in self._names

    @cached_property
    def _names(self) -> list[str]:
        return locate(next(iter(self.checkouts))).repos

    def has_feature_branch(self, name: str) -> bool:
        return self.refs is not None and name in self.refs.branches and not self.refs.is_default(name)

    def may_have_had(self, name: str) -> bool:
        """Whether a word is a feature branch, or is shaped like one that was deleted or is only on a remote."""
        return self.has_feature_branch(name) or (
            self.refs is not None and "/" in name and not self.refs.is_default(name)
        )


@dataclass
class Survey:
    repositories: dict[str, Repository] = field(default_factory=dict)  # by their common folder
    skipped: dict[str, str] = field(default_factory=dict)  # each path's reason

    @cached_property
    def by_checkout(self) -> dict[str, Repository]:
        return {path: each for each in self.repositories.values() for path in each.checkouts}


def survey(worktrees: Iterable[str], wanted: Callable[[Layout], bool], left_out: Callable[[str], bool]) -> Survey:
    """Survey these checkouts, their siblings and the repositories inside them. `left_out` is asked of changed files."""
    result, seen = Survey(), set[str]()
    with suppress(run.GitUnavailable):  # each repository is then skipped, with that reason
        filters.find_config_files()
    while worktrees:
        family = (each for path in worktrees for each in _with_siblings(path, seen, result.skipped))
        checkouts, are_first, repositories = [], [], []
        for checkout in filter(wanted, family):
            common = os.path.realpath(checkout.common)
            checkouts.append(checkout)
            are_first.append(common not in result.repositories)
            repositories.append(result.repositories.setdefault(common, Repository(common)))
        with ThreadPoolExecutor(_WORKERS) as pool:
            outcomes = list(pool.map(partial(_examine, left_out=left_out), checkouts, are_first))
        nested: list[str] = []
        for checkout, repository, outcome in zip(checkouts, repositories, outcomes, strict=True):
            if isinstance(outcome, str):
                result.skipped[checkout.worktree] = outcome
                continue
            work, refs = outcome
            repository.refs = repository.refs or refs
            repository.checkouts[checkout.worktree] = work.branch
            repository.findings += work.findings
            nested += work.nested
        worktrees = nested
    for repository in result.repositories.values():
        _place_at_their_checkouts(repository)
    return result


def _with_siblings(path: str, seen: set[str], skipped: dict[str, str]) -> list[Layout]:
    if path in seen:
        return []
    family = [path]
    if checkout := layout(path):
        main = discover.main_checkout(checkout)
        if "\tbare = true" in files.read_text(f"{checkout.common}/config", -1):
            # A folder whose `.git` is a bare clone only holds the worktrees.
            seen.update([main, *([path] if checkout.private == checkout.common else [])])
        try:
            family = [*([main] if layout(main) else []), *discover.linked_worktrees(checkout.common), path]
        except OSError as error:
            skipped[os.path.join(checkout.common, "worktrees")] = error.strerror or "cannot be read"
    fresh = [each for each in dict.fromkeys(family) if each not in seen]
    seen.update(fresh)
    # One with no layout is given a guess, so that it fails like any other unreadable checkout.
    return [layout(each) or Layout(each, each + "/.git", each + "/.git") for each in fresh]


def _examine(
    checkout: Layout, whole_repository: bool, left_out: Callable[[str], bool]
) -> tuple[CheckoutWork, Refs | None] | str:
    """What is unsaved, or the reason why that is not known."""
    began = time.monotonic()
    run.allow(SECONDS_EACH)
    try:
        work = unsaved_in_checkout(checkout, left_out)
        refs = Refs(checkout) if whole_repository else None
        if refs:
            work.findings += unsaved_in_repository(checkout, work.branch, refs)
        return work, refs
    except ThreadlineError as error:
        is_late = time.monotonic() - began >= SECONDS_EACH
        return f"no answer in {SECONDS_EACH:g} seconds" if is_late else error.cause
    except (OSError, ValueError) as error:
        return str(error)


def _place_at_their_checkouts(repository: Repository) -> None:
    checked_out = {branch: path for path, branch in reversed(repository.checkouts.items())}
    for finding in repository.findings:
        if finding.kind in ("unpushed", "never_pushed"):
            finding.path = checked_out.get(finding.branch, finding.path)


def finished(repository: Repository, branch: str, last_commit: str | None = None) -> str | None:
    """How a feature branch's own commits reached a default branch, provided that nothing on it is unsaved.

    Being an ancestor of main is not enough: so is a branch that was only just made.
    `last_commit` is one that is known to have been made on it, for when the branch is gone.
    """
    refs = repository.refs
    if not refs or not repository.checkouts or refs.is_default(branch):
        return None
    if any(finding.branch == branch and finding.kind != "no_remote" for finding in repository.findings):
        return None
    path = next(iter(repository.checkouts))
    tip = refs.branches.get(branch) or refs.remote_branches.get("/".join(refs.pushed_to(branch) or ()))
    tip = tip or last_commit
    try:
        how = merged(path, tip, refs.defaults) if tip else None
        if how in ("rebased", "squashed") or (how and (last_commit or Reflog(repository.common, branch).has_commits)):
            return how
        return "merged" if (how or not tip) and _has_merge_commit(path, branch, refs.defaults) else None
    except ThreadlineError:
        return None


def _has_merge_commit(path: str, branch: str, defaults: list[str]) -> bool:
    """By the subject that git or GitHub gives one, which outlasts the branch."""
    if not defaults:
        return False
    subjects = run.ask(path, "log", "--merges", "--max-count=2000", "--format=%s", *defaults, "--") or ""
    name = re.escape(branch)
    return bool(re.search(rf"^Merge (?:branch '{name}'|pull request #\d+ from [^/\s]+/{name}$)", subjects, re.M))
