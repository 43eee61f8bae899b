"""The text of a chat, for search: a `protocol.Passages`."""

import json
from collections.abc import Iterator

from threadline.clients.gemini.messages import words_in
from threadline.clients.gemini.tools import output_of
from threadline.clients.passages import Passage, call_text, lines_in, time_in
from threadline.clients.protocol import PastSession
from threadline.clients.reading import Json, parsed
from threadline.system import files


def records(past: PastSession, subagent: str = "") -> Iterator[bytes]:
    path = subagent or past.path
    if not path.endswith(".json"):
        yield from lines_in(path)
    elif isinstance(messages := parsed(files.read(path)).get("messages"), list):
        yield from (json.dumps(message).encode() for message in messages)


def passages_in(record: Json, calls: dict[str, str]) -> Iterator[Passage]:
    if record["type"] != "gemini":
        return
    time = time_in(record.get("timestamp"))
    yield Passage(time, "agent", words_in(record))
    for tool_call in record.get("toolCalls") or ():
        call = call_text(tool_call["name"], tool_call["args"])
        yield Passage(time, "tool call", call, call)
        yield Passage(time, "tool output", output_of(tool_call), call)
