"""One thread in full: its whole replay, this machine's sessions and its git."""

from dataclasses import dataclass, field

from threadline.features.browse.related import Related, related
from threadline.features.record.premises import doubt
from threadline.git import run, status
from threadline.sessions import lookup
from threadline.sessions.context import Context
from threadline.sessions.derived_state import ancestors, check_git, derived_state_of
from threadline.sessions.resume import resume_command
from threadline.store import link_checks
from threadline.store.versions import thread_at
from threadline.system import ids
from threadline.threads.states import DerivedState
from threadline.threads.thread import Thread


@dataclass
class Detail:
    derived: DerivedState
    root: str
    host: str  # this machine
    live: set[str] = field(default_factory=set)  # session ids
    ancestors: list[Thread] = field(default_factory=list)
    children: list[Thread] = field(default_factory=list)
    uncommitted: dict[str, list[str]] = field(default_factory=dict)  # by worktree
    resume: str | None = None  # the command that resumes the last session
    root_option: str = ""  # what a command needs where there are several roots
    checked: str | None = None  # when `refresh` last got its answers
    dead_links: set[str] = field(default_factory=set)  # the refs that GitHub did not show then
    doubts: dict[str, str] = field(default_factory=dict)  # about decisions, by id
    version: int | None = None  # when it is shown as it was
    related: Related | None = None  # when that was asked for


def show(ctx: Context, version: int | None, with_related: bool) -> Detail:
    """The named or current thread, as it is or as it was at `version`."""
    thread_id = lookup.current(ctx)
    found = detail(ctx, thread_id, None if version is None else thread_at(ctx.index.root, thread_id, version))
    found.version = version
    found.related = related(ctx, found.derived.thread) if with_related else None
    return found


def detail(ctx: Context, thread_id: str, as_it_was: Thread | None = None) -> Detail:
    """`as_it_was` is an earlier version of the thread, to which the present of git is not added."""
    index = ctx.index
    thread = as_it_was or index.whole(thread_id, partly=True)
    if as_it_was is None:
        check_git(ctx, thread)
    # An earlier version stands as it did then: no session of today is on it, and it has not aged.
    derived = (
        DerivedState(thread, min(thread.latest or index.now, index.now)) if as_it_was else derived_state_of(ctx, thread)
    )
    found = Detail(derived, ctx.root.name, ids.host())
    found.ancestors = ancestors(index, thread, most=20)
    found.children = index.heads(sorted(index.children_of(thread_id)))
    if as_it_was is None:
        found.live = {session.id for session in ctx.sessions_on(thread_id)}
        found.checked = link_checks.last_check(ctx.root, thread_id)
        found.dead_links = link_checks.dead_links(ctx.root, thread)
        found.uncommitted = _uncommitted(thread)
        found.doubts = {name: doubt(thread, each, ctx.place) for name, each in thread.decisions.items()}
        found.root_option = f" --root {ctx.root.name}" if ctx.roots.config.roots else ""
        found.resume = resume_command(ctx, thread)
    return found


def _uncommitted(thread: Thread) -> dict[str, list[str]]:
    ours = [place for place, facts in thread.git.items() if facts.get("dirty") and facts.get("host") == ids.host()]
    try:
        found = {worktree: status.status(worktree) for worktree in (place.rpartition("\t")[0] for place in ours)}
    except run.GitUnavailable:
        return {}
    return {worktree: each.changed for worktree, each in found.items() if each}
