"""Binding a thread to a place, and telling whether an old bind still means this place."""

from __future__ import annotations

import os

from threadline.events import make
from threadline.events.schema import Bind, Binding, Draft, Fields, GitFacts
from threadline.git import branches
from threadline.git.place import Place
from threadline.git.reflog import moves_of
from threadline.sessions.state import SessionState
from threadline.system import ids
from threadline.text import times
from threadline.text.strings import valid_unicode
from threadline.threads.thread import Thread, place_key

FACTS = ("commit", "dirty", "own_dirty", "unpushed", "ahead", "behind", "worked", "merged", "gone")


def bind_of(place: Place) -> Draft:
    """The event that binds a thread to this place, with what later tells the place from another of its name."""
    from threadline.text.tickets import ticket_keys

    worktree, branch = place.key
    facts: Draft = {
        "repo": next(iter(place.repos), None),
        "default": place.kind == "default",
        "folder": place.kind == "folder",
    }
    if place.clone != place.folder:
        facts["clone"] = valid_unicode(place.clone)
    if place.kind == "feature":
        facts["upstream"] = place.upstream if place.upstream != branch else None
        facts["born"] = f"{place.reflog.born:.3f}" if place.reflog.born else None
        facts["tickets"] = ticket_keys(branch, branch=True)
    return make.bind(worktree, branch) | {name: value for name, value in facts.items() if value}


def rebinding(thread: Thread, place: Place) -> list[Draft]:
    """The events that bind the thread here, under the place's present names. None are needed when it already is."""
    if not place.can_hold_threads:
        return []
    if moved := relocation(thread, place):
        return moved
    worktree, branch = place.key
    drafts = []
    for former_name in place.reflog.former_names:
        if former_name != branch and place_key(worktree, former_name) in thread.places:
            drafts.append(make.unbind(worktree, former_name))
    bind = bind_of(place)
    known = thread.places.get(place_key(worktree, branch))
    has_same_names = known is not None and all(known.get(name) == bind.get(name) for name in ("repo", "upstream"))
    is_bound = has_same_names or (known is not None and place.failure)  # with no answer from git, it has not changed
    if not is_bound or branch_was_recreated(thread, place):
        drafts.append(bind)
    return drafts


def relocation(thread: Thread, place: Place) -> list[Draft]:
    """If this very checkout was at another path: the events that bring the thread's bind and git facts along."""
    if not place.checkout or place_key(*place.key) in thread.places:
        return []
    worktree, branch = place.key
    drafts = []
    for key, bind in thread.places.items():
        if not _was_this_checkout(bind, place):
            continue
        drafts += [make.unbind(bind["worktree"], branch), bind_of(place)]
        carried = {*FACTS, "merged_at"} - {"gone"}
        facts = {name: value for name, value in thread.git.get(key, {}).items() if name in carried}
        if facts:
            drafts.append({"type": "evidence", "worktree": worktree, "branch": branch, **facts})
    return [draft | {"by": "tool"} for draft in drafts]


def _was_this_checkout(bind: Bind, place: Place) -> bool:
    """True if the bind's checkout has been moved to this place."""
    is_same_branch = bind.get("branch", "") == place.key[1] and bind.get("repo") in place.repos
    if not is_same_branch or bind.get("host") != ids.host() or not _has_left_its_path(bind):
        return False
    # A fresh clone's branch is younger than the bind. With no reflog there is no telling.
    return 0 < place.reflog.born <= times.seconds(bind["ts"])


def _has_left_its_path(bind: Bind) -> bool:
    """True if the checkout is no longer at the bind's path, though a later one may be."""
    git_files = f"{bind['worktree']}/.git"
    if not os.path.lexists(git_files):
        return True
    moves = moves_of(git_files, "HEAD")
    return bool(moves) and moves[0][1] > times.seconds(bind["ts"])


def home_in(session: SessionState, place: Place) -> dict[str, str] | None:
    """Where the session's thread is bound in this place's repository: here, or else the latest other place."""
    latest_first = session.attachment.bound_places[::-1]
    for home in latest_first:
        if (home["worktree"], home["branch"]) == place.key:
            return home
    return next((home for home in latest_first if is_in_the_repository_of(home, place)), None)


def is_in_the_repository_of(home: dict[str, str], place: Place) -> bool:
    """Outside git, True only for the very folder."""
    if (home["worktree"], home["branch"]) == place.key:
        return True
    return bool(place.checkout) and (home["clone"] == valid_unicode(place.clone) or home["repo"] in place.repos)


def remember_place(session: SessionState, place: Place) -> None:
    """Make this the session's place in its repository."""
    session.attachment.bind(home_from(bind_of(place)), replacing=home_in(session, place))


def home_from(bind: Fields) -> dict[str, str]:
    """The place that a `bind` event ties a thread to, as a session remembers it."""
    if bind.get("folder"):
        kind = "folder"
    elif bind.get("default"):
        kind = "default"
    else:
        kind = "feature" if bind.get("branch") else "detached"
    home = {name: bind.get(name) or "" for name in ("worktree", "branch", "repo")}
    return home | {"clone": bind.get("clone") or bind["worktree"], "kind": kind}


def still_holds(thread: Thread, place: Place, branch_names: list[str]) -> bool:
    """True if the thread's bind to a branch of one of these names still means this place.

    It does not if the path now holds another repository, or the name has been used again for other work.
    """
    binds = []
    for bind in thread.places.values():
        has_the_name = bind.get("branch", "") in branch_names or bind.get("upstream") in branch_names
        if has_the_name and (bind["worktree"] == place.key[0] or bind.get("repo") in place.repos):
            binds.append(bind)
    if not binds or place.kind == "folder":
        return bool(binds)
    facts = last_facts(thread, binds)
    commit = facts.get("commit") or ""
    if place.repos and all(_is_another_repository(bind.get("repo"), place, commit) for bind in binds):
        return False
    if place.kind != "feature":
        return True
    return not branch_was_recreated(thread, place) and not _moved_on_after_merge(facts, place)


def last_facts(thread: Thread, binds: list[Bind]) -> GitFacts:
    """What git last said about any of these places."""
    keys = {place_key(bind["worktree"], bind.get("branch")) for bind in binds}
    for key, facts in reversed(thread.git.items()):
        if key in keys:
            return facts
    return {}


def _is_another_repository(repo: str | None, place: Place, commit: str) -> bool:
    """True if the place is not the repository `repo`, which had this commit. A changed remote does not make it so."""
    if repo is None or repo in place.repos:
        return False
    if repo.startswith("commit:"):
        commit = repo.removeprefix("commit:")
    return not branches.has_commit(place, commit)


def branch_was_recreated(thread: Thread, place: Place) -> bool:
    """True if the branch was made again since the thread was bound to it, and not to bring its work back."""
    this_branch = (valid_unicode(place.clone), place.key[1], ids.host())
    binds = [
        bind
        for bind in thread.places.values()
        if (bind.get("clone", bind["worktree"]), bind.get("branch"), bind.get("host")) == this_branch
    ]
    if not binds or not all(born_after(place.reflog.born, bind) for bind in binds):
        return False
    facts = last_facts(thread, binds)
    if facts.get("merged"):
        return True
    return not place.reflog.from_remote and facts.get("commit") not in branches.own_commits(place)


def born_after(born: float, bind: Binding) -> bool:
    """True if a branch that was made at this time is younger than the one that the bind was for."""
    try:
        return round(born, 3) > float(bind["born"])
    except (KeyError, ValueError):
        return False


def _moved_on_after_merge(facts: GitFacts, place: Place) -> bool:
    """True if the thread's last commit on this branch was merged, and the branch has other work by now."""
    commit = facts.get("commit") or ""
    if not (facts.get("worked") or facts.get("merged")) or not branches.is_hash(commit):
        return False
    if branches.tip(place) in (commit, None):
        return False
    has_own_commits = bool(branches.own_commits(place))
    if facts.get("merged"):
        return has_own_commits or not branches.head_contains(place, commit)
    from threadline.git.remembered import how_merged

    return has_own_commits and bool(how_merged(place, commit))
