"""The text of a rollout, for search: a `protocol.Passages`."""

from collections.abc import Iterator

from threadline.clients import lines
from threadline.clients.codex import files
from threadline.clients.codex.calls import command_line
from threadline.clients.passages import Passage, call_text, text_of, time_in
from threadline.clients.protocol import PastSession
from threadline.clients.reading import Json, parsed

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")


def records(past: PastSession, subagent: str = "") -> Iterator[bytes]:
    for path in files.of_the_same_thread(subagent or past.path):
        with files.open_rollout(path) as file:
            yield from (line for line, _ in lines.whole_lines(file))


def passages_in(record: Json, calls: dict[str, str]) -> Iterator[Passage]:
    time = time_in(record.get("timestamp"))
    payload = record.get("payload", record)
    item = payload["item"] if payload["type"] == "item_completed" else payload
    kind = item["type"]
    if kind == "AgentMessage" or (kind == "message" and item["role"] == "assistant"):
        yield Passage(time, "agent", text_of(item["content"]))
    elif kind in _CALLS:
        tool = (item.get("namespace") or "") + item.get("name", "shell")
        arguments = item.get("input") or item.get("action") or parsed(item["arguments"])
        call = calls[item["call_id"]] = call_text(tool, arguments)
        yield Passage(time, "tool call", call, call)
    elif kind.endswith("_call_output"):
        output = text_of(item["output"])
        output = text_of(parsed(output).get("output")) or output  # earlier versions wrap it in JSON
        yield Passage(time, "tool output", output, calls.pop(item["call_id"]))
    elif kind in ("CommandExecution", "exec_command_end"):  # a script need not pass on what its commands print
        yield Passage(time, "tool output", text_of(item["aggregated_output"]), command_line(item["command"]))
