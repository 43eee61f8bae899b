"""Whether a branch's work is over. Being an ancestor of main is not enough: so is a branch that was only just made."""

from __future__ import annotations

import re

from threadline.features.radar.git.survey import Repository
from threadline.git import run
from threadline.git.merged import merged
from threadline.git.reflog import Reflog
from threadline.text.errors import ThreadlineError


def finished(repository: Repository, branch: str, last_commit: str | None = None) -> str | None:
    """How a feature branch's own commits reached a default branch, provided that nothing on it is unsaved.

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
