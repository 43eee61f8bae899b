"""Cuts a past session into segments, one for each piece of work, where hooks would have changed its thread."""

import os
from dataclasses import dataclass, field
from typing import NamedTuple

from threadline.features.backfill.places import SessionPlaces
from threadline.features.backfill.scenes import Scene
from threadline.git.place import Place
from threadline.sessions.private_roots import may_keep_words
from threadline.sessions.routing import Facts, choose
from threadline.store.roots import Root

# Where a session is while it belongs to a private root and works outside it. A place's path belongs to its own root.
NOWHERE = Place(os.devnull, None)


class PlacedEdit(NamedTuple):
    place: Place
    path: str
    time: str


class Reach(NamedTuple):
    """The private root to which a session's text belongs from this time on."""

    root: Root
    time: str


@dataclass(eq=False)
class Move:
    """A scene with its places worked out."""

    scene: Scene
    place: Place  # that of its first edit in a repository, otherwise its folder's
    works: bool  # it edited or committed there
    edits: list[PlacedEdit]
    quotable: bool = True  # false when its turn worked in another root too, of which its words may tell


@dataclass(eq=False)
class WorkSegment:
    place: Place
    root: Root
    moves: list[Move] = field(default_factory=list)
    works: bool = False

    @property
    def committed(self) -> bool:
        return any(move.scene.commits for move in self.moves)

    @property
    def began(self) -> str:
        return first_time(self.moves)


def first_time(moves: list[Move]) -> str:
    return next((move.scene.began for move in moves if move.scene.began), "")


def last_time(moves: list[Move]) -> str:
    return next((move.scene.ended for move in reversed(moves) if move.scene.ended), "")


def in_git(place: Place) -> bool:
    return bool(place.checkout or place.branch)


def repo_of(place: Place) -> str:
    return next(iter(place.repos), None) or place.clone


def turns_of(moves: list[Move]) -> list[list[Move]]:
    turns: list[list[Move]] = []
    for move in moves:
        if move.scene.asks or not turns:
            turns.append([])
        turns[-1].append(move)
    return turns


class Segmenter:
    """`marked` is what was known of a private root beforehand, and `reach` is the first that the scenes bear out."""

    def __init__(self, scenes: list[Scene], where: SessionPlaces, marked: Reach | None) -> None:
        self.segments: list[WorkSegment] = []
        self.reach: Reach | None = None
        self._where = where
        self._root_of = where.map.root_of
        for turn in turns_of([self._move(scene) for scene in scenes]):
            self.reach = self.reach or self._reach_in(turn, marked)
            self._take_turn(turn)

    def _move(self, scene: Scene) -> Move:
        here = self._where.of_scene(scene)
        own = self._placed(scene.edits, scene)
        delegated = self._placed(scene.delegated, scene)
        # A subagent moves its parent only out of a folder that says nothing.
        leading = own if own or in_git(here) else delegated
        place = next((edit.place for edit in leading if in_git(edit.place)), here)
        if not in_git(place) and leading and self._root_of(leading[0].place) is not self._root_of(here):
            place = leading[0].place
        edits = own + delegated
        edits_there = any(in_git(edit.place) or not in_git(place) for edit in edits)
        return Move(scene, place, bool(scene.commits) or edits_there, edits)

    def _placed(self, edits: list[tuple[str, str]], scene: Scene) -> list[PlacedEdit]:
        return [PlacedEdit(*placed, time) for path, time in edits if (placed := self._where.of_edit(path, scene))]

    def _roots_worked_in(self, turn: list[Move]) -> list[Root]:
        places = [edit.place for move in turn for edit in move.edits]
        places += [move.place for move in turn if self._says_where(move)]
        return list(dict.fromkeys(map(self._root_of, places)))

    def _reach_in(self, turn: list[Move], marked: Reach | None) -> Reach | None:
        """The private root that the turn worked in, or else reached in any other way."""
        roots = [*self._roots_worked_in(turn), *(move.scene.reaches for move in turn)]
        if private := next((root for root in roots if root and not root.syncable), None):
            return Reach(private, first_time(turn))
        if marked and marked.time <= last_time(turn):
            return marked
        return None

    def _take_turn(self, turn: list[Move]) -> None:
        roots = self._roots_worked_in(turn)
        goes_to = roots
        if self.reach:
            goes_to = [root for root in roots if not root.syncable] or [self.reach.root]
            self._keep_out_of_syncable_roots(turn)
        quotable = all(may_keep_words(root, roots) for root in goes_to)
        # A request belongs with the edits that it led to.
        waiting: list[Move] = []
        for move in turn:
            move.quotable = quotable
            waiting.append(move)
            if move.works or move is turn[-1]:
                self._follow(self._most_telling(waiting)).moves += waiting
                waiting = []

    def _keep_out_of_syncable_roots(self, turn: list[Move]) -> None:
        """There is no way back from a private root, since the model may quote what it saw there at any time."""
        for move in turn:
            move.edits = [edit for edit in move.edits if not self._root_of(edit.place).syncable]
            if self._root_of(move.place).syncable:
                move.place = move.edits[0].place if move.edits else NOWHERE
                move.works = bool(move.edits)

    def _most_telling(self, moves: list[Move]) -> Move:
        if moves[-1].works:
            return moves[-1]
        return next((move for move in reversed(moves) if self._says_where(move)), moves[-1])

    def _says_where(self, move: Move) -> bool:
        """Stepping out to a parent folder, or to a temporary one, is not a visit to the default root."""
        if move.place is NOWHERE or not move.scene.cwd or self._where.map.is_left_out(move.place):
            return False
        return in_git(move.place) or self._root_of(move.place) is not self._where.map.roots.default

    def _follow(self, move: Move) -> WorkSegment:
        """The segment that the move belongs to: the last, or a new one."""
        place = move.place
        root = self.reach.root if self.reach and place is NOWHERE else self._root_of(place)
        last = self.segments[-1] if self.segments else None
        if last and self._stays_in(last, move, root):
            return last
        if last and last.root is not root and _is_in_a_parent_folder(last):
            last.root = root
        if not last or last.root is not root or (move.works and _is_new_work(last, place)):
            last = WorkSegment(place, root)
            self.segments.append(last)
        elif _takes_the_place(last, move):
            last.place = place
        last.works |= move.works
        return last

    def _stays_in(self, last: WorkSegment, move: Move, root: Root) -> bool:
        """True if the move tells nothing of where the work is."""
        if self._says_where(move) or (self.reach and last.root.syncable):
            return False
        return in_git(last.place) or last.root is not root or not move.works


def _is_in_a_parent_folder(segment: WorkSegment) -> bool:
    return not (segment.works or in_git(segment.place) or segment.root.folders)


def _takes_the_place(segment: WorkSegment, move: Move) -> bool:
    """True if the move's place says more of where the segment's work is than its own."""
    if not segment.works:
        return True
    if segment.place.branch and not move.place.branch:
        return False
    return not in_git(segment.place) or (move.works and repo_of(move.place) == repo_of(segment.place))


def _is_new_work(last: WorkSegment, place: Place) -> bool:
    """Whether hooks would have taken the session off its thread on editing there."""
    before = last.place
    if not last.works or not (before.branch and place.branch) or before.branch == place.branch:
        return False
    facts = Facts("edit", place.kind)
    facts.attached, facts.fresh = "its thread", not last.committed
    facts.came_from = before.kind if repo_of(before) == repo_of(place) else "elsewhere"
    return choose(facts).thread is None
