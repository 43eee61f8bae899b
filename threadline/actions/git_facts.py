"""What local git says about a thread's places."""

from __future__ import annotations

import os

from threadline.actions import binding
from threadline.git import branches, merged, run, status
from threadline.git.place import Place, locate
from threadline.git.reflog import Reflog
from threadline.model.states import is_default_bind
from threadline.model.text import valid_unicode
from threadline.model.thread import place_key
from threadline.system import ids

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from threadline.model.events import Event
    from threadline.model.thread import Thread

FACTS = ("commit", "dirty", "own_dirty", "unpushed", "ahead", "behind", "worked", "merged", "gone")


def of_checkout(thread: Thread, place: Place, new_files: Iterable[str] = (), committed: bool = False) -> Event | None:
    """The facts of a place that is checked out. Whether it is merged is not asked, only carried over."""
    found = status.status(place.folder)
    if found is None:
        return None
    worktree, branch = place.key
    before = thread.git.get(place_key(worktree, branch), {})
    facts: Event = {"worktree": worktree, "branch": branch or None, "commit": found.commit, "dirty": len(found.changed)}
    in_step = found.upstream and not found.ahead and place.kind == "default"
    facts["unpushed"] = status.unpushed(place.folder) if found.commit and not in_step else 0
    facts |= {"ahead": found.ahead or None, "behind": found.behind or None}
    if place.kind == "default":
        # Many threads share a default branch, and one's uncommitted files do not reopen another.
        if own := {*thread.files, *new_files}:
            facts["own_dirty"] = sum(path in own or f"{worktree}/{path}" in own for path in found.changed)
        facts["merged"] = "commits" if committed or before.get("merged") else None
    else:
        facts["worked"] = bool(before.get("worked") or place.reflog.has_commits or facts["unpushed"]) or None
        facts["merged"] = before.get("merged") if before.get("commit") == found.commit else None
    return facts


def differ(facts: Event, before: Event) -> bool:
    return not before or any((facts.get(name) or None) != (before.get(name) or None) for name in FACTS)


def new_evidence(thread: Thread) -> list[Event]:
    """An `evidence` draft for each of the thread's places on this machine whose facts have changed."""
    drafts = []
    for key in dict.fromkeys([*thread.places, *thread.git]):
        before = thread.git.get(key, {})
        worktree, _, branch = key.rpartition("\t")
        bind = thread.places.get(key) or {"worktree": worktree, "branch": branch, "host": before.get("host")}
        facts = None if bind.get("folder") or not os.path.isabs(worktree) or "\0" in key else _of(thread, bind, before)
        if facts and differ(facts, before):
            drafts.append({"type": "evidence", "by": "tool", **facts, "worktree": worktree, "branch": branch or None})
    return drafts


def _of(thread: Thread, bind: Event, before: Event) -> Event | None:
    branch, ours = bind.get("branch") or None, bind.get("host") == ids.host()
    place = locate(bind["worktree"])
    exists = bool(place.checkout) and place.key[0] == bind["worktree"]
    if not ours and not (
        exists and bind.get("repo") in (None, *place.repos) and before.get("host", ids.host()) == ids.host()
    ):
        return None  # another machine's checkout, even at the same path
    if not exists:
        place = (
            Place(bind["clone"], None)
            if os.path.isdir(f"{bind.get('clone')}/objects")
            else locate(bind.get("clone", "/"))
        )
    checked_out = exists and (place.key[1] == (branch or "") or branch in place.reflog.former_names)
    if checked_out and not binding.is_reborn(thread, place):
        facts = of_checkout(thread, place)
    else:
        facts = _of_branch(place, bind, before)
    if facts and facts.get("commit") and not facts.get("merged") and not is_default_bind(bind) and place.folder != "/":
        how = how_merged(place, facts["commit"])
        # A branch that never had a commit is in the default branch too, but nothing of it was merged.
        facts["merged"] = how if facts.get("worked") or how != "merged" else None
    if place.failure:
        raise place.failure
    return facts


def _of_branch(place: Place, bind: Event, before: Event) -> Event:
    """The facts of a branch that is not checked out where it was, or is gone."""
    branch = bind.get("branch")
    reflog = Reflog(place.checkout.common if place.checkout else place.folder, branch)
    tip = branches.tip(place, f"refs/heads/{branch}") if branch and place.folder != "/" else None
    facts: Event = {name: before.get(name) for name in ("commit", "worked", "merged")} | {"dirty": 0}
    if tip is None or (binding.born_after(reflog.born, bind) and tip != before.get("commit")):
        return facts | {"gone": True}
    if tip != before.get("commit") and not is_default_bind(bind):
        facts["merged"] = None
    worked = bool(facts["worked"] or reflog.has_commits) and not is_default_bind(bind)
    return facts | {"commit": tip, "unpushed": status.unpushed(place.folder, tip), "worked": worked or None}


def how_merged(place: Place, commit: str) -> str | None:
    try:
        return merged.merged(place.folder, commit) if branches.is_hash(commit) else None
    except run.GitUnavailable as failure:
        place.failure = failure
        return None


def missing_work(thread: Thread, place: Place) -> str:
    """Where the thread's last commit or edits are, when they are not in this checkout."""
    here = (place_key(*place.key), ids.host())
    same = [key for key in thread.git if thread.places.get(key, {}).get("repo") in place.repos]
    if not same or (same[-1], thread.git[same[-1]].get("host")) == here:
        return ""
    facts, (worktree, _, branch) = thread.git[same[-1]], same[-1].rpartition("\t")
    commit = facts.get("commit", "")
    missing = (
        [f"commit {commit[:7]}"]
        if commit and not facts.get("merged") and not branches.head_contains(place, commit)
        else []
    )
    missing += ["uncommitted edits"] if facts.get("dirty") else []
    where = f"{worktree}{f' ({branch})' if branch else ''} on {facts.get('host', 'another machine')}"
    return valid_unicode(f"not in this checkout: {' and '.join(missing)}, in {where}") if missing else ""
