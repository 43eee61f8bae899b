"""One thread in full: its whole replay, this machine's sessions and git, and its relatives."""

from __future__ import annotations

from threadline.actions import dead_links
from threadline.actions.resume import resume_command
from threadline.actions.standing import ancestors, check_git, standing_of
from threadline.git import run, status
from threadline.model import events, replay
from threadline.model.detail import Detail
from threadline.model.states import Standing
from threadline.store import checks, heads
from threadline.store.cards import key
from threadline.system import ids

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.actions.call import Call
    from threadline.model.events import Event
    from threadline.model.thread import Thread


def detail(call: Call, thread_id: str, as_it_was: Thread | None = None) -> Detail:
    """`as_it_was` is an earlier version of the thread, to which the present of git is not added."""
    index = call.index
    thread = as_it_was or index.whole(thread_id)
    if as_it_was is None:
        check_git(call, thread)
    # An earlier version stands as it did then: no session of today is on it, and it has not aged.
    standing = Standing(thread, min(thread.latest or index.now, index.now)) if as_it_was else standing_of(call, thread)
    found = Detail(standing, call.root.name, ids.host())
    found.ancestors = ancestors(index, thread, most=20)
    index.check_open()
    found.children = index.heads(sorted(index.having(key("parent", thread_id))))
    if as_it_was is None:
        found.live = {session.id for session in call.sessions_on(thread_id)}
        found.checked = checks.last_check(call.root, thread_id)
        found.dead_links = dead_links.of(call.root, thread)
        found.uncommitted = _uncommitted(thread)
        found.resume = resume_command(call, thread)
    return found


def history(call: Call, thread_id: str, *, only_entries: bool) -> tuple[list[Event], set[str]]:
    """The thread's events in order, and the ids of those that were retracted."""
    found = heads.history(call.root, thread_id)
    retracted = {event["id"] for event in found} - {event["id"] for event in replay.standing_events(found)}
    return [event for event in found if not only_entries or event["type"] in events.ENTRIES], retracted


def _uncommitted(thread: Thread) -> dict[str, list[str]]:
    ours = [place for place, facts in thread.git.items() if facts.get("dirty") and facts.get("host") == ids.host()]
    try:
        found = {worktree: status.status(worktree) for worktree in (place.rpartition("\t")[0] for place in ours)}
    except run.GitUnavailable:
        return {}
    return {worktree: each.changed for worktree, each in found.items() if each}
