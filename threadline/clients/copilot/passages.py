"""The text of a session's events, for search: a `protocol.Passages`."""

from collections.abc import Iterator

from threadline.clients.copilot.tools import output_of
from threadline.clients.passages import Passage, call_text, lines_in, time_in
from threadline.clients.protocol import PastSession
from threadline.clients.reading import Json


def records(past: PastSession, subagent: str = "") -> Iterator[bytes]:
    return lines_in(past.path)


def passages_in(record: Json, calls: dict[str, str]) -> Iterator[Passage]:
    kind, data, time = record["type"], record["data"], time_in(record.get("timestamp"))
    if kind == "assistant.message":
        yield Passage(time, "agent", data["content"])
    elif kind == "tool.execution_start":
        call = call_text(data["toolName"], data.get("arguments", ""))
        calls[data["toolCallId"]] = call
        yield Passage(time, "tool call", call, call)
    elif kind == "tool.execution_complete":
        yield Passage(time, "tool output", output_of(data), calls.pop(data["toolCallId"], ""))
