"""What became of the edits that a thread left uncommitted on a default branch, once the person committed them."""

from __future__ import annotations

from threadline.events.schema import GitFacts
from threadline.git import branches, local_commits, remembered
from threadline.git.local_commits import LocalCommit
from threadline.git.merged import Merge
from threadline.git.place import Place
from threadline.system import files
from threadline.text import times
from threadline.threads.thread import Thread


def commits_of_its_edits(thread: Thread, place: Place, before: GitFacts) -> list[LocalCommit]:
    """The commits that first took each of the thread's files after its last work, oldest first."""
    has_nothing_left = before.get("merged") and not before.get("own_dirty")
    if has_nothing_left or not thread.files or not thread.worked_at:
        return []
    left = thread.files_relative_to(place.key[0])
    taking = []
    for commit in _commits_after_its_work(thread, place, before):
        if left & commit.files and not thread.made(commit.hash) and not _is_other_work(commit, thread, place, before):
            taking.append(commit._replace(files=left & commit.files))
            left -= commit.files
    return taking


def _commits_after_its_work(thread: Thread, place: Place, before: GitFacts) -> list[LocalCommit]:
    worked_at = times.seconds(thread.worked_at)
    last_seen = before.get("commit") or ""
    commits = local_commits.made_since(place, worked_at, last_seen)
    # git counts in whole seconds, so the commit on which the edits were made may be among them.
    for number, commit in enumerate(commits):
        if commit.hash == last_seen and commit.time <= worked_at:
            return commits[number + 1 :]
    return commits


def _is_other_work(commit: LocalCommit, thread: Thread, place: Place, before: GitFacts) -> bool:
    """True if the thread's edits had been discarded before this commit, as the facts logged since then show."""
    was_seen_clean = before.get("own_dirty") == 0 and before["ts"] >= thread.worked_at
    if not was_seen_clean:
        return False
    if commit.time > times.seconds(before["ts"]):
        return True
    was_passed_over = before.get("type") == "evidence"
    return was_passed_over and branches.is_ancestor(place, commit.hash, before.get("commit") or "")


def edited_again(place: Place, commits: list[LocalCommit]) -> set[str]:
    """The files that were written after these commits took them. What is uncommitted in them is later work."""
    return {
        name
        for commit in commits
        for name in commit.files
        if int(files.modified(f"{place.folder}/{name}")) > commit.time
    }


def landing_of(place: Place, commit: LocalCommit) -> Merge | None:
    """How the commit reached a default branch: directly, or with a branch that the person made for it."""
    if merge := remembered.merge_of(place, commit.hash):
        return merge
    merges = (remembered.merge_of(place, tip) for tip in local_commits.tips_holding(place, commit))
    return next(filter(None, merges), None)
