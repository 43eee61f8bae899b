"""Writes what past sessions add to a root's threads."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import NamedTuple, cast

from threadline.capture.evidence import evidence
from threadline.events import make
from threadline.events.event import events_in, position
from threadline.events.schema import Draft, Event, Fields, Open
from threadline.features.backfill.found import Found, Reread
from threadline.features.backfill.known import SOURCE
from threadline.features.backfill.pieces import is_feature
from threadline.git.run import GitUnavailable, asking_once
from threadline.sessions import git_facts
from threadline.store import heads, threads
from threadline.store.index import Index
from threadline.text import times
from threadline.threads import replay
from threadline.threads.fold import fold
from threadline.threads.thread import Thread, place_key

_ALREADY_COUNTED = ("edits", "requests")
_WRITERS = 8  # a write mostly waits for the disk, which syncs several files as fast as one


class Filed(NamedTuple):
    thread_id: str
    new_title: str = ""  # if the thread is new


class BulkIndex(Index):
    """For many writes in a row: the threads are taken in together afterwards, in a few transactions."""

    def note_append(self, thread_id: str) -> None:
        self.forget(thread_id)


def write_all(index: BulkIndex, thread_ids: list[str], members: list[list[tuple[Found, str]]]) -> list[Filed | None]:
    """An empty id asks for a new thread. None stands for a thread that has just been removed."""
    if thread_ids:
        index.root.create()
    with ThreadPoolExecutor(_WRITERS) as pool:
        return list(pool.map(partial(write, index), thread_ids, members))


def write(index: Index, thread_id: str, members: list[tuple[Found, str]]) -> Filed | None:
    """All in one append, so that a run that is killed leaves each segment whole or absent."""
    if thread_id:
        try:
            threads.append(index, thread_id, lambda thread: _drafts(members, thread))
        except threads.Gone:
            return None
        return Filed(thread_id)
    title, drafts = _new_thread(members)
    return Filed(threads.start(index, title, drafts)[0], title)


def as_if_written(thread_id: str, members: list[tuple[Found, str]]) -> Filed:
    """For a dry run, in which a new thread gets no id."""
    return Filed(thread_id) if thread_id else Filed("", _new_thread(members)[0])


def write_reread(index: Index, reread: Reread) -> bool:
    """The event is dated at the end of the session's stay, so that later sessions still outrank it."""
    stay = reread.stay
    history = replay.standing_events(heads.history(index.root, stay.thread))
    before = [each for each in history if position(each) <= stay.last]
    # As if the session had said nothing yet; its files and commits are known, and need not be told again.
    thread = replay.thread_from(stay.thread, before)
    thread.said = [each for each in thread.said if each[0] != reread.session]
    thread.has_goal = bool(thread.said)
    news = evidence(reread.captured, thread, "left" if stay.left else "ended", stay.last)
    draft = {name: value for name, value in make.heartbeat(news, {}).items() if name not in _ALREADY_COUNTED}
    draft |= {"by": "tool", "session": reread.session, "source": SOURCE, "reread": True}
    try:
        threads.append(index, stay.thread, [draft | {"ts": times.shifted(stay.last, 0.001)}])
    except threads.Gone:
        return False
    return True


def _new_thread(members: list[tuple[Found, str]]) -> tuple[str, list[Draft]]:
    """The title and the events of a new thread of these sessions."""
    opening, thread = _opening(members), Thread("")
    thread.opened = cast(Open, opening)
    drafts = _drafts(members, thread)
    opening["ts"] = min(draft["ts"] for draft in drafts)
    return thread.title, [opening, *drafts]


def _opening(members: list[tuple[Found, str]]) -> Draft:
    """By the first session which names its work."""
    first = min((found for found, _ in members), key=lambda found: (found.piece.slight, not found.names_its_work))
    return make.unnamed_opening(first.title, "work") | {"by": "tool", "session": first.session}


def _drafts(members: list[tuple[Found, str]], thread: Thread) -> list[Draft]:
    """`thread` takes them in, since what each session adds depends on those before it."""
    bound = list(thread.places.values())
    binds = [*bound, *(found.bind for found, _ in members if found.bind)]
    # Work that has a feature branch is not what the next session on the default branch should be offered.
    has_branch = {bind.get("repo") for bind in binds if is_feature(bind)}
    places = set(map(_place, bound))
    drafts = []
    for found, why in members:
        bind = found.bind
        if bind and _place(bind) not in places and (is_feature(bind) or bind.get("repo") not in has_branch):
            places.add(_place(bind))
            drafts.append(bind)
            fold(thread, [cast(Event, bind)])
        heartbeat = found.heartbeat(thread)
        fold(thread, cast("list[Event]", events_in(heartbeat, heartbeat["ts"])))
        if found.attach:
            drafts.append(found.attach | {"joined": why})
        drafts += [heartbeat, found.detach]
    return drafts


def _place(bind: Fields) -> str:
    return place_key(bind["worktree"], bind.get("branch"))


def record_git_facts(index: Index, thread_ids: list[str]) -> None:
    """So that merged work does not fill the board. Only a thread that would be listed is worth git's time."""
    if not thread_ids:
        return
    index.look_again()
    cards = index.all_threads()  # takes them all in at once, where each by itself would wait for the disk
    listed = index.heads(thread_id for thread_id in thread_ids if thread_id in cards and cards[thread_id].listed)
    with asking_once(), ThreadPoolExecutor(_WRITERS) as pool:
        list(pool.map(partial(_record_git_facts, index), listed))
    index.look_again()


def _record_git_facts(index: Index, thread: Thread) -> None:
    with suppress(GitUnavailable, threads.Gone):
        threads.append(index, thread.id, git_facts.new_evidence(thread))
