"""Where a thread stands now, with this machine's live sessions and, when asked, its git."""

from threadline.events.event import Draft
from threadline.sessions.context import Context
from threadline.store import writer
from threadline.store.index import Index
from threadline.text.errors import ThreadlineError
from threadline.threads import waits
from threadline.threads.states import DerivedState
from threadline.threads.thread import Thread


def derived_state_of(ctx: Context, thread: Thread, index: Index | None = None) -> DerivedState:
    index = index or ctx.index
    on_it = ctx.sessions_on(thread.id, index.root)
    working = any(session.attachment.working for session in on_it)
    finished = awaited_and_finished(index, thread, ctx)
    return DerivedState(thread, index.now, running=bool(on_it), working=working, finished=finished)


def awaited_threads(index: Index, thread: Thread) -> dict[str, Thread]:
    """The threads that this one waits for, by the name that each wait gives."""
    awaited = {}
    for subject in (waits.subject_of(wait) for wait in thread.waits.values() if waits.kind_of(wait) == "thread"):
        found = index.ids_matching(subject)
        if len(found) == 1 and (other := index.head(found[0])):
            awaited[subject] = other
    return awaited


def awaited_and_finished(index: Index, thread: Thread, ctx: Context | None = None) -> dict[str, str]:
    """When each thread that this one waits for was finished. A parked or forgotten one is not.

    Given the call, neither is one that a running session is working on.
    """
    finished = {}
    for subject, other in awaited_threads(index, thread).items():
        working = any(session.attachment.working for session in ctx.sessions_on(other.id, index.root)) if ctx else False
        derived = DerivedState(other, index.now, working=working)
        if derived.word in ("complete", "closed", "landed", "dead-end"):
            declared = other.status_event if other.status != "active" else other.override
            finished[subject] = declared["ts"] if declared else derived.completed_at
    return finished


def check_git(ctx: Context, thread: Thread) -> list[Draft]:
    """Fold what local git says now into `thread`, in memory. Returns the drafts, for a caller that records them."""
    from threadline.sessions.binding import relocation
    from threadline.sessions.git_facts import new_evidence
    from threadline.threads.fold import fold

    fold(thread, writer.stamped(drafts := relocation(thread, ctx.place), thread.latest))
    try:
        fold(thread, writer.stamped(news := new_evidence(thread), thread.latest))
        drafts += news
    except ThreadlineError as error:  # the last known facts will do
        ctx.caller.log_hook_error(error)
    ctx.index.forget(thread.id)
    return drafts


def ancestors(index: Index, thread: Thread, most: int = 6) -> list[Thread]:
    """Its parents, then theirs, each once."""
    found, queue = {thread.id: thread}, thread.parents
    while queue and len(found) <= most:
        if (parent := queue.pop(0)) not in found and (head := index.head(parent)):
            found[parent] = head
            queue += head.parents
    return list(found.values())[1:]
