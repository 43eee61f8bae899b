"""Records a tangent as a thread of its own, and leaves the calling session where it is."""

from __future__ import annotations

import sys

from threadline.actions import lookup
from threadline.actions.record import Written, checked
from threadline.actions.routing import Route
from threadline.model import names, urls
from threadline.model.errors import WrongCall
from threadline.store import threads
from threadline.system import files, process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.actions.call import Call
    from threadline.model.events import Event
    from threadline.model.thread import Thread


def dive(call: Call, text: str, parent: str | None = None) -> Written:
    """Call it inside `with call`. `parent` is as typed: None for the current thread, if any, and empty for none.

    The event that it returns is the `open`, with the `parents`.
    """
    if not text.strip():
        raise WrongCall("the text is empty; nothing was written", "threadline dive 'half a thought or a URL'")
    note, secrets = checked({"type": "note", "text": text.strip()})
    text, title = note["text"], names.title_from(note["text"])
    parents = _parents(call, parent)
    if refusal := call.refusal():
        raise refusal
    url = next(iter(urls.found_in(text.partition("\n")[0])), None)
    name = title.replace("https://", "").replace("http://", "").replace("www.", "")
    drafts: list[Event] = [{"type": "open", "title": title, "parents": parents or None, "source": "dive"}]
    drafts += [note] if text != title else []
    drafts += [urls.page_link(url)] if url else []
    call.index.check_all()
    with threads.starting_lock(call.root):
        written = _recorded_before(call, name, drafts)
        if written is None:
            thread_id, whole = threads.start(call.index, name, [call.signed(draft) for draft in drafts])
            written = Written(thread_id, whole[0])
            written.started = True
    written.secrets = secrets
    call.recover_session()
    call.session.last_written = (call.root.name, written.thread)  # or `undo` would take back the entry before the dive
    if url and "[secret]" not in url and not lookup.head_of(call, written.thread).text("about"):
        _describe_in_background(call, written.thread, url)
    return written


def _parents(call: Call, typed: str | None) -> list[str]:
    call.said_where |= bool(typed)
    if named := call.named_thread if typed is None else typed:
        return [lookup.named(call, named, to_write=True)]
    if typed is not None:
        return []
    choice = Route(call, "write").choice
    return [choice.thread] if choice.thread else []


def _recorded_before(call: Call, name: str, drafts: list[Event]) -> Written | None:
    """The same dive from the same parent, while that thread is active."""
    start = f"{names.slug(name)}-"
    listing = files.names_in(call.root.threads)  # afresh: a racing dive may have got there first
    for thread_id in (each for each in listing if each.startswith(start) and len(each) == len(start) + 4):
        if _began_with(thread := call.index.whole(thread_id), drafts) and thread.opened:
            written = Written(thread_id, thread.opened)
            written.retry = True
            return written
    return None


def _began_with(thread: Thread, drafts: list[Event]) -> bool:
    said = [thread.opened or {}, *thread.notes.values(), *thread.links.values()]
    return thread.status == "active" and all(
        any(all(entry.get(field) == value for field, value in draft.items()) for entry in said) for draft in drafts
    )


def _describe_in_background(call: Call, thread_id: str, url: str) -> None:
    module = "threadline.actions.describe_page"
    try:
        process.start_detached([sys.executable, "-X", "utf8", "-P", "-m", module, call.root.name, thread_id, url])
    except OSError:
        pass  # the thread is recorded, and can do without
