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
    from threadline.text.tickets import ticket_keys

    worktree, branch = place.key
    feature = place.kind == "feature"
    facts = {
        "repo": next(iter(place.repos), None),
        "clone": valid_unicode(place.clone) if place.clone != place.folder else None,
        "upstream": place.upstream if feature and place.upstream != branch else None,
        "default": place.kind == "default",
        "folder": place.kind == "folder",
        "born": feature and place.reflog.born and f"{place.reflog.born:.3f}",
        "tickets": feature and ticket_keys(branch, branch=True),
    }
    return make.bind(worktree, branch) | {name: value for name, value in facts.items() if value}


def rebinding(thread: Thread, place: Place) -> list[Draft]:
    """The events that bind the thread here, under the place's present names. None are needed when it already is."""
    if not place.can_hold_threads:
        return []
    bind, (worktree, branch) = bind_of(place), place.key
    known = thread.places.get(place_key(worktree, branch))
    renamed = [
        name for name in place.reflog.former_names if name != branch and place_key(worktree, name) in thread.places
    ]
    same = known is not None and (
        place.failure or all(known.get(name) == bind.get(name) for name in ("repo", "upstream"))
    )
    if moved := relocation(thread, place):
        return moved
    return [
        *(make.unbind(worktree, name) for name in renamed),
        *([] if same and not branch_was_recreated(thread, place) else [bind]),
    ]


def relocation(thread: Thread, place: Place) -> list[Draft]:
    """When this very checkout was at another path: the events that bring the thread's bind and git facts along."""
    drafts: list[Draft] = []
    for key, bind in thread.places.items() if place.checkout and place_key(*place.key) not in thread.places else ():
        is_same_branch = bind.get("branch", "") == place.key[1] and bind.get("repo") in place.repos
        is_gone = is_same_branch and bind.get("host") == ids.host() and _has_left(bind)
        # A fresh clone's branch is younger than the bind. With no reflog there is no telling.
        if is_gone and 0 < place.reflog.born <= times.seconds(bind["ts"]):
            facts = {name: value for name, value in thread.git.get(key, {}).items() if name in FACTS and name != "gone"}
            drafts += [make.unbind(bind["worktree"], place.key[1]), bind_of(place)]
            drafts += [{"type": "evidence", "worktree": place.key[0], "branch": place.key[1], **facts}] if facts else []
    return [draft | {"by": "tool"} for draft in drafts]


def _has_left(bind: Bind) -> bool:
    """Whether the checkout is no longer at the bind's path, though a later one may be."""
    git_files = f"{bind['worktree']}/.git"
    moves = moves_of(git_files, "HEAD")
    return not os.path.lexists(git_files) or (bool(moves) and moves[0][1] > times.seconds(bind["ts"]))


def home_in(session: SessionState, place: Place) -> dict[str, str] | None:
    """The session's place in this repository, if it has one."""
    latest_first = session.attachment.bound_places[::-1]
    found = next((home for home in latest_first if (home["worktree"], home["branch"]) == place.key), None)
    if found or not place.checkout:
        return found
    clone = valid_unicode(place.clone)
    return next((home for home in latest_first if home["clone"] == clone or home["repo"] in place.repos), None)


def remember_place(session: SessionState, place: Place) -> None:
    """Make this the session's place in its repository."""
    before = home_in(session, place)
    session.attachment.bound_places = [
        *(home for home in session.attachment.bound_places if home is not before),
        home_from(bind_of(place)),
    ]


def still_holds(thread: Thread, place: Place, names: list[str]) -> bool:
    """False when the path now holds another repository, or the branch's name has been used again."""
    worktree = place.key[0]
    binds = [
        bind for bind in thread.places.values() if bind.get("branch", "") in names or bind.get("upstream") in names
    ]
    binds = [bind for bind in binds if bind["worktree"] == worktree or bind.get("repo") in place.repos]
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
    keys = {place_key(bind["worktree"], bind.get("branch")) for bind in binds}
    return next((facts for key, facts in reversed(thread.git.items()) if key in keys), None) or {}


def _is_another_repository(repo: str | None, place: Place, commit: str) -> bool:
    """A repository keeps its commits when its remote is added, renamed or moved."""
    if repo is None or repo in place.repos:
        return False
    return not branches.has_commit(place, repo.removeprefix("commit:") if repo.startswith("commit:") else commit)


def branch_was_recreated(thread: Thread, place: Place) -> bool:
    """Whether the branch was made again since the thread was bound to it, and not to bring its work back."""
    clone, branch = valid_unicode(place.clone), place.key[1]
    binds = [
        bind
        for bind in thread.places.values()
        if (bind.get("clone", bind["worktree"]), bind.get("branch"), bind.get("host")) == (clone, branch, ids.host())
    ]
    if not binds or not all(born_after(place.reflog.born, bind) for bind in binds):
        return False
    facts = last_facts(thread, binds)
    if facts.get("merged"):
        return True
    return not place.reflog.from_remote and facts.get("commit") not in branches.own_commits(place)


def born_after(born: float, bind: Binding) -> bool:
    try:
        return round(born, 3) > float(bind["born"])
    except (KeyError, ValueError):
        return False


def _moved_on_after_merge(facts: GitFacts, place: Place) -> bool:
    commit = facts.get("commit") or ""
    if not (facts.get("worked") or facts.get("merged")) or not branches.is_hash(commit):
        return False
    if branches.tip(place) in (commit, None):
        return False
    own = branches.own_commits(place)
    if facts.get("merged"):
        return bool(own) or not branches.head_contains(place, commit)
    from threadline.git.remembered import how_merged

    return bool(own and how_merged(place, commit))


def home_from(bind: Fields) -> dict[str, str]:
    """A bind as a session remembers it."""
    kind = "default" if bind.get("default") else "feature" if bind.get("branch") else "detached"
    home = {key: bind.get(key) or "" for key in ("worktree", "branch", "repo")}
    return home | {"clone": bind.get("clone") or bind["worktree"], "kind": "folder" if bind.get("folder") else kind}
