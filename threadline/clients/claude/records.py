"""One parsed record of a transcript, as steps. A shape from another version of the client gives none."""

import json
import zlib
from collections.abc import Callable

from threadline.clients import pointing
from threadline.clients.claude import messages
from threadline.clients.claude.tools import TOOLS_WITH_STEPS, ToolCall
from threadline.clients.reading import ANOTHER_SHAPE, Json, cut_short
from threadline.clients.steps import Compacted, Interjection, Linked, Recap, Step, Titled, UserMessage, Woken

# A name that the person gave outranks the client's.
TITLES = {"summary": (1, "summary"), "ai-title": (2, "aiTitle"), "custom-title": (3, "customTitle")}
# The attachments that hold a file or a folder of the person's choosing.
ATTACHED = ("file", "directory", "already_read_file", "pdf_reference", "opened_file_in_ide", "selected_lines_in_ide")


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


def blocks_of(record: Json, kind: str) -> list[Json]:
    message = record.get("message")
    content = message.get("content") if isinstance(message, dict) else None
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return (
        [each for each in blocks if isinstance(each, dict) and each.get("type") == kind] if type(blocks) is list else []
    )


def words_of(record: Json) -> str:
    """What the agent itself says in the record."""
    texts = [each["text"] for each in blocks_of(record, "text") if isinstance(each.get("text"), str)]
    if not texts or record.get("type") != "assistant" or record.get("isSidechain") or record.get("isApiErrorMessage"):
        return ""
    return "" if record["message"].get("model") == "<synthetic>" else "\n\n".join(texts).strip()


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
            kind = record["type"]
            if kind == "assistant":
                self.note_calls(record, time, position)
                failure = record.get("isApiErrorMessage") and (record.get("error"), record["message"]["content"])
                return [cut_short(failure)] if failure else []
            return self._from_user(record) if kind == "user" else self._from_the_client(kind, record)
        except ANOTHER_SHAPE:
            return []

    def note_calls(self, record: Json, time: str, position: int) -> None:
        for block in blocks_of(record, "tool_use"):
            if block["name"] in TOOLS_WITH_STEPS:
                self.calls[str(block["id"])] = ToolCall(block, record.get("cwd", ""), time, position)

    def unfinished(self) -> list[Step]:
        try:
            return [step for call in self.calls.values() for step in call.unfinished()]
        except ANOTHER_SHAPE:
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
        said = texts if len(texts) == 1 else list(filter(messages.request_in, texts)) or texts[:1]
        steps = messages.steps_of("\n".join(said))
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
                return [Titled(record[field])] if self._is_new("title", record[field]) else []
        elif kind == "pr-link":
            return [Linked(record["prUrl"].strip())] if self._is_new("pr", record["prUrl"]) else []
        elif record.get("subtype") == "away_summary":
            return [Recap(record["content"].replace("(disable recaps in /config)", ""))]
        elif kind == "attachment" and record["attachment"]["type"] == "queued_command":
            return self._interjection(record["attachment"])
        return []

    def _interjection(self, queued: Json) -> list[Step]:
        if queued.get("commandMode", "prompt") != "prompt":
            return []
        steps = self._from_user(queued | {"message": {"content": queued["prompt"]}})
        return [Interjection(step.text) for step in steps if isinstance(step, UserMessage)]

    def _is_new(self, name: str, text: str) -> bool:
        """The client repeats these records at every turn."""
        before, self.memory[name] = self.memory.get(name), zlib.crc32(text.encode(errors="replace"))
        return bool(before != self.memory[name])
