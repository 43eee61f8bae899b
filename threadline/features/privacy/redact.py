"""Removes text, or a whole thread, from this machine. Each job has a look first, so that the person can be asked."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from threadline.events import redactions
from threadline.events.event import ENTRIES
from threadline.events.schema import Event
from threadline.features.privacy import log_rewriting, move_root, removal, traces, transcript_copies
from threadline.features.privacy.unwanted import Unwanted
from threadline.sessions import thread_names
from threadline.sessions.context import Context
from threadline.store import backfilled, heads, logs
from threadline.store.index import Index
from threadline.store.roots import Root
from threadline.system import files
from threadline.text import names
from threadline.text.errors import ThreadlineError, UsageError
from threadline.text.strings import count, decode_file, shell_word, valid_unicode
from threadline.threads import replay

_LARGEST_SEARCHED = 64 << 20


class Redacted(NamedTuple):
    thread: str  # its id now
    events: int
    logs: int
    in_id: bool = False  # the id gives the text away
    derived_ids: int = 0  # of the changed events, those whose id is a hash of the line as it was
    files: tuple[str, ...] = ()  # in its folder, that still hold the text
    other_threads: tuple[str, ...] = ()  # that hold it too, or share entries with a removed thread
    other_roots: tuple[dict[str, str], ...] = ()  # the same, in other roots
    in_branch: bool = False  # a branch of the thread has the text in its name

    def as_json(self) -> dict[str, object]:
        return {
            "thread": self.thread,
            "events": self.events,
            "logs": self.logs,
            "in_id": self.in_id,
            "in_branch": self.in_branch,
            "derived_ids": self.derived_ids,
            "files": self.files,
            "other_threads": self.other_threads,
            "other_roots": self.other_roots,
        }


def find(ctx: Context) -> tuple[Context, str]:
    """The named thread, or by its whole name a hidden copy of one."""
    typed = ctx.caller.thread or ""
    if typed in ctx.index.hidden_copies():
        return ctx, typed
    return (ctx := thread_names.where_to_write(ctx)), thread_names.named(ctx, typed)


def entries_in(root: Root, thread_id: str) -> set[str]:
    history = heads.history(root, thread_id)
    return {event["id"] for event in history if event["type"] in ENTRIES and event.get("by") != "tool"}


def whole_thread(ctx: Context, thread_id: str, agreed: set[str]) -> Redacted:
    """`agreed` is what `entries_in` said when the person was asked: nothing written since then is thrown away."""
    root = ctx.root
    history, number_of_logs = heads.history(root, thread_id), len(logs.signature(root.folder_of(thread_id)))

    def unless_changed() -> None:
        if new := entries_in(root, thread_id) - agreed:
            cause = f"{thread_id} gained {count(len(new), 'item')} just now; nothing was removed"
            raise ThreadlineError(cause, f"look, then redact it again: threadline log {shell_word(thread_id)}")
        transcript_copies.withhold_thread(replay.thread_from(thread_id, history))

    backfilled.remember(root, [(event["session"], thread_id) for event in history if "session" in event])
    removal.remove(root, thread_id, unless_changed)
    traces.forget_thread(root, thread_id, {event["session"] for event in history if "session" in event})
    here, elsewhere = _by_root(ctx.root, _sharing_entries(ctx, thread_id, history))
    return Redacted(thread_id, len(history), number_of_logs, other_threads=here, other_roots=elsewhere)


def look_for_text(root: Root, thread_id: str, words: str | None) -> Redacted:
    """What `text` would do. No `words` means the copies of earlier redactions. Fails when there is nothing to do."""
    if words is not None and not words.strip():
        raise UsageError("the text is empty; nothing was changed", "to remove the whole thread, leave the text out")
    unwanted = Unwanted(valid_unicode(words or ""))
    plan, in_id = log_rewriting.plan(root, thread_id, unwanted), unwanted.shows_in_id(thread_id)
    if not (plan.rewrites or in_id):
        lacks = "copy of redacted text" if words is None else "such text (letter case counts)"
        raise ThreadlineError(
            f"{thread_id} holds no {lacks}; nothing was changed", f"threadline log {shell_word(thread_id)}"
        )
    return Redacted(thread_id, len(plan.changed), len(plan.rewrites), in_id)


def text(ctx: Context, thread_id: str, words: str | None, *, rename: bool = False) -> Redacted:
    root, unwanted = ctx.root, Unwanted(valid_unicode(words or ""))
    before = replay.thread_from(thread_id, heads.history(root, thread_id))
    transcript_copies.withhold_text(before, unwanted.fingerprints)
    traces.forget_in_sessions(root, thread_id, unwanted)  # first too, or a heartbeat could put it back in the log
    done = log_rewriting.take_out(root, thread_id, unwanted)
    if rename and unwanted.shows_in_id(thread_id):
        thread_id = move_root.move(ctx.roots, root, thread_id, root, _clean_stem(root, thread_id, unwanted)).thread
    traces.forget_text(root, thread_id, unwanted)
    holding = [other for other in _others(ctx, thread_id) if _files_holding(*other, unwanted)]
    return Redacted(
        thread_id,
        len(done.changed),
        len(done.rewrites),
        unwanted.shows_in_id(thread_id),
        sum(map(redactions.has_derived_id, done.changed)),
        tuple(_files_holding(root, thread_id, unwanted)),
        *_by_root(root, holding),
        in_branch=any(unwanted.spans(bind.get("branch", "")) for bind in before.places.values()),
    )


def _clean_stem(root: Root, thread_id: str, unwanted: Unwanted) -> str:
    stem = names.stem_for(Index(root).whole(thread_id).title)
    return "redacted" if unwanted.shows_in_id(stem) else stem


def _files_holding(root: Root, thread_id: str, unwanted: Unwanted) -> list[str]:
    found = []
    for parent, _, listed in os.walk(root.folder_of(thread_id)):
        for path in (f"{parent}/{name}" for name in sorted(listed) if name != "thread.json"):
            with suppress(FileNotFoundError):  # a writer's temporary file
                if os.path.isfile(path) and unwanted.is_in(decode_file(files.read(path, _LARGEST_SEARCHED))):
                    found.append(path)
    return found


def sources_of_entries(root: Root, thread_id: str) -> list[str]:
    """The root's threads that some of this one's entries were taken from. Their logs still have the originals."""
    return sorted(filter(Index(root).card, _sources(heads.history(root, thread_id)) - {thread_id}))


def _sharing_entries(ctx: Context, thread_id: str, history: list[Event]) -> list[tuple[Root, str]]:
    """The threads that `merge` or `move` copied this one's entries to, or from: the original stays in its log."""
    sources, name = _sources(history), Unwanted(thread_id)

    def shares(root: Root, other: str) -> bool:
        if other in sources:
            return True
        return bool(_files_holding(root, other, name)) and thread_id in _sources(heads.history(root, other))

    return [other for other in _others(ctx, thread_id) if shares(*other)]


def _sources(history: list[Event]) -> set[str]:
    named = (event.get(field) for event in history for field in ("carried_from", "moved_from"))
    return {each.partition("/")[0] for each in named if isinstance(each, str)}


def _others(ctx: Context, thread_id: str) -> Iterator[tuple[Root, str]]:
    """A session is told of its own root alone, since what it is told can be captured there."""
    for root in [ctx.root] if ctx.caller.session_id else ctx.roots.all():
        if os.path.isdir(root.threads):
            known = sorted(Index(root).all_threads())
            yield from ((root, each) for each in known if (root, each) != (ctx.root, thread_id))


def _by_root(own: Root, found: list[tuple[Root, str]]) -> tuple[tuple[str, ...], tuple[dict[str, str], ...]]:
    """Those of this root, and those of the others."""
    return (
        tuple(each for root, each in found if root is own),
        tuple({"root": root.name, "thread": each} for root, each in found if root is not own),
    )
