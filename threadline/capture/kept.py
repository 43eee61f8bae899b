"""What is kept of a session until it is in a log. It is plain data, and its keys are those of the session's file."""

from copy import deepcopy
from typing import Literal, TypedDict

from threadline.text.kinds import RequestKind

TurnState = Literal["working", "answered", "interrupted"]
UNASKED = ("notice", "none")
SAYS_NOTHING = ("assent", "courtesy")

MOST_FILES = 1000
_TURNS_KEPT = 20
# Every hook loads and saves all that waits for a log. The first of these sizes is reason enough to write it.
_WORTH_WRITING, _MOST_WAITING, _MOST_TURNS_WAITING = 48_000, 1_000_000, 1000


class Turn(TypedDict, total=False):
    """From one request up to the next. Secrets are removed from all its texts."""

    time: str
    state: TurnState
    kind: RequestKind

    # What the person said, in excerpts
    request: str
    title: str  # when the request names some work
    tickets: list[str]
    said: list[str]  # the request, and all else that the person said in the turn
    only_lands: bool  # it was asked to commit, push or merge, and has edited nothing
    in_hand: str  # what is left of the request, when the person has called it off or added to it

    # What the agent did and said, in excerpts
    calls: int
    worked: bool  # it changed a file, a commit, a plan or a todo
    edited: bool
    messaging: bool  # it used a tool for chat or mail
    committed: bool  # since it last changed the todos
    words: str  # its last
    words_size: int
    proposed: bool  # they are a plan, put to the person
    remains: list[str]
    asked: str
    running: str
    limit: bool  # on usage, which stopped it
    recap: str
    summary: str
    todos_before: dict[str, list[str]]  # when it changed them

    # Its texts whole, until they are in a log: see whole_turns.py
    messages: list[str]
    plans: list[str]
    commands: list[str]
    errors: list[str]  # each a command that failed and its telling lines, a line each
    answer: str

    # How far it has been written
    begun_in_log: bool  # a `turn` event holds its start
    messages_logged: int
    answer_logged: bool
    reported: bool  # a hook told of its request, which has yet to come in the transcript
    said_logged: int
    counted: bool  # its request is in a log's count
    logged: bool  # nothing has changed since it was
    carried: bool  # it began in the thread that the session has left


class Captured(TypedDict, total=False):
    """The turns outlive a write, since a rewind may take them back. So do the todos."""

    unlogged: bool
    turns: list[Turn]
    title: str  # the client's
    title_from: Literal["user", "client"]  # who chose it there
    pr_title: str
    todos: dict[str, list[str]]  # by id: the text and the status, each empty when it is not known
    todos_are_whole: bool  # false when they go on from a list that an earlier run of the session made
    todos_changed: bool
    plan: str
    files: list[str]  # in the order of the edits, so one may stand several times: see `files_in`
    edits: int
    commits: list[str]
    prs: list[str]
    checks: list[list[str]]  # each run of a test or a build: see checks.py
    withdrawn: list[str]
    rewound_to: str
    worked_at: str


def once_logged(captured: Captured) -> Captured:
    """What is left once `evidence` is in a log."""
    turns = [_logged(turn) for turn in captured.get("turns", [])[-_TURNS_KEPT:]]
    for turn in turns[:-1]:
        turn.update({"messages": [], "messages_logged": 0, "answer": ""})
    return {
        "turns": turns,
        "todos": captured.get("todos", {}),
        "todos_are_whole": captured.get("todos_are_whole", False),
    }


def _logged(turn: Turn) -> Turn:
    """The turn marked as logged, without the texts that are now in the log.

    A turn under way keeps its messages, since it may yet take them to another thread, and its latest words.
    """
    logged = turn | {"logged": True, "counted": True, "carried": False, "said_logged": len(turn.get("said", ()))}
    logged["begun_in_log"] = turn.get("begun_in_log", False) or _size_of_new_texts(turn) > 0
    logged.update({"plans": [], "commands": [], "errors": []})
    if turn["state"] == "answered":
        logged.update({"messages": [], "answer": "", "answer_logged": True})
    logged["messages_logged"] = len(logged.get("messages", ()))
    return logged


def as_unlogged(turn: Turn) -> Turn:
    """A copy for another thread, which has heard nothing of it."""
    copy = deepcopy(turn)
    copy.update({"logged": False, "begun_in_log": False, "said_logged": 0, "messages_logged": 0, "worked": False})
    return copy


def is_large(captured: Captured) -> bool:
    """Whether so much waits that it should be written now."""
    return sum(map(_size_of_new_texts, captured.get("turns", ()))) > _WORTH_WRITING


def trim_waiting_turns(captured: Captured) -> None:
    """For a session with no thread to write to: its oldest texts shrink to excerpts, and past that its turns go."""
    turns = captured.get("turns", [])
    del turns[1 : 1 - _MOST_TURNS_WAITING]
    room = _MOST_WAITING
    for turn in reversed(turns):
        room -= _size_of_new_texts(turn)
        if room < 0:
            turn.update({"messages": newly_said(turn), "messages_logged": 0, "answer": turn.get("words", "")})
            turn.update({"plans": [], "commands": [], "errors": []})


def _size_of_new_texts(turn: Turn) -> int:
    texts = [*new_messages(turn), *turn.get("plans", ()), *turn.get("commands", ()), *turn.get("errors", ())]
    if turn["state"] == "answered":
        texts.append(turn.get("answer", ""))
    return sum(map(len, texts))


def on_leaving(captured: Captured) -> tuple[Captured, Captured]:
    """What stays with the thread that a session leaves, and what goes along: the turn that may be taking it away."""
    turns = captured.get("turns", [])
    if not turns or turns[-1]["state"] != "working":
        return captured, {}
    last = turns[-1]
    stays = captured if last.get("worked") else captured | {"turns": turns[:-1]}
    carried = as_unlogged(last) | {"carried": True}
    if last.get("worked"):
        carried.update({"plans": [], "commands": [], "errors": []})  # they stay with the work
    return stays, {"turns": [carried], "unlogged": True}


def copy_of_last_turns(captured: Captured) -> Captured:
    """To try steps on, since `capture` changes what it is given."""
    return {"turns": deepcopy(captured.get("turns", [])[-2:])}


def before_and_from_last_turn(captured: Captured) -> tuple[Captured, Captured]:
    """All but the words of the turn under way, and those words, whole."""
    turns = captured.get("turns", [])
    if not turns or turns[-1]["state"] != "working":
        return captured, {}
    last = as_unlogged(turns[-1]) | {"counted": False}
    return captured | {"turns": turns[:-1]}, {"turns": [last], "unlogged": True}


def without_work(captured: Captured) -> Captured:
    """Only the conversation, without the files and commits of the place where it was held."""
    conversation = captured.copy()
    conversation.pop("files", None)
    conversation.pop("edits", None)
    conversation.pop("commits", None)
    conversation.pop("pr_title", None)
    return conversation


def may_finish_work(turn: Turn) -> bool:
    """False for talk, for looking something up, and for landing what was already done."""
    if turn.get("only_lands"):
        return False
    used_tools = bool(turn.get("calls")) and turn["kind"] not in ("question", "general")
    return used_tools or turn.get("worked", False)


def newly_said(turn: Turn) -> list[str]:
    return turn.get("said", [])[turn.get("said_logged", 0) :]


def new_messages(turn: Turn) -> list[str]:
    if "messages" not in turn:
        return newly_said(turn)
    return turn["messages"][turn.get("messages_logged", 0) :]


def requests_in(captured: Captured) -> list[str]:
    return [turn["request"] for turn in captured.get("turns", ()) if turn.get("request")]


def files_in(captured: Captured) -> list[str]:
    """Each edited file once, the latest last."""
    latest_first = list(dict.fromkeys(reversed(captured.get("files", []))))
    return latest_first[:MOST_FILES][::-1]
