"""Cuts a past session into segments, one for each piece of work, where hooks would have changed its thread."""

from dataclasses import dataclass, field

from threadline.features.backfill.places import SessionPlaces
from threadline.features.backfill.scenes import Scene
from threadline.git.place import Place
from threadline.sessions.routing import Facts, choose
from threadline.store.roots import Root


@dataclass(eq=False)
class Move:
    """A scene with its places worked out."""

    scene: Scene
    place: Place  # that of its first edit in a repository, otherwise its folder's
    works: bool  # it edited or committed there
    edits: list[tuple[Place, str, str]]  # each with its path and time
    quotable: bool = True  # false when its turn reached into another root, of which its words may tell


@dataclass(eq=False)
class WorkSegment:
    place: Place
    root: Root
    moves: list[Move] = field(default_factory=list)
    works: bool = False

    @property
    def committed(self) -> bool:
        return any(move.scene.commits for move in self.moves)


def in_git(place: Place) -> bool:
    return bool(place.checkout or place.branch)


def repo_of(place: Place) -> str:
    return next(iter(place.repos), None) or place.clone


def segments(scenes: list[Scene], where: SessionPlaces) -> list[WorkSegment]:
    found: list[WorkSegment] = []
    for turn in turns_of([_move(scene, where) for scene in scenes]):
        roots = {where.map.root_of(place) for move in turn for place, _, _ in move.edits}
        roots |= {where.map.root_of(move.place) for move in turn if _says_where(move, where)}
        # A request belongs with the edits that it led to.
        waiting: list[Move] = []
        for move in turn:
            move.quotable = len(roots) <= 1
            waiting.append(move)
            if move.works or move is turn[-1]:
                telling = move if move.works else next((m for m in waiting[::-1] if _says_where(m, where)), move)
                _follow(found, telling, where).moves += waiting
                waiting = []
    return found


def _move(scene: Scene, where: SessionPlaces) -> Move:
    here = where.of_scene(scene)
    own = [(*edit, time) for path, time in scene.edits if (edit := where.of_edit(path, scene))]
    delegated = [(*edit, time) for path, time in scene.delegated if (edit := where.of_edit(path, scene))]
    # A subagent moves its parent only out of a folder that says nothing.
    leading = own if own or in_git(here) else delegated
    place = next((place for place, _, _ in leading if in_git(place)), here)
    if not in_git(place) and leading and where.map.root_of(leading[0][0]) is not where.map.root_of(here):
        place = leading[0][0]
    works = bool(scene.commits or any(in_git(each) or not in_git(place) for each, _, _ in (*own, *delegated)))
    return Move(scene, place, works, own + delegated)


def turns_of(moves: list[Move]) -> list[list[Move]]:
    turns: list[list[Move]] = []
    for move in moves:
        if move.scene.asks or not turns:
            turns.append([])
        turns[-1].append(move)
    return turns


def _says_where(move: Move, where: SessionPlaces) -> bool:
    """Stepping out to a parent folder, or to a temporary one, is not a visit to the default root."""
    if not move.scene.cwd or where.map.is_left_out(move.place):
        return False
    return in_git(move.place) or where.map.root_of(move.place) is not where.map.roots.default


def _follow(found: list[WorkSegment], move: Move, where: SessionPlaces) -> WorkSegment:
    """The segment that the move belongs to: the last, one that the session comes back to, or a new one."""
    place, root = move.place, where.map.root_of(move.place)
    last = found[-1] if found else None
    if last and not _says_where(move, where) and (in_git(last.place) or last.root is not root or not move.works):
        return last
    if last and last.root is not root and not last.works and not in_git(last.place) and not last.root.folders:
        last.root = root  # it began in a parent folder
    if not last or last.root is not root or (move.works and _is_new_work(last, place)):
        found.append(last := WorkSegment(place, root))
    elif not last.works or not in_git(last.place) or (move.works and repo_of(place) == repo_of(last.place)):
        last.place = place if place.branch or not last.place.branch or not last.works else last.place
    last.works |= move.works
    return last


def _is_new_work(last: WorkSegment, place: Place) -> bool:
    """Whether hooks would have taken the session off its thread on editing there."""
    before = last.place
    if not last.works or not (before.branch and place.branch) or before.branch == place.branch:
        return False
    facts = Facts("edit", place.kind)
    facts.attached, facts.fresh = "its thread", not last.committed
    facts.came_from = before.kind if repo_of(before) == repo_of(place) else "elsewhere"
    return choose(facts).thread is None
