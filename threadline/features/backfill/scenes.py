"""A past session's steps, in scenes that can each be given a place."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from threadline.capture import commands
from threadline.clients import registry
from threadline.clients.protocol import Cursor, PastSession, Transcript
from threadline.clients.steps import Command, Continues, FileEdit, Moved, PathSeen, RootSeen, Step, Titled, UserMessage
from threadline.features.backfill.coverage import Coverage
from threadline.sessions import privacy_record, withholding
from threadline.sessions.private_roots import PrivateRoots
from threadline.store.roots import Root


@dataclass(eq=False)
class Scene:
    """What happened in one folder on one branch, from one request up to the next at most."""

    cwd: str
    branch: str
    start: int  # positions in the transcript
    end: int = 0
    began: str = ""
    ended: str = ""
    asks: bool = False
    is_logged: bool = False  # the store holds it already
    reaches: Root | None = None  # a private root
    steps: list[Step] = field(default_factory=list)  # all but the edits
    edits: list[tuple[str, str]] = field(default_factory=list)  # paths, each with its time
    delegated: list[tuple[str, str]] = field(default_factory=list)  # what its subagents edited
    commits: list[str] = field(default_factory=list)
    edited_last: bool = False  # no commit has followed the last edit

    @property
    def is_empty(self) -> bool:
        return not (self.steps or self.edits or self.delegated)


def bookmark_at(past: PastSession, position: int, time: str) -> str:
    """The bookmark of a read that stopped at `position`, after a record of that time."""
    return f"{position} {registry.history(past.client).proof(past, position)} {time}"


class _Stretch(NamedTuple):
    """The steps between two positions, and the folder and branch in which they begin."""

    start: int
    end: int
    place: tuple[str, str]
    steps: list[Step]


def _stretches(transcript: Transcript, cuts: Iterable[int]) -> list[_Stretch]:
    stretches = []
    cursor: Cursor = {}
    for cut in (*sorted(cuts), None):
        start, place = cursor.get("offset", 0), cursor.get("place", ("", ""))
        steps, cursor = transcript.read(cursor, cut)
        stretches.append(_Stretch(start, cursor["offset"], place, steps))
    return stretches


class Script:
    """One session in scenes, of which the store holds each wholly or not at all.

    `seen` is shared by the sessions read so far, since a fork copies records.
    """

    def __init__(self, past: PastSession, seen: dict[str, str], coverage: Coverage, private: PrivateRoots) -> None:
        self.scenes: list[Scene] = []
        self.folders: dict[str, None] = {}  # every one that it was in, the launch folder first
        self.committed_in: set[str] = set()
        self.launch_branch = ""
        self.title: list[Step] = [Titled(past.title)] if past.title else []
        self.origin = ""  # the session in which its conversation began
        self._coverage = coverage
        self._private = private
        history = registry.history(past.client)
        stretches = _stretches(history.transcript(past, seen), coverage.cuts)
        allowed = set(withholding.allowed_steps(past.id, [step for stretch in stretches for step in stretch.steps]))
        self.privacy = privacy_record.load(past.id)
        if self.privacy.spans:
            self.title = []  # it sums up what is withheld too
        for stretch in stretches:
            self._take_stretch(stretch, allowed)
        for subagent in past.subagents:
            delegated, _ = history.transcript(past, seen, subagent).read({})
            self._add_subagent(delegated, set(withholding.allowed_steps(past.id, delegated)))

    def _take_stretch(self, stretch: _Stretch, allowed: set[Step]) -> None:
        """A step that is withheld still counts for the root that it reached, since later answers may tell of that."""
        first = len(self.scenes)
        self._begin(*stretch.place, stretch.start)
        is_looking = self._private.exist
        for step in stretch.steps:
            if step in allowed:
                self._take(step, stretch.start)
            if is_looking and (root := self._private.reached_by([step])):
                self.scenes[-1].reaches = root
                is_looking = False
        self.scenes[-1].end = stretch.end
        for following, scene in pairwise(reversed(self.scenes[first:])):
            scene.end = following.start if following.start > scene.start else following.end

    def _take(self, step: Step, cut: int) -> None:
        match step:
            case PathSeen() | RootSeen():
                pass
            case Titled():
                self.title = [step]
            case Continues():
                self.origin = step.session_id
            case Moved():
                if not self.folders:
                    self.launch_branch = step.branch
                self.folders[step.folder] = None
                self._begin(step.folder, step.branch, step.position)
            case _:
                self._add(self._scene_for(step, cut), step)

    def _scene_for(self, step: Step, cut: int) -> Scene:
        scene = self.scenes[-1]
        is_logged = not self._coverage.is_empty and self._coverage.holds(step, cut)
        if isinstance(step, UserMessage):
            scene = self._begin(step.folder, step.branch, step.position)
            scene.asks = True
        elif is_logged != scene.is_logged:
            # Only the times tell these two apart, so they have the same start.
            scene = self._begin(scene.cwd, scene.branch, scene.start)
        scene.is_logged = is_logged
        return scene

    def _add(self, scene: Scene, step: Step) -> None:
        scene.began = scene.began or step.time
        scene.ended = step.time or scene.ended
        for path in commands.edited_by(step):
            edits = scene.delegated if step.by_subagent else scene.edits
            edits.append((path, step.time))
            scene.edited_last = True
        if step.by_subagent or isinstance(step, FileEdit):
            return
        if isinstance(step, Command) and (made := commands.committed_by(step)):
            scene.commits += made
            scene.edited_last = False
            self.committed_in.update(commands.folders_committed_in(step))
        scene.steps.append(step)

    def _begin(self, cwd: str, branch: str, position: int) -> Scene:
        """A scene in which nothing happened gives its room to the next."""
        if self.scenes:
            last = self.scenes[-1]
            if last.is_empty and not last.end:
                last.cwd, last.branch = cwd, branch
                return last
        self.scenes.append(Scene(cwd, branch, position))
        return self.scenes[-1]

    def _add_subagent(self, steps: list[Step], allowed: set[Step]) -> None:
        """Each of its edits goes to the scene that was under way."""
        scenes = [scene for scene in self.scenes if scene.began] or self.scenes
        starts = [scene.began for scene in scenes]
        for step in steps:
            scene = scenes[max(0, bisect_right(starts, step.time) - 1)]
            scene.reaches = scene.reaches or self._private.reached_by([step])
            if step.folder:
                self.folders[step.folder] = None
            if step in allowed:
                scene.delegated += [(path, step.time) for path in commands.edited_by(step)]
