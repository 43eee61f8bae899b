"""What the readers of transcripts share: a read that goes on from a cursor, and the steps that it gathers."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, BinaryIO

from threadline.clients import lines
from threadline.clients.protocol import Cursor, Passages, Transcript
from threadline.clients.steps import Command, CutShort, FileEdit, Linked, Moved, Step, TodosChanged
from threadline.system import clock, files
from threadline.text import times

if TYPE_CHECKING:
    from threadline.clients.passages import Passage

Json = dict[str, Any]

ANOTHER_SHAPE = (AttributeError, LookupError, OverflowError, TypeError, ValueError)
TIME_TO_RECORD = 0.6  # with fewer seconds left, a hook's piece ends as soon as it can
_TIME_TO_PEEK = 0.9  # with fewer, a read that saves nothing begins no other piece
# A piece ends at the first turn after this much. In a long turn it ends at about twice as much.
PIECE_STEPS, PIECE_BYTES = 120, 512 << 10
# Before a bookmark, this much is read again in silence: usually, and at most.
_RECALLED, _MOST_RECALLED = 256 << 10, 16 << 20
_OUTPUT_KEPT = 32 << 10  # of each end
_LIMITS = ("usage limit", "rate limit", "quota", "too many requests", "resource exhausted", "your limit", "credit")


def parsed(text: str | bytes) -> Json:
    """Empty for anything but a JSON object."""
    if isinstance(text, bytes):
        text = text.decode(errors="replace")
    try:
        value = json.loads(text.lstrip("\ufeff\0"))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def despite_shape(take: Callable[..., Any], *arguments: object) -> Any:
    """What the function returns, or None when a record has a shape that it does not expect."""
    try:
        return take(*arguments)
    except ANOTHER_SHAPE:
        return None


def passages_of(reader: Passages, records: Iterable[bytes]) -> Iterator[Passage]:
    """The passages of each record in turn. A record of an unknown shape is passed over."""
    calls: dict[str, str] = {}
    for record in records:
        with suppress(*ANOTHER_SHAPE, RecursionError):
            yield from reader.passages_in(parsed(record), calls)


def both_ends_of(output: str) -> str:
    if len(output) <= 2 * _OUTPUT_KEPT:
        return output
    return f"{output[:_OUTPUT_KEPT]}\n{output[-_OUTPUT_KEPT:]}"


def ran(line: str, exit_code: object, output: str, folder: str, began: str) -> list[Step]:
    """A command, and the pull request that it opened."""
    code = exit_code if isinstance(exit_code, int) else None
    steps: list[Step] = [Command(line.strip(), code, both_ends_of(output), folder, began)]
    if not code and "gh pr create" in line:
        addresses = [word for word in output[-2000:].split() if word.startswith("https://") and "/pull/" in word]
        if addresses:
            steps.append(Linked(addresses[-1]))
    return steps


def edits(folder: str, files: Iterable[str]) -> list[Step]:
    paths = (os.path.join(folder, file) for file in files)
    return [FileEdit(os.path.normpath(path)) for path in paths if os.path.isabs(path) and "\0" not in path]


def an_edit_of(path: str) -> str:
    """How a refused edit is named."""
    return f"an edit of {os.path.basename(path)}"


def todo_list(items: Iterable[tuple[str, str]]) -> TodosChanged:
    """A whole list, from each item's text and status."""
    by_id = {}
    for number, (text, status) in enumerate(items, 1):
        by_id[str(number)] = (text.strip(), "completed" if status == "cancelled" else str(status))
    return TodosChanged(by_id, whole=True)


def cut_short(error: object) -> CutShort:
    """Each provider has its own words for a limit."""
    said = str(error).lower().replace("_", " ")
    return CutShort(by_limit=any(words in said for words in _LIMITS))


def read_while_time_lasts(transcript: Transcript, cursor: Cursor) -> list[Step]:
    """The steps of as many pieces as a hook has time for, for a caller that saves no progress."""
    steps, cursor = transcript.read(cursor)
    while cursor.get("behind") and clock.time_left() > _TIME_TO_PEEK:
        piece, cursor = transcript.read(cursor)
        steps += piece
    return steps


class Reading:
    """One read. What must outlive it goes in `cursor`."""

    def __init__(self, cursor: Cursor) -> None:
        self.cursor: Cursor = json.loads(json.dumps(cursor))  # the caller may read from it again
        self.cursor.pop("from_bookmark", None)
        self.cursor["behind"] = False
        self.cursor.setdefault("misread", 0)
        self.records_read: int = cursor.get("records", 0)
        self.steps: list[Step] = []
        self.position: int = cursor.get("offset", 0)
        self.time: str = cursor.get("time", "")
        self.folder, self.branch = cursor.get("place", ("", ""))
        self.in_pieces = math.isfinite(clock.time_left())
        self._follows_a_piece = bool(cursor.get("behind"))

    @property
    def has_news(self) -> bool:
        """Whether this read, with the pieces before it, has told anything."""
        return bool(self.steps) or self._follows_a_piece

    def is_full(self, bytes_read: int, pieces: int = 1) -> bool:
        """Whether the read holds that many pieces' worth, or the hook is short of time."""
        if len(self.steps) >= pieces * PIECE_STEPS or bytes_read >= pieces * PIECE_BYTES:
            return True
        return clock.time_left() < TIME_TO_RECORD

    def attempt(self, take: Callable[..., Any], *arguments: object) -> Any:
        """Take a record or a part of one. One of an unknown shape stops nothing, and is counted for `doctor`."""
        try:
            return take(*arguments)
        except ANOTHER_SHAPE:
            self.cursor["misread"] += 1
            return None

    def reach(self, timestamp: object) -> None:
        """Move the time on to a record's. It never goes back."""
        self.time = max(self.time, times.read_logged(timestamp) or "")

    def add(self, *steps: Step) -> None:
        """Add steps at the present time and place, unless the cursor hides that time."""
        if not self.time or self.time > self.cursor.get("after", ""):
            self.steps += [step.at(self.time, self.folder, self.branch, self.position) for step in steps]

    def move(self, folder: object, branch: str = "") -> None:
        """Follow the session to a folder and branch. What is not a folder is ignored."""
        is_folder = isinstance(folder, str) and folder.startswith("/") and "\0" not in folder + branch
        if is_folder and (folder, branch) != (self.folder, self.branch):
            self.folder, self.branch = folder, branch
            self.steps.append(Moved().at(self.time, self.folder, branch, self.position))

    def result(self, proof: str) -> tuple[list[Step], Cursor]:
        self.cursor |= {"offset": self.position, "proof": proof, "time": self.time}
        self.cursor |= {"place": (self.folder, self.branch), "records": self.records_read}
        return self.steps, self.cursor


class LineReading(Reading):
    """Of a file to which the client appends a line of JSON for each record."""

    def __init__(self, file: BinaryIO, cursor: Cursor) -> None:
        super().__init__(cursor)
        self.file = file

    def take(self, line: bytes) -> None:
        """Add the steps of the record at `position`."""
        raise NotImplementedError

    def begins_turn(self, line: bytes) -> bool:
        """Whether the record, which has not been taken yet, is the first of a turn."""
        raise NotImplementedError

    def can_pause_before(self, line: bytes) -> bool:
        """Whether a piece can end here in the middle of a turn, and change no step."""
        return True

    def pause(self) -> None:
        """Add the steps that were held back, and note in the cursor what the next read needs."""

    def add_unfinished(self) -> None:
        """Add what is still under way where the transcript ends."""

    def read(self, until: int | None) -> tuple[list[Step], Cursor]:
        began = self.position
        in_pieces = self.in_pieces and until is None
        self.file.seek(began)
        for line, end in lines.whole_lines(self.file):
            if until is not None and self.position >= until - 1:  # it may have been noted before a line break came
                break
            if in_pieces and self.position > began and despite_shape(self._piece_ends_before, line, began):
                self.cursor["behind"] = True
                break
            if len(line) > len(b"\r\n"):
                self.records_read += 1
                self.attempt(self.take, line)
            self.position = end
        else:
            if parsed(rest := lines.line_at(self.file, self.position)):  # whole but for its line break
                self.records_read += 1
                self.attempt(self.take, rest)
                self.position += len(rest)
        despite_shape(self.pause)
        if self.has_news and not self.cursor["behind"]:
            despite_shape(self.add_unfinished)
        return self.result(lines.proof(self.file, self.position))

    def _piece_ends_before(self, line: bytes, began: int) -> bool:
        bytes_read = self.position - began
        if self.is_full(bytes_read, pieces=2) and self.can_pause_before(line):
            return True
        return self.is_full(bytes_read) and self.begins_turn(line)

    def record_at(self, position: int) -> Json:
        before = self.file.tell()
        line = lines.line_at(self.file, position)
        self.file.seek(before)
        return parsed(line)


def _open_plain(path: str) -> BinaryIO:
    return open(files.open_regular(path), "rb", buffering=1 << 18)


class LineTranscript:
    def __init__(
        self,
        path: str,
        reading: Callable[[BinaryIO, Cursor], LineReading],
        opener: Callable[[str], BinaryIO] = _open_plain,
    ) -> None:
        self.path = path
        self.opener = opener
        self.reading = reading

    def read(self, cursor: Cursor, until: int | None = None) -> tuple[list[Step], Cursor]:
        with self.opener(self.path) as file:
            if cursor.get("offset") and lines.proof(file, cursor["offset"]) != cursor.get("proof"):
                cursor = _from_the_start_again(cursor)
            elif cursor.get("from_bookmark"):
                cursor = self._memory_at(file, cursor) | cursor
            return self.reading(file, cursor).read(until)

    def _memory_at(self, file: BinaryIO, bookmark: Cursor) -> Cursor:
        """What a reader remembers at a bookmark, learned by reading the records before it again."""
        offset: int = bookmark["offset"]
        start = min(offset - _RECALLED, bookmark.get("needs", offset))
        start = lines.next_line_start(file, max(start, offset - _MOST_RECALLED))
        hidden = {name: bookmark[name] for name in ("after", "own") if name in bookmark}
        return self.reading(file, hidden | {"offset": min(start, offset)}).read(until=offset)[1]


def _from_the_start_again(cursor: Cursor) -> Cursor:
    """The cursor for a transcript that was rewritten, in which only the times can tell what is new."""
    kept = {name: cursor[name] for name in ("own", "title", "title_rank", "pr") if name in cursor}
    return kept | {"after": max(cursor.get("time", ""), cursor.get("after", ""))}


def first_record(path: str) -> Json:
    try:
        with open(files.open_regular(path), "rb") as file:
            return parsed(lines.line_at(file, 0))
    except OSError:
        return {}
