"""All that was said in a thread's sessions, as one list in order."""

from collections.abc import Iterable
from typing import NamedTuple, cast

from threadline.events.schema import Event, Fields
from threadline.threads.fold import fold
from threadline.threads.thread import Thread


class Said(NamedTuple):
    ts: str
    session: str
    by: str  # "user" or "agent"
    text: str


def said_in_events(standing_events: Iterable[Fields]) -> list[Said]:
    """Every text is dated by the start of its turn."""
    thread = Thread("")
    fold(thread, cast("list[Event]", list(standing_events)))
    said = []
    for turn in sorted(thread.turns, key=lambda turn: turn["ts"]):
        said += [Said(turn["ts"], turn["session"], "user", message) for message in turn["messages"]]
        if turn["answer"]:
            said.append(Said(turn["ts"], turn["session"], "agent", turn["answer"]))
    return said
