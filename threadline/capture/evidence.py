"""What was captured, as the fields of a `heartbeat` or `detach` event for one thread, and whether it is worth one."""

from __future__ import annotations

from typing import Literal, cast

from threadline.capture import asides, kept, leftovers, quoting, whole_turns
from threadline.capture.kept import SAYS_NOTHING, UNASKED, Captured, Turn
from threadline.events import make
from threadline.events.schema import CapturedFields, Draft, TurnFields
from threadline.text import names, times
from threadline.text.requests import tickets_in
from threadline.text.strings import both_ends, excerpt
from threadline.threads.completion import link_to
from threadline.threads.fold_turns import has_only_excerpts
from threadline.threads.thread import NO_HASH, Thread, commit_key

Ending = Literal["", "ended", "left"]

REQUESTS_FOR_A_THREAD = 5
_A_FINDING, _A_RESULT = 150, 400  # sizes of answers
_MOST_TICKETS = 10
# An event must fit a line of the log, so a list of excerpts has the newest that fit these.
_MOST_EXCERPTS, _BYTES_OF_EXCERPTS = 1000, 200_000
_ALL_ANSWERS = 100_000  # characters


def evidence(captured: Captured, thread: Thread, ending: Ending = "", now: str = "") -> CapturedFields:
    """All that the thread does not yet hold. `ending` says that the session has stopped, or gone to other work.

    `now` is the time that the event will have.
    """
    side_questions = asides.side_questions(captured, thread)
    is_side_question = set(map(id, side_questions))
    turns = [turn for turn in unlogged_turns(captured, ending) if id(turn) not in is_side_question]
    turns = [turn for turn in turns if not asides.is_pleasantry(turn)]

    fields: CapturedFields = {}
    if goal := _turn_with_a_new_goal(turns, captured, thread):
        fields["first_request"] = excerpt(goal["request"], quoting.REQUEST)
    if captured.get("title") and (turns or not side_questions):
        fields |= {"title": captured["title"], "title_from": captured.get("title_from", "client")}
    fields |= _what_was_said(turns, now)
    fields |= _what_was_done(turns, captured, thread)
    fields["links"] = _links_to(fields["prs"], thread)
    questions = [turn["said"][0] for turn in side_questions if not turn.get("counted")]
    fields["asides"] = questions[-_how_many_fit(questions) :]
    fields["withdrawn"] = captured.get("withdrawn", [])
    if turns:
        fields |= _how_it_ended(turns, ending) | _answers(turns, ending, now)
    fields["rewound_to"] = captured.get("rewound_to", "")
    fields["turns"] = _whole_turns(captured, thread, turns, ending, goal)
    fields = cast("CapturedFields", {name: value for name, value in fields.items() if value})
    if has_only_excerpts(fields):
        fields["whole"] = True

    # These say something also when they are empty: that nothing is left.
    if turns and turns[-1]["state"] != "answered" and ending != "left":
        fields |= leftovers.unanswered(turns)
    fields |= leftovers.remains(turns, thread, was_rewound="rewound_to" in captured)
    return fields | leftovers.todos(captured, turns, thread) | leftovers.failing(captured, thread)


def unlogged_turns(captured: Captured, ending: Ending) -> list[Turn]:
    """The turns with news. At a session's end it is news that the last turn never got its answer."""
    turns = captured.get("turns", [])
    unlogged = [turn for turn in turns if not turn.get("logged")]
    if not unlogged and ending and turns and turns[-1]["state"] != "answered":
        return turns[-1:]
    return unlogged


def is_undecided(captured: Captured, thread: Thread) -> bool:
    """Whether the turn under way may yet turn out a side question, which must leave no mark."""
    turns = captured.get("turns", [])
    if not turns or turns[-1]["state"] != "working":
        return False
    return any(question is turns[-1] for question in asides.side_questions(captured, thread))


def has_a_result(captured: Captured) -> bool:
    """Whether a session that changed no file has still found or decided something, or has talked at length."""
    turns = [turn for turn in captured.get("turns", ()) if not turn.get("carried") and not turn.get("counted")]
    requests = [turn for turn in turns if turn["kind"] not in UNASKED]
    if len(requests) >= REQUESTS_FOR_A_THREAD or captured.get("plan"):
        return True
    answered = [turn for turn in turns if turn["state"] != "working" and turn.get("words")]
    awaits_a_reply = [turn for turn in answered if turn.get("asked") or turn.get("proposed")]
    if any(turn.get("said") for turn in awaits_a_reply):
        return True
    about_work = [turn for turn in answered if not asides.may_be_side_question(turn) and turn["kind"] != "courtesy"]
    if not any(turn.get("said") for turn in about_work):
        return False
    if any(turn.get("remains") for turn in about_work):
        return True
    looked_into_it = len(answered) > 1 or any(turn.get("calls", 0) > asides.MOST_CALLS for turn in turns)
    enough = _A_FINDING if looked_into_it else _A_RESULT
    return sum(turn.get("words_size", 0) for turn in answered) >= enough


def leaves_work(captured: Captured, ended: bool) -> bool:
    """Whether the next session in its place needs to hear of it: it changed something, or stopped in the middle."""
    if captured.get("files") or captured.get("commits"):
        return True
    turns = captured.get("turns", [])
    if not ended or not any(turn.get("said") for turn in turns):
        return False
    last = turns[-1]
    was_busy = bool(last.get("running")) or last.get("calls", 0) > asides.MOST_CALLS
    return last["state"] == "working" and was_busy and not last.get("carried")


def title_of(captured: Captured) -> str:
    """The first request that names some work; failing that, the first commit's subject."""
    for turn in sorted(captured.get("turns", []), key=asides.may_be_side_question):
        if turn.get("title"):
            return turn["title"]
    first_commit = "".join(captured.get("commits", [])[:1])
    return names.title_from(first_commit.partition(" ")[2])


def tickets_of(turns: list[Turn], captured: Captured) -> list[str]:
    """The keys in these turns' requests, then those in the commits."""
    keys = [key for turn in turns for key in turn.get("tickets", ())]
    keys += [key for commit in captured.get("commits", ()) for key in tickets_in(commit)]
    return list(dict.fromkeys(keys))[:_MOST_TICKETS]


def _whole_turns(
    captured: Captured, thread: Thread, work: list[Turn], ending: Ending, goal: Turn | None
) -> list[TurnFields]:
    """`work` are the turns that are no asides, and `goal` is the one that first names the work."""
    is_work = set(map(id, work))
    events = []
    for turn in unlogged_turns(captured, ending):
        is_over = bool(ending) or turn is not captured["turns"][-1]
        own = whole_turns.events_of(turn, thread, is_over=is_over, is_aside=id(turn) not in is_work)
        if own and turn is goal:
            own[0]["names_thread"] = True
        events += own
    return events


def _turn_with_a_new_goal(turns: list[Turn], captured: Captured, thread: Thread) -> Turn | None:
    """The first whose request names the work, if the thread has no such request or a rewind has taken it back."""
    goal_start = thread.first_request[:100]
    was_withdrawn = any(text.startswith(goal_start) for text in captured.get("withdrawn", ()))
    if thread.has_goal and not was_withdrawn:
        return None
    return next((turn for turn in turns if _has_new_request(turn) and turn.get("title")), None)


def _has_new_request(turn: Turn) -> bool:
    is_new = bool(turn.get("said")) and not turn.get("said_logged")
    return is_new and bool(turn.get("request")) and turn["kind"] not in SAYS_NOTHING


def _what_was_said(turns: list[Turn], now: str) -> CapturedFields:
    said = [(turn, text) for turn in turns for text in kept.newly_said(turn)]
    said = said[-_how_many_fit([text for _, text in said]) :]
    fields: CapturedFields = {"said": [text for _, text in said]}
    if _needs_times(turns, now):
        fields["said_ago"] = [_seconds_ago(turn, now) for turn, _ in said]
    if requests := [turn["request"] for turn in turns if _has_new_request(turn)]:
        fields["request"] = excerpt(requests[-1], quoting.REQUEST)
    fields["requests"] = sum(turn["kind"] not in UNASKED and not turn.get("counted") for turn in turns)
    return fields


def _how_many_fit(excerpts: list[str]) -> int:
    """How many of the latest excerpts fit in one event."""
    room = _BYTES_OF_EXCERPTS
    for count, text in enumerate(reversed(excerpts)):
        room -= len(text.encode())
        if room < 0 or count == _MOST_EXCERPTS:
            return count
    return len(excerpts)


def _what_was_done(turns: list[Turn], captured: Captured, thread: Thread) -> CapturedFields:
    known_commits = {NO_HASH, *map(commit_key, thread.commits)}
    commits = {commit_key(commit): commit for commit in captured.get("commits", ())}
    files = kept.files_in(captured)
    # A known file is told again, since that makes it the latest.
    if files == list(thread.files)[-len(files) :]:
        files = []
    return {
        "plan": captured.get("plan", ""),
        "files": files,
        "commits": [commit for key, commit in commits.items() if key not in known_commits],
        "prs": [url for url in captured.get("prs", ()) if url not in thread.prs],
        "pr_title": captured.get("pr_title", ""),
        "tickets": [key for key in tickets_of(turns, captured) if key not in thread.tickets],
        "edits": captured.get("edits", 0),
        "worked_at": captured.get("worked_at", ""),
    }


def _links_to(prs: list[str], thread: Thread) -> list[Draft]:
    """A PR that a session opened is a link. Its status is unknown until `refresh` or a person gives it."""
    if not prs:
        return []
    from threadline.text.resources import resource

    links = []
    for pr in map(resource, prs):
        if pr.kind == "pr" and not link_to(thread.links.values(), pr.ref):
            links.append(make.link(pr.ref, "pr", pr.reach) | {"service": pr.service})
    return links


def _how_it_ended(turns: list[Turn], ending: Ending) -> CapturedFields:
    last = turns[-1]
    fields: CapturedFields = {"turn": last["state"], "limit": last.get("limit", False), "recap": last.get("recap", "")}
    if ending == "left" and last["state"] != "answered":
        fields["turn"] = "left"
    if last["state"] != "interrupted":
        fields["asked"] = last.get("asked", "")
    if last["state"] == "answered":
        fields["proposed"] = last.get("proposed", False)
    if ending == "ended":
        fields["running"] = last.get("running", "")
    fields["summary"] = _current_summary(turns)
    return fields


def _current_summary(turns: list[Turn]) -> str:
    """That of the last compaction, unless an answer has come since."""
    for turn in reversed(turns):
        if turn.get("summary") or turn["state"] == "answered":
            return turn.get("summary", "")
    return ""


def _answers(turns: list[Turn], ending: Ending, now: str) -> CapturedFields:
    """The event's fields for the agent's answers. Words in mid-turn are among them only when no more will come."""
    last = turns[-1]
    answered = [turn for turn in turns[:-1] if turn["state"] == "answered" and turn.get("words")][-_MOST_EXCERPTS:]
    size = min(quoting.ANSWER, _ALL_ANSWERS // max(len(answered), 1))
    fields: CapturedFields = {"earlier_answers": [both_ends(turn["words"], size, 0.35) for turn in answered]}
    if last.get("words") and (last["state"] == "answered" or ending):
        fields["last_words"] = last["words"]
        answered.append(last)
    if _needs_times(turns, now):
        fields["answers_ago"] = [_seconds_ago(turn, now) for turn in answered]
    return fields


def _needs_times(turns: list[Turn], now: str) -> bool:
    """True if the event must say when each turn happened. For one recent turn, its own time will do."""
    if not now or not turns:
        return False
    return len(turns) > 1 or _seconds_ago(turns[0], now) >= times.MINUTE


def _seconds_ago(turn: Turn, now: str) -> int:
    if not turn["time"]:
        return 0
    return max(0, round(times.age(turn["time"], now) or 0))
