"""The threads that have a tie to a place, as the index and git show. Nothing here knows of a session."""

import os
from typing import NamedTuple

from threadline.git.place import Place
from threadline.sessions import binding
from threadline.sessions.branched_work import held_by_branch, was_made_for
from threadline.sessions.imported import is_for_elsewhere
from threadline.sessions.routing import RECENT, TieKind
from threadline.store.cards import Card
from threadline.store.index import Index
from threadline.system import paths
from threadline.text import times
from threadline.threads.thread import Thread


class Tie(NamedTuple):
    kind: TieKind
    card: Card
    why: str = ""  # in words, for `show`


def ties_to(index: Index, place: Place, *, with_finished: bool = False) -> dict[str, Tie]:
    """By thread id. A shared place offers its finished work only `with_finished`."""
    return _conversations(index, place) | _ties_by_binds(index, place, with_finished)


def _conversations(index: Index, place: Place) -> dict[str, Tie]:
    """The threads that are bound nowhere, and whose last session lately talked here."""
    ties = {}
    for thread_id, card in index.conversations_at(*place.key).items():
        if card.unfinished or (card.active and (times.age(card.last_active, index.now) or 0) <= RECENT):
            ties[thread_id] = Tie("offer", card, "it was talked about here")
    return ties


def _ties_by_binds(index: Index, place: Place, with_finished: bool) -> dict[str, Tie]:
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

    why = f"it ran on {branch}" if branch else f"it ran in {worktree}"
    ties = {}
    for thread_id, card in (on_the_branch | here).items():
        if not (card.unfinished or card.listed or (card.active and (with_finished or not place.is_shared))):
            continue
        if place.is_shared and thread_id in on_the_branch:
            ties[thread_id] = Tie("offer", card, why)
        elif (thread := index.head(thread_id)) and binding.still_holds(thread, place, names):
            kind: TieKind = "place" if thread_id in here else "branch"
            ties[thread_id] = Tie("offer" if place.is_shared else kind, card, why)
    if place.kind == "default":
        ties = _merged_with_steps_left(index, worktree) | ties
    if not ties or place.is_shared:
        ties |= _ties_by_import(index, place, names)
    if ties or place.kind != "feature":
        return ties
    return _ties_by_ticket(index, place, ruled_out={*here, *on_the_branch}) or _ties_by_work(index, place)


def _merged_with_steps_left(index: Index, worktree: str) -> dict[str, Tie]:
    """The checkout's work that has reached the default branch, with a step for after the merge."""
    return {
        thread_id: Tie("offer", card, "it was merged here")
        for thread_id, card in index.open_threads_in_checkout(worktree).items()
        if card.word == "complete" and card.listed
    }


def _ties_by_import(index: Index, place: Place, branch_names: list[str]) -> dict[str, Tie]:
    """The colleagues' copies that name this repository and branch."""
    ties = {}
    for thread_id, card in index.imported_for_branches(branch_names).items():
        thread = index.head(thread_id) if card.unfinished else None
        if thread and not is_for_elsewhere(thread, place):
            ties[thread_id] = Tie("offer" if place.is_shared else "branch", card, "the imported copy names this branch")
    return ties


def _ties_by_ticket(index: Index, place: Place, ruled_out: set[str]) -> dict[str, Tie]:
    from threadline.text.tickets import ticket_keys

    ties = {}
    for ticket in ticket_keys(place.key[1], branch=True):
        for thread_id, card in index.open_threads_with_ticket(ticket).items():
            thread = index.head(thread_id) if card.unfinished and thread_id not in ruled_out else None
            if thread and not is_for_elsewhere(thread, place):
                ties[thread_id] = Tie("ticket", card, f"the ticket {ticket}")
    return ties


def _ties_by_work(index: Index, place: Place) -> dict[str, Tie]:
    """The checkout's threads whose work was taken to this branch afterwards, as by hand."""
    cards = index.open_threads_in_checkout(place.key[0])
    heads = index.heads(thread_id for thread_id, card in cards.items() if card.unfinished)
    ties = {}
    for thread, why in held_by_branch(place, heads):
        kind: TieKind = "branch" if was_made_for(thread, place) else "leftovers"
        ties[thread.id] = Tie(kind, cards[thread.id], why)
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
