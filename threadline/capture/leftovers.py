"""What a session's turns leave to do: what an answer says remains, a request with no answer, todos and failures."""

from itertools import takewhile
from typing import Literal

from threadline.capture.failures import still_failing
from threadline.capture.kept import SAYS_NOTHING, Captured, Turn, may_finish_work
from threadline.events.schema import CapturedFields
from threadline.text import prefaces
from threadline.text.answers import is_landing
from threadline.text.requests import picks_an_item, subjects_of
from threadline.threads.thread import BY_A_MODEL, Thread, same_words

_MOST_TODOS, _MOST_EARLIER = 30, 12


def remains(turns: list[Turn], thread: Thread, was_rewound: bool = False) -> CapturedFields:
    """What an answer left to do stands until a later request or answer is about the same work."""
    if not any(turn["state"] == "answered" for turn in turns):
        return {}
    own, earlier = thread.marked_steps or thread.remains, list(thread.earlier_remains)
    if was_rewound:  # they may be from an answer that was taken back
        own, earlier = [], []
    in_hand = _requests_left_unanswered(thread)
    for turn in turns:
        if turn["state"] == "answered":
            earlier = _still_open(own, earlier, turn, in_hand)
            own, in_hand = turn.get("remains", []), []
        else:
            in_hand += turn.get("said", ())
    earlier = [step for step in dict.fromkeys(earlier) if step not in own and same_words(step) not in thread.ticked_off]
    if not earlier:
        return {"remains": own}
    return {"remains": own, "earlier_remains": earlier[:_MOST_EARLIER]}


def _requests_left_unanswered(thread: Thread) -> list[str]:
    """Those since the last answer in the log."""
    cut_off = takewhile(lambda turn: turn["unfinished"] or not turn["answer"], reversed(thread.turns))
    return [message for turn in cut_off if not turn["aside"] for message in turn["messages"][:1]]


def _still_open(last: list[str], earlier: list[str], turn: Turn, in_hand: list[str]) -> list[str]:
    """Those steps of the last answer and of earlier ones that outlast this turn.

    `in_hand` are the requests that were cut off before it.
    """
    steps, own_steps = [*last, *earlier], turn.get("remains", [])
    if turn.get("only_lands") or own_steps or may_finish_work(turn):
        steps = [step for step in steps if not is_landing(step)]
    if not steps:
        return []
    typed = " ".join(map(prefaces.as_typed, turn.get("said", ()))) if turn["kind"] == "order" else ""
    is_a_pick = picks_an_item(typed)  # then the question before it names all the items
    request = " ".join(turn.get("said", ())) if typed and not is_a_pick else typed
    if not may_finish_work(turn) and all(map(is_landing, own_steps)):
        return _not_taken_up(steps, request, "")
    if not (turn.get("title") or is_a_pick or subjects_of(request)):
        request = " ".join(in_hand)  # "go on" means what was cut off, or else what the last answer left
        if not subjects_of(request):
            steps = [step for step in steps if step not in last]
    return _not_taken_up(steps, request, turn.get("answer") or turn.get("words", ""))


def _not_taken_up(steps: list[str], request: str, answer: str) -> list[str]:
    """The steps that the turn is not about. A request need only name one; an answer says much, so it must say more."""
    asked, answered = subjects_of(request), subjects_of(answer)
    standing = []
    for step in steps:
        subjects = subjects_of(step.removeprefix(BY_A_MODEL))
        is_answered = bool(answer) and 2 * len(subjects & answered) >= len(subjects)
        if subjects.isdisjoint(asked) and not is_answered:
            standing.append(step)
    return standing


def unanswered(turns: list[Turn]) -> CapturedFields:
    """The request in hand. A bare "go on" gives no field, which leaves the thread's own unanswered request standing."""
    for turn in reversed(turns):
        if turn["state"] == "answered" or turn["kind"] == "notice":
            return {"unanswered": ""}
        if "in_hand" in turn:
            return {"unanswered": turn["in_hand"]}
        request = turn.get("request", "")
        if turn["kind"] not in (*SAYS_NOTHING, "none") or prefaces.is_a_reply(request):
            return {"unanswered": request}
    return {}


def todos(captured: Captured, turns: list[Turn], thread: Thread) -> CapturedFields:
    """All the open todos, those in progress first, when they have changed. `turns` are those with news."""
    ended = _ended_by_work(captured, turns)
    if ended == "all":
        return {"todos": [], "todo_ids": []} if thread.todos else {}
    if not captured.get("todos_changed") and not (ended and captured.get("todos")):
        return {}
    texts = {} if captured.get("todos_are_whole") else _logged_todos(thread)
    statuses = {}
    for todo_id, (text, status) in captured.get("todos", {}).items():
        texts[todo_id] = text or texts.get(todo_id, "")
        statuses[todo_id] = status
    over = ("completed", "in_progress") if ended else ("completed",)
    open_ids = [todo_id for todo_id, text in texts.items() if text and statuses.get(todo_id, "pending") not in over]
    # Ids are numbers as text, so the shorter is the earlier.
    open_ids.sort(key=lambda todo_id: (statuses.get(todo_id) != "in_progress", len(todo_id), todo_id))
    del open_ids[_MOST_TODOS:]
    if not open_ids and not thread.todos:
        return {}
    return {"todos": [texts[todo_id] for todo_id in open_ids], "todo_ids": open_ids}


def _ended_by_work(captured: Captured, turns: list[Turn]) -> Literal["", "in progress", "all"]:
    """Which unticked todos have lost to finished work, since agents forget to tick.

    Those in progress end with a turn that commits and finishes. All do once later turns have edited and committed.
    """
    if not any(turn.get("committed") and turn["state"] == "answered" for turn in turns):
        return ""
    since_the_list = list(takewhile(lambda turn: "todos_before" not in turn, reversed(captured["turns"])))
    finished = [turn for turn in since_the_list if turn["state"] == "answered"]
    if any(turn.get("committed") for turn in finished) and any(turn.get("edited") for turn in since_the_list):
        return "all"
    last_with_the_list = captured["turns"][-len(since_the_list) - 1 :][:1]
    if any(turn.get("committed") and turn["state"] == "answered" for turn in (*last_with_the_list, *finished)):
        return "in progress"
    return ""


def _logged_todos(thread: Thread) -> dict[str, str]:
    """By id. Ids go on across a resume or a fork, where the session knows the earlier items only from the log."""
    if len(thread.todo_ids) == len(thread.todos):
        return dict(zip(thread.todo_ids, thread.todos, strict=True))
    return {f"{number}.": text for number, text in enumerate(thread.todos)}


def failing(captured: Captured, thread: Thread) -> CapturedFields:
    """All the failing checks, when they have changed or one has just failed again."""
    runs = captured.get("checks", [])
    if not runs:
        return {}
    failures = still_failing(thread.failing, runs)
    if failures == thread.failing and runs[-1][0] != "failed":
        return {}
    return {"failing": failures}
