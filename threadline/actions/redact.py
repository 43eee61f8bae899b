"""Removes text, or a whole thread, from this machine. Each job has a look first, so that the person can be asked."""

from typing import NamedTuple

from threadline.actions import lookup, move_root, redact_copies, traces
from threadline.actions.call import Call
from threadline.model import cuts, events, names
from threadline.model.errors import Failure, WrongCall
from threadline.model.text import count, shell_word, valid_unicode
from threadline.model.unwanted import Unwanted
from threadline.store import backfilled, heads, logs, redaction, removal
from threadline.store.index import Index
from threadline.store.roots import Root


class Redacted(NamedTuple):
    thread: str  # its id now
    events: int
    logs: int
    in_id: bool = False  # the id gives the text away
    derived_ids: int = 0  # of the changed events, those whose id is a hash of the line as it was
    files: tuple[str, ...] = ()  # in its folder, that still hold the text
    other_threads: tuple[str, ...] = ()  # that hold it too, or share entries with a removed thread
    other_roots: tuple[dict[str, str], ...] = ()  # the same, in other roots

    def as_json(self) -> dict[str, object]:
        return {
            "thread": self.thread,
            "events": self.events,
            "logs": self.logs,
            "in_id": self.in_id,
            "derived_ids": self.derived_ids,
            "files": self.files,
            "other_threads": self.other_threads,
            "other_roots": self.other_roots,
        }


def find(call: Call) -> str:
    """The named thread, or by its whole name a hidden copy of one."""
    typed = call.named_thread or ""
    return typed if typed in call.index.hidden_copies() else lookup.named(call, typed, to_write=True)


def entries_in(root: Root, thread_id: str) -> set[str]:
    history = heads.history(root, thread_id)
    return {event["id"] for event in history if event["type"] in events.ENTRIES and event.get("by") != "tool"}


def whole_thread(call: Call, thread_id: str, agreed: set[str]) -> Redacted:
    """`agreed` is what `entries_in` said when the person was asked: nothing written since then is thrown away."""
    root = call.root
    history, number_of_logs = heads.history(root, thread_id), len(logs.signature(root.folder_of(thread_id)))

    def unchanged() -> None:
        if new := entries_in(root, thread_id) - agreed:
            cause = f"{thread_id} gained {count(len(new), 'item')} just now; nothing was removed"
            raise Failure(cause, f"look, then redact it again: threadline log {shell_word(thread_id)}")

    backfilled.remember(root, [(event["session"], thread_id) for event in history if "session" in event])
    removal.remove(root, thread_id, unchanged)
    traces.forget_thread(root, thread_id, {event["session"] for event in history if "session" in event})
    others = redact_copies.sharing_entries(call, thread_id, history)
    return Redacted(thread_id, len(history), number_of_logs, other_threads=others.here, other_roots=others.elsewhere)


def look_for_text(root: Root, thread_id: str, words: str | None) -> Redacted:
    """What `text` would do. No `words` means the copies of earlier redactions. Fails when there is nothing to do."""
    if words is not None and not words.strip():
        raise WrongCall("the text is empty; nothing was changed", "to remove the whole thread, leave the text out")
    unwanted = Unwanted(valid_unicode(words or ""))
    plan, in_id = redaction.plan(root, thread_id, unwanted), unwanted.shows_in_id(thread_id)
    if not (plan.rewrites or in_id):
        lacks = "copy of redacted text" if words is None else "such text (letter case counts)"
        raise Failure(f"{thread_id} holds no {lacks}; nothing was changed", f"threadline log {shell_word(thread_id)}")
    return Redacted(thread_id, len(plan.changed), len(plan.rewrites), in_id)


def text(call: Call, thread_id: str, words: str | None, *, rename: bool = False) -> Redacted:
    root, unwanted = call.root, Unwanted(valid_unicode(words or ""))
    traces.forget_in_sessions(root, thread_id, unwanted)  # first too, or a heartbeat could put it back in the log
    done = redaction.take_out(root, thread_id, unwanted)
    if rename and unwanted.shows_in_id(thread_id):
        thread_id = move_root.move(call.roots, root, thread_id, root, _clean_stem(root, thread_id, unwanted)).thread
    traces.forget_text(root, thread_id, unwanted)
    return Redacted(
        thread_id,
        len(done.changed),
        len(done.rewrites),
        unwanted.shows_in_id(thread_id),
        sum(map(cuts.has_derived_id, done.changed)),
        tuple(redact_copies.files_holding(root, thread_id, unwanted)),
        *redact_copies.holding(call, thread_id, unwanted),
    )


def _clean_stem(root: Root, thread_id: str, unwanted: Unwanted) -> str:
    stem = names.slug(Index(root).whole(thread_id).title)
    return "redacted" if unwanted.shows_in_id(stem) else stem
