"""A thread's conversation, as `Thread.turns` has it, and how much of it a head keeps."""

from typing import TypedDict

from threadline.text.strings import without_middle

TURNS_IN_A_HEAD = 6
_MESSAGES, _COMMANDS, _ERRORS = 20, 20, 5  # of one turn in a head
_EARLIER_MESSAGES, _EARLIER_CORRECTIONS, _EARLIER_BYTES = 30, 10, 4000


class StoredTurn(TypedDict):
    """From one request up to the next. Texts keep their lines. Treat it as read-only: heads share it."""

    session: str
    ts: str  # when it began
    messages: list[str]  # the request, then all else that the user said in the turn
    plans: list[str]  # that the user accepted
    commands: list[str]
    errors: list[str]  # each a command that failed and its telling lines, a line each
    answer: str  # the agent's last words
    unfinished: bool  # those are no answer, since the turn was cut off
    worked: bool  # it changed a file, a commit, a plan or a todo
    aside: bool  # a side question or a pleasantry, which is no part of the work
    messaging: bool  # it used a tool for chat or mail, and so is never shared
    excerpts: bool  # it is from a log that kept only excerpts


def new_turn(session: str, ts: str, *, excerpts: bool = False) -> StoredTurn:
    return {
        "session": session,
        "ts": ts,
        "messages": [],
        "plans": [],
        "commands": [],
        "errors": [],
        "answer": "",
        "unfinished": False,
        "worked": False,
        "aside": False,
        "messaging": False,
        "excerpts": excerpts,
    }


def numbered(turns: list[StoredTurn]) -> dict[int, StoredTurn]:
    """A whole thread's turns in the order in which they began, by the numbers that `show` and `search` give them."""
    return dict(enumerate(sorted(turns, key=lambda turn: turn["ts"]), 1))


def bounded(turn: StoredTurn) -> StoredTurn:
    """The turn as a head keeps it: its request, and the last few of everything else."""
    return turn | {
        "messages": _bounded_messages(turn),
        "plans": turn["plans"][-1:],
        "commands": turn["commands"][-_COMMANDS:],
        "errors": turn["errors"][-_ERRORS:],
    }


def _bounded_messages(turn: StoredTurn) -> list[str]:
    return turn["messages"][:1] + turn["messages"][1:][-_MESSAGES:]


def with_messages_of(dropped: list[StoredTurn], earlier: list[str]) -> list[str]:
    """A head's `earlier_messages`, once these turns have left it: the first, the last few, and corrections between."""
    from threadline.text.objections import constraints_in

    added = [message for turn in dropped if not turn["aside"] for message in _bounded_messages(turn)]
    messages = earlier + added
    first, rest = messages[:1], messages[1:]
    corrections: list[str] = []
    for message in reversed(rest[:-_EARLIER_MESSAGES]):
        if len(corrections) == _EARLIER_CORRECTIONS:
            break
        if constraints_in(message):
            corrections.insert(0, message)
    return [without_middle(message, _EARLIER_BYTES) for message in first + corrections + rest[-_EARLIER_MESSAGES:]]
