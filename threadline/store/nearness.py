"""What `suggest` and `search` compare a text with: each thread, prepared once and kept in the index."""

from collections.abc import Iterator
from functools import partial
from sqlite3 import Connection
from typing import NamedTuple

from threadline.events.event import FIELDS, wording
from threadline.store.derived import DerivedTable, Statement
from threadline.store.index import Index
from threadline.store.schema import from_blob
from threadline.text import urls
from threadline.text.nearness.pool import VERSION, Prepared, prepare
from threadline.text.strings import valid_unicode
from threadline.threads.thread import Thread


class Entry(NamedTuple):
    prepared: Prepared
    pages: str  # the thread's pages as `urls.page_key`s, each between newlines


def entries(index: Index) -> dict[str, Entry]:
    """The entry of every thread, by its id."""
    return index.query(DerivedTable("nearness", partial(_statements, index), str(VERSION)), _all_entries)


def _all_entries(db: Connection) -> dict[str, Entry]:
    query = "SELECT id, direction, title_terms, terms, topics, pages FROM nearness JOIN threads ON number = thread"
    return {from_blob(row[0]): Entry(row[1:5], row[5]) for row in db.execute(query)}


def _statements(index: Index, head: Thread, number: int) -> Iterator[Statement]:
    """Prepare one thread for comparison, and save it in the `nearness` table."""
    with_all_links = index.whole(head.id, partly=True) if "links" in head.omitted else head
    row = (number, *prepare(_fields(head)), valid_unicode(_pages(with_all_links)))
    yield "INSERT OR REPLACE INTO nearness VALUES (?, ?, ?, ?, ?, ?)", row


def _fields(thread: Thread) -> dict[str, str]:
    """The thread's texts, under the names that `prepare` weighs them by. The newest come first, since it cuts each."""
    decisions = [f"{decision['what']} {decision.get('why', '')}" for decision in reversed(thread.decisions.values())]
    requests = [text for _, text in reversed(thread.said)]
    remarks = [remark["text"] for remark in (*thread.notes.values(), *thread.questions.values())]
    return {name: thread.text(name) for name in FIELDS} | {
        "title": thread.title,
        "problem": thread.text("problem") or thread.first_request,
        "reason": thread.status_event.get("reason", ""),
        "decisions": "\n".join(decisions),
        "said": "\n".join([*requests, *reversed(thread.answers)]),
        "notes": "\n".join(remarks),
    }


def _pages(thread: Thread) -> str:
    """The web pages that the thread links or mentions, as `Entry.pages` has them."""
    texts = [thread.title, *map(wording, (*thread.fields.values(), *thread.notes.values()))]
    addresses = [*filter(urls.is_web, thread.links), *urls.found_in("\n".join(texts))]
    if not addresses:
        return ""
    page_keys = dict.fromkeys(map(urls.page_key, addresses))
    return "\n" + "\n".join(page_keys) + "\n"
