"""What the readers of transcripts share: a read that goes on from a cursor, and the steps that it gathers."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

from threadline.clients import lines
from threadline.clients.protocol import Cursor
from threadline.clients.steps import Command, CutShort, FileEdit, Linked, Moved, Step, TodosChanged
from threadline.system import clock, files

Json = dict[str, Any]

ANOTHER_SHAPE = (AttributeError, LookupError, OverflowError, TypeError, ValueError)
TIME_TO_RECORD = 0.9  # a hook's read stops with this many seconds left
_OUTPUT_KEPT = 32 << 10  # of each end
_LIMITS = ("usage limit", "rate limit", "quota", "too many requests", "resource exhausted", "your limit", "credit")


def parsed(text: str | bytes) -> Json:
    """Empty for anything but a JSON object."""
    try:
        found = json.loads((text.decode(errors="replace") if isinstance(text, bytes) else text).lstrip("\ufeff\0"))
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def despite_shape(take: Callable[..., Any], *arguments: object) -> Any:
    """A record from another version of the client gives no steps."""
    try:
        return take(*arguments)
    except ANOTHER_SHAPE:
        return None


def both_ends_of(output: str) -> str:
    return f"{output[:_OUTPUT_KEPT]}\n{output[-_OUTPUT_KEPT:]}" if len(output) > 2 * _OUTPUT_KEPT else output


def ran(line: str, exit_code: object, output: str, folder: str, began: str) -> list[Step]:
    """A command, and the pull request that it opened."""
    code = exit_code if isinstance(exit_code, int) else None
    steps: list[Step] = [Command(line.strip(), code, both_ends_of(output), folder, began)]
    if not code and "gh pr create" in line:
        steps += [Linked(word) for word in output[-2000:].split() if word.startswith("https://") and "/pull/" in word][
            -1:
        ]
    return steps


def edits(folder: str, files: Iterable[str]) -> list[Step]:
    paths = (os.path.join(folder, file) for file in files)
    return [FileEdit(os.path.normpath(path)) for path in paths if os.path.isabs(path) and "\0" not in path]


def todo_list(items: Iterable[tuple[str, str]]) -> TodosChanged:
    """From each item's text and status."""
    listed = ((text.strip(), "completed" if status == "cancelled" else str(status)) for text, status in items)
    return TodosChanged({str(number): item for number, item in enumerate(listed, 1)}, whole=True)


def cut_short(error: object) -> CutShort:
    """Each provider has its own words for a limit."""
    said = str(error).lower().replace("_", " ")
    return CutShort(by_limit=any(words in said for words in _LIMITS))


class Reading:
    """One read. What must outlive it goes in `cursor`."""

    def __init__(self, cursor: Cursor) -> None:
        self.cursor = json.loads(json.dumps(cursor))  # the caller may read from it again
        self.steps: list[Step] = []
        self.position: int = cursor.get("offset", 0)
        self.time: str = cursor.get("time", "")
        self.folder, self.branch = cursor.get("place", ("", ""))

    def add(self, *steps: Step) -> None:
        if not self.time or self.time > self.cursor.get("after", ""):
            self.steps += [step.at(self.time, self.folder, self.branch, self.position) for step in steps]

    def move(self, folder: object, branch: str = "") -> None:
        is_folder = isinstance(folder, str) and folder.startswith("/") and "\0" not in folder + branch
        if is_folder and (folder, branch) != (self.folder, self.branch):
            self.folder, self.branch = folder, branch
            self.steps.append(Moved().at(self.time, self.folder, branch, self.position))

    def result(self, proof: str) -> tuple[list[Step], Cursor]:
        place = (self.folder, self.branch)
        return self.steps, self.cursor | {"offset": self.position, "proof": proof, "time": self.time, "place": place}


class LineReading(Reading):
    """Of a file to which the client appends a line of JSON for each record."""

    def __init__(self, file: BinaryIO, cursor: Cursor) -> None:
        if cursor.get("offset") and lines.proof(file, cursor["offset"]) != cursor.get("proof"):
            cursor = {"after": cursor.get("time", "")}  # it was rewritten; only the times can tell
        super().__init__(cursor)
        self.file = file

    def take(self, line: bytes) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Add what is still under way where the read ends."""

    def read(self, until: int | None) -> tuple[list[Step], Cursor]:
        self.file.seek(self.position)
        self.cursor["behind"] = False
        for line, end in lines.whole_lines(self.file):
            if until is not None and self.position >= until:
                break
            despite_shape(self.take, line)
            self.position = end
            if clock.time_left() < TIME_TO_RECORD:
                self.cursor["behind"] = True
                break
        else:
            if parsed(rest := lines.line_at(self.file, self.position)):  # whole but for its line break
                despite_shape(self.take, rest)
                self.position += len(rest)
        despite_shape(self.finish)
        return self.result(lines.proof(self.file, self.position))

    def record_at(self, position: int) -> Json:
        before = self.file.tell()
        line = lines.line_at(self.file, position)
        self.file.seek(before)
        return parsed(line)


class LineTranscript:
    def __init__(self, path: str, reading: Callable[[BinaryIO, Cursor], LineReading]) -> None:
        self.path = path
        self.reading = reading

    def read(self, cursor: Cursor, until: int | None = None) -> tuple[list[Step], Cursor]:
        with open(files.open_regular(self.path), "rb", buffering=1 << 18) as file:
            return self.reading(file, cursor).read(until)


def first_record(path: str) -> Json:
    try:
        with open(files.open_regular(path), "rb") as file:
            return parsed(lines.line_at(file, 0))
    except OSError:
        return {}
