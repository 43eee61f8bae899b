"""What was captured, as the fields of a `heartbeat` or `detach` event for one thread."""

from __future__ import annotations

from typing import Literal, cast

from threadline.capture import quoting
from threadline.capture.kept import UNASKED, Captured, Turn, may_finish_work
from threadline.events.schema import CapturedFields
from threadline.text import names, times
from threadline.text.strings import both_ends, excerpt
from threadline.threads.thread import NO_HASH, Thread, commit_key

Ending = Literal["", "ended", "left"]

REQUESTS_FOR_A_THREAD = 5
_CALLS_IN_AN_ASIDE = 2  # more is an investigation
_A_PLEASANTRY, _A_FINDING, _A_RESULT = 200, 150, 400  # sizes of answers
_ALL_ANSWERS = 100_000  # characters in one event, which must fit a line
_MOST_TODOS, _MOST_TICKETS = 30, 10


def evidence(captured: Captured, thread: Thread, ending: Ending = "", now: str = "") -> CapturedFields:
    """All that the thread does not yet hold. `ending` says that the session has stopped, or gone to other work.

    `now` is the time that the event will have.
    """
    turns = captured.get("turns", [])
    fresh = [turn for turn in turns if not turn.get("logged")]
    if ending and turns and not fresh and turns[-1]["state"] != "answered":
        fresh = turns[-1:]
    asides = side_questions(captured, fresh, thread)
    told = [turn for turn in fresh if not _is_among(turn, asides) and not _is_pleasantry(turn)]
    known = {commit_key(commit) for commit in thread.commits} | {NO_HASH}
    commits = {commit_key(commit): commit for commit in captured.get("commits", ())}
    files = captured.get("files", [])
    news: CapturedFields = {
        **_what_was_said(told, thread, captured.get("withdrawn", [])),
        "asides": [text for turn in asides if not turn.get("counted") for text in turn.get("said", ())],
        "withdrawn": captured.get("withdrawn", []),
        "plan": captured.get("plan", ""),
        "files": files if files != list(thread.files)[-len(files) :] else [],  # a known file becomes the latest again
        "commits": [commit for key, commit in commits.items() if key not in known],
        "prs": [url for url in captured.get("prs", ()) if url not in thread.prs],
        "tickets": [key for key in tickets_of(told, captured) if key not in thread.tickets],
        "edits": captured.get("edits", 0),
        "requests": sum(turn["kind"] not in UNASKED and not turn.get("counted") for turn in told),
        "worked_at": captured.get("worked_at", ""),
    }
    title = captured.get("title") or (
        title_of(captured) if "first_request" in news and not captured.get("titled") else ""
    )
    news["title"] = title if title != thread.title and (told or not asides) else ""
    ended = _how_it_ended(told, ending)
    return (
        _filled(news)
        | ended
        | (_how_long_ago(told, "last_words" in ended, now) if now else {})
        | _remains(told, thread)
        | _todos(captured, thread)
        | _failing(captured, thread)
    )


def _filled(fields: CapturedFields) -> CapturedFields:
    return cast("CapturedFields", {name: value for name, value in fields.items() if value})


def is_undecided(captured: Captured, thread: Thread) -> bool:
    """Whether the turn under way may yet turn out a side question, which must leave no mark."""
    last = captured.get("turns", [])[-1:]
    return bool(last) and last[0]["state"] == "working" and bool(side_questions(captured, last, thread))


def side_questions(captured: Captured, turns: list[Turn], thread: Thread) -> list[Turn]:
    """Those of the turns that asked a general question, did nothing, and share no subject with the work until then."""
    if not (candidates := [turn for turn in turns if _may_be_aside(turn)]):
        return []
    from threadline.capture.requests import subjects_of

    work = [thread.title if thread.opened else "", *(text for _, text in thread.said[-20:]), *thread.remains]
    work += [*thread.files, *captured.get("files", ()), *thread.todos, *map(thread.text, thread.fields)]
    work += [entry["what"] for entry in thread.decisions.values()]
    subjects, mentioned = subjects_of("\n".join(work)), subjects_of("\n".join(thread.answers))
    asides = []
    for turn in captured.get("turns", ()):
        if not _may_be_aside(turn):
            subjects |= subjects_of("\n".join(turn.get("said", ())))
            mentioned |= subjects_of(turn.get("words", ""))
        elif subjects and _is_among(turn, candidates):
            own = subjects_of(turn["request"])
            asides += [turn] if own.isdisjoint(subjects) and not own <= mentioned else []
    return asides


def has_a_result(captured: Captured) -> bool:
    """Whether a session that changed no file has still found or decided something, or has talked at length."""
    turns = [turn for turn in captured.get("turns", ()) if not turn.get("carried") and not turn.get("counted")]
    if sum(turn["kind"] not in UNASKED for turn in turns) >= REQUESTS_FOR_A_THREAD or captured.get("plan"):
        return True
    answered = [turn for turn in turns if turn["state"] != "working" and turn.get("words")]
    own = [turn for turn in answered if not _may_be_aside(turn) and turn["kind"] != "courtesy"]
    if not any(turn.get("said") for turn in own):
        return False
    looked_into = any(turn.get("calls", 0) > _CALLS_IN_AN_ASIDE for turn in turns)
    enough = _A_FINDING if looked_into or len(answered) > 1 else _A_RESULT
    return sum(turn.get("words_size", 0) for turn in answered) >= enough or any(turn.get("remains") for turn in own)


def leaves_work(captured: Captured, ended: bool) -> bool:
    """Whether the next session in its place needs to hear of it: it changed something, or stopped in the middle."""
    if captured.get("files") or captured.get("commits"):
        return True
    turns = captured.get("turns", [])
    last = turns[-1] if ended and turns and not turns[-1].get("carried") else {}
    is_busy = last.get("running") or last.get("calls", 0) > _CALLS_IN_AN_ASIDE
    return bool(last.get("state") == "working" and is_busy and any(turn.get("said") for turn in turns))


def title_of(captured: Captured) -> str:
    """The first request that names some work; failing that, the first commit's subject."""
    turns = sorted(captured.get("turns", []), key=_may_be_aside)
    subjects = (commit.partition(" ")[2] for commit in captured.get("commits", ()))
    return next(filter(None, (turn.get("title") for turn in turns)), "") or names.title_from(next(subjects, ""))


def tickets_of(turns: list[Turn], captured: Captured) -> list[str]:
    """The keys in these turns' requests, then those in the commits."""
    keys = [key for turn in turns for key in turn.get("tickets", ())]
    if commits := captured.get("commits"):
        from threadline.capture.requests import tickets_in

        keys += [key for commit in commits for key in tickets_in(commit)]
    return list(dict.fromkeys(keys))[:_MOST_TICKETS]


def _may_be_aside(turn: Turn) -> bool:
    is_slight = not turn.get("worked") and turn.get("calls", 0) <= _CALLS_IN_AN_ASIDE
    return turn["kind"] == "general" and is_slight and len(turn.get("said", ())) == 1


def _is_pleasantry(turn: Turn) -> bool:
    """ "Thanks" and "you're welcome", or a word about a background task, must not hide how the work ended."""
    is_idle = not (
        turn.get("calls") or turn.get("worked") or turn.get("said") or turn.get("remains") or turn.get("recap")
    )
    return turn["kind"] in ("courtesy", "notice") and is_idle and turn.get("words_size", 0) < _A_PLEASANTRY


def _is_among(turn: Turn, turns: list[Turn]) -> bool:
    return any(turn is each for each in turns)


def _what_was_said(turns: list[Turn], thread: Thread, withdrawn: list[str]) -> CapturedFields:
    said = [text for turn in turns for text in turn.get("said", [])[turn.get("said_logged", 0) :]]
    asking = [turn for turn in turns if turn.get("said") and turn.get("request") and not turn.get("said_logged")]
    asking = [turn for turn in asking if turn["kind"] not in ("assent", "courtesy")]
    news: CapturedFields = {"said": said, "request": excerpt(asking[-1]["request"], quoting.REQUEST) if asking else ""}
    has_goal = thread.has_goal and not any(text.startswith(thread.first_request[:100]) for text in withdrawn)
    if not has_goal and (goal := next((turn for turn in asking if turn.get("title")), None)):
        news["first_request"] = excerpt(goal["request"], quoting.REQUEST)
    return news


def _how_it_ended(turns: list[Turn], ending: Ending) -> CapturedFields:
    if not turns:
        return {}
    last = turns[-1]
    answered = [turn for turn in turns if turn["state"] == "answered" and turn.get("words")]
    is_over = last["state"] == "answered"
    size = min(quoting.ANSWER, _ALL_ANSWERS // (len(answered) or 1))
    earlier = [both_ends(turn["words"], size, 0.35) for turn in answered if turn is not last]
    fields: CapturedFields = {
        "turn": "left" if ending == "left" and not is_over else last["state"],
        "earlier_answers": earlier,
        "last_words": last.get("words", "") if is_over or ending else "",
        "asked": last.get("asked", "") if last["state"] != "interrupted" else "",
        "running": last.get("running", "") if ending == "ended" else "",
        "limit": last.get("limit", False),
        "recap": last.get("recap", ""),
        "summary": next(
            (turn["summary"] for turn in turns[::-1] if turn.get("summary") and _is_current(turn, turns)), ""
        ),
    }
    fields = _filled(fields)
    if not is_over and ending != "left" and (request := _unanswered(turns)) is not None:
        fields["unanswered"] = request
    return fields


def _how_long_ago(turns: list[Turn], has_last_words: bool, now: str) -> CapturedFields:
    """In seconds, of the turn of each text. One recent turn needs none."""
    ago = [max(0, round(times.age(turn["time"], now) or 0)) if turn["time"] else 0 for turn in turns]
    if len(turns) < 2 and sum(ago) < times.MINUTE:
        return {}
    timed = list(zip(ago, turns, strict=True))
    said = [gap for gap, turn in timed for _ in turn.get("said", [])[turn.get("said_logged", 0) :]]
    answers = [gap for gap, turn in timed[:-1] if turn["state"] == "answered" and turn.get("words")]
    return _filled({"said_ago": said, "answers_ago": answers + ago[-1:] * has_last_words})


def _remains(turns: list[Turn], thread: Thread) -> CapturedFields:
    """What an answer left to do stands until a turn may have done it, or the user or a later answer speaks of it."""
    if not (answered := [turn for turn in turns if turn["state"] == "answered"]):
        return {}
    remains = thread.remains
    for turn in answered:
        remains = [*_untouched(remains, turn), *turn.get("remains", ())]
    return {"remains": remains, "remains_are_older": remains != answered[-1].get("remains", []) or None}


def _untouched(remains: list[str], turn: Turn) -> list[str]:
    if not remains or may_finish_work(turn):
        return []
    from threadline.capture.requests import subjects_of
    from threadline.text.answers import is_landing

    if not all(map(is_landing, turn.get("remains", ()))):
        return []
    spoken_of = subjects_of(" ".join(turn.get("said", ()))) if turn["kind"] == "order" else set()
    has_landed = turn.get("only_lands") or turn.get("remains")
    return [
        step for step in remains if spoken_of.isdisjoint(subjects_of(step)) and not (has_landed and is_landing(step))
    ]


def _is_current(turn: Turn, turns: list[Turn]) -> bool:
    """Whether no answer has come since."""
    later = turns[next(at for at, each in enumerate(turns) if each is turn) + 1 :]
    return not any(each["state"] == "answered" for each in later)


def _unanswered(turns: list[Turn]) -> str | None:
    """None for a bare "go on", which leaves the thread's own unanswered request standing."""
    for turn in reversed(turns):
        if turn["state"] == "answered" or turn["kind"] == "notice":
            return ""
        if turn["kind"] not in ("assent", "courtesy", "none") or turn.get("request", "").startswith("(to "):
            return "" if turn.get("calls_off") else turn.get("request", "")
    return None


def _todos(captured: Captured, thread: Thread) -> CapturedFields:
    if not captured.get("todos_changed"):
        return {}
    # Ids go on across a resume or a fork, where the session knows the earlier items only from the log.
    ids = (
        thread.todo_ids if len(thread.todo_ids) == len(thread.todos) else [f"{at}." for at in range(len(thread.todos))]
    )
    before = {} if captured.get("todos_are_whole") else dict(zip(ids, thread.todos, strict=True))
    todos = {name: [text, "pending"] for name, text in before.items()}
    for name, (text, status) in captured.get("todos", {}).items():
        todos[name] = [text or before.get(name, ""), status]
    unfinished = [name for name, (text, status) in todos.items() if text and status != "completed"]
    unfinished = sorted(unfinished, key=lambda name: (todos[name][1] != "in_progress", len(name), name))[:_MOST_TODOS]
    texts = [todos[name][0] for name in unfinished]
    return {"todos": texts, "todo_ids": unfinished} if texts or thread.todos else {}


def _failing(captured: Captured, thread: Thread) -> CapturedFields:
    runs = captured.get("checks", [])
    if not runs or not (thread.failing or any(run[0] == "failed" for run in runs)):
        return {}
    from threadline.capture.checks import still_failing

    failing = still_failing(thread.failing, runs)
    return {"failing": failing} if failing != thread.failing or runs[-1][0] == "failed" else {}
