"""The heartbeat: follow the session, and record what it has done since the last one."""

from __future__ import annotations

import os

from threadline.actions import attachment, binding, capture, follow, git_facts, whereabouts
from threadline.actions.call import Call
from threadline.git import run
from threadline.git.place import locate
from threadline.model import times
from threadline.model.thread import WORK_IN_A_COMMIT, place_key
from threadline.store import gate, threads
from threadline.system import clock, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.claude.payload import Payload
    from threadline.claude.records import Span
    from threadline.model.briefing import Briefing
    from threadline.model.events import Event
    from threadline.model.routing import Choice
    from threadline.model.thread import Thread

# A busy session's evidence is appended in fewer, fuller events: it has this many to spend, and earns one back
# at this interval. The last few are kept for the ends of turns. What must wait is in the transcript, and safe.
_BEATS, _BEATS_FOR_TURNS, _EARNED_EVERY = 20, 6, 20 * times.MINUTE
_FIRST_NUDGE, _NEXT_NUDGE, _MOST_NUDGES = 6, 40, 3
_HEARD_KEPT = 200


def beat(payload: Payload, *, turn_over: bool) -> tuple[Briefing | None, bool]:
    """Returns the brief of a place that the session has just reached, and whether to nudge it."""
    run.ration(run.SECONDS_IN_A_HOOK)
    _shut_gate(payload, [locate(payload.cwd).head_file])  # first, so that a failing hook is throttled too
    with Call(cwd=payload.cwd, session_id=payload.session_id, hook="heartbeat") as call:
        session = call.session
        if payload.subagent:
            _hear_subagent(call, payload)
            return None, False
        whereabouts.locate_session(call, payload)
        span = capture.read_on(session)
        span.last_words = payload.last_words or span.last_words
        choice = take_in(call, span, new_edits(call, span, payload.file))
        record(call, span, turn_over=turn_over)
        if session.cursor.get("behind"):
            gate.open_now(session.id)
        elif call.place.head_file != call.cwd_place.head_file:
            _shut_gate(payload, [call.cwd_place.head_file, call.place.head_file])
        if turn_over:
            return None, False
        from threadline.actions.briefing import on_arrival

        briefing = on_arrival(call, choice)
        return briefing, not briefing and _nudge_is_due(call)


def _shut_gate(payload: Payload, watched: list[str | None]) -> None:
    gate.shut(payload.session_id, os.environ.get("PWD") or payload.cwd, [file for file in watched if file])


def new_edits(call: Call, span: Span, reported: str) -> list[str]:
    """Each edit once, whether its hook or the transcript tells of it first."""
    session, edits = call.session, []
    for path in span.edits.values():
        if path in session.heard:
            session.heard.remove(path)
        else:
            edits.append(path)
    if reported and reported not in edits:
        session.heard = [*session.heard[-_HEARD_KEPT:], reported]
        edits.append(reported)
    return edits


def take_in(call: Call, span: Span, edits: list[str], *, only_work: bool = False) -> Choice | None:
    """Follow the session through its edits to where it is now. Returns the last choice made."""
    session = call.session
    visits = [(place, path) for path in edits if (place := follow.place_of_edit(path))]
    if call.config.roots:
        for place in (*map(locate, span.folders), *(place for place, _ in visits)):
            call.note_visit(call.root_of(place))
    moves = [place for place, _ in visits if place.checkout]
    # The words belong with the edits that they led to, and to no root that the session has left.
    if moves and call.root_of(moves[0]) is not call.root:
        whereabouts.go_to(call, moves[0])
    elsewhere = any(call.root_of(place) is not call.root for place in moves)
    capture.hear(session, span, with_text=call.root.capture and not elsewhere)
    session.unrecorded_work += len(visits) + WORK_IN_A_COMMIT * len(span.commits)
    choice = None
    for number, (place, path) in enumerate(visits):
        if place.checkout and place.key != call.place.key:
            if number:
                record(call, None, turn_over=True)
            whereabouts.go_to(call, place)
        session.edited_in = place.folder if place.checkout else session.edited_in
        inside = place.checkout or paths.contains(call.place.folder, place.folder)
        if call.root_of(place) is call.root and (inside or call.attached):
            if inside:
                choice = follow.follow(
                    call, "edit", edited=[follow.file_as_logged(call, path)], committed=span.committed
                )
            capture.hear_edits(session, [follow.file_as_logged(call, path)])
            session.working = bool(call.attached)
    return choice or _without_edits(call, span, only_work)


def _without_edits(call: Call, span: Span, only_work: bool) -> Choice | None:
    session = call.session
    if call.attached:
        return follow.follow(call, "arrive", committed=span.committed)
    pending = session.pending
    if pending.get("files") or pending.get("commits") or pending.get("requests", 0) >= follow.REQUESTS_FOR_A_THREAD:
        return follow.follow(call, "edit", edited=pending.get("files") or pending.get("commits"))
    return None if only_work else follow.follow(call, "arrive")


def _hear_subagent(call: Call, payload: Payload) -> None:
    """A subagent never moves its parent. What it edits in its parent's place is the parent's work."""
    place = follow.place_of_edit(payload.file) if payload.file else None
    if place:
        call.note_visit(call.root_of(place))
    own = locate(call.session.edited_in or call.session.cwd or payload.cwd)
    if place and place.checkout and place.key == own.key:
        call.go_to(own)
        span = capture.read_on(call.session)
        take_in(call, span, [*new_edits(call, span, ""), payload.file])
        record(call, span, turn_over=False)


def record(call: Call, span: Span | None, *, turn_over: bool) -> None:
    """Append one heartbeat to the session's thread, if anything has changed."""
    session = call.session
    if not call.attached or call.refusal() or not (thread := call.index.head(call.attached)):
        return
    facts = _git_facts(call, thread, bool(span and span.committed))
    news = capture.news_for(thread, session)
    before = thread.git.get(place_key(*call.place.key), {})
    changed = facts is not None and git_facts.differ(facts, before)
    moved = changed and facts is not None and facts["commit"] != before.get("commit")
    # In mid-turn a request alone waits: it may be about to take the session to other work.
    worth_it = changed or news.keys() & {"files", "commits", "todos"} or (news and (turn_over or not thread.request))
    if worth_it and _can_spend(call, 0 if moved else 1 if turn_over else _BEATS_FOR_TURNS):
        if facts and changed:
            news |= facts
            if thread.sessions.get(session.id, {}).get("worktree") == facts["worktree"]:
                del news["worktree"]
        threads.append(call.index, thread.id, [call.signed({"type": "heartbeat", **news})])
        session.pending = {}
    attachment.update_notes(call, thread, only_own=True)


def _git_facts(call: Call, thread: Thread, committed: bool) -> Event | None:
    """Only of a place that is the session's own: one that it merely visits says nothing about its thread."""
    place, pending = call.place, call.session.pending
    home = binding.home_in(call.session, place)
    if not place.checkout or not home or (home["worktree"], home["branch"]) != place.key:
        return None
    try:
        facts = git_facts.of_checkout(thread, place, pending.get("files", ()), committed or "commits" in pending)
    except run.GitUnavailable as error:
        call.trouble(error)
        return None
    before = thread.git.get(place_key(*place.key), {}).get("commit")
    if facts and committed and facts["commit"] not in (before, None):  # `git commit -q` prints no hash
        subject = place.ask("log", "-1", "--format=%s") if call.root.capture else None
        pending["commits"] = [*pending.get("commits", ()), capture.quote(f"{facts['commit'][:7]} {subject or ''}", 100)]
    elif facts and committed and "commits" not in pending and not thread.commits and facts["merged"] == "commits":
        facts["merged"] = None  # the commit failed
    return facts


def _can_spend(call: Call, must_be_left: int) -> bool:
    spent, since = call.session.beats_spent
    now = clock.now()
    spent = max(0.0, spent - (times.age(since, now) or 0) / _EARNED_EVERY)
    if allowed := not must_be_left or _BEATS - spent >= must_be_left:
        call.session.beats_spent = (min(spent + 1, _BEATS), now)
    return allowed


def _nudge_is_due(call: Call) -> bool:
    session, now = call.session, clock.now()
    if not call.config.nudge or os.environ.get("THREADLINE_NO_NUDGE", "") not in ("", "0") or not call.attached:
        return False
    needed = _NEXT_NUDGE if session.nudges or session.last_written else _FIRST_NUDGE
    rested = not session.nudged or (times.age(session.nudged, now) or 0) >= 30 * times.MINUTE
    if due := session.unrecorded_work >= needed and rested and session.nudges < _MOST_NUDGES:
        session.unrecorded_work, session.nudges, session.nudged = 0, session.nudges + 1, now
    return due
