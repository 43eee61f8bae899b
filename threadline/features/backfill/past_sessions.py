"""Reads past sessions, and says for each what it adds, or why it adds nothing."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from threadline.clients import registry
from threadline.clients.protocol import PastSession
from threadline.clients.steps import Step
from threadline.features.backfill.found import Found, Reread, found_in, rereads
from threadline.features.backfill.known import Held, Known, Part
from threadline.features.backfill.places import FolderMap, SessionPlaces
from threadline.features.backfill.scenes import Reading, bookmark_at
from threadline.features.backfill.segments import Move, WorkSegment, segments
from threadline.features.backfill.workers import read_ahead
from threadline.sessions import private_marks, state_files
from threadline.sessions.context import Context
from threadline.text import times

_WORTH_PROCESSES = 20 << 20  # bytes


class SessionReader:
    def __init__(self, ctx: Context, known: Known, since: str) -> None:
        self.known = known
        self.since = since
        self.map = FolderMap(ctx.roots)
        self.private: dict[str, str] = {}  # by session, the private root that it reached
        self.rereads: list[Reread] = []
        self._seen: dict[str, str] = {}
        self._running = {
            *(session_id for name in registry.NAMES for session_id in registry.history(name).running()),
            ctx.caller.session_id,
            *(each.id for each in ctx.running_sessions),
        }
        self._hooked = {each.id for each in state_files.load_all() if each.process.hooked}  # a hook will salvage these

    def in_order(self, found: list[PastSession]) -> list[PastSession]:
        """Of the records that a fork shares, the one read first keeps them: in every run, the same one."""

        def first_known(past: PastSession) -> tuple[bool, str, str]:
            held = self.known.sessions.get(past.id)
            if held and held.parts:
                return False, held.since, past.id
            return not self.known.was_removed(past.id), held.since if held else times.stamp(past.modified), past.id

        return sorted(found, key=first_known)

    def readings(self, found: list[PastSession]) -> Iterator[Reading | None]:
        """Each transcript read by itself in another process, where that pays. Pass the result to `add`."""
        if sum(past.size for past in found) < _WORTH_PROCESSES:
            return iter([None] * len(found))
        return read_ahead(lambda past: None if self._is_older(past) else self._read(past, {}), found)

    def _is_older(self, past: PastSession) -> bool:
        return past.id not in self.known.sessions and times.stamp(past.modified) < self.since

    def _parts(self, past: PastSession) -> tuple[list[Part], bool]:
        """What the store holds of the transcript, and whether that has been rewritten since."""
        parts = self.known.sessions.get(past.id, Held()).parts
        if any(bookmark_at(past, part.end, part.time) != part.bookmark for part in parts):
            return [max(parts, key=lambda part: part.time)], True
        return parts, False

    def _read(self, past: PastSession, seen: dict[str, str]) -> Reading:
        parts, rewritten = self._parts(past)
        cuts = {offset for part in parts for offset in (part.start, part.end) if offset and not rewritten}
        return Reading(past, seen, cuts)

    def add(self, past: PastSession, reading: Reading | None) -> list[Found] | str:
        """The session's new segments, or a word for why there are none. Raises OSError."""
        if self._is_older(past):
            return "older"
        # Even one that adds nothing is read, since a fork may hold copies of its records.
        if reading is None or not self._seen.keys().isdisjoint(reading.seen):
            reading = self._read(past, self._seen)
        else:
            self._seen |= reading.seen
        held = self.known.sessions.get(past.id, Held())
        parts, rewritten = self._parts(past)
        if reason := self._why_not(past, held, reading):
            return reason
        where = SessionPlaces(self.map, reading)
        if where.is_left_out and not held.hooked:
            return "temporary"
        whole = segments(reading.scenes, where)
        allowed = self._allowed(past, whole, reading, where)
        # A title sums up the whole session, other roots' work included.
        in_one_root = all(each.root is whole[0].root and all(move.quotable for move in each.moves) for each in whole)
        title = reading.title if in_one_root else []
        if held.stays:
            read = allowed if held.hooked else [_part_in(each, parts, rewritten) for each in allowed]
            self.rereads += rereads(past.id, held.stays, read, title, self.map)
        if held.hooked:
            return "known"
        found = []
        for segment in allowed:
            found += self._new_in(
                past, segment, title if segment is whole[0] else [], segment is whole[-1], parts, rewritten
            )
        if found and not parts:
            found[0].piece.origin = reading.origin
        if found:
            return found
        if parts:
            return "known"
        if len(allowed) < len(whole):
            return "root"
        return "off" if reading.was_off else "short"

    def _why_not(self, past: PastSession, held: Held, reading: Reading) -> str:
        if past.id in self._running:
            return "running"
        if past.id in self._hooked or (held.hooked and not any(stay.is_old for stay in held.stays)):
            return "known"
        if self.known.was_removed(past.id):
            return "known" if held.hooked else "removed"
        if not reading.folders:
            return "short"
        last = max(scene.ended for scene in reading.scenes)
        return "older" if last and last < self.since else ""

    def _allowed(
        self, past: PastSession, whole: list[WorkSegment], reading: Reading, where: SessionPlaces
    ) -> list[WorkSegment]:
        visited = {place for each in whole for move in each.moves for place, _, _ in move.edits}
        visited |= set(map(where.of_folder, reading.folders))
        private_roots = [root for root in map(self.map.root_of, visited) if not root.syncable]
        if private_roots:
            self.private[past.id] = private_roots[0].name
        private = bool(private_roots) or private_marks.is_private(past.id)
        return [
            each for each in whole if not (private and each.root.syncable) and not self.map.root_is_unclear(each.place)
        ]

    def _new_in(
        self,
        past: PastSession,
        segment: WorkSegment,
        title: list[Step],
        is_last: bool,
        parts: list[Part],
        rewritten: bool,
    ) -> list[Found]:
        found, before = [], None
        for part, group in groupby(segment.moves, lambda move: _part_of(move, parts, rewritten)):
            moves = list(group)
            before = part or before
            happened = any(move.edits or move.scene.steps for move in moves)
            # Its thread was moved to another root, to which nothing is joined.
            if not part and happened and not (before and before.root is not segment.root):
                found.append(found_in(past, segment, moves, [] if before else title, is_last, self.map))
                found[-1].piece.continues = before.thread if before else ""
        return found


def _part_of(move: Move, parts: list[Part], rewritten: bool) -> Part | None:
    if rewritten:  # only the times can tell
        return parts[0] if move.scene.began <= parts[0].time else None
    return next((part for part in parts if part.start <= move.scene.start < part.end), None)


def _part_in(segment: WorkSegment, parts: list[Part], rewritten: bool) -> WorkSegment:
    """As much of the segment as the store holds."""
    return replace(segment, moves=[move for move in segment.moves if _part_of(move, parts, rewritten)])
