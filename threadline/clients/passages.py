"""All the text of a transcript that its steps leave out: the agent's every word, its tool calls and their output."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from threadline.clients import lines
from threadline.system import files
from threadline.text import times


class Passage(NamedTuple):
    """Straight from a transcript, with any secret still in it."""

    time: str
    kind: Literal["user", "agent", "tool call", "tool output"]
    text: str
    call: str = ""  # the tool's name and arguments, for a call and for its output


def time_in(timestamp: object) -> str:
    return times.read_logged(timestamp) or ""


def call_text(tool: str, arguments: object) -> str:
    return f"{tool}\n{as_text(arguments)}"


def as_text(value: object, name: str = "") -> str:
    """The values in some JSON, a line each. Each follows its name, which may be all that marks it as a secret."""
    if isinstance(value, dict):
        return "\n".join(as_text(inner, inner_name) for inner_name, inner in value.items())
    if isinstance(value, list):
        return "\n".join(as_text(inner, name) for inner in value)
    return f"{name}: {value}" if name else str(value)


def text_of(content: object) -> str:
    """Plain text, or the text blocks of a message."""
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if "text" in block)
    return content if isinstance(content, str) else ""


def lines_in(path: str) -> Iterator[bytes]:
    with open(files.open_regular(path), "rb", buffering=1 << 18) as file:
        for line, _ in lines.whole_lines(file):
            yield line
