"""Reads one past session, and says what it adds to the store, or why it adds nothing."""

from dataclasses import dataclass, field, replace
from itertools import zip_longest

from threadline.clients import registry
from threadline.clients.protocol import PastSession
from threadline.clients.steps import Step
from threadline.features.backfill.coverage import Coverage
from threadline.features.backfill.found import Found, Gatherer, Reread
from threadline.features.backfill.known import Held, Known
from threadline.features.backfill.places import FolderMap, SessionPlaces
from threadline.features.backfill.scenes import Script
from threadline.features.backfill.segments import Reach, Segmenter, WorkSegment
from threadline.features.backfill.unlogged import Unlogged, unlogged_in
from threadline.sessions import private_marks, state_files
from threadline.sessions.context import Context
from threadline.sessions.private_marks import Mark
from threadline.sessions.private_roots import PrivateRoots
from threadline.text import times


@dataclass
class Addition:
    """Plain data, so that another process can make it."""

    reason: str  # to give if the session ends up in no thread
    found: list[Found] = field(default_factory=list)
    rereads: list[Reread] = field(default_factory=list)
    mark: Mark | None = None  # the private root that it reached
    origin: str = ""  # the session in which its conversation began


class SessionReader:
    def __init__(self, ctx: Context, known: Known, since: str) -> None:
        self.marks: dict[str, Mark] = {}  # those that this run has found so far
        self._known = known
        self._since = since
        self._map = FolderMap(ctx.roots)
        self._private = PrivateRoots(ctx.roots, self._map.root_of)
        self._running = {
            *(session_id for name in registry.NAMES for session_id in registry.history(name).running()),
            ctx.caller.session_id,
            *(session.id for session in ctx.running_sessions),
        }
        # Their files hold words that no log has yet, and a hook will salvage them.
        self._with_state = {session.id for session in state_files.load_all() if session.process.hooked}

    def read(self, past: PastSession, seen: dict[str, str]) -> Addition:
        """Adds the session's records to `seen`, and takes those that are there for a fork's copies. Raises OSError."""
        is_older = past.id not in self._known.sessions and times.stamp(past.modified) < self._since
        if is_older and not self._private.exist:
            return Addition("older")
        coverage = Coverage(past, self._known.of(past.id))
        # Even one that adds nothing is read: a fork may hold copies of its records, and inherits its private root.
        script = Script(past, seen, coverage, self._private)
        addition = self._addition(past, script, coverage)
        if is_older:
            addition = Addition("older", mark=addition.mark)
        return replace(addition, origin=script.origin)

    def _addition(self, past: PastSession, script: Script, coverage: Coverage) -> Addition:
        held = self._known.of(past.id)
        if not script.folders:
            return Addition(self._why_not(past, script) or _why_nothing(held, script))
        where = SessionPlaces(self._map, script)
        marked = self._mark_of(past.id, script)
        cut = Segmenter(script.scenes, where, self._reach_of(marked, script))
        mark = Mark(cut.reach.root.name, cut.reach.time) if cut.reach else marked
        if reason := self._why_not(past, script):
            return Addition(reason, mark=mark)
        if where.is_left_out and not held.hooked:
            return Addition("temporary", mark=mark)

        is_private_somewhere = bool(marked and not cut.reach and marked.root not in self._map.roots.by_name)
        allowed = [segment for segment in cut.segments if self._may_file(segment, is_private_somewhere)]
        gatherer = Gatherer(past, script.privacy, self._map)
        title = _title_of(script, cut.segments)
        addition = Addition(_why_nothing(held, script), mark=mark)
        if held.stays:
            addition.rereads = list(gatherer.rereads(held.stays, list(map(_logged_part, allowed)), title))
        stretches = list(unlogged_in(cut.segments, held, coverage))
        for stretch, following in zip_longest(stretches, stretches[1:]):
            if stretch.segment in allowed and (stretch_here := _in_its_root(stretch)):
                is_first = coverage.is_empty and not addition.found
                is_last = stretch.segment is cut.segments[-1] and not (following and following.is_next_task)
                found = gatherer.found(stretch_here, title if is_first else [], is_last)
                if is_first:
                    found.piece.begins_its_session = True
                    found.piece.origin = script.origin
                if not (stretch.has_left and found.piece.slight):
                    addition.found.append(found)
        if len(allowed) < len(cut.segments) and not addition.found and not held.since:
            addition.reason = "root"
        return addition

    def _why_not(self, past: PastSession, script: Script) -> str:
        held = self._known.of(past.id)
        if past.id in self._running:
            return "running"
        if past.id in self._with_state:
            return "known"
        if self._known.was_removed(past.id):
            return "known" if held.hooked else "removed"
        last = max(scene.ended for scene in script.scenes)
        if last and last < self._since:
            return "known" if held.hooked else "older"
        return ""

    def _mark_of(self, session_id: str, script: Script) -> Mark | None:
        """The session's own mark, or that of the one which it was forked from, if that was made before the fork."""
        inherited = self.marks.get(script.origin) or private_marks.mark_of(script.origin)
        began = next((scene.began for scene in script.scenes if scene.began), "")
        if inherited and inherited.time <= began:
            return Mark(inherited.root)
        return private_marks.mark_of(session_id)

    def _reach_of(self, mark: Mark | None, script: Script) -> Reach | None:
        """Where a mark names no root, the transcript may."""
        if mark is None:
            return None
        reached = next((scene.reaches for scene in script.scenes if scene.reaches), None)
        root = self._map.roots.by_name.get(mark.root) or reached
        if root is None or root.syncable:
            return None
        return Reach(root, mark.time)

    def _may_file(self, segment: WorkSegment, is_private_somewhere: bool) -> bool:
        if not segment.root.syncable:
            return True
        return not is_private_somewhere and not self._map.root_is_unclear(segment.place)


def _why_nothing(held: Held, script: Script) -> str:
    if held.since:
        return "known"
    if any(span.reason == "off" for span in script.privacy.spans):
        return "off"
    return "short"


def _title_of(script: Script, segments: list[WorkSegment]) -> list[Step]:
    """The client's title, unless that may sum up another root's work too."""
    roots = {segment.root for segment in segments}
    is_quotable = all(move.quotable for segment in segments for move in segment.moves)
    return script.title if len(roots) == 1 and is_quotable else []


def _logged_part(segment: WorkSegment) -> WorkSegment:
    return replace(segment, moves=[move for move in segment.moves if move.scene.is_logged])


def _in_its_root(stretch: Unlogged) -> Unlogged | None:
    """Nothing is joined to a thread in another root. If that was moved out of a syncable root, nothing is added."""
    if stretch.follows is None or stretch.follows.root == stretch.segment.root.name:
        return stretch
    if stretch.segment.root.syncable:
        return None
    return stretch._replace(follows=None)
