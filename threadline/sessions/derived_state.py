"""Where a thread stands now, with this machine's live sessions and, when asked, its git."""

from threadline.events.event import Draft
from threadline.sessions.context import Context
from threadline.sessions.state import SessionState
from threadline.store import writer
from threadline.store.index import Index
from threadline.text.errors import ThreadlineError
from threadline.threads import waits
from threadline.threads.states import ENDED, DerivedState
from threadline.threads.thread import Thread


def derived_state_of(ctx: Context, thread: Thread, index: Index | None = None) -> DerivedState:
    """The thread's state now. `index` is that of its root, if that is not the caller's."""
    index = index or ctx.index
    running = ctx.sessions_on(thread.id, index.root)
    finished = awaited_and_finished(index, thread, ctx)
    return DerivedState(thread, index.now, running=bool(running), working=_any_works(running), finished=finished)


def _any_works(sessions: list[SessionState]) -> bool:
    return any(session.attachment.working for session in sessions)


def awaited_threads(index: Index, thread: Thread) -> dict[str, Thread]:
    """The threads that this one waits for, by the name that each wait gives."""
    awaited = {}
    for wait in thread.waits.values():
        if waits.kind_of(wait) != "thread":
            continue
        name = waits.subject_of(wait)
        thread_ids = index.ids_matching(name)
        if len(thread_ids) == 1 and (other := index.head(thread_ids[0])):
            awaited[name] = other
    return awaited


def awaited_and_finished(index: Index, thread: Thread, ctx: Context | None = None) -> dict[str, str]:
    """When each thread that this one waits for was finished. A parked or forgotten one is not.

    Given the call, neither is one that a running session is working on.
    """
    finished = {}
    for name, other in awaited_threads(index, thread).items():
        is_worked_on = ctx is not None and _any_works(ctx.sessions_on(other.id, index.root))
        derived = DerivedState(other, index.now, working=is_worked_on)
        if derived.word in ENDED:
            declared = other.status_event if other.status != "active" else other.override
            # A merge that is noticed late is still news to the thread that waited for it.
            finished[name] = declared["ts"] if declared else derived.completion_noticed_at
    return finished


def check_git(ctx: Context, thread: Thread) -> list[Draft]:
    """Fold what local git says now into `thread`, in memory. Returns the drafts, for a caller that records them."""
    from threadline.sessions.binding import relocation
    from threadline.sessions.git_facts import new_evidence
    from threadline.threads.fold import fold

    moves = relocation(thread, ctx.place)
    fold(thread, writer.stamped(moves, thread.latest))
    try:
        news = new_evidence(thread)
    except ThreadlineError as error:  # the last known facts will do
        ctx.caller.log_hook_error(error)
        news = []
    fold(thread, writer.stamped(news, thread.latest))
    ctx.index.forget(thread.id)
    return moves + news


def ancestors(index: Index, thread: Thread, most: int = 6) -> list[Thread]:
    """Its parents, then theirs, each once."""
    lineage = {thread.id: thread}
    queue = list(thread.parents)
    while queue and len(lineage) <= most:
        parent_id = queue.pop(0)
        if parent_id not in lineage and (parent := index.head(parent_id)):
            lineage[parent_id] = parent
            queue += parent.parents
    return list(lineage.values())[1:]
