"""Where a thread stands now, with this machine's live sessions and, when asked, its git."""

from __future__ import annotations

from threadline.model import names, waits
from threadline.model.errors import Failure
from threadline.model.states import Standing
from threadline.store import writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.actions.call import Call
    from threadline.model.events import Event
    from threadline.model.thread import Thread
    from threadline.store.index import Index


def standing_of(call: Call, thread: Thread, index: Index | None = None) -> Standing:
    index = index or call.index
    on_it = call.sessions_on(thread.id, index.root)
    working = any(session.working for session in on_it)
    finished = awaited_and_finished(index, thread, call)
    return Standing(thread, index.now, running=bool(on_it), working=working, finished=finished)


def awaited_threads(index: Index, thread: Thread) -> dict[str, Thread]:
    """The threads that this one waits for, by the name that each wait gives."""
    awaited = {}
    for subject in (waits.subject_of(wait) for wait in thread.waits.values() if waits.kind_of(wait) == "thread"):
        found = (
            [subject] if "\0" not in subject and index.head(subject) else names.matching(subject, index.folder_names())
        )
        if len(found) == 1 and (other := index.head(found[0])):
            awaited[subject] = other
    return awaited


def awaited_and_finished(index: Index, thread: Thread, call: Call | None = None) -> dict[str, str]:
    """When each thread that this one waits for was finished. A parked or forgotten one is not.

    Given the call, neither is one that a running session is working on.
    """
    finished = {}
    for subject, other in awaited_threads(index, thread).items():
        working = any(session.working for session in call.sessions_on(other.id, index.root)) if call else False
        standing = Standing(other, index.now, working=working)
        if standing.word in ("complete", "closed", "landed", "dead-end"):
            declared = other.status_event if other.status != "active" else other.override
            finished[subject] = declared["ts"] if declared else standing.completed_at
    return finished


def check_git(call: Call, thread: Thread) -> list[Event]:
    """Fold what local git says now into `thread`, in memory. Returns the drafts, for a caller that records them."""
    from threadline.actions.git_facts import new_evidence
    from threadline.model.fold import fold

    try:
        drafts = new_evidence(thread)
    except Failure as error:  # the last known facts will do
        call.trouble(error)
        return []
    fold(thread, writer.stamped(drafts, thread.latest))
    call.index.forget(thread.id)
    return drafts


def ancestors(index: Index, thread: Thread, most: int = 6) -> list[Thread]:
    """Its parents, then theirs, each once."""
    found, queue = {thread.id: thread}, thread.parents
    while queue and len(found) <= most:
        if (parent := queue.pop(0)) not in found and (head := index.head(parent)):
            found[parent] = head
            queue += head.parents
    return list(found.values())[1:]
