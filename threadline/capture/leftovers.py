"""What a session's turns leave to do: what an answer says remains, a request with no answer, todos and failures."""

from threadline.capture.failures import still_failing
from threadline.capture.kept import SAYS_NOTHING, Captured, Turn, may_finish_work
from threadline.events.schema import CapturedFields
from threadline.text.answers import is_landing
from threadline.text.requests import subjects_of
from threadline.threads.thread import Thread

_MOST_TODOS = 30


def remains(turns: list[Turn], thread: Thread) -> CapturedFields:
    """What an answer left to do stands until a turn may have done it, or the user or a later answer speaks of it."""
    answered = [turn for turn in turns if turn["state"] == "answered"]
    if not answered:
        return {}
    steps = thread.remains
    for turn in answered:
        steps = [*_still_open(steps, turn), *turn.get("remains", ())]
    if steps == answered[-1].get("remains", []):
        return {"remains": steps}
    return {"remains": steps, "remains_are_older": True}


def _still_open(steps: list[str], turn: Turn) -> list[str]:
    """Those of an earlier answer's steps that outlast this turn."""
    own_steps = turn.get("remains", [])
    if not steps or may_finish_work(turn) or not all(map(is_landing, own_steps)):
        return []
    if turn.get("only_lands") or own_steps:
        steps = [step for step in steps if not is_landing(step)]
    if turn["kind"] == "order":
        spoken_of = subjects_of(" ".join(turn.get("said", ())))
        steps = [step for step in steps if spoken_of.isdisjoint(subjects_of(step))]
    return steps


def unanswered(turns: list[Turn]) -> CapturedFields:
    """The request in hand. A bare "go on" gives no field, which leaves the thread's own unanswered request standing."""
    for turn in reversed(turns):
        if turn["state"] == "answered" or turn["kind"] == "notice":
            return {"unanswered": ""}
        if "in_hand" in turn:
            return {"unanswered": turn["in_hand"]}
        request = turn.get("request", "")
        if turn["kind"] not in (*SAYS_NOTHING, "none") or request.startswith("(to "):
            return {"unanswered": request}
    return {}


def todos(captured: Captured, thread: Thread) -> CapturedFields:
    """All the open todos, those in progress first."""
    if not captured.get("todos_changed"):
        return {}
    texts = {} if captured.get("todos_are_whole") else _logged_todos(thread)
    statuses = {}
    for todo_id, (text, status) in captured.get("todos", {}).items():
        texts[todo_id] = text or texts.get(todo_id, "")
        statuses[todo_id] = status
    open_ids = [todo_id for todo_id, text in texts.items() if text and statuses.get(todo_id) != "completed"]
    # Ids are numbers as text, so the shorter is the earlier.
    open_ids.sort(key=lambda todo_id: (statuses.get(todo_id) != "in_progress", len(todo_id), todo_id))
    del open_ids[_MOST_TODOS:]
    if not open_ids and not thread.todos:
        return {}
    return {"todos": [texts[todo_id] for todo_id in open_ids], "todo_ids": open_ids}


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
