"""What each type of event does to a thread."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from threadline.events import schema
from threadline.events.event import (
    ENTRIES,
    FIELDS,
    STATES,
    VERSION,
    Event,
    field_name,
    is_status,
    status_name,
    word,
    wording,
)
from threadline.threads import naming
from threadline.threads.fold_captured import CAPTURED, add_all, fold_captured, read_old_answer
from threadline.threads.fold_items import end_next_action, end_quoted, queue_step, set_next_action
from threadline.threads.fold_turns import fold_turn, read_last_answer
from threadline.threads.handoff import fold_handoff
from threadline.threads.thread import ITEMS, MESSAGE_ID, RESOLVABLE, Reply, SessionRecord, Thread, place_key

_ACTIVITY_KEPT, _REPLIES_KEPT = 12, 5


def fold(thread: Thread, ordered: list[Event]) -> None:
    handlers, entries, activity, last_entries = _HANDLERS, ENTRIES, thread.activity, thread.last_entries
    early: list[str] = []
    for event in ordered:
        kind = event["type"]
        if kind not in handlers or event.get("v", 1) > VERSION:
            continue
        if kind in entries:
            if "carried_from" in event:
                thread.carried.append(event["id"])
            by = event.get("by")
            active = by != "tool"
            if event["type"] == "resolve" and event["item"].startswith(MESSAGE_ID):
                active = False  # withdrawing a correction does not wake the work that it was given in
            if active:
                thread.recorded = True
                session = event.get("session", "")
                last_entries.pop(session, None)
                last_entries[session] = event["id"]
                if by == "human" and kind != "wait":
                    _see(thread, event)
                if by == "human" and _steers(event):
                    thread.steered_at = event["ts"]
        else:
            active = "files" in event or "requests" in event or "request" in event or "commits" in event
            active = active or "edits" in event or "said" in event
        if active:
            thread.override = None
            activity.append(event["ts"])
            if "order" in event:
                activity.append(event["order"])
        if unmatched := handlers[kind](thread, event):
            early.append(unmatched)
    # A hand-writer with no clock may have dated a resolve before its item; an id leaves no doubt.
    for event_id in early:
        for resolvable in RESOLVABLE:
            thread.items(resolvable).pop(event_id, None)
    del activity[:-_ACTIVITY_KEPT]
    read_old_answer(thread)
    read_last_answer(thread)
    naming.name(thread)


def _steers(event: Event) -> bool:
    """Whether it says how the work goes on, as a link or a new title does not."""
    if event["type"] == "set":
        return field_name(event["field"]) == "next_action"
    return event["type"] == "decide"


def _see(thread: Thread, event: Event) -> None:
    thread.seen = event["ts"]
    if thread.news:
        thread.news = []


def _tell(thread: Thread, event: Event, kind: str, text: str) -> None:
    thread.news.append({"ts": event["ts"], "kind": kind, "text": text})


def _put_last(collection: dict[str, Any], key: str, value: Any) -> None:
    collection.pop(key, None)
    collection[key] = value


def _open(thread: Thread, event: schema.Open) -> None:
    if not thread.opened:
        thread.opened = event
        naming.note_opening(thread, event)


def _set(thread: Thread, event: schema.Set) -> None:
    field = field_name(event["field"])
    if field == "next_action":
        set_next_action(thread, event)
    elif not event["value"].strip():
        thread.fields.pop(field, None)
    elif field in FIELDS:
        thread.fields[field] = event


def _item(thread: Thread, event: schema.Item) -> None:
    getattr(thread, ITEMS[event["type"]])[event["id"]] = event


def _decide(thread: Thread, event: schema.Decide) -> str | None:
    unmatched = "replaces" in event and not _take(thread, event["replaces"], ("decide",))
    thread.decisions[event["id"]] = event
    return event["replaces"] if unmatched and event["replaces"] != event["id"] else None


def _resolve(thread: Thread, event: schema.Resolve) -> str | None:
    read_last_answer(thread)
    if event["item"].startswith(MESSAGE_ID):
        thread.resolved_messages.append(event["item"])
    item = end_next_action(thread, event) or _take(thread, event["item"], RESOLVABLE)
    if item and item["type"] == "wait" and event.get("by") == "tool":
        _tell(thread, event, "wait", f"the wait for {item['text']} ended: {event.get('note', 'done')}")
    about = wording(item) if item else event["item"]
    was_quoted = end_quoted(thread, about, event["ts"])  # an entry may repeat what an answer said
    if (item or was_quoted) and event.get("by") == "human" and "note" in event:
        reply: Reply = {
            "id": event["id"],
            "ts": event["ts"],
            "about": about,
            "words": event["note"],
            "is_history": False,
        }
        thread.replies = [*thread.replies, reply][-_REPLIES_KEPT:]
    return None if item else event["item"]


def _take(thread: Thread, item: str, kinds: tuple[str, ...]) -> schema.Item | None:
    """Remove and return the entry with this id, or else the entries of one kind with exactly this text."""
    for kind in kinds:
        if item in thread.items(kind):
            return thread.items(kind).pop(item)
    for kind in kinds:
        if named := [entry for entry in thread.items(kind).values() if wording(entry).strip() == item.strip()]:
            return [thread.items(kind).pop(entry["id"]) for entry in named][-1]
    return None


def _bind(thread: Thread, event: schema.Bind) -> None:
    _put_last(thread.places, place_key(event["worktree"], event.get("branch")), event)
    add_all(thread.tickets, event.get("tickets", ()))
    naming.note_bind(thread, event)


def _unbind(thread: Thread, event: schema.Unbind) -> None:
    key = place_key(event["worktree"], event.get("branch"))
    thread.places.pop(key, None)
    thread.git.pop(key, None)


def _link(thread: Thread, event: schema.Link) -> None:
    before: schema.LinkFacts = thread.links.get(event["ref"]) or {}
    _put_last(thread.links, event["ref"], event)
    if before.get("by") == "tool" and "status" not in before:
        before = {}  # a session opened it, and this is the first that is heard of it
    if event.get("by") == "tool":
        for fact, says in (("status", "is"), ("checks", "checks"), ("review", "review:")):
            if (now := event.get(fact)) not in (None, before.get(fact), "pending") and (before or now != "open"):
                _tell(thread, event, fact, f"{event['ref']} {says} {now}")


def _status(thread: Thread, event: schema.Status) -> None:
    if is_status(status := status_name(event["value"])):
        thread.status, thread.status_event = status, event


def _state(thread: Thread, event: schema.State) -> None:
    thread.override = event if word(event["value"]) in STATES else None
    thread.overrides.append(event)


def _session(thread: Thread, event: schema.Located) -> SessionRecord:
    session = thread.sessions.pop(event["session"], None) or {"id": event["session"], "started": event["ts"]}
    thread.sessions[event["session"]] = session
    session["last"] = event["ts"]
    session["host"] = event.get("host")
    if "worktree" in event:
        session["worktree"] = event["worktree"]
    return session


def _attach(thread: Thread, event: schema.Attach) -> None:
    session = _session(thread, event)
    for key in ("cwd", "transcript", "branch", "client"):
        if key in event:
            session[key] = event[key]
    session |= {"pinned": bool(event.get("pinned")), "ended": None, "cut_off": False, "left": False}
    session.setdefault("joined", event.get("joined", ""))
    if event.get("source") != "backfill":
        session["briefed"] = True
        _see(thread, event)


def _detach(thread: Thread, event: schema.Detach) -> None:
    _heartbeat(thread, event)  # the stamp carries the evidence that was still waiting
    session = thread.sessions[event["session"]]
    session |= {"ended": event["ts"], "cut_off": bool(event.get("cut_off")), "left": bool(event.get("left"))}
    if event.get("reason") == "clear":  # which is how a client takes an accepted plan to a new session
        session["proposed"] = False
    # Before there was `turn`, only a kill showed that a request with no words after it got no answer.
    if session["cut_off"] and "turn" not in session and not thread.last_words and thread.said:
        thread.unanswered = thread.request if thread.said[-1][0] == session["id"] else ""


def _heartbeat(thread: Thread, event: schema.Heartbeat | schema.Detach) -> None:
    session = _session(thread, event)
    if "dirty" in event or "commit" in event:
        _put_last(thread.git, place_key(session.get("worktree", ""), event.get("branch")), event)
        session["commit"], session["dirty"] = event.get("commit"), event.get("dirty", 1)
    if event["type"] == "heartbeat" and "turn" in event and session.get("limit") and "source" not in event:
        session |= {"ended": None, "cut_off": False}  # it was taken for dead at its limit, and has gone on
    if "read_to" in event:
        session["read_to"] = event["read_to"]
    if not CAPTURED.isdisjoint(event):
        fold_captured(thread, session, event)


def _evidence(thread: Thread, event: schema.Evidence) -> None:
    key = place_key(event["worktree"], event.get("branch"))
    before = thread.git.get(key, {})
    _put_last(thread.git, key, event)
    name = event.get("branch") or "the checkout"
    last, tip = before.get("commit"), event.get("commit")
    if event.get("merged") not in (None, "commits") and not before.get("merged"):
        _tell(thread, event, "merged", f"{name} is in the default branch ({event['merged']})")
    elif last and tip is not None and tip != last and not thread.made(tip):
        _tell(thread, event, "commits", f"new commits on {name}: {last[:7]}..{tip[:7]}")


# Each takes the type that it is listed under, which the checker cannot follow.
_HANDLERS: dict[str, Callable[[Thread, Any], str | None]] = {
    **dict.fromkeys(ITEMS, _item),
    "open": _open,
    "set": _set,
    "step": queue_step,
    "decide": _decide,
    "resolve": _resolve,
    "bind": _bind,
    "unbind": _unbind,
    "link": _link,
    "status": _status,
    "state": _state,
    "attach": _attach,
    "heartbeat": _heartbeat,
    "detach": _detach,
    "turn": fold_turn,
    "evidence": _evidence,
    "handoff": fold_handoff,
}
