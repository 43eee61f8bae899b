"""A segment of a past session as the events that hooks would have written, dated when they happened."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from threadline.capture.evidence import evidence, has_a_result, leaves_work, tickets_of, title_of
from threadline.capture.kept import Captured, requests_in
from threadline.clients.protocol import PastSession
from threadline.clients.steps import FileEdit, Plan, Step
from threadline.events import make
from threadline.events.event import events_in
from threadline.events.schema import Draft, GitFacts
from threadline.features.backfill.known import SOURCE, Stay, Visit
from threadline.features.backfill.pieces import Piece
from threadline.features.backfill.places import FolderMap
from threadline.features.backfill.scenes import bookmark_at
from threadline.features.backfill.segments import (
    NOWHERE,
    Move,
    WorkSegment,
    first_time,
    in_git,
    last_time,
    turns_of,
)
from threadline.features.backfill.tasks import requests_before_work
from threadline.features.backfill.unlogged import Unlogged
from threadline.git.place import Place
from threadline.sessions import binding
from threadline.sessions.commit_hashes import with_hashes
from threadline.sessions.privacy_record import PrivacyRecord
from threadline.sessions.withholding import capture_allowed
from threadline.system import clock, paths
from threadline.text import names, times
from threadline.text.strings import valid_unicode
from threadline.threads.thread import NO_HASH, Thread
from threadline.threads.turns import TURNS_IN_A_HEAD


@dataclass(eq=False)
class Found:
    """What one stretch of a session adds."""

    session: str
    root: str
    piece: Piece
    title: str
    names_its_work: bool  # its title is not only that of its place
    captured: Captured
    is_last: bool  # of its session; after any other, the session left for other work
    began: str
    bind: Draft | None
    attach: Draft | None  # none where a hook or a command has attached the session
    facts: GitFacts  # of git
    detach: Draft

    def heartbeat(self, thread: Thread) -> Draft:
        news = evidence(self.captured, thread, "ended" if self.is_last else "left", self.detach["ts"])
        if self.piece.slight:
            news.pop("tickets", None)  # or a second run would join more by them than the first
            news.pop("title", None)
            news.pop("title_from", None)
        signed = {name: self.detach[name] for name in ("by", "session", "source", "ts")}
        return signed | make.heartbeat(news, self.facts)


@dataclass
class Reread:
    """What would be kept today of a session of which an earlier release kept less."""

    session: str
    stay: Stay
    captured: Captured


class Gatherer:
    """Captures stretches of one session."""

    def __init__(self, past: PastSession, privacy: PrivacyRecord, folder_map: FolderMap) -> None:
        self._past = past
        self._privacy = privacy
        self._map = folder_map
        self._signed: Draft = {"by": "tool", "session": past.id, "source": SOURCE}

    def found(self, stretch: Unlogged, title: list[Step], is_last: bool) -> Found:
        segment, moves, place = stretch.segment, stretch.moves, stretch.segment.place
        began, ended = _times(moves, self._past)
        captured = self._captured(segment, moves, title)
        works = leaves_work(captured, ended=True)
        bind = _bind(place, began, ended, self._map)
        piece = Piece(self._past.id, began, ended, {} if place is NOWHERE else bind, bound=works)
        piece.folder = self._map.places.real(moves[0].scene.cwd or place.folder)
        _add_how_it_began(piece, stretch, captured)
        # What was said elsewhere after reaching a private root has no edits to count, and no other thread to go to.
        if any(move.place is NOWHERE for move in moves) and requests_in(captured):
            piece.slight = False
        is_bound = works and place is not NOWHERE and (in_git(place) or place.can_hold_threads)
        is_attached = isinstance(stretch.follows, Visit)
        own_title = names.title_from(captured.get("title") or title_of(captured))
        found = Found(
            session=self._past.id,
            root=segment.root.name,
            piece=piece,
            title=own_title or _plain_title(segment, captured),
            names_its_work=bool(own_title),
            captured=captured,
            is_last=is_last,
            began=began,
            bind=self._signed | bind | {"ts": began} if is_bound else None,
            attach=None if is_attached else self._attach(place, moves, began),
            facts=_git_facts(place, moves, captured),
            detach=self._detach(stretch, ended),
        )
        piece.events = _in_brief(found)
        return found

    def rereads(self, stays: list[Stay], segments: list[WorkSegment], title: list[Step]) -> Iterator[Reread]:
        """Each turn goes to the thread that the session was on when the turn ended."""
        stays = sorted(stays, key=lambda stay: stay.last)
        still_on = None if stays[-1].left else stays[-1]
        shares: dict[Stay, tuple[WorkSegment, list[Move]]] = {}
        for segment in segments:
            for turn in turns_of(segment.moves):
                stay = next((stay for stay in stays if last_time(turn) <= stay.last), still_on)
                if stay and stay.root == segment.root.name and stay.is_old:
                    shares.setdefault(stay, (segment, []))[1].extend(turn)
        for stay, (segment, moves) in shares.items():
            yield Reread(self._past.id, stay, self._captured(segment, moves, title if stay is stays[0] else []))

    def _attach(self, place: Place, moves: list[Move], began: str) -> Draft:
        attach = make.attach()
        if place is not NOWHERE:
            worktree, branch = place.key
            cwd = valid_unicode(moves[-1].scene.cwd)
            is_near = cwd != worktree and (paths.contains(cwd, worktree) or paths.contains(worktree, cwd))
            attach = make.attach(worktree, branch, cwd if is_near else None)
        return self._signed | attach | {"client": self._past.client, "ts": began}

    def _detach(self, stretch: Unlogged, ended: str) -> Draft:
        moves, visit = stretch.moves, stretch.follows
        read = {"read_from": moves[0].scene.start, "read_to": bookmark_at(self._past, moves[-1].scene.end, ended)}
        detach = self._signed | make.detach({}) | read | {"ts": ended}
        if isinstance(visit, Visit):
            # It follows the hooks' own stamp, or a resumed session would go on from their shorter bookmark.
            detach["ts"] = max(ended, times.shifted(visit.last, 0.001))
            detach |= {"left": visit.left or None, "cut_off": visit.cut_off or None}
        return detach

    def _captured(self, segment: WorkSegment, moves: list[Move], title: list[Step]) -> Captured:
        place, keeps_text = segment.place, segment.root.capture
        captured = capture_allowed(self._privacy, title, {}, keeps_text)
        for quotable, alike in groupby(moves, lambda move: move.quotable):
            steps = [step for move in alike for step in (*move.scene.steps, *self._edits_in(move, segment))]
            captured = capture_allowed(self._privacy, steps, captured, keeps_text and quotable, place.folder)
        commits = captured.get("commits", [])
        if place.checkout and any(commit.startswith(NO_HASH) for commit in commits):
            until = times.shifted(last_time(moves) or clock.now(), times.MINUTE)
            captured["commits"] = with_hashes(commits, place, keeps_text, self._privacy.fingerprints, until=until)
        return captured

    def _edits_in(self, move: Move, segment: WorkSegment) -> Iterator[Step]:
        """The move's edits in the segment's root, with the files named as a log names them."""
        top = segment.place.folder.rstrip("/") + "/"
        for edit in move.edits:
            if self._map.root_of(edit.place) is segment.root:
                yield FileEdit(valid_unicode(edit.path.removeprefix(top))).at(edit.time)


def _add_how_it_began(piece: Piece, stretch: Unlogged, captured: Captured) -> None:
    """Add what the piece can be joined by."""
    moves = stretch.moves
    piece.slight = not (piece.bound or has_a_result(captured))
    piece.continues = stretch.follows.thread if stretch.follows else ""
    piece.is_next_task = stretch.is_next_task
    piece.began_on_default = moves[0].place.kind == "default"
    piece.asked = requests_before_work(moves)
    piece.title = captured.get("title", "")
    mentioned = tickets_of(captured.get("turns", []), captured)
    piece.tickets = list(dict.fromkeys([*piece.place.get("tickets", ()), *mentioned]))
    first_request = next((move.scene for move in moves if move.scene.asks), None)
    if first_request:
        piece.begins_with_a_plan = any(isinstance(step, Plan) for step in first_request.steps[:2])


def _in_brief(found: Found) -> list[Draft]:
    """Its events with only the last few turns, which is all that a later session is compared with."""
    heartbeat, *turns = events_in(found.heartbeat(Thread("")), found.detach["ts"])
    return [*filter(None, (found.bind, found.attach)), heartbeat, *turns[-TURNS_IN_A_HEAD:], found.detach]


def _times(moves: list[Move], past: PastSession) -> tuple[str, str]:
    """When the moves began and ended. A time in the future would put every later entry after it."""
    ended = min(last_time(moves) or times.stamp(past.modified), clock.now())
    return min(first_time(moves) or ended, ended), ended


def _bind(place: Place, began: str, ended: str, folder_map: FolderMap) -> Draft:
    bind = binding.bind_of(place)
    moment = times.seconds(ended)
    was_recreated = "born" in bind and moment < place.reflog.born - 1 and not place.reflog.from_remote
    if was_recreated and folder_map.places.existed_at(place, moment):
        return bind | {"born": f"{times.seconds(began):.3f}", "superseded": True}
    return bind


def _git_facts(place: Place, moves: list[Move], captured: Captured) -> GitFacts:
    """Where git stood, as far as the transcript tells: its last commit, by which a merge can be found later."""
    last = next((move for move in reversed(moves) if move.scene.commits or move.edits), None)
    hashes = [commit[:7] for commit in captured.get("commits", ()) if not commit.startswith(NO_HASH)]
    if not last or not place.branch or (place.kind == "feature" and not hashes):
        return {}
    facts: GitFacts = {"branch": place.key[1], "commit": "".join(hashes[-1:])}
    if place.kind == "feature":
        return facts | {"worked": True}
    # Edits that no commit followed reopen what an earlier session finished.
    done = last.scene.commits and not (last.edits and last.scene.edited_last)
    return facts | {"merged": "commits" if done else None}


def _plain_title(segment: WorkSegment, captured: Captured) -> str:
    place = segment.place
    if place is NOWHERE:
        return f"Session about {segment.root.name}"
    files = captured.get("files")
    if place.kind == "feature":
        return names.title_from(place.key[1])
    return names.title_from(f"{place.name}: {files[0]}" if files else f"Session in {place.name}")
