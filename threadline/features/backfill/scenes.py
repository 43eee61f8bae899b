"""A past session's steps, in scenes that can each be given a place."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from threadline.capture import commands
from threadline.clients import registry
from threadline.clients.protocol import Cursor, PastSession, Transcript
from threadline.clients.steps import Command, Continues, FileEdit, Moved, PathSeen, RootSeen, Step, Titled, UserMessage
from threadline.sessions import privacy_record, withholding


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
    steps: list[Step] = field(default_factory=list)  # all but the edits
    edits: list[tuple[str, str]] = field(default_factory=list)  # paths, each with its time
    delegated: list[tuple[str, str]] = field(default_factory=list)  # what its subagents edited
    commits: list[str] = field(default_factory=list)
    edited_last: bool = False  # no commit has followed the last edit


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


class Reading:
    """One session. `seen` is shared by the sessions read so far, since a fork copies records."""

    def __init__(self, past: PastSession, seen: dict[str, str], cuts: Iterable[int] = ()) -> None:
        """No scene reaches across one of the `cuts`, which are positions."""
        self.seen = seen
        self.scenes: list[Scene] = []
        self.folders: dict[str, None] = {}  # every one that it was in, the launch folder first
        self.committed_in: set[str] = set()
        self.launch_branch = ""
        self.title: list[Step] = [Titled(past.title)] if past.title else []
        self.origin = ""  # the session in which its conversation began
        history = registry.history(past.client)
        transcript = history.transcript(past, seen)
        stretches = _stretches(transcript, cuts)
        steps = [step for stretch in stretches for step in stretch.steps]
        allowed = set(withholding.allowed_steps(past.id, steps))
        spans = privacy_record.load(past.id).spans
        self.was_off = any(span.reason == "off" for span in spans)
        if spans:
            self.title = []  # it sums up what is withheld too
        for stretch in stretches:
            self._begin(*stretch.place, stretch.start)
            for step in stretch.steps:
                if step in allowed:
                    self._take(step)
            self.scenes[-1].end = stretch.end
        for subagent in past.subagents:
            delegated, _ = history.transcript(past, seen, subagent).read({})
            self._add_subagent(withholding.allowed_steps(past.id, delegated))

    def _take(self, step: Step) -> None:
        scene = self.scenes[-1]
        if isinstance(step, Titled):
            self.title = [step]
            return
        if isinstance(step, PathSeen | RootSeen):
            return
        if isinstance(step, Continues):
            self.origin = step.session_id
            return
        if isinstance(step, Moved):
            self.launch_branch = self.launch_branch if self.folders else step.branch
            self.folders[step.folder] = None
            self._begin(step.folder, step.branch, step.position)
            return
        if isinstance(step, UserMessage):
            scene = self._begin(step.folder, step.branch, step.position)
            scene.asks = True
        scene.began, scene.ended = scene.began or step.time, step.time or scene.ended
        if edits := [(path, step.time) for path in commands.edited_by(step)]:
            (scene.delegated if step.by_subagent else scene.edits).extend(edits)
            scene.edited_last = True
        if step.by_subagent or isinstance(step, FileEdit):
            return
        if isinstance(step, Command) and (made := commands.committed_by(step)):
            scene.commits, scene.edited_last = scene.commits + made, False
            self.committed_in.update(commands.folders_committed_in(step))
        scene.steps.append(step)

    def _begin(self, cwd: str, branch: str, position: int) -> Scene:
        """A scene in which nothing happened gives its room to the next."""
        last = self.scenes[-1] if self.scenes else None
        if last and not (last.steps or last.edits or last.delegated or last.end):
            last.cwd, last.branch = cwd, branch
            return last
        if last:
            last.end = position
        self.scenes.append(Scene(cwd, branch, position))
        return self.scenes[-1]

    def _add_subagent(self, steps: list[Step]) -> None:
        """Each of its edits goes to the scene that was under way."""
        scenes = [scene for scene in self.scenes if scene.began] or self.scenes
        starts = [scene.began for scene in scenes]
        for step in steps:
            self.folders |= {step.folder: None} if step.folder else {}
            edits = [(path, step.time) for path in commands.edited_by(step)]
            scenes[max(0, bisect_right(starts, step.time) - 1)].delegated += edits
