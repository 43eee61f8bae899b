"""One parsed record of a transcript, as steps. A shape from another version of the client is only counted."""

import json
import zlib
from collections.abc import Callable

from threadline.clients import pointing
from threadline.clients.claude import messages
from threadline.clients.claude.tools import TOOLS_WITH_STEPS, ToolCall
from threadline.clients.reading import ANOTHER_SHAPE, Json, cut_short
from threadline.clients.steps import Compacted, Interjection, Linked, Recap, Step, Titled, UserMessage, Woken
from threadline.text import times

# A name that the person gave outranks the client's.
TITLES = {"summary": (1, "summary"), "ai-title": (2, "aiTitle"), "custom-title": (3, "customTitle")}
# The attachments that hold a file or a folder of the person's choosing.
ATTACHED = ("file", "directory", "already_read_file", "pdf_reference", "opened_file_in_ide", "selected_lines_in_ide")
# What the types of a message's blocks end in, as `redacted_thinking` and `server_tool_use` do too.
_BLOCK_TYPES = ("text", "thinking", "tool_use", "tool_result", "image", "document")


def parse(line: bytes) -> Json | None:
    """The line's record, despite bad bytes, or half of another record before it."""
    text = line.decode(errors="replace").lstrip("\ufeff\0")
    for start in dict.fromkeys((0, max(0, text.rfind('{"parentUuid"')))):
        try:
            record = json.loads(text[start:])
        except (ValueError, RecursionError):
            continue
        return record if isinstance(record, dict) else None
    return None


def time_of(record: Json) -> str:
    return times.read_logged(record.get("timestamp")) or ""


def blocks_of(record: Json, kind: str) -> list[Json]:
    """The blocks of this type in the record's message. Plain text counts as one text block."""
    message = record.get("message")
    content = message.get("content") if isinstance(message, dict) else None
    if isinstance(content, str):
        content = [{"type": "text", "text": content}]
    if not isinstance(content, list):
        return []
    return [block for block in content if isinstance(block, dict) and block.get("type") == kind]


def _require_known_content(content: object) -> None:
    """Raises TypeError unless a message holds text, or blocks of which any is of a known type."""
    if not isinstance(content, str | list):
        raise TypeError("a message holds text or blocks")
    if content and isinstance(content, list) and not any(_is_a_known_block(block) for block in content):
        raise TypeError("no block is of a known type")


def _is_a_known_block(block: object) -> bool:
    return isinstance(block, dict) and str(block.get("type")).endswith(_BLOCK_TYPES)


def words_of(record: Json) -> str:
    """What the agent itself says in the record."""
    if record.get("type") != "assistant" or record.get("isSidechain") or record.get("isApiErrorMessage"):
        return ""
    texts = [block["text"] for block in blocks_of(record, "text") if isinstance(block.get("text"), str)]
    if not texts or record["message"].get("model") == "<synthetic>":
        return ""
    return "\n\n".join(texts).strip()


def seen_in(record: Json, folder: str) -> list[Step]:
    """Where the record's tool calls and attachments point."""
    steps: list[Step] = []
    if record["type"] == "assistant":
        for call in blocks_of(record, "tool_use"):
            if call["name"] != "Bash":
                steps += pointing.seen_by_call(call["name"], call["input"], folder)
    elif record["type"] == "user":
        for block in blocks_of(record, "text"):
            if block["text"].startswith(("<ide_", "[Image: source:")):
                steps += pointing.seen_in_text(block["text"].partition("\n")[0].rstrip("]"), folder)
    elif record["type"] == "attachment" and record["attachment"]["type"] in ATTACHED:
        attached = record["attachment"]
        steps += pointing.paths_seen([attached.get("filename") or attached.get("path", "")], folder)
    return steps


class Records:
    """Takes records in order. `memory` is plain data, which outlives a read.

    `find_call` is asked for the record of a call that was passed over, when the person turns out to have refused it.
    """

    def __init__(self, memory: Json, find_call: Callable[[str], Json | None] = lambda _: None) -> None:
        self.memory = memory
        self.find_call = find_call
        self.calls: dict[str, ToolCall] = {}  # those that have no result yet, by id

    def steps_of(self, record: Json, time: str = "", position: int = 0) -> list[Step]:
        """All but the agent's words, of which a reader wants only the last."""
        try:
            if record["type"] not in ("user", "assistant"):
                return self._from_the_client(record["type"], record)
            _require_known_content(record["message"]["content"])
            if record["type"] == "user":
                return self._from_user(record)
            return self._from_the_agent(record, time, position)
        except ANOTHER_SHAPE:
            self.memory["misread"] = self.memory.get("misread", 0) + 1
            return []

    def unfinished(self) -> list[Step]:
        """The steps of the calls that have no result yet."""
        try:
            return [step for call in self.calls.values() for step in call.unfinished()]
        except ANOTHER_SHAPE:
            return []

    def _from_the_agent(self, record: Json, time: str, position: int) -> list[Step]:
        for block in blocks_of(record, "tool_use"):
            if block["name"] in TOOLS_WITH_STEPS:
                self.calls[str(block["id"])] = ToolCall(block, record.get("cwd", ""), time, position)
        if record.get("isApiErrorMessage"):
            return [cut_short((record.get("error"), record["message"]["content"]))]
        return []

    def _from_user(self, record: Json) -> list[Step]:
        if results := blocks_of(record, "tool_result"):
            return [step for result in results for step in self._result(result, record.get("toolUseResult"))]
        texts = [block["text"] for block in blocks_of(record, "text")]
        if record.get("isCompactSummary"):
            return [Compacted(messages.where_it_stands("\n".join(texts)))]
        if record.get("isMeta") or record.get("isVisibleInTranscriptOnly") or record.get("isSidechain"):
            return []
        if (record.get("origin") or {}).get("kind", "human") != "human":
            return [Woken()]
        if len(texts) > 1:  # the client's own blocks go, unless there is nothing else
            texts = [text for text in texts if messages.request_in(text)] or texts[:1]
        steps = messages.steps_of("\n".join(texts))
        if steps and record["type"] == "user":
            self.calls.clear()  # those of a turn that was killed will never return
        return steps

    def _result(self, result: Json, details: object) -> list[Step]:
        call_id = result["tool_use_id"]
        call = self.calls.pop(call_id, None)
        if not call and result.get("is_error") and (record := self.find_call(call_id)):
            blocks = [block for block in blocks_of(record, "tool_use") if block["id"] == call_id]
            call = ToolCall(blocks[0], record.get("cwd", ""), "", 0) if blocks else None
        return call.finished(result, details, self.memory) if call else []

    def _from_the_client(self, kind: str, record: Json) -> list[Step]:
        if kind in TITLES:
            rank, field = TITLES[kind]
            if rank >= self.memory.get("title_rank", 0) and record[field].strip():
                self.memory["title_rank"] = rank
                titled = Titled(record[field], by_the_user=kind == "custom-title")
                return [titled] if self._is_new("title", record[field]) else []
        elif kind == "pr-link":
            return [Linked(record["prUrl"].strip())] if self._is_new("pr", record["prUrl"]) else []
        elif record.get("subtype") == "away_summary":
            return [Recap(record["content"].replace("(disable recaps in /config)", ""))]
        elif kind == "attachment" and record["attachment"]["type"] == "queued_command":
            return self._interjection(record["attachment"])
        elif kind != "progress" and isinstance(record.get("message"), dict) and "uuid" in record:
            raise ValueError("a message of an unknown type")  # one with no uuid is a copy of what the model was sent
        return []

    def _interjection(self, queued: Json) -> list[Step]:
        if queued.get("commandMode", "prompt") != "prompt":
            return []
        steps = self._from_user(queued | {"message": {"content": queued["prompt"]}})
        return [Interjection(step.text) for step in steps if isinstance(step, UserMessage)]

    def _is_new(self, name: str, text: str) -> bool:
        """The client repeats these records at every turn."""
        checksum = zlib.crc32(text.encode(errors="replace"))
        is_new = checksum != self.memory.get(name)
        self.memory[name] = checksum
        return is_new
