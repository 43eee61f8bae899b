"""The texts of a session's turns, whole, as the fields of `turn` events. Each text is written once."""

from collections.abc import Iterator
from typing import Any, cast

from threadline.capture import kept
from threadline.capture.kept import Turn
from threadline.events.schema import TurnFields
from threadline.threads.thread import Thread

# JSON can take six bytes for one, and the event must fit a line of the log.
_BYTES_IN_AN_EVENT = 128 << 10


def events_of(turn: Turn, thread: Thread, *, is_over: bool, is_aside: bool) -> list[TurnFields]:
    """What the turn has that no log does: one event as a rule, and several for a very long turn."""
    events: list[dict[str, Any]] = []
    room = 0
    for name, text in _new_texts(turn, thread, is_over):
        size = len(text.encode()) + len('"",')
        if size > room:
            events.append({})
            room = _BYTES_IN_AN_EVENT
        room -= size
        if name == "answer":
            events[-1]["answer"] = text
            if turn["state"] != "answered":
                events[-1]["unfinished"] = True
        else:
            events[-1].setdefault(name, []).append(text)
    for number, event in enumerate(events):
        event["ts"] = turn["time"]
        if number or turn.get("begun_in_log") or turn["kind"] == "none":
            event["continues"] = True
        if turn.get("worked"):
            event["worked"] = True
        if turn.get("messaging"):
            event["messaging"] = True
        if is_aside:
            event["aside"] = True
    return cast("list[TurnFields]", events)


def _new_texts(turn: Turn, thread: Thread, is_over: bool) -> Iterator[tuple[str, str]]:
    """Each with the name of its field. The agent's words in mid-turn wait, since more will come."""
    for message in kept.new_messages(turn):
        yield "messages", message
    for plan in turn.get("plans", ()):
        yield "plans", plan
    for command in dict.fromkeys(turn.get("commands", ())):
        yield "commands", command
    for error in dict.fromkeys(turn.get("errors", ())):
        yield "errors", error
    answer = turn.get("answer", "")
    # A resumed session may read again the answer that a hook had told of.
    is_known = turn["kind"] == "none" and any(stored["answer"] == answer for stored in thread.turns[-5:])
    if answer and not is_known and (is_over or turn["state"] == "answered"):
        yield "answer", answer
