"""Appends what a running session has done, with what git says of it, as one heartbeat."""

from __future__ import annotations

import os

from threadline.capture import kept
from threadline.capture.evidence import evidence, is_undecided
from threadline.clients.steps import FileEdit, Step
from threadline.events import make
from threadline.events.schema import GitFacts
from threadline.git import run, status
from threadline.git.status import Status
from threadline.sessions import attachment, binding, git_facts, privacy_record
from threadline.sessions.context import Context
from threadline.store import threads
from threadline.system import clock
from threadline.text import times
from threadline.threads.thread import NO_HASH, Thread, place_key

# A busy session's evidence is appended in fewer, fuller events: it has this many to spend, and earns one back
# at this interval. The last few are kept for the ends of turns. What must wait is in the session's file, and safe.
_BEATS, _BEATS_FOR_TURNS, _EARNED_EVERY = 20, 6, 20 * times.MINUTE
_FILES_CHECKED, _MOST_BY_COMMANDS = 2000, 100  # more than that is generated output
_CLOCK_SLACK = 0.25


def status_here(ctx: Context) -> Status | None:
    """It can take long, so a heartbeat asks without the session's lock."""
    if not ctx.place.checkout or not (ctx.session.reading.commands_ran or _is_at_home(ctx)):
        return None
    try:
        return status.status(ctx.place.folder)
    except run.GitUnavailable as error:
        ctx.caller.log_hook_error(error)
        return None


def changed_by_commands(ctx: Context, found: Status | None) -> list[Step]:
    """The uncommitted or just committed files that were last written while one of the session's commands ran."""
    session, place = ctx.session, ctx.place
    ran, session.reading.commands_ran = session.reading.commands_ran, []
    if not ran or found is None:
        return []
    names = found.changed[:_FILES_CHECKED]
    if made := len(session.captured.get("commits", ())):
        names += (place.ask("log", f"-{made}", "--no-merges", "--format=", "--name-only", "-z") or "").split("\0")
    spans = [(times.seconds(began) - _CLOCK_SLACK, times.seconds(ended) + _CLOCK_SLACK) for began, ended in ran]
    thread = ctx.index.head(ctx.attached) if ctx.attached else None
    known = {*session.captured.get("files", ()), *(thread.files if thread else ())}
    edits: list[Step] = []
    for name in dict.fromkeys(names):
        path = os.path.join(place.folder, name)
        if known.isdisjoint((name, path)) and os.path.isfile(path):
            written = os.path.getmtime(path)
            edits += [FileEdit(path).at(times.stamp(written))] * any(start <= written <= end for start, end in spans)
    return edits if len(edits) <= _MOST_BY_COMMANDS else []


def name_commits(ctx: Context) -> None:
    """`git commit -q` prints no hash, but git knows it."""
    captured = ctx.session.captured
    if ctx.place.checkout and any(commit.startswith(NO_HASH) for commit in captured.get("commits", ())):
        from threadline.sessions.git_facts import with_hashes

        captured["commits"] = with_hashes(
            captured["commits"], ctx.place, ctx.root.capture, privacy_record.load(ctx.session.id).fingerprints
        )


def record(ctx: Context, found: Status | None, *, turn_over: bool) -> None:
    """Append one heartbeat to the session's thread, if anything has changed."""
    session = ctx.session
    if not ctx.attached or ctx.refusal() or not (thread := ctx.index.head(ctx.attached)):
        return
    name_commits(ctx)
    facts = _git_facts(ctx, thread, found)
    waits = not session.captured.get("unlogged") or is_undecided(session.captured, thread)
    news = {} if waits else evidence(session.captured, thread, now=clock.now())
    before = thread.git.get(place_key(*ctx.place.key), {})
    changed = facts is not None and git_facts.differ(facts, before)
    moved = changed and facts is not None and facts["commit"] != before.get("commit")
    # In mid-turn a request alone waits: it may be about to take the session to other work.
    is_new_work = news.keys() & {"commits", "todos"} or any(file not in thread.files for file in news.get("files", ()))
    worth_it = changed or is_new_work or (news and (turn_over or not thread.said))
    if worth_it and _may_spend(ctx, 0 if moved else 1 if turn_over else _BEATS_FOR_TURNS):
        beat = make.heartbeat(news, facts if facts and changed else {})
        if thread.sessions.get(session.id, {}).get("worktree") == beat.get("worktree"):
            beat.pop("worktree", None)
        threads.append(ctx.index, thread.id, [ctx.caller.signed(beat)])
        session.pace.note_beat(min(_spent(ctx) + 1, _BEATS), clock.now())
        session.captured = session.captured if waits else kept.once_logged(session.captured)
    attachment.update_notes(ctx, thread, only_own=True)


def _is_at_home(ctx: Context) -> bool:
    """A place that the session merely visits says nothing about its thread."""
    home = binding.home_in(ctx.session, ctx.place) if ctx.attached else None
    return home is not None and (home["worktree"], home["branch"]) == ctx.place.key


def _git_facts(ctx: Context, thread: Thread, found: Status | None) -> GitFacts | None:
    captured = ctx.session.captured
    if found is None or not _is_at_home(ctx):
        return None
    try:
        return git_facts.from_status(thread, ctx.place, found, captured.get("files", ()), bool(captured.get("commits")))
    except run.GitUnavailable as error:
        ctx.caller.log_hook_error(error)
        return None


def _spent(ctx: Context) -> float:
    spent, since = ctx.session.pace.beats_spent, ctx.session.pace.last_beat
    return max(0.0, spent - (times.age(since, clock.now()) or 0) / _EARNED_EVERY)


def _may_spend(ctx: Context, must_be_left: int) -> bool:
    return not must_be_left or _BEATS - _spent(ctx) >= must_be_left
