"""Records a tangent as a thread of its own, and leaves the calling session where it is."""

from __future__ import annotations

import sys
from contextlib import suppress

from threadline.events import make
from threadline.events.event import Draft
from threadline.features.record.writing import Written, checked
from threadline.render.style import one_line
from threadline.sessions import lookup, thread_names
from threadline.sessions.context import Context
from threadline.sessions.routing_facts import choose_thread
from threadline.store import threads
from threadline.store.index import Index
from threadline.store.roots import Root
from threadline.system import files, process
from threadline.text import names, urls
from threadline.text.errors import UsageError
from threadline.threads.thread import Thread


def dive(ctx: Context, text: str, parent: str | None = None) -> Written:
    """`parent` is as typed: None for the current thread, if any, and empty for none.

    The event that it returns is the `open`, with the `parents`.
    """
    if not text.strip():
        raise UsageError("the text is empty; nothing was written", "threadline dive 'half a thought or a URL'")
    note, secrets = checked(make.note(text.strip()))
    text, title = note["text"], names.title_from(note["text"])
    ctx = ctx if parent == "" else thread_names.where_to_write(ctx, parent)
    parents = [] if parent == "" else list(filter(None, [choose_thread(ctx, "write").thread]))
    ctx.require_writable()
    url = next(iter(urls.found_in(text.partition("\n")[0])), None)
    name = title.replace("https://", "").replace("http://", "").replace("www.", "")
    drafts: list[Draft] = [make.opening(title, parents or None, source="dive")]
    drafts += [note] if text != title else []
    drafts += [make.page_link(url)] if url else []
    ctx.index.refresh(everything=True)
    with threads.starting_lock(ctx.root):
        written = _recorded_before(ctx.index, name, drafts)
        if written is None:
            thread_id, whole = threads.start(ctx.index, name, [ctx.caller.signed(draft) for draft in drafts])
            written = Written(thread_id, whole[0], started=True)
    written.secrets = secrets
    ctx.session.note_entry(ctx.root.name, written.thread)  # or `undo` would take back the entry before the dive
    if url and "[secret]" not in url and not lookup.head_of(ctx, written.thread).text("about"):
        _describe_in_background(ctx.root, written.thread, url)
    return written


def _recorded_before(index: Index, name: str, drafts: list[Draft]) -> Written | None:
    """The same dive from the same parent, while that thread is active."""
    start = f"{names.stem_for(name)}-"
    listing = files.names_in(index.root.threads)  # afresh: a racing dive may have got there first
    for thread_id in (each for each in listing if each.startswith(start) and len(each) == len(start) + 4):
        if _began_with(thread := index.whole(thread_id, partly=True), drafts) and thread.opened:
            return Written(thread_id, thread.opened, retry=True)
    return None


def _began_with(thread: Thread, drafts: list[Draft]) -> bool:
    said = [thread.opening, *thread.notes.values(), *thread.links.values()]
    return thread.status == "active" and all(
        any(all(entry.get(field) == value for field, value in draft.items()) for entry in said) for draft in drafts
    )


def _describe_in_background(root: Root, thread_id: str, url: str) -> None:
    module = "threadline.features.tangents.describe_page"
    with suppress(OSError):  # the thread is recorded, and can do without
        process.start_detached([sys.executable, "-X", "utf8", "-P", "-m", module, root.name, thread_id, url])


def dived(parents: list[str]) -> str:
    return f"tangent of {one_line(parents[0])} recorded" if parents else "tangent recorded, with no parent"
