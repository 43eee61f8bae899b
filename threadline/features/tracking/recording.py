"""Appends what a running session has done, with what git says of it, as one heartbeat."""

from __future__ import annotations

from threadline.capture import kept
from threadline.capture.evidence import evidence, is_undecided
from threadline.clients import cursors
from threadline.events import make
from threadline.events.schema import CapturedFields, Draft, GitFacts
from threadline.git import run
from threadline.git import status as git_status
from threadline.git.status import Status
from threadline.sessions import binding, git_facts, privacy_record, tend_cards
from threadline.sessions.context import Context
from threadline.sessions.state import Pace
from threadline.store import threads
from threadline.system import clock
from threadline.text import times
from threadline.threads.thread import NO_HASH, Thread, place_key

# A busy session's evidence is appended in fewer, fuller events: it has this many to spend, and earns one back
# at this interval. The last few are kept for the ends of turns. What must wait is in the session's file, and safe.
_BEATS = 20
_BEATS_FOR_TURNS = 6
_EARNED_EVERY = 20 * times.MINUTE


def status_here(ctx: Context) -> Status | None:
    """The status of the session's checkout, if it is of use. It can take long, so ask without the session's lock."""
    is_of_use = ctx.session.reading.commands_ran or _is_at_home(ctx)
    if not ctx.place.checkout or not is_of_use:
        return None
    try:
        return git_status.status(ctx.place.folder)
    except run.GitUnavailable as error:
        ctx.caller.log_hook_error(error)
        return None


def record(ctx: Context, status: Status | None, *, turn_over: bool, is_all_taken: bool = True) -> None:
    """Append one heartbeat to the session's thread, if enough has changed.

    `is_all_taken` says that every step before the session's cursor has been captured.
    """
    thread = _thread_to_write(ctx)
    if thread is None:
        ctx.session.trim_waiting_turns()
        return
    name_commits(ctx)
    news = _news(ctx, thread, clock.now(), turn_over)
    facts_before = thread.git.get(place_key(*ctx.place.key), {})
    facts = _git_facts(ctx, thread, status)
    if facts and not git_facts.differ(facts, facts_before):
        facts = {}
    if (facts and facts["commit"] != facts_before.get("commit")) or (news and kept.is_large(ctx.session.captured)):
        is_due = True
    else:
        is_worth_a_beat = bool(facts) or _is_worth_a_beat(news or {}, thread, turn_over)
        is_due = is_worth_a_beat and _beats_left(ctx.session.pace) >= (1 if turn_over else _BEATS_FOR_TURNS)
    if is_due:
        _append(ctx, thread, news, make.heartbeat(news or {}, facts), is_all_taken)
        ctx.session.pace.note_beat(min(_BEATS - _beats_left(ctx.session.pace) + 1, _BEATS), clock.now())
    tend_cards.show_next_action(ctx, thread, only_own=True)


def record_before_leaving(ctx: Context) -> None:
    """Record the work in the session's place, which an edit in the middle of its new steps takes it away from."""
    record(ctx, status_here(ctx), turn_over=True, is_all_taken=False)


def record_piece(ctx: Context, *, has_ended: bool) -> None:
    """Append what a part of a long transcript gave.

    That of an ended session is dated when it was said, but after the parts that were logged while it ran.
    """
    thread = _thread_to_write(ctx)
    if thread is None:
        return
    time = clock.now()
    if has_ended:
        time = min(time, ctx.session.reading.last_step_time or time)
        if last_logged := thread.sessions.get(ctx.session.id, {}).get("last"):
            time = max(time, times.shifted(last_logged, 0.001))
    if news := _news(ctx, thread, time, turn_over=False):
        _append(ctx, thread, news, make.heartbeat(news, {}) | {"ts": time}, is_all_taken=True)


def may_yet_go_private(ctx: Context) -> bool:
    """True while the turn under way could still reach a private root, where its request would then belong."""
    has_a_private_root = any(not root.syncable for root in ctx.roots.all())
    return ctx.root.syncable and has_a_private_root and ctx.session.has_an_open_request


def name_commits(ctx: Context) -> None:
    """Give the session's commits their hashes: `git commit -q` prints none, but git knows it."""
    session = ctx.session
    commits = session.captured.get("commits", [])
    if ctx.place.checkout and any(commit.startswith(NO_HASH) for commit in commits):
        from threadline.sessions.commit_hashes import with_hashes

        redacted = privacy_record.load(session.id).fingerprints
        session.keep(session.captured | {"commits": with_hashes(commits, ctx.place, ctx.root.capture, redacted)})


def _thread_to_write(ctx: Context) -> Thread | None:
    if not ctx.attached or ctx.refusal():
        return None
    return ctx.index.head(ctx.attached)


def _news(ctx: Context, thread: Thread, now: str, turn_over: bool) -> CapturedFields | None:
    """What the session has captured and the thread lacks. None if that must wait for the end of the turn."""
    captured = ctx.session.captured
    if not captured.get("unlogged"):
        return {}
    if is_undecided(captured, thread) or (not turn_over and may_yet_go_private(ctx)):
        return None
    return evidence(captured, thread, now=now)


def _is_worth_a_beat(news: CapturedFields, thread: Thread, turn_over: bool) -> bool:
    """True for a commit, todos, a new file, a finished turn or the thread's first words.

    In mid-turn a request alone waits, since it may be about to take the session to other work.
    """
    if "commits" in news or "todos" in news:
        return True
    if any(file not in thread.files for file in news.get("files", ())):
        return True
    return bool(news) and (turn_over or not thread.said)


def _append(ctx: Context, thread: Thread, news: CapturedFields | None, beat: Draft, is_all_taken: bool) -> None:
    """With `news`, the beat also says how far the transcript is now in the log."""
    session = ctx.session
    if thread.sessions.get(session.id, {}).get("worktree") == beat.get("worktree"):
        beat.pop("worktree", None)
    if news and is_all_taken:
        beat["read_to"] = cursors.bookmark(session.reading.cursor)
    threads.append(ctx.index, thread.id, [ctx.caller.signed(beat)])
    if news is not None:
        session.keep(kept.once_logged(session.captured))


def _is_at_home(ctx: Context) -> bool:
    """True if the session's thread is bound to its place. One that it merely visits says nothing about the thread."""
    home = binding.home_in(ctx.session, ctx.place) if ctx.attached else None
    return home is not None and (home["worktree"], home["branch"]) == ctx.place.key


def _git_facts(ctx: Context, thread: Thread, status: Status | None) -> GitFacts:
    if status is None or not _is_at_home(ctx):
        return {}
    captured = ctx.session.captured
    try:
        return git_facts.from_status(
            thread, ctx.place, status, captured.get("files", ()), bool(captured.get("commits"))
        )
    except run.GitUnavailable as error:
        ctx.caller.log_hook_error(error)
        return {}


def _beats_left(pace: Pace) -> float:
    earned = (times.age(pace.last_beat, clock.now()) or 0) / _EARNED_EVERY
    return _BEATS - max(0.0, pace.beats_spent - earned)
