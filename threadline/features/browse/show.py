"""One thread in full: its whole replay, this machine's sessions and its git."""

from __future__ import annotations

from threadline.events.event import ENTRIES
from threadline.git import run, status
from threadline.sessions.derived_state import ancestors, check_git, derived_state_of
from threadline.sessions.resume import resume_command
from threadline.store import checks, heads
from threadline.store.cards import key
from threadline.system import ids
from threadline.threads import replay
from threadline.threads.states import DerivedState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.events.schema import Event
    from threadline.features.browse.related import Related
    from threadline.sessions.context import Context
    from threadline.threads.thread import Thread


class Detail:
    def __init__(self, standing: DerivedState, root: str, host: str) -> None:
        self.standing = standing
        self.root = root
        self.host = host  # this machine
        self.live: set[str] = set()  # session ids
        self.ancestors: list[Thread] = []
        self.children: list[Thread] = []
        self.uncommitted: dict[str, list[str]] = {}  # by worktree
        self.resume: str | None = None  # the command that resumes the last session
        self.checked: str | None = None  # when `refresh` last got its answers
        self.dead_links: set[str] = set()  # the refs that GitHub did not show then
        self.version: int | None = None  # when it is shown as it was
        self.related: Related | None = None  # when that was asked for


def detail(ctx: Context, thread_id: str, as_it_was: Thread | None = None) -> Detail:
    """`as_it_was` is an earlier version of the thread, to which the present of git is not added."""
    index = ctx.index
    thread = as_it_was or index.whole(thread_id)
    if as_it_was is None:
        check_git(ctx, thread)
    # An earlier version stands as it did then: no session of today is on it, and it has not aged.
    standing = (
        DerivedState(thread, min(thread.latest or index.now, index.now)) if as_it_was else derived_state_of(ctx, thread)
    )
    found = Detail(standing, ctx.root.name, ids.host())
    found.ancestors = ancestors(index, thread, most=20)
    index.check_open()
    found.children = index.heads(sorted(index.having(key("parent", thread_id))))
    if as_it_was is None:
        found.live = {session.id for session in ctx.sessions_on(thread_id)}
        found.checked = checks.last_check(ctx.root, thread_id)
        found.dead_links = checks.dead_links(ctx.root, thread)
        found.uncommitted = _uncommitted(thread)
        found.resume = resume_command(ctx, thread)
    return found


def history(ctx: Context, thread_id: str, *, only_entries: bool) -> tuple[list[Event], set[str]]:
    """The thread's events in order, and the ids of those that were retracted."""
    found = heads.history(ctx.root, thread_id)
    retracted = {event["id"] for event in found} - {event["id"] for event in replay.standing_events(found)}
    return [event for event in found if not only_entries or event["type"] in ENTRIES], retracted


def _uncommitted(thread: Thread) -> dict[str, list[str]]:
    ours = [place for place, facts in thread.git.items() if facts.get("dirty") and facts.get("host") == ids.host()]
    try:
        found = {worktree: status.status(worktree) for worktree in (place.rpartition("\t")[0] for place in ours)}
    except run.GitUnavailable:
        return {}
    return {worktree: each.changed for worktree, each in found.items() if each}
