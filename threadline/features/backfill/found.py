"""A segment of a past session as the events that hooks would have written, dated when they happened."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from threadline.capture.evidence import evidence, has_a_result, leaves_work, tickets_of, title_of
from threadline.capture.kept import Captured, requests_in
from threadline.clients.protocol import PastSession
from threadline.clients.steps import FileEdit, Step
from threadline.events import make
from threadline.events.schema import Draft, Fields, GitFacts
from threadline.features.backfill.joining import Piece
from threadline.features.backfill.known import SOURCE, Stay
from threadline.features.backfill.places import FolderMap
from threadline.features.backfill.scenes import bookmark_at
from threadline.features.backfill.segments import Move, WorkSegment, in_git, repo_of, turns_of
from threadline.git.place import Place
from threadline.sessions import binding, privacy_record
from threadline.sessions.commit_hashes import with_hashes
from threadline.sessions.withholding import capture_allowed
from threadline.store.roots import Root
from threadline.system import clock
from threadline.text import names, times
from threadline.text.strings import valid_unicode
from threadline.threads.thread import NO_HASH, Thread, place_key


@dataclass(eq=False)
class Found:
    """What one segment adds."""

    session: str
    root: Root
    piece: Piece
    title: str
    captured: Captured
    is_last: bool  # of its session; after any other, the session left for other work
    bind: Draft | None
    attach: Draft
    facts: GitFacts  # of git
    detach: Draft

    def heartbeat(self, thread: Thread) -> Draft:
        news = evidence(self.captured, thread, "ended" if self.is_last else "left", self.detach["ts"])
        if self.piece.slight:
            news.pop("tickets", None)  # or a second run would join more by them than the first
            news.pop("title", None)
        signed = {name: self.detach[name] for name in ("by", "session", "source", "ts")}
        return signed | make.heartbeat(news, self.facts)


def found_in(
    past: PastSession, segment: WorkSegment, moves: list[Move], title: list[Step], is_last: bool, folder_map: FolderMap
) -> Found:
    """`moves` are those of the segment that are not yet in the store."""
    place = segment.place
    began, ended = _times(moves, past)
    captured = captured_in(past.id, segment, moves, title, folder_map)
    works = leaves_work(captured, ended=True)
    bind = _bind(place, began, ended, folder_map)
    own_keys: list[str] = bind.get("tickets", [])
    piece = Piece(
        [(times.seconds(began), times.seconds(ended))],
        sessions={past.id},
        slight=not (works or has_a_result(captured)),
        tickets=list(dict.fromkeys([*own_keys, *tickets_of(captured.get("turns", []), captured)])),
        ticket_is_sure=bool(own_keys),
        branches=[(repo_key(bind), place.key[1])] if place.kind == "feature" else [],
        bound=works,
        repos={valid_unicode(repo_of(place))},
        files=set(captured.get("files", ())),
        title=names.title_from(captured.get("title") or title_of(captured)),
        requests=requests_in(captured),
        offered_in=[] if place.kind == "feature" else [place_key(*place.key)],
        left=_left_to_do(captured),
    )
    signed = {"by": "tool", "session": past.id, "source": SOURCE}
    worktree, branch = place.key
    cwd = valid_unicode(moves[-1].scene.cwd)
    attach = make.attach(worktree, branch, cwd if cwd != worktree else None) | {"client": past.client}
    read = {"read_from": moves[0].scene.start, "read_to": bookmark_at(past, moves[-1].scene.end, ended)}
    holds = works and (in_git(place) or place.can_hold_threads)
    return Found(
        past.id,
        segment.root,
        piece,
        piece.title or _plain_title(place, captured),
        captured,
        is_last,
        signed | bind | {"ts": began} if holds else None,
        signed | attach | {"ts": began},
        _git_facts(place, moves, captured),
        signed | make.detach({}) | read | {"ts": ended},
    )


def captured_in(
    session: str, segment: WorkSegment, moves: list[Move], title: list[Step], folder_map: FolderMap
) -> Captured:
    place, top = segment.place, segment.place.folder.rstrip("/") + "/"
    record = privacy_record.load(session)
    captured = capture_allowed(record, title, {}, segment.root.capture)
    for quotable, alike in groupby(moves, lambda move: move.quotable):
        steps: list[Step] = []
        for move in alike:
            own = [(path, time) for at, path, time in move.edits if folder_map.root_of(at) is segment.root]
            steps += move.scene.steps
            steps += [FileEdit(valid_unicode(path.removeprefix(top))).at(time) for path, time in own]
        captured = capture_allowed(record, steps, captured, segment.root.capture and quotable, place.folder)
    if place.checkout and any(commit.startswith(NO_HASH) for commit in captured.get("commits", ())):
        until = times.shifted(max(move.scene.ended for move in moves) or clock.now(), times.MINUTE)
        captured["commits"] = with_hashes(
            captured["commits"], place, segment.root.capture, record.fingerprints, until=until
        )
    return captured


def _left_to_do(captured: Captured) -> list[str]:
    news = evidence(captured, Thread(""), "ended")
    return [*news.get("todos", ()), *news.get("remains", ()), *filter(None, [news.get("unanswered")])]


def repo_name(bind: Fields) -> str:
    return str(bind.get("repo") or bind.get("clone") or bind["worktree"])


def repo_key(bind: Fields) -> str:
    """The repository of a bind's branch, told apart from that of a later branch with the same name."""
    return repo_name(bind) + (" earlier" if bind.get("superseded") else "")


def _times(moves: list[Move], past: PastSession) -> tuple[str, str]:
    began = next(filter(None, (move.scene.began for move in moves)), None)
    ended = next(filter(None, (move.scene.ended for move in reversed(moves))), None)
    # A time in the future would put every later entry after it.
    ended = min(ended or times.stamp(past.modified), clock.now())
    return min(began or ended, ended), ended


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


def _plain_title(place: Place, captured: Captured) -> str:
    folder, files = os.path.basename(place.key[0]), captured.get("files")
    if place.kind == "feature":
        return names.title_from(place.key[1])
    return names.title_from(f"{folder}: {files[0]}" if files else f"Session in {folder}")


@dataclass
class Reread:
    """What would be kept today of a session of which an earlier release kept less."""

    session: str
    stay: Stay
    captured: Captured


def rereads(
    session: str, stays: list[Stay], segments: list[WorkSegment], title: list[Step], folder_map: FolderMap
) -> Iterator[Reread]:
    """Each turn goes to the thread that the session was on when the turn ended."""
    stays = sorted(stays, key=lambda stay: stay.last)
    shares: dict[Stay, tuple[WorkSegment, list[Move]]] = {}
    for segment in segments:
        for turn in turns_of(segment.moves):
            ended = max(move.scene.ended for move in turn)
            stay = next((each for each in stays if ended <= each.last), None if stays[-1].left else stays[-1])
            if stay and stay.root is segment.root and stay.is_old:
                shares.setdefault(stay, (segment, []))[1].extend(turn)
    for stay, (segment, moves) in shares.items():
        yield Reread(session, stay, captured_in(session, segment, moves, title if stay is stays[0] else [], folder_map))
