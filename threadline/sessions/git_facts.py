"""What local git says about a thread's places: whether work there is uncommitted, unpushed or merged."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import cast

from threadline.events import make
from threadline.events.schema import Binding, Draft, GitFacts
from threadline.git import branches, remembered
from threadline.git import status as git_status
from threadline.git.local_commits import LocalCommit
from threadline.git.merged import Merge
from threadline.git.place import Place, locate
from threadline.git.reflog import Reflog, left_at
from threadline.git.remembered import merge_of
from threadline.git.status import Status
from threadline.sessions import binding, hand_commits
from threadline.sessions.binding import FACTS
from threadline.system import clock, ids
from threadline.text import times
from threadline.threads.completion import is_default_bind
from threadline.threads.states import FINISHED, LOOSE_AFTER, DerivedState
from threadline.threads.thread import Thread, place_key

_NO_CLONE = "/"


def from_status(
    thread: Thread, place: Place, status: Status, new_files: Iterable[str] = (), committed: bool = False
) -> GitFacts:
    """The facts of a place that is checked out. Whether it is merged is not asked, only carried over.

    `new_files` and `committed` are what a session has done there that the thread's log does not hold yet.
    """
    worktree, branch = place.key
    before = thread.git.get(place_key(worktree, branch), {})
    facts: GitFacts = {"worktree": worktree, "commit": status.commit, "dirty": len(status.changed), "unpushed": 0}
    if branch:
        facts["branch"] = branch
    is_all_pushed = place.kind == "default" and status.upstream and not status.ahead
    if status.commit and not is_all_pushed:
        facts["unpushed"] = remembered.unpushed(place, status.commit)
    facts["ahead"] = status.ahead or None
    facts["behind"] = status.behind or None
    if place.kind == "default":
        facts |= _facts_on_default(thread, place, before, status, _relative(new_files, worktree), committed)
    else:
        # Being ahead of the remote is not work: a new branch has all the unpushed commits of the one it came from.
        made_its_tip = status.commit and thread.made(status.commit)
        facts["worked"] = bool(before.get("worked") or place.reflog.has_commits or made_its_tip) or None
        facts |= _merge_as_before(before) if before.get("commit") == status.commit else _merge_fields(None)
    return facts


def _facts_on_default(
    thread: Thread, place: Place, before: GitFacts, status: Status, new_files: set[str], committed: bool
) -> GitFacts:
    """Whether the thread's work on a default branch is committed. Many threads share one, so only its files count."""
    logged_files = thread.files_relative_to(place.key[0])
    if committed:
        facts: GitFacts = {"merged": "commits"}
        by_hand = []
    else:
        by_hand = hand_commits.commits_of_its_edits(thread, place, before)
        facts = _landing_by_hand(place, by_hand) if by_hand else _merge_as_before(before)
    if logged_files or new_files:
        own_files = (logged_files - hand_commits.edited_again(place, by_hand)) | new_files
        facts["own_dirty"] = len(own_files.intersection(status.changed))
    return facts


def _facts_after_leaving_default(thread: Thread, place: Place, before: GitFacts) -> GitFacts:
    """Whether the thread's edits on a default branch have landed, now that the checkout is on another branch."""
    if by_hand := hand_commits.commits_of_its_edits(thread, place, before):
        return _landing_by_hand(place, by_hand)
    if before.get("own_dirty"):  # the switch took them along
        return _merge_fields(None)
    return {}


def _landing_by_hand(place: Place, commits: list[LocalCommit]) -> GitFacts:
    merge = hand_commits.landing_of(place, commits[-1])
    return _merge_fields(merge._replace(how="commits") if merge else None)


def _relative(paths: Iterable[str], worktree: str) -> set[str]:
    return {path.removeprefix(f"{worktree}/") for path in paths}


def _merge_fields(merge: Merge | None) -> GitFacts:
    if merge is None:
        return {"merged": None, "merged_at": None}
    if merge.time is None or merge.time > times.seconds(clock.now()):  # then the event's own time stands
        return {"merged": merge.how, "merged_at": None}
    return {"merged": merge.how, "merged_at": times.stamp(merge.time)}


def _merge_as_before(before: GitFacts) -> GitFacts:
    """Copy the earlier merge facts forward, so that a merge keeps its date once its branch is deleted."""
    if not before.get("merged"):
        return _merge_fields(None)
    return {"merged": before["merged"], "merged_at": before.get("merged_at") or before.get("ts")}


def differ(facts: GitFacts, before: GitFacts) -> bool:
    """True if these facts say anything that those logged before do not."""
    return not before or _comparable(facts) != _comparable(before)


def _comparable(facts: GitFacts) -> list[object]:
    """The facts' values, with each way of saying "none" made the same."""
    with_defaults = {"own_dirty": facts.get("dirty")} | facts
    return [with_defaults.get(name) or None for name in FACTS]


def new_evidence(thread: Thread) -> list[Draft]:
    """An `evidence` draft for each of the thread's places on this machine whose facts have changed."""
    drafts = []
    for key, bind in places_in_git(thread).items():
        before = thread.git.get(key, {})
        facts = _facts_now(thread, bind, before)
        if not facts or not differ(facts, before):
            continue
        drafts.append(make.evidence(bind["worktree"], bind.get("branch", ""), facts))
    return drafts


def places_in_git(thread: Thread) -> dict[str, Binding]:
    """The thread's places that git can be asked about, by their keys."""
    places = {}
    for key in dict.fromkeys([*thread.places, *thread.git]):
        worktree, _, branch = key.rpartition("\t")
        bind: Binding = thread.places.get(key) or {"worktree": worktree, "branch": branch}
        if is_path(key) and not bind.get("folder"):
            places[key] = bind
    return places


def is_checkout_of(place: Place, bind: Binding) -> bool:
    """True if the bind's worktree is still the top of a checkout, given the place that is at its path."""
    return bool(place.checkout) and place.key[0] == bind["worktree"]


def is_path(logged: str) -> bool:
    """True if a text from a log can be looked up on this disk."""
    return os.path.isabs(logged) and "\0" not in logged


def _facts_now(thread: Thread, bind: Binding, before: GitFacts) -> GitFacts | None:
    """What git says now of one of the thread's places. None if this machine cannot tell."""
    place = locate(bind["worktree"])
    exists = is_checkout_of(place, bind)
    if not _is_on_this_machine(bind, before, place if exists else None):
        return None
    if not exists:
        place = clone_of(bind)

    branch = bind.get("branch") or None
    is_checked_out = exists and (place.key[1] == (branch or "") or branch in place.reflog.former_names)
    if is_checked_out and not binding.branch_was_recreated(thread, place):
        reflog = place.reflog
        status = git_status.status(place.folder)
        facts = from_status(thread, place, status) if status else {}
    else:
        reflog = Reflog(remembered.common_folder(place), branch)
        facts = _facts_of_branch(place, bind, before, reflog)

    if facts and exists and _is_replaced(place, bind, facts, before):
        facts = _carried_over(before) | {"gone": True}
    elif facts and (is_default_bind(bind) or (is_checked_out and place.kind == "default")):
        if facts["dirty"] and _finished_before_these_edits(thread, before):
            facts["own_dirty"] = 0
        elif exists and not is_checked_out:
            facts |= _facts_after_leaving_default(thread, place, before)
    elif facts.get("commit") and not facts.get("merged") and place.folder != _NO_CLONE:
        facts |= _merge_facts(thread, place, facts, before, reflog)
    if place.failure:
        raise place.failure
    return facts or None


def _is_on_this_machine(bind: Binding, before: GitFacts, checkout: Place | None) -> bool:
    """Another machine's checkout is its own to report, even at the same path. A hand-written bind names no machine."""
    if host := before.get("host") or bind.get("host"):
        return host == ids.host()
    return checkout is not None and bind.get("repo") in (None, *checkout.repos)


def clone_of(bind: Binding) -> Place:
    """Where git can still be asked about a worktree that is gone: its main checkout, or its bare clone."""
    clone = bind.get("clone", "")
    if not is_path(clone):
        clone = _NO_CLONE
    return Place(clone, None) if os.path.isdir(f"{clone}/objects") else locate(clone)


def _carried_over(before: GitFacts) -> GitFacts:
    """What still holds of a branch that is no longer checked out."""
    return _merge_as_before(before) | {"commit": before.get("commit"), "worked": before.get("worked"), "dirty": 0}


def _is_replaced(place: Place, bind: Binding, facts: GitFacts, before: GitFacts) -> bool:
    """True if another repository has taken the path. One whose remote was changed still has its commits."""
    last = before.get("commit")
    if not last or facts.get("commit") == last or bind.get("repo") in (None, *place.repos):
        return False
    return not branches.has_commit(place, last)


def _finished_before_these_edits(thread: Thread, before: GitFacts) -> bool:
    """True if the uncommitted files belong to later work on the default branch."""
    derived = DerivedState(thread, clock.now())
    if not before or derived.state not in FINISHED:
        return False
    return bool(before.get("merged")) or (derived.quiet_for or 0) >= LOOSE_AFTER


def _merge_facts(thread: Thread, place: Place, facts: GitFacts, before: GitFacts, reflog: Reflog) -> GitFacts:
    """The facts that say whether a feature branch had work, and whether that is in a default branch by now."""
    tip = facts["commit"] or ""
    exists = not facts.get("gone")
    merge = merge_of(place, tip, reflog if exists else None)
    is_an_ancestor = merge is not None and merge.how == "merged"
    # A branch that never had a commit is in the default branch too, but nothing of it was merged.
    came_with_commits = exists and not is_an_ancestor and (reflog.from_remote or reflog.steps != 1)
    if not facts.get("worked") and not came_with_commits:
        return {}
    if exists and is_an_ancestor and reflog.last[2].startswith("reset:"):
        merge = merge_of(place, reflog.last[0])  # moved onto the default branch: were its commits dropped?

    # What is committed on a branch after it was merged is new work, unless the thread made it.
    last = before.get("commit") or ""
    has_others_commits = tip != last and not before.get("dirty") and not thread.made(tip)
    had_work = before.get("worked") or before.get("merged")
    if not merge and has_others_commits and had_work:
        earlier = _merge_as_before(before) if before.get("merged") else _merge_fields(merge_of(place, last))
        if earlier["merged"]:
            cleared = cast("GitFacts", dict.fromkeys(FACTS))
            return cleared | earlier | {"commit": last, "dirty": 0, "worked": True}
    return _merge_fields(merge) | {"worked": True}


def _facts_of_branch(place: Place, bind: Binding, before: GitFacts, reflog: Reflog) -> GitFacts:
    """The facts of a branch that is not checked out where it was, or is gone."""
    branch = bind.get("branch")
    tip = branches.tip(place, f"refs/heads/{branch}") if branch and place.folder != _NO_CLONE else None
    facts = _carried_over(before)
    if tip is None:
        return facts | _last_seen_in_reflog(place, bind, before) | {"gone": True}
    has_moved = tip != before.get("commit")
    if has_moved and binding.born_after(reflog.born, bind):  # another branch has taken its name
        return facts | {"gone": True}
    facts |= {"commit": tip, "unpushed": remembered.unpushed(place, tip)}
    if is_default_bind(bind):
        return facts | {"worked": None}
    if has_moved:
        facts |= _merge_fields(None)
    return facts | {"worked": bool(facts["worked"] or reflog.has_commits) or None}


def _last_seen_in_reflog(place: Place, bind: Binding, before: GitFacts) -> GitFacts:
    """Where a branch that has just been deleted stood when the checkout last left it."""
    branch = bind.get("branch")
    if not branch or not place.checkout or before.get("gone") or before.get("merged"):
        return {}
    known_at = times.seconds(before.get("ts") or bind.get("ts") or clock.now())
    left = left_at(place.checkout.private, branch, known_at)
    if not left:
        return {}
    commit, had_commits = left
    return {"commit": commit, "worked": before.get("worked") or had_commits or None}
