"""Brings the threads of a page or a JSON file into a root. The whole file is checked before anything is written."""

import os
from dataclasses import dataclass
from typing import BinaryIO

from threadline.events.event import LINE_LIMIT, encode
from threadline.events.schema import Draft
from threadline.features.share import exchange
from threadline.features.share.exchange import Incoming
from threadline.features.share.import_plan import ImportPlan, plan_import
from threadline.features.share.pensieve import parsing, reading
from threadline.features.share.pensieve.parsing import SIZE_LIMIT, BadFile
from threadline.sessions import lookup, tend_cards
from threadline.sessions.context import Context
from threadline.store import heads, threads
from threadline.store.index import Index
from threadline.system import clock
from threadline.text.errors import ThreadlineError, UsageError

_MOST_THREADS = 1000
_ENVELOPE = 4096  # room in a log line for what is added to a draft
_HINT = "ask its sender for a new copy: threadline export ID --share"


@dataclass(frozen=True)
class Imported:
    """`kept` names the fields written here that the copy did not replace."""

    thread: str
    title: str
    started: bool
    added: int
    older: bool
    kept: list[str]

    def as_json(self) -> dict[str, object]:
        return {
            "thread": self.thread,
            "title": self.title,
            "started": self.started,
            "added": self.added,
            "older": self.older,
            "kept": self.kept,
        }


def import_file(ctx: Context, path: str) -> list[Imported]:
    try:
        with open(os.path.expanduser(path), "rb") as file:
            return import_stream(ctx, file, path)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        if error.filename != os.path.expanduser(path):
            raise
        raise ThreadlineError(f"{path} cannot be read: {error.strerror}", "threadline import FILE") from None


def import_stream(ctx: Context, file: BinaryIO, name: str) -> list[Imported]:
    try:
        copies = _copies_in(file.read(SIZE_LIMIT + 1))
    except BadFile as error:
        raise ThreadlineError(f"{name} {error}; nothing was imported", _HINT) from None
    ctx.require_writable()
    with threads.starting_lock(ctx.root):
        ctx.index.look_again()
        here = _threads_by_key(ctx.index)
        _refuse_what_lives_elsewhere(ctx, {copy.key for copy in copies} - here.keys())
        return [_import(ctx, copy, here) for copy in copies]


def _copies_in(data: bytes) -> list[Incoming]:
    if len(data) > SIZE_LIMIT:
        raise BadFile("is larger than the limit of 20 MiB")
    documents, now = parsing.documents_in(data), clock.now()
    if len(documents) > _MOST_THREADS:
        raise BadFile(f"holds {len(documents):,} threads, and the limit is {_MOST_THREADS:,}")
    several = len(documents) > 1
    copies = [reading.incoming(each, now, f"[{at}]." if several else "") for at, each in enumerate(documents)]
    drafts = (draft for copy in copies for draft in (*copy.items, *copy.links))
    if any(len(encode(draft)) > LINE_LIMIT - _ENVELOPE for draft in drafts):
        raise BadFile("holds an entry that is larger than a log's line may be (1 MiB)")
    return copies


def _threads_by_key(index: Index) -> dict[str, str]:
    """Where a thread and an import of it have met by sync, the original is the one."""
    found = index.heads(sorted(index.all_threads(), reverse=True))
    found.sort(key=lambda thread: not thread.opening.get("imported"))
    return {exchange.thread_key(thread): thread.id for thread in found}


def _refuse_what_lives_elsewhere(ctx: Context, keys: set[str]) -> None:
    """A page in ~/Downloads must not carry a work thread into the personal root by accident."""
    others = (root for root in ctx.roots.all() if root is not ctx.root and os.path.isdir(root.threads))
    for root in others if keys and not ctx.caller.root else ():
        if keys & _threads_by_key(ctx.workspace.index(root)).keys():
            raise UsageError("that thread is in another root; nothing was imported", f"add --root {root.name}")


def _import(ctx: Context, copy: Incoming, here: dict[str, str]) -> Imported:
    plans: list[ImportPlan] = []

    def drafts(thread_id: str) -> list[Draft]:
        history = heads.history(ctx.root, thread_id) if thread_id else []
        plans.append(plan_import(copy, thread_id, history, clock.now()))
        return plans[0].drafts

    if started := copy.key not in here:
        here[copy.key] = threads.start(ctx.index, copy.title, drafts(""))[0]
    else:
        threads.append(ctx.index, here[copy.key], lambda head: drafts(head.id))
    thread = lookup.head_of(ctx, here[copy.key])
    tend_cards.show_next_action(ctx, thread)
    return Imported(thread.id, thread.title, started, plans[0].added, plans[0].is_older, plans[0].kept)
