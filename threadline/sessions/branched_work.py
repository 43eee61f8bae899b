"""Finds work that began with no branch of its own, and that a new branch now holds. Hooks and backfill both ask."""

from threadline.git import branches
from threadline.git.layout import uses_jj
from threadline.git.place import Place
from threadline.text import times
from threadline.threads.thread import Thread

_ONE_SITTING = 6 * times.HOUR


def held_by_branch(place: Place, threads: list[Thread], until: str = "") -> list[tuple[Thread, str]]:
    """Those of the threads whose commits or files the place's own commits hold, each with which of the two.

    With `until`, as the branch was at that time.
    """
    threads = [thread for thread in threads if _may_have_been_branched(thread, place)]
    own_commits = branches.own_commits(place, until) if threads else []
    if not own_commits and not (threads and uses_jj(place.folder)):
        return []
    own_files = branches.own_files(place, until)
    held = []
    for thread in threads:
        if _has_its_own_branch(thread, place):
            continue
        if any(thread.made(commit) for commit in own_commits):
            held.append((thread, "the branch has its commits"))
        elif _has_most_files(thread, own_files):
            # Files that reached a default branch after the thread's edits are other work on a later branch.
            landed = branches.files_changed_on_defaults(place, thread.worked_at, until)
            if _has_most_files(thread, own_files - landed):
                held.append((thread, "the branch has its files"))
    return held


def was_made_for(thread: Thread, place: Place, until: str = "") -> bool:
    """True if a branch that holds the thread's work is surely its own.

    Uncommitted edits come along to any new branch. So files alone prove it only if it was made in the same sitting.
    """
    if uses_jj(place.folder) or place.reflog.born - times.seconds(thread.worked_at) <= _ONE_SITTING:
        return True
    return any(map(thread.made, branches.own_commits(place, until)))


def _may_have_been_branched(thread: Thread, place: Place) -> bool:
    """True if the thread changed something before the branch was made. With jj a new name leaves no trace of when."""
    if not thread.worked_at:
        return False
    began = thread.opening.get("ts") or thread.worked_at
    return uses_jj(place.folder) or place.reflog.born >= int(times.seconds(began))


def _has_its_own_branch(thread: Thread, place: Place) -> bool:
    names = {bind.get("branch", "") for bind in thread.places.values()} - place.default_names - {""}
    return any(branches.tip(place, f"refs/heads/{name}") for name in names)


def _has_most_files(thread: Thread, changed: set[str]) -> bool:
    """A thread also edits files that are never committed, so more than half will do."""
    in_the_checkout = {name for name in thread.files if not name.startswith("/")}
    return 2 * len(in_the_checkout & changed) > len(in_the_checkout)
