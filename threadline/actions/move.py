"""Moves an entry, or all that one session wrote, to another thread of the same root."""

from __future__ import annotations

from threadline.actions import attachment, lookup
from threadline.actions.call import Call, home_from
from threadline.actions.record import Written
from threadline.actions.undo import entries_of, one_entry, source_thread
from threadline.model import events, replay
from threadline.model.errors import Failure, WrongCall
from threadline.store import heads, sessions, threads
from threadline.store.cards import key
from threadline.system import ids

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.model.events import Event


def move_entry(call: Call, entry: str, target: str) -> tuple[Written, int]:
    """Returns the last copy, and how many entries moved."""
    target_id = _target(call, target)
    source, found = _find(call, entry, target_id)
    standing = replay.standing_events(heads.history(call.root, source))
    endings = [each for each in standing if each["type"] == "resolve" and each["item"] == found["id"]]
    return _move(call, source, [found, *endings], target_id)


def move_session(call: Call, typed: str, target: str) -> tuple[Written, int]:
    """`typed` is a session's id or the start of one; empty for the calling session."""
    if not (typed := typed or call.session_id):
        raise WrongCall("which session? Outside one, --session needs its id", "threadline log")
    target_id = _target(call, target)
    source = lookup.named(call, call.named_thread) if call.named_thread else _thread_of_session(call, typed, target_id)
    standing = replay.standing_events(heads.history(call.root, source))
    found = {each["session"] for each in standing if each.get("session", "").startswith(typed)}
    if len(found := {typed} if typed in found else found) != 1:
        raise WrongCall(f"{len(found) or 'no'} sessions in {source} match {typed}", f"threadline log {source}")
    session_id = found.pop()
    own = [each for each in standing if each.get("session") == session_id and each["type"] not in ("open", "retract")]
    others_remain = any(each.get("session") not in (session_id, None) or each.get("by") == "human" for each in standing)
    # Where others work too, the place stays theirs as well.
    moved = _move(call, source, [each for each in own if not (others_remain and "bind" in each["type"])], target_id)
    _reattach(call, session_id, source, target_id)
    return moved


def _target(call: Call, typed: str) -> str:
    call.said_where = True
    return lookup.named(call, typed)


def _find(call: Call, entry: str, target_id: str) -> tuple[str, Event]:
    """The entry in the current thread; or, by its whole id, in any thread of the root."""
    try:
        source = source_thread(call, None)
        return source, one_entry(entry, entries_of(call, source), source)
    except WrongCall:
        for source in () if call.named_thread else call.index.check_all().keys() - {target_id}:
            if found := [each for each in entries_of(call, source) if each["id"] == entry]:
                return source, found[0]
        raise


def _thread_of_session(call: Call, typed: str, target_id: str) -> str:
    call.index.check_all()
    found = sorted(call.index.having(key("session", typed)[:-1]).keys() - {target_id})
    if len(found) > 1:
        raise lookup.Ambiguous(f"that session wrote to {len(found)} threads; say which to move from", found)
    return found[0] if found else source_thread(call, None)


def _move(call: Call, source: str, moving: list[Event], target_id: str) -> tuple[Written, int]:
    if source == target_id:
        raise WrongCall(f"it is already in {target_id}", f"threadline log {target_id}")
    if not moving:
        raise Failure(f"there is nothing to move in {source}", f"threadline log {source}")
    # The copy is durable before the retraction, and one left by a move that was killed is not made twice.
    there = {each.get("moved_from"): each for each in replay.standing_events(heads.history(call.root, target_id))}
    copies = {each["id"]: there.get(f"{source}/{each['id']}") or {"id": ids.event_id()} for each in moving}
    drafts = []
    for event in moving:
        if len(copy := copies[event["id"]]) == 1:
            renamed = {name: copies[event[name]]["id"] for name in ("item", "replaces") if event.get(name) in copies}
            copy |= event | renamed | {"id": copy["id"], "order": True, "moved_from": f"{source}/{event['id']}"}
            drafts.append(copy)
    threads.append(call.index, target_id, drafts)
    threads.append(call.index, source, [call.signed({"type": "retract", "item": each["id"]}) for each in moving])
    left = lookup.head_of(call, source)
    if not (entries_of(call, source) or left.files or left.sessions or left.status != "active"):
        closing = {"type": "status", "value": "closed", "reason": f"moved to {target_id}"}
        threads.append(call.index, source, [call.signed(closing, "tool")])
    for thread_id in (source, target_id):
        attachment.update_notes(call, lookup.head_of(call, thread_id))
    entries = [copy for copy in copies.values() if copy["type"] in events.ENTRIES]
    return Written(target_id, (entries or list(copies.values()))[-1]), len(entries)


def _reattach(call: Call, session_id: str, source: str, target_id: str) -> None:
    """A running session follows its words."""
    mover = call if session_id == call.session_id else Call(session_id=session_id, root=call.root.name)
    if mover is call:
        _point_at(mover, source, target_id)
    elif sessions.load(session_id):
        with mover:
            _point_at(mover, source, target_id)


def _point_at(call: Call, source: str, target_id: str) -> None:
    session, target = call.session, lookup.head_of(call, target_id)
    if call.attached == source:
        session.thread, session.pinned, session.last_written = target_id, True, (call.root.name, target_id)
        session.homes = [home_from(bind) for bind in target.places.values()]
        attachment.update_notes(call, target, only_own=True)
