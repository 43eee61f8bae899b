"""Logs to a thread: union, drop duplicates, sort, fold. Pure, total, and independent of the order of the files."""

from operator import itemgetter
from typing import Any

from threadline.events.event import Event, digest, is_understood, position, with_id
from threadline.events.log import Log
from threadline.text.strings import valid_unicode
from threadline.threads import naming
from threadline.threads.fold import fold
from threadline.threads.fold_turns import needs_omitted_turns
from threadline.threads.thread import Thread

_OF_PLACES_AND_LINKS = ("link", "bind", "unbind", "evidence")


def replay(thread_id: str, logs: list[Log], earlier: Thread | None = None) -> Thread:
    thread = thread_from(thread_id, history(logs), earlier)
    thread.damage = damage_in(logs)
    thread.redacted = any(log.cuts for log in logs)
    return thread


def damage_in(logs: list[Log]) -> list[dict[str, Any]]:
    if logs and not any(log.events or log.damage or log.cuts for log in logs):
        first = valid_unicode(min(log.name for log in logs))
        return [{"file": first, "line": 0, "problem": "is empty, and the thread has no other event"}]
    return [damage for log in sorted(logs, key=lambda log: log.name) for damage in log.damage]


def thread_from(thread_id: str, ordered: list[Event], earlier: Thread | None = None) -> Thread:
    """The thread after these events, which are a history or the start of one.

    `earlier` changes nothing in the result. It spares making the same title again, which loads the scrubber.
    """
    thread = Thread(thread_id)
    if earlier:
        naming.take_name_of(thread, earlier)
    fold(thread, standing_events(ordered))
    thread.latest = position(ordered[-1]) if ordered else ""
    return thread


def history(logs: list[Log]) -> list[Event]:
    """Every event once, in order, each with an id of its own. Ties go by file name, then line."""
    ordered = [event for log in sorted(logs, key=lambda log: log.name) for event in log.events]
    positions = [event.get("order") or event["ts"] for event in ordered]  # `events.position`, without a call each
    if positions != sorted(positions):
        ordered = [ordered[at] for at in sorted(range(len(ordered)), key=positions.__getitem__)]
    if cuts := [cut for log in logs for cut in log.cuts]:
        from threadline.events.redactions import apply_redactions

        ordered = apply_redactions(ordered, cuts)
    return ordered if len(set(map(itemgetter("id"), ordered))) == len(ordered) else _without_duplicates(ordered)


def standing_events(ordered: list[Event]) -> list[Event]:
    """The events that no `retract` has taken back. A retract can itself be retracted."""
    retracted: set[str] = set()
    for event in reversed([event for event in ordered if event["type"] == "retract"]):
        if event["id"] not in retracted and is_understood(event):
            retracted.add(event["item"])
    if retracted:
        retracted |= _refreshed_copies(ordered, retracted)
    return [event for event in ordered if event["id"] not in retracted] if retracted else ordered


def _refreshed_copies(ordered: list[Event], retracted: set[str]) -> set[str]:
    """`refresh` repeats a link whole. The copies that it made of one before that was taken back go with it."""
    said: dict[str, list[str]] = {}  # by ref, the ids of what people and agents linked
    copies: dict[str, list[str]] = {}
    taken_back: set[str] = set()
    gone: set[str] = set()
    for event in ordered:
        if event["type"] not in ("link", "retract") or not is_understood(event):
            continue
        if event["type"] == "retract":
            if event["id"] not in retracted:
                taken_back.add(event["item"])
                gone.update(copies.get(event["item"], ()))
        elif event.get("by") != "tool":
            said.setdefault(event["ref"], []).append(event["id"])
        elif source := next((each for each in reversed(said.get(event["ref"], ())) if each not in taken_back), None):
            copies.setdefault(source, []).append(event["id"])
    return gone


def advance(head: Thread, appended: list[Event]) -> bool:
    """Fold events that come after all that `head` holds. False, with nothing changed, when that needs the whole."""
    if needs_omitted_turns(head, list(appended)):
        return False
    latest = head.latest
    for number, event in enumerate(appended):
        refers_back = event["type"] == "resolve" or "replaces" in event
        if (
            event["type"] == "retract"
            or ("said" in head.omitted and not {"withdrawn", "rewound_to", "reread"}.isdisjoint(event))
            or (refers_back and head.omitted.keys() & {"decisions", "waits", "blocks", "questions"})
            or (event["type"] in ("set", "step", "resolve") and "queued_steps" in head.omitted)
            or (event["type"] in _OF_PLACES_AND_LINKS and head.omitted.keys() & {"links", "places", "git"})
            or (event["type"] in ("attach", "heartbeat", "detach") and head.may_have_omitted(event["session"]))
            or (position(event) < latest if number else position(event) <= latest)
        ):
            return False
        latest = position(event)
    fold(head, appended)
    head.latest = latest
    return True


def own_id(event: Event) -> str:
    """The id of an event whose written id an earlier event has too."""
    return f"{event['id']}-{digest(event)}"


def _without_duplicates(ordered: list[Event]) -> list[Event]:
    kept: dict[str, Event] = {}
    for event in ordered:
        first = kept.setdefault(event["id"], event)
        if first is not event and first != event:
            # A hand-writer copied an id. Both events count, and each must stay addressable.
            kept.setdefault(own := own_id(event), with_id(event, own))
    return list(kept.values())
