"""The threads that have a tie to a place, as the index and git show. Nothing here knows of a session."""

from __future__ import annotations

import os
from typing import NamedTuple

from threadline.git import branches
from threadline.git.layout import uses_jj
from threadline.git.place import Place
from threadline.sessions import binding
from threadline.sessions.imported import is_for_elsewhere
from threadline.sessions.routing import TieKind
from threadline.store.cards import Card
from threadline.store.index import Index
from threadline.system import paths
from threadline.threads.thread import Thread


class Tie(NamedTuple):
    kind: TieKind
    card: Card
    why: str = ""  # in words, for `show`


def ties_to(index: Index, place: Place) -> dict[str, Tie]:
    """By thread id."""
    worktree, branch = place.key
    names = [branch]
    if place.kind == "feature":
        names += place.reflog.former_names
    here = index.threads_at(worktree, *names)
    if place.kind == "folder" and not (here and place.can_hold_threads):
        return _ties_from_above(index, worktree)
    if place.kind == "feature" and place.upstream:
        names.append(place.upstream)
    on_the_branch = index.threads_on_branches(place.repos, names)

    is_shared = place.kind in ("default", "folder")  # by many pieces of work, which it can only offer
    why = f"it ran on {branch}" if branch else f"it ran in {worktree}"
    ties = {}
    for thread_id, card in (on_the_branch | here).items():
        if not (card.unfinished or card.listed or (card.active and not is_shared)):
            continue
        if is_shared and thread_id in on_the_branch:
            ties[thread_id] = Tie("offer", card, why)
        elif (thread := index.head(thread_id)) and binding.still_holds(thread, place, names):
            kind: TieKind = "place" if thread_id in here else "branch"
            ties[thread_id] = Tie("offer" if is_shared else kind, card, why)
    if ties or place.kind != "feature":
        return ties

    by_ticket = _ties_by_ticket(index, place, ruled_out={*here, *on_the_branch})
    if not by_ticket and uses_jj(place.folder):
        return _ties_by_files(index, place)
    return by_ticket


def _ties_by_ticket(index: Index, place: Place, ruled_out: set[str]) -> dict[str, Tie]:
    from threadline.text.tickets import ticket_keys

    ties = {}
    for ticket in ticket_keys(place.key[1], branch=True):
        for thread_id, card in index.open_threads_with_ticket(ticket).items():
            thread = index.head(thread_id) if card.unfinished and thread_id not in ruled_out else None
            if thread and not is_for_elsewhere(thread, place):
                ties[thread_id] = Tie("ticket", card, f"the ticket {ticket}")
    return ties


def _ties_by_files(index: Index, place: Place) -> dict[str, Tie]:
    """The checkout's threads whose files are all changed on this branch, and that have no branch of their own.

    With jj a bookmark is often made after the work, and a new name leaves no trace.
    """
    changed = branches.own_files(place)
    if not changed:
        return {}
    ties = {}
    for thread_id, card in index.open_threads_in_checkout(place.key[0]).items():
        thread = index.head(thread_id) if card.unfinished else None
        if thread is None or not thread.files or not thread.files.keys() <= changed:
            continue
        its_branches = {bind.get("branch", "") for bind in thread.places.values()} - place.default_names - {""}
        if not any(branches.tip(place, f"refs/heads/{name}") for name in its_branches):
            ties[thread_id] = Tie("branch", card, "the bookmark has its files")
    return ties


def _ties_from_above(index: Index, folder: str) -> dict[str, Tie]:
    """Outside git, the threads that began in a folder further up, and worked in this one."""
    above = [name for name in paths.lineage(folder) if isinstance(name, str) and name != folder]
    ties = {}
    for thread_id, card in index.open_threads_in_folders(above).items():
        thread = index.head(thread_id) if card.unfinished else None
        if thread is None:
            continue
        tops = [bind["worktree"] for bind in thread.places.values() if bind.get("folder")]
        if any(share_of_work_under(thread, folder, top) > 0 for top in tops if top in above):
            ties[thread_id] = Tie("offer", card)
    return ties


def share_of_work_under(thread: Thread, folder: str, top: str) -> float:
    """How much of the thread's work was in this folder of the checkout `top`, by its edits and where sessions began.

    It is 1 for half or more, -1 if all was in other folders, and 0 if nothing tells.
    """
    below = os.path.relpath(folder, top)
    begun_in = []
    for session in thread.sessions.values():
        if "cwd" in session and "worktree" in session:
            name = os.path.relpath(session["cwd"], session["worktree"])
            if not name.startswith("."):
                begun_in.append(name)
    names = [*thread.files, *begun_in]
    inside = sum(
        paths.contains(below, name) or paths.contains(folder, name) or paths.contains(name, below) for name in names
    )
    if inside:
        return 1 if 2 * inside >= len(names) else inside / len(names)
    if begun_in or any("/" in name for name in thread.files):
        return -1
    return 0
