"""What local git says about a thread's places."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import cast

from threadline.capture import quoting
from threadline.events import make
from threadline.events.schema import Binding, Draft, GitFacts
from threadline.git import branches, remembered, status
from threadline.git.place import Place, locate
from threadline.git.reflog import Reflog, left_at
from threadline.git.remembered import how_merged
from threadline.sessions import binding
from threadline.sessions.binding import FACTS
from threadline.system import clock, files, ids
from threadline.text import times
from threadline.text.strings import excerpt, valid_unicode
from threadline.threads.completion import is_default_bind
from threadline.threads.states import FINISHED, LOOSE_AFTER, DerivedState
from threadline.threads.thread import FILES_NAMED, NO_HASH, Thread, place_key

_CLOCK_SLACK = 0.01


def from_status(
    thread: Thread, place: Place, found: status.Status, new_files: Iterable[str] = (), committed: bool = False
) -> GitFacts:
    """The facts of a place that is checked out. Whether it is merged is not asked, only carried over."""
    worktree, branch = place.key
    before = thread.git.get(place_key(worktree, branch), {})
    facts: GitFacts = {"worktree": worktree, "commit": found.commit, "dirty": len(found.changed)}
    if branch:
        facts["branch"] = branch
    in_step = found.upstream and not found.ahead and place.kind == "default"
    facts["unpushed"] = remembered.unpushed(place, found.commit) if found.commit and not in_step else 0
    facts |= {"ahead": found.ahead or None, "behind": found.behind or None}
    if place.kind == "default":
        # Many threads share a default branch, and one's uncommitted files do not reopen another.
        if own := {path.removeprefix(f"{worktree}/") for path in (*thread.files, *new_files)}:
            facts["own_dirty"] = len(own.intersection(found.changed))
        landed = committed or before.get("merged") or _committed_by_hand(place, before, found.commit, own)
        facts["merged"] = "commits" if landed else None
    else:
        # Being ahead of the remote is not work: a new branch has all the unpushed commits of the one it came from.
        made_here = found.commit and thread.made(found.commit)
        facts["worked"] = bool(before.get("worked") or place.reflog.has_commits or made_here) or None
        facts["merged"] = before.get("merged") if before.get("commit") == found.commit else None
    return facts


def _committed_by_hand(place: Place, before: GitFacts, commit: str | None, own: set[str]) -> bool:
    """Whether edits that the thread had left uncommitted are in the commits made since."""
    last = before.get("commit") or ""
    if not before.get("own_dirty") or commit in (None, last) or not branches.is_hash(last):
        return False
    changed = place.ask("diff-tree", "-r", "-z", "--name-only", "--no-renames", last, str(commit), "--")
    return not own.isdisjoint((changed or "").split("\0"))


def differ(facts: GitFacts, before: GitFacts) -> bool:
    return not before or _meaning(facts) != _meaning(before)


def _meaning(facts: GitFacts) -> list[object]:
    known = {"own_dirty": facts.get("dirty")} | facts
    return [known.get(name) or None for name in FACTS]


def new_evidence(thread: Thread) -> list[Draft]:
    """An `evidence` draft for each of the thread's places on this machine whose facts have changed."""
    drafts = []
    for key in dict.fromkeys([*thread.places, *thread.git]):
        before = thread.git.get(key, {})
        worktree, _, branch = key.rpartition("\t")
        bind: Binding = thread.places.get(key) or {"worktree": worktree, "branch": branch}
        facts = None if bind.get("folder") or not is_path(key) else _of(thread, bind, before)
        if facts and differ(facts, before):
            if facts.get("merged") and before.get("merged"):  # deleting a merged branch does not merge it anew
                facts["merged_at"] = before.get("merged_at") or before.get("ts")
            drafts.append(make.evidence(worktree, branch, facts))
    return drafts


def is_path(logged: str) -> bool:
    return os.path.isabs(logged) and "\0" not in logged


def _of(thread: Thread, bind: Binding, before: GitFacts) -> GitFacts | None:
    branch, host = bind.get("branch") or None, before.get("host") or bind.get("host")
    place = locate(bind["worktree"])
    exists = bool(place.checkout) and place.key[0] == bind["worktree"]
    # Another machine's checkout is its own to report, even at the same path. A hand-written bind names no machine.
    if host != ids.host() and (host or not exists or bind.get("repo") not in (None, *place.repos)):
        return None
    if not exists:
        clone = bind["clone"] if is_path(bind.get("clone", "")) else "/"
        place = Place(clone, None) if os.path.isdir(f"{clone}/objects") else locate(clone)
    checked_out = exists and (place.key[1] == (branch or "") or branch in place.reflog.former_names)
    if checked_out and not binding.branch_was_recreated(thread, place):
        found, reflog = status.status(place.folder), place.reflog
        facts = from_status(thread, place, found) if found else None
    else:
        reflog = Reflog(remembered.common_folder(place), branch)
        facts = _of_branch(place, bind, before, reflog)
    if facts and exists and _is_replaced(place, bind, facts, before):
        facts = _carried_over(before) | {"gone": True}
    elif facts and (is_default_bind(bind) or (checked_out and place.kind == "default")):
        if facts["dirty"] and _is_over_there(thread, before):
            facts["own_dirty"] = 0
    elif facts and facts.get("commit") and not facts.get("merged") and place.folder != "/":
        facts |= _landing(thread, place, facts, before, reflog)
    if place.failure:
        raise place.failure
    return facts


def _carried_over(before: GitFacts) -> GitFacts:
    return {"commit": before.get("commit"), "worked": before.get("worked"), "merged": before.get("merged"), "dirty": 0}


def _is_replaced(place: Place, bind: Binding, facts: GitFacts, before: GitFacts) -> bool:
    """Whether another repository has taken the path. One whose remote was changed still has its commits."""
    last = before.get("commit")
    if not last or facts.get("commit") == last or bind.get("repo") in (None, *place.repos):
        return False
    return not branches.has_commit(place, last)


def _is_over_there(thread: Thread, before: GitFacts) -> bool:
    """What is edited on a default branch after a thread has committed there, or long after it finished, is not its."""
    derived = DerivedState(thread, clock.now())
    long_ago = (derived.quiet_for or 0) >= LOOSE_AFTER
    return bool(before and derived.state in FINISHED and (before.get("merged") or long_ago))


def _landing(thread: Thread, place: Place, facts: GitFacts, before: GitFacts, reflog: Reflog) -> GitFacts:
    """Whether a feature branch's work is in a default branch."""
    tip, last, gone = facts["commit"] or "", before.get("commit") or "", facts.get("gone")
    how = how_merged(place, tip, None if gone else reflog)
    # A branch that never had a commit is in the default branch too, but nothing of it was merged.
    brought = not gone and how != "merged" and (reflog.from_remote or reflog.steps != 1)
    if not (facts.get("worked") or brought):
        return {}
    if not gone and how == "merged" and reflog.last[2].startswith("reset:"):
        how = how_merged(place, reflog.last[0])  # moved onto the default branch: were its commits dropped?
    its_own = before.get("dirty") or thread.made(tip)
    moved_on = not how and tip != last and not its_own and (before.get("worked") or before.get("merged"))
    if moved_on and (earlier := before.get("merged") or how_merged(place, last)):
        # What is committed on a branch after it was merged is new work, unless the thread made it.
        return cast("GitFacts", dict.fromkeys(FACTS)) | {"commit": last, "dirty": 0, "worked": True, "merged": earlier}
    return {"worked": True, "merged": how}


def _of_branch(place: Place, bind: Binding, before: GitFacts, reflog: Reflog) -> GitFacts:
    """The facts of a branch that is not checked out where it was, or is gone."""
    branch = bind.get("branch")
    tip = branches.tip(place, f"refs/heads/{branch}") if branch and place.folder != "/" else None
    facts = _carried_over(before)
    if tip is None and branch and place.checkout and not (before.get("gone") or facts["merged"]):
        known_at = times.seconds(before.get("ts") or bind.get("ts") or clock.now())
        if left := left_at(place.checkout.private, branch, known_at):
            facts |= {"commit": left[0], "worked": facts["worked"] or left[1] or None}
    if tip is None or (binding.born_after(reflog.born, bind) and tip != before.get("commit")):
        return facts | {"gone": True}
    if tip != before.get("commit") and not is_default_bind(bind):
        facts["merged"] = None
    worked = bool(facts["worked"] or reflog.has_commits) and not is_default_bind(bind)
    return facts | {"commit": tip, "unpushed": remembered.unpushed(place, tip), "worked": worked or None}


def missing_work(thread: Thread, place: Place) -> str:
    """Where the thread's last commit or edits are, when they are not in this checkout."""
    here = (place_key(*place.key), ids.host())
    same = [key for key in thread.git if thread.repo_at(key) in place.repos]
    if not same or binding.relocation(thread, place) or (same[-1], thread.git[same[-1]].get("host")) == here:
        return ""
    facts, (worktree, _, branch) = thread.git[same[-1]], same[-1].rpartition("\t")
    commit = facts.get("commit") or ""
    missing = (
        [f"commit {commit[:7]}"]
        if commit and not facts.get("merged") and not branches.head_contains(place, commit)
        else []
    )
    same_checkout = (worktree, facts.get("host")) == (place.key[0], ids.host())
    missing += ["uncommitted edits"] if facts.get("dirty") and not same_checkout else []
    where = f"{worktree}{f' ({branch})' if branch else ''} on {facts.get('host', 'another machine')}"
    return valid_unicode(f"not in this checkout: {' and '.join(missing)}, in {where}") if missing else ""


def changed_since(thread: Thread) -> tuple[list[str], str]:
    """Which of its latest files have changed since a session last worked on it, and whence its branch has moved."""
    session = next((each for each in reversed(thread.sessions.values()) if "took_part" in each), None)
    if not session or session.get("host") != ids.host() or not is_path(worktree := session.get("worktree", "")):
        return [], ""
    now: GitFacts = (
        next((each for key, each in reversed(thread.git.items()) if key.startswith(f"{worktree}\t")), None) or {}
    )
    then, tip = session.get("commit") or "", now.get("commit") or ""
    moved = bool(then and tip) and then[:7] != tip[:7] and not thread.made(tip)
    # Switching branches touches files without changing them.
    if then and not (moved or now.get("dirty") or session.get("dirty")):
        return [], ""
    since = times.seconds(session["last"]) + _CLOCK_SLACK
    named = [name for name in list(thread.files)[::-1][:FILES_NAMED] if "\0" not in name]
    changed = [name for name in named if _last_change(os.path.join(worktree, name)) > since]
    return changed, then[:7] if moved else ""


def _last_change(path: str) -> float:
    """A file that is gone last changed with its folder."""
    return files.modified(path) or files.modified(os.path.dirname(path))


_SEARCHED = 50


def with_hashes(
    commits: list[str], place: Place, with_text: bool, withheld: Sequence[tuple[int, int]] = (), until: str = ""
) -> list[str]:
    """Each by its subject. In a running session, which gives no `until`, one with no subject is the latest."""
    policy = quoting.TextPolicy(with_text, withheld)
    where = ("--all", f"--until={until}") if until else ("HEAD",)
    listing = place.ask("log", f"-{_SEARCHED}", "--format=%H %s", *where, "--") or ""
    known = {commit[:7] for commit in commits}
    rows = [line.partition(" ") for line in listing.splitlines() if line[:7] not in known]
    latest = [excerpt(f"{name[:7]} {policy.clean(subject)}", quoting.LINE) for name, _, subject in rows]
    found = []
    for commit in reversed(commits):
        subject = commit.removeprefix(NO_HASH).strip()
        is_wanted = commit.startswith(NO_HASH) and (subject or not until)
        same = [each for each in latest if not subject or each[8:88] == subject[:80]] if is_wanted else []
        found.append(latest.pop(latest.index(same[0])) if same else commit)
    return found[::-1]
