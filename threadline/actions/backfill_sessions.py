"""Reads past sessions, and says for each what it adds, or why it adds nothing."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from threadline.actions.backfill_evidence import Found, found_in
from threadline.actions.backfill_known import Held, Known, Part
from threadline.actions.backfill_places import Map, Whereabouts
from threadline.actions.backfill_stretches import Move, Stretch, stretches
from threadline.actions.call import Call
from threadline.claude import history, transcript
from threadline.claude.history import Past
from threadline.claude.steps import Reading
from threadline.model import times
from threadline.store import sessions
from threadline.system.ahead import ahead

_WORTH_PROCESSES = 20 << 20  # bytes


class Sessions:
    def __init__(self, call: Call, known: Known, since: str) -> None:
        self.known = known
        self.since = since
        self.map = Map(call.roots)
        self.private: list[str] = []  # those that have been in a root that is not syncable
        self._seen: set[str] = set()
        self._running = {*history.running(), call.session_id, *(each.id for each in call.live_sessions)}
        self._hooked = {each.id for each in sessions.load_all() if each.hooked}  # a hook will salvage these

    def in_order(self, found: list[Past]) -> list[Past]:
        """Of the records that a fork shares, the one read first keeps them: in every run, the same one."""

        def first_known(past: Past) -> tuple[bool, str, str]:
            held = self.known.sessions.get(past.id)
            if held and held.parts:
                return False, held.since, past.id
            return not self.known.was_removed(past.id), held.since if held else times.stamp(past.modified), past.id

        return sorted(found, key=first_known)

    def readings(self, found: list[Past]) -> Iterator[Reading | None]:
        """Each transcript read by itself in another process, where that pays. Pass the result to `add`."""
        if sum(past.size for past in found) < _WORTH_PROCESSES:
            return iter([None] * len(found))
        return ahead(lambda past: None if self._is_older(past) else self._read(past, set()), found)

    def _is_older(self, past: Past) -> bool:
        return past.id not in self.known.sessions and times.stamp(past.modified) < self.since

    def _parts(self, past: Past) -> tuple[list[Part], bool]:
        """What the store holds of the transcript, and whether that has been rewritten since."""
        parts = self.known.sessions.get(past.id, Held()).parts
        if any(transcript.bookmark(past.path, part.end, part.time) != part.bookmark for part in parts):
            return [max(parts, key=lambda part: part.time)], True
        return parts, False

    def _read(self, past: Past, seen: set[str]) -> Reading:
        parts, rewritten = self._parts(past)
        cuts = {offset for part in parts for offset in (part.start, part.end) if offset and not rewritten}
        reading = Reading(seen).read(past.path, cuts)
        for path in past.subagents:
            reading.add_subagent(path)
        return reading

    def add(self, past: Past, reading: Reading | None) -> list[Found] | str:
        """The session's new stretches, or a word for why there are none. Raises OSError."""
        if self._is_older(past):
            return "older"
        # Even one that adds nothing is read, since a fork may hold copies of its records.
        if reading is None or not self._seen.isdisjoint(reading.seen):
            reading = self._read(past, self._seen)
        else:
            self._seen |= reading.seen
        held = self.known.sessions.get(past.id, Held())
        parts, rewritten = self._parts(past)
        if reason := self._why_not(past, held, reading):
            return reason
        where = Whereabouts(self.map, reading)
        if self.map.is_left_out(where.launch):
            return "temporary"
        whole = stretches(reading.steps, where)
        allowed = self._allowed(past, whole, reading, where)
        found = []
        for stretch in allowed:
            # A title sums up the whole session, other roots' work included.
            titled = stretch is whole[0] and all(move.quotable for each in whole for move in each.moves)
            titled = titled and all(each.root is stretch.root for each in whole)
            found += self._new_in(past, stretch, reading.title if titled else "", parts, rewritten)
        return found or ("known" if parts else "short" if len(allowed) == len(whole) else "root")

    def _why_not(self, past: Past, held: Held, reading: Reading) -> str:
        if past.id in self._running:
            return "running"
        if held.hooked or past.id in self._hooked:
            return "known"
        if self.known.was_removed(past.id):
            return "removed"
        if not reading.folders:
            return "short"
        last = next(filter(None, (times.read_logged(step.ended) for step in reversed(reading.steps))), None)
        return "older" if last and last < self.since else ""

    def _allowed(self, past: Past, whole: list[Stretch], reading: Reading, where: Whereabouts) -> list[Stretch]:
        visited = {place for each in whole for move in each.moves for place, _ in move.edits}
        visited |= set(map(where.of_folder, reading.folders))
        if private := any(not self.map.root_of(place).syncable for place in visited):
            self.private.append(past.id)
        private = private or sessions.is_private(past.id)
        return [
            each for each in whole if not (private and each.root.syncable) and not self.map.root_is_unclear(each.place)
        ]

    def _new_in(self, past: Past, stretch: Stretch, title: str, parts: list[Part], rewritten: bool) -> list[Found]:
        def part_of(move: Move) -> Part | None:
            step = move.step
            if rewritten:  # only the times can tell
                return parts[0] if (times.read_logged(step.began) or "") <= parts[0].time else None
            return next((part for part in parts if part.start <= step.start < part.end), None)

        found, before = [], None
        for part, group in groupby(stretch.moves, part_of):
            moves = list(group)
            before = part or before
            spans = [move.step.span for move in moves]
            happened = any(move.edits for move in moves) or any(span.requests or span.commits for span in spans)
            # Its thread was moved to another root, to which nothing is joined.
            if not part and happened and not (before and before.root is not stretch.root):
                found.append(found_in(past, stretch, moves, "" if before else title, self.map))
                found[-1].piece.continues = before.thread if before else ""
        return found
