"""What `suggest` and `search` compare a text with: each thread, prepared once and cached."""

from threadline.events.event import FIELDS, wording
from threadline.store import heads
from threadline.store.index import Index
from threadline.store.logs import Signature
from threadline.system import cache
from threadline.text import urls
from threadline.text.nearness.pool import VERSION, Prepared, prepare
from threadline.threads.thread import Thread

# The logs that it was made from, what is compared, and the thread's pages as `urls.page_key`s between newlines.
Entry = tuple[Signature, Prepared, str]

_UNSAVED = 4  # preparing a few threads again is cheaper than writing them all


def entries(index: Index) -> dict[str, Entry]:
    """Checks every thread, and prepares those that have changed since they were cached."""
    path, tag = index.root.local("search-pool"), f"pool 2 {VERSION} {heads.CACHE_VERSION} {index.root.path}"
    cards = index.all_threads()
    saved: dict[str, Entry] = cache.load(path, tag) or {}
    pool, changed = {}, 0
    for thread_id, card in cards.items():
        if (entry := saved.get(thread_id)) and entry[0] == card.signature:
            pool[thread_id] = entry
        elif thread := index.head(thread_id):
            pages = _pages(index.whole(thread_id, partly=True) if "links" in thread.omitted else thread)
            signature = () if thread.unreadable else card.signature  # it may be readable the next time
            pool[thread_id] = (signature, prepare(_fields(thread)), pages)
            changed += 1
    if changed >= _UNSAVED or saved.keys() - pool.keys():
        cache.save(path, tag, pool)
    return pool


def _fields(thread: Thread) -> dict[str, str]:
    decisions = (f"{each['what']} {each.get('why', '')}" for each in reversed(thread.decisions.values()))
    return {name: thread.text(name) for name in FIELDS} | {
        "title": thread.title,
        "problem": thread.text("problem") or thread.first_request,
        "reason": thread.status_event.get("reason", ""),
        "decisions": "\n".join(decisions),
        "said": "\n".join((*(text for _, text in reversed(thread.said)), *reversed(thread.answers))),
        "notes": "\n".join(each["text"] for each in (*thread.notes.values(), *thread.questions.values())),
    }


def _pages(thread: Thread) -> str:
    texts = [thread.title, *map(wording, (*thread.fields.values(), *thread.notes.values()))]
    found = [*filter(urls.is_web, thread.links), *urls.found_in("\n".join(texts))]
    return "\n".join(("", *dict.fromkeys(map(urls.page_key, found)), "")) if found else ""
