"""`show --turns`: a thread's conversation, or a part of it."""

import re
from dataclasses import dataclass

from threadline.sessions import lookup
from threadline.sessions.context import Context
from threadline.store.versions import history_at
from threadline.text.errors import UsageError
from threadline.text.query import Query
from threadline.text.strings import count, excerpt, shell_word, valid_unicode
from threadline.threads import replay
from threadline.threads.thread import Thread
from threadline.threads.turns import StoredTurn, numbered

_RANGE = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")


@dataclass
class Conversation:
    thread: Thread
    turns: dict[int, StoredTurn]  # those that were asked for, by number
    query: Query | None = None  # what they match
    with_commands: bool = False  # all of them, and not only their count


def conversation(
    ctx: Context, version: int | None = None, *, numbers: str = "", match: str = "", last: int | None = None
) -> Conversation:
    """The turns with these `numbers`, such as 7 or 3-9; of those, the ones that `match`; and of those, the `last`."""
    thread_id = lookup.current(ctx)
    thread = replay.thread_from(thread_id, history_at(ctx.root, thread_id, version))
    chosen = Conversation(thread, numbered(thread.turns))
    if numbers:
        wanted = _range_in(numbers, thread)
        chosen.turns = {number: turn for number, turn in chosen.turns.items() if number in wanted}
        chosen.with_commands = len(wanted) == 1
    if match.strip():
        query = chosen.query = Query(valid_unicode(match).strip())
        chosen.turns = {number: turn for number, turn in chosen.turns.items() if query.is_all_in(_text_of(turn))}
    if last:
        chosen.turns = dict(list(chosen.turns.items())[-last:])
    return chosen


def _range_in(numbers: str, thread: Thread) -> range:
    bounds = _RANGE.fullmatch(numbers.strip())
    wanted = range(int(bounds[1]), int(bounds[2] or bounds[1]) + 1) if bounds else range(0)
    if not wanted:
        raise UsageError(f"{excerpt(numbers, 40)!r} names no turn", "give a number or a range, such as 7 or 3-9")
    if not 1 <= wanted.start <= len(thread.turns):
        cause = f"there is no turn {wanted.start}: {thread.id} has {count(len(thread.turns), 'turn')}"
        raise UsageError(cause, f"threadline show {shell_word(thread.id)} --turns")
    return wanted


def _text_of(turn: StoredTurn) -> str:
    return "\0".join([*turn["messages"], *turn["plans"], *turn["commands"], *turn["errors"], turn["answer"]])
