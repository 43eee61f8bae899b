"""Gathers, for a piece of past work, the facts by which hooks decide whether a session continues a thread."""

from collections.abc import Iterator
from itertools import islice

from threadline.features.backfill.pieces import Group, Piece
from threadline.git.place import Place
from threadline.sessions import continuing, routing
from threadline.sessions.branched_work import held_by_branch, was_made_for
from threadline.sessions.routing import CLEARLY, NO, RECENT, Candidate, Facts
from threadline.sessions.ties import share_of_work_under
from threadline.system import paths
from threadline.text import times
from threadline.threads.open_steps import open_steps
from threadline.threads.states import DerivedState

_MOST_WEIGHED = 10  # of a place's threads, so that the cost of a piece does not follow the history's length


def continued_by(piece: Piece, groups: list[Group]) -> Iterator[tuple[Group, str]]:
    """The one of these threads that the piece's requests continue, with why."""
    if not piece.asked:
        return  # nobody was there to be offered a thread, so silence says nothing
    offered = list(islice(_offered(piece, groups), _MOST_WEIGHED))
    latest = _meant_by_go_on(piece, offered)
    candidates = [_candidate(str(number), group, piece, group is latest) for number, group in enumerate(offered)]
    choice = routing.choose(Facts("edit", "default", candidates))
    if choice.thread:
        number = int(choice.thread)
        yield offered[number], candidates[number].why


def taken_to_its_branch(piece: Piece, place: Place, groups: list[Group]) -> Iterator[tuple[Group, str]]:
    """The one of these unfinished threads whose work the piece's branch held when it began, or which it continues."""
    unfinished = [group for group in _offered(piece, groups) if _was_unfinished(group, piece)]
    by_thread = {group.thread: group for group in unfinished[:_MOST_WEIGHED]}
    near = []
    if _was_a_new_branch(piece, place):
        near = [group for group in unfinished if _was_recent(group, piece)]
    for thread, why in held_by_branch(place, list(by_thread), until=piece.began):
        if was_made_for(thread, place, until=piece.began):
            yield by_thread[thread], why
        else:
            near.append(by_thread[thread])
    yield from continued_by(piece, near)


def _was_a_new_branch(piece: Piece, place: Place) -> bool:
    """True if the piece's branch is known to have been made here, and to have had no commits yet."""
    if piece.began_on_default:
        return True
    was_made_here = place.reflog.born and not place.reflog.from_remote and "superseded" not in piece.place
    had_commits = 0 < place.reflog.first_commit < times.seconds(piece.began)
    return bool(was_made_here) and not had_commits


def _offered(piece: Piece, groups: list[Group]) -> Iterator[Group]:
    """Those that were unfinished or recent when the piece began, and had no branch of their own. The latest first."""
    last_active = {group: group.last_active(until=piece.began) for group in groups}
    for group in sorted(groups, key=last_active.__getitem__, reverse=True):
        if not last_active[group] or group.has_a_branch_in(piece.place):
            continue
        if _was_recent(group, piece) or _was_unfinished(group, piece):
            yield group


def _was_recent(group: Group, piece: Piece) -> bool:
    return (times.age(group.last_active(until=piece.began), piece.began) or 0) <= RECENT


def _was_unfinished(group: Group, piece: Piece) -> bool:
    return DerivedState(group.thread, piece.began).unfinished


def _meant_by_go_on(piece: Piece, offered: list[Group]) -> Group | None:
    """As in a hook. Old edits were most likely committed by hand, so an old thread must say that work is left."""
    by_thread = {group.thread: group for group in offered if not _is_aside(group, piece)}
    meant = continuing.meant_by(_first_request(piece), (DerivedState(thread, piece.began) for thread in by_thread))
    latest = by_thread[meant] if meant else None
    if latest is None or not piece.begins_its_session:
        return None  # later in a session, it means what that session was doing
    if _was_recent(latest, piece) or open_steps(latest.thread):
        return latest
    return None


def _candidate(name: str, group: Group, piece: Piece, is_latest: bool) -> Candidate:
    """Only the latest thread is joined by a request that cannot stand alone, and finished work only in that way."""
    thread = group.thread
    tie: routing.TieKind = "aside" if _is_aside(group, piece) else "offer"
    candidate = Candidate(name, tie, held=group.is_held_against(piece), continues=NO)
    is_open = not thread.places or _was_unfinished(group, piece)
    if is_open or (is_latest and continuing.leans_on(thread, _first_request(piece))):
        surely, candidate.why = continuing.continues(thread, piece.asked, piece.title, piece.began)
        if is_latest or surely == CLEARLY:
            candidate.continues = surely
    return candidate


def _first_request(piece: Piece) -> str:
    return next((request for request in piece.asked if not continuing.is_only_courtesy(request)), piece.asked[0])


def _is_aside(group: Group, piece: Piece) -> bool:
    """True if the piece began in a folder of a monorepo, and the thread had worked only in others."""
    top = piece.place["worktree"]
    is_below = piece.folder != top and paths.contains(top, piece.folder)
    return is_below and share_of_work_under(group.thread, piece.folder, top) < 0
