"""A whole transcript as steps, read quickly: most lines cannot matter, and are passed over unparsed."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import Any, BinaryIO

import orjson

from threadline.claude import transcript
from threadline.claude.records import EDIT_TOOLS, TITLE_FIELDS, TODO_TOOLS, Span
from threadline.system import files

# A quote inside a JSON string is escaped, so these match only a record's own structure. A line that they
# do not recognise is parsed.
_OTHER_RECORD = re.compile(rb'\{"type": ?"(?!(?:user|assistant|%b)")' % "|".join(TITLE_FIELDS).encode()).match
_KIND = re.compile(
    rb'"(?:role": ?"(?:(assistant)|user", ?"content": ?\[\{"(tool_use_id|type": ?"tool_result)|user)"'
    rb'|(type": ?"(?:progress|system)"|attachment": ?\{))'
).search
_ASSISTANT, _RESULT, _NOISE = 1, 2, 3
_TOOL = re.compile(rb'"name": ?"(?:%b|(Bash))"' % "|".join((*EDIT_TOOLS, *TODO_TOOLS)).encode()).match
_WHERE = re.compile(rb'"cwd": ?"[^"]*"(?:[^{}]{0,300}?"gitBranch": ?"[^"]*")?').match
_NOT_THE_AGENT = re.compile(rb'"(?:isSidechain": ?true|model": ?"<synthetic>")').search
_HEAD = 1000
_NOWHERE = b"\n\n"  # no line holds it


class Step:
    """What happened in one folder on one branch, from one request up to the next at most."""

    __slots__ = ("began", "branch", "cwd", "delegated", "end", "ended", "span", "start")

    def __init__(self, span: Span, cwd: str, branch: str, start: int) -> None:
        self.span = span
        self.cwd = cwd
        self.branch = branch  # as the client names it: "HEAD" when it does not know
        self.start = self.end = start  # offsets in the file
        self.began: object = None  # the records' times, as they were written
        self.ended: object = None
        self.delegated: list[str] = []  # what its subagents edited


class Reading:
    """One transcript. `seen` holds the ids of the records read so far in any file, since a fork copies them."""

    def __init__(self, seen: set[str], *, subagent: bool = False) -> None:
        self.seen = seen
        self.subagent = subagent
        self.memory: dict[str, Any] = {}
        self.step = Step(Span(self.memory), "", "", 0)
        self.steps = [self.step]
        self.folders: dict[str, None] = {}  # every one that it was in, the launch folder first
        self.launch_branch = ""
        self._words = b""  # the last line with the agent's words, parsed only if it stays the last
        self._where = _NOWHERE  # the folder and branch of the last parsed record, as its line spells them
        self._aside = b""  # the last parsed line that was no message: the client repeats its title at each turn
        self._inline = Span({})  # older clients wrote subagents' records among their parent's

    @property
    def title(self) -> str:
        return next((step.span.title for step in reversed(self.steps) if step.span.title), "")

    def read(self, path: str, cuts: Iterable[int] = ()) -> Reading:
        """No step reaches across one of the `cuts`, which are offsets."""
        with open(files.open_regular(path), "rb", buffering=1 << 18) as file:
            offset = self._skim(file, sorted(cuts, reverse=True))
            rest = os.pread(file.fileno(), min(max(0, file.tell() - offset), transcript.LINE_LIMIT), offset)
            if rest and self._take(rest, offset):  # whole, but for its line break
                offset += len(rest)
        self._close(offset)
        return self

    def add_subagent(self, path: str) -> None:
        """Each of its edits goes to the step that was under way."""
        subagent = Reading(self.seen, subagent=True).read(path)
        self.folders |= subagent.folders
        steps = [step for step in self.steps if step.began] or self.steps
        starts = [str(step.began) for step in steps]
        for step in subagent.steps:
            steps[max(0, bisect_right(starts, str(step.began)) - 1)].delegated += step.span.edits.values()

    def _skim(self, file: BinaryIO, cuts: list[int]) -> int:
        start = 0
        for line, end in transcript.lines(file):
            while cuts and start >= cuts[-1] - 1:
                cuts.pop()
                self._begin(Span(self.memory), self.step.cwd, self.step.branch, start)
            if not (_OTHER_RECORD(line) or line == self._aside or self._passes_over(line)):
                self._take(line, start)
            start = end
        return start

    def _passes_over(self, line: bytes) -> bool:
        found = _KIND(line, 0, _HEAD)
        if not found or (kind := found.lastindex) is None:
            return False
        if kind == _NOISE:
            return True
        where = self._where
        if not line.endswith(where, 0, -2) and line.rfind(where, -_HEAD) < 0 and line.find(where, 0, _HEAD) < 0:
            return False
        if kind == _RESULT:
            span = self.step.span
            return not ((span.unanswered or self.memory.get("awaited")) and span.needs_result(line))
        first_call = at = line.find(b'"name":')
        while at >= 0:
            if (tool := _TOOL(line, at)) and (not tool[1] or line.find(b"commit", at) >= 0):
                return False
            at = line.find(b'"name":', at + 7)
        # Words come before the calls that they announce.
        if (words := line.find(b'"text":', 0, first_call)) >= 0 and not _NOT_THE_AGENT(line, 0, min(words, _HEAD)):
            self._words = line
        return True

    def _take(self, line: bytes, start: int) -> bool:
        if (record := _parsed(line)) is None:
            return False
        if record.get("type") not in ("user", "assistant"):
            self.step.span.take(record)
            self._aside = line[:_HEAD]
            return True
        cwd, branch = self._place_of(record, line)
        if self._is_copy(record):
            self._where = self._where if cwd == self.step.cwd and branch == self.step.branch else _NOWHERE
        elif record.pop("isSidechain", False) and not self.subagent:
            self._inline.take(record)
        else:
            self._take_message(record, cwd, branch, start)
        return True

    def _place_of(self, record: dict[str, Any], line: bytes) -> tuple[str, str]:
        cwd, branch = record.get("cwd"), record.get("gitBranch")
        branch = branch if isinstance(branch, str) and "\0" not in branch else ""
        if not isinstance(cwd, str) or not cwd.startswith("/") or "\0" in cwd:
            return self.step.cwd, self.step.branch
        if not self.folders:
            self.launch_branch = branch
        self.folders[cwd] = None
        if self._where == _NOWHERE or cwd != self.step.cwd or branch != self.step.branch:
            spelled = _WHERE(line, max(0, line.rfind(b'"cwd":')))
            self._where = spelled[0] if spelled else _NOWHERE
        return cwd, branch

    def _is_copy(self, record: dict[str, Any]) -> bool:
        uuid = record.get("uuid")
        if not isinstance(uuid, str):
            return False
        key = f"{uuid} {record.get('timestamp')}"
        if key in self.seen:
            return True
        self.seen.add(key)
        return False

    def _take_message(self, record: dict[str, Any], cwd: str, branch: str, start: int) -> None:
        span = self.step.span
        if record["type"] == "assistant":
            if cwd != self.step.cwd or branch != self.step.branch:
                self._begin(span := Span(self.memory), cwd, branch, start)
            words = span.last_words
            span.take(record)
            self._words = self._words if span.last_words is words else b""
        else:
            asked = len(span.requests)
            words = span.last_words
            span.take(record)
            if len(span.requests) > asked:
                request, span.last_words = span.requests.pop(), words
                self._begin(Span(self.memory), cwd, branch, start)
                self.step.span.requests.append(request)
            elif cwd != self.step.cwd or branch != self.step.branch:
                self._begin(Span(self.memory), cwd, branch, start)
        self._note_time(record)

    def _note_time(self, record: dict[str, Any]) -> None:
        if time := record.get("timestamp"):
            self.step.began, self.step.ended = self.step.began or time, time

    def _begin(self, span: Span, cwd: str, branch: str, start: int) -> None:
        self._close(start)
        self.step = Step(span, cwd, branch, start)
        self.steps.append(self.step)

    def _close(self, end: int) -> None:
        step = self.step
        step.end = end
        if self._words and (record := _parsed(self._words)) and not self._is_copy(record):
            step.span.take(record)
            if not step.ended or str(record.get("timestamp")) > str(step.ended):
                self._note_time(record)
        self._words = b""
        if self._inline.edits:
            step.delegated += self._inline.edits.values()
            self._inline = Span({})


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError:
        return transcript.parse(line)
    return record if isinstance(record, dict) else None
