"""The text of a transcript, for search: a `protocol.Passages`."""

from collections.abc import Iterator

from threadline.clients.claude.records import blocks_of, time_of
from threadline.clients.passages import Passage, call_text, lines_in, text_of
from threadline.clients.protocol import PastSession
from threadline.clients.reading import Json


def records(past: PastSession, subagent: str = "") -> Iterator[bytes]:
    return lines_in(subagent or past.path)


def passages_in(record: Json, calls: dict[str, str]) -> Iterator[Passage]:
    time = time_of(record)
    if record["type"] == "assistant":
        yield Passage(time, "agent", text_of(blocks_of(record, "text")))
        for block in blocks_of(record, "tool_use"):
            call = calls[block["id"]] = call_text(block["name"], block["input"])
            yield Passage(time, "tool call", call, call)
    elif record["type"] == "user":
        for block in blocks_of(record, "tool_result"):
            output = text_of(block["content"])
            yield Passage(time, "tool output", _without_reminders(output), calls.pop(block["tool_use_id"]))


def _without_reminders(output: str) -> str:
    """The client adds its own notes to a result, and with them what hooks have said."""
    own, *reminders = output.split("<system-reminder>")
    return own + "".join(reminder.partition("</system-reminder>")[2] for reminder in reminders)
