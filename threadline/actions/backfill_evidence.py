"""A stretch of a past session as the events that hooks would have written, dated when they happened."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from itertools import filterfalse
from typing import TYPE_CHECKING

from threadline.actions import binding, capture
from threadline.actions.backfill_known import SOURCE
from threadline.actions.backfill_places import Map
from threadline.actions.backfill_stretches import Move, Stretch, in_git, repo_of
from threadline.actions.follow import REQUESTS_FOR_A_THREAD
from threadline.claude import transcript
from threadline.claude.history import Past
from threadline.claude.records import Span
from threadline.git.place import Place
from threadline.model import likeness, names, times
from threadline.model.joining import Piece
from threadline.model.text import valid_unicode
from threadline.model.tickets import ticket_keys
from threadline.store.roots import Root
from threadline.store.sessions import Session
from threadline.system import clock

if TYPE_CHECKING:
    from threadline.model.events import Event

_MOST_FILES, _MOST_COMMITS, _MOST_TICKETS = 1000, 200, 10
_MAY_HOLD_A_KEY = re.compile(r"-[1-9](?<=[A-Z0-9]-.)").search
_TICKETS_IN_A_REQUEST = 3  # a pasted list of tickets is not what the work is about


@dataclass(eq=False)
class Found:
    """What one stretch adds."""

    session: str
    root: Root
    piece: Piece
    title: str
    bind: Event | None
    attach: Event
    rest: list[Event]


def found_in(past: Past, stretch: Stretch, moves: list[Move], title: str, known: Map) -> Found:
    """`moves` are those of the stretch that are not yet in the store."""
    place, with_text = stretch.place, stretch.root.capture
    began, ended = _times(moves, past)
    span = _summed(moves, title)
    session = Session(past.id)
    asked, span.requests = span.requests, _first_and_last(span.requests)
    capture.hear(session, span, with_text)
    news = session.pending
    if requests := sum(len(move.step.span.requests) for move in moves):
        news["requests"] = requests
    if edited := [path for move in moves for at, path in move.edits if known.root_of(at) is stretch.root]:
        top = place.folder.rstrip("/") + "/"
        capture.hear_edits(session, [valid_unicode(path.removeprefix(top)) for path in edited])
        del news["files"][:-_MOST_FILES]
    works = bool(edited or span.commits)

    bind = _bind(place, began, ended, known)
    own_keys: list[str] = bind.get("tickets", [])
    keys = list(dict.fromkeys([*own_keys, *(_tickets(asked, news) if with_text else ())]))[:_MOST_TICKETS]
    slight = not works and requests < REQUESTS_FOR_A_THREAD
    news["tickets"] = None if slight else keys or None
    named = news.get("title") or news.get("first_request") or ""
    piece = Piece(
        [(times.seconds(began), times.seconds(ended))],
        slight=slight,
        tickets=keys,
        ticket_is_sure=bool(own_keys),
        branches=[(repo_key(bind), place.key[1])] if place.kind == "feature" else [],
        bound=works,
        repos={valid_unicode(repo_of(place))},
        files=set(news.get("files", ())),
        title=names.title_from(named),
    )
    if news.get("first_request") == news.get("request"):
        news.pop("first_request", None)

    signed = {"by": "tool", "session": past.id, "source": SOURCE}
    worktree, branch = place.key
    cwd = valid_unicode(moves[-1].step.cwd)
    attach = signed | {"type": "attach", "ts": began, "worktree": worktree, "branch": branch or None}
    heartbeat = signed | {"type": "heartbeat", "ts": ended} | news | _git_facts(place, moves, span)
    read = {"read_from": moves[0].step.start, "read_to": transcript.bookmark(past.path, moves[-1].step.end, ended)}
    holds = works and (in_git(place) or place.can_hold_threads)
    return Found(
        past.id,
        stretch.root,
        piece,
        piece.title or _plain_title(place, news),
        signed | bind | {"ts": began} if holds else None,
        attach | {"cwd": cwd if cwd not in ("", worktree) else None},
        [heartbeat, signed | {"type": "detach", "ts": ended} | read],
    )


def repo_key(bind: Event) -> str:
    """The repository of a bind's branch, told apart from that of a later branch with the same name."""
    repo: str = bind.get("repo") or bind.get("clone") or bind["worktree"]
    return f"{repo} earlier" if bind.get("superseded") else repo


def _times(moves: list[Move], past: Past) -> tuple[str, str]:
    began = next(filter(None, (times.read_logged(move.step.began) for move in moves)), None)
    ended = next(filter(None, (times.read_logged(move.step.ended) for move in reversed(moves))), None)
    # A time in the future would put every later entry after it.
    ended = min(ended or times.stamp(past.modified), clock.now())
    return min(began or ended, ended), ended


def _summed(moves: list[Move], title: str) -> Span:
    whole = Span({})
    whole.title = title
    for move in moves:
        span = move.step.span
        whole.commits += span.commits if move.quotable else [commit[:7] for commit in span.commits]
        if move.quotable:
            whole.requests += span.requests
            whole.todos = whole.todos if span.todos is None else span.todos
            whole.last_words = span.last_words or ("" if span.requests else whole.last_words)
    del whole.commits[:-_MOST_COMMITS]
    return whole


def _first_and_last(requests: list[str]) -> list[str]:
    """Of those that name some work."""
    ends = (next(filterfalse(likeness.is_go_on, order), None) for order in (requests, reversed(requests)))
    return list(dict.fromkeys(filter(None, ends)))


def _tickets(requests: list[str], news: Event) -> list[str]:
    """Keys are looked for again once secrets are out, since a piece of one can look like a key."""
    with_keys = [request[:2000] for request in requests if _MAY_HOLD_A_KEY(request, 0, 2000)]
    asked = [ticket_keys(capture.quote(text, 2000)) for text in with_keys]
    committed = [ticket_keys(commit) for commit in news.get("commits", ())]
    return [key for keys in (*asked, *committed) if len(keys) <= _TICKETS_IN_A_REQUEST for key in keys]


def _bind(place: Place, began: str, ended: str, known: Map) -> Event:
    bind = binding.bind_of(place)
    moment = times.seconds(ended)
    reborn = "born" in bind and moment < place.reflog.born - 1 and not place.reflog.from_remote
    if reborn and known.places.existed_at(place, moment):
        return bind | {"born": f"{times.seconds(began):.3f}", "superseded": True}
    return bind


def _git_facts(place: Place, moves: list[Move], span: Span) -> Event:
    """Where git stood, as far as the transcript tells: its last commit, by which a merge can be found later."""
    last = next((move for move in reversed(moves) if move.step.span.commits or move.edits), None)
    if not last or not place.branch or (place.kind == "feature" and not span.commits):
        return {}
    facts: Event = {"branch": place.key[1], "commit": span.commits[-1][:7] if span.commits else ""}
    if place.kind == "feature":
        return facts | {"worked": True}
    # Edits that no commit followed reopen what an earlier session finished.
    done = last.step.span.commits and not (last.edits and last.step.span.edited_last)
    return facts | {"merged": "commits" if done else None}


def _plain_title(place: Place, news: Event) -> str:
    folder = os.path.basename(place.key[0])
    if place.kind == "feature":
        return names.title_from(place.key[1])
    return names.title_from(f"{folder}: {news['files'][0]}" if news.get("files") else f"Session in {folder}")
