"""SessionStart: salvage dead sessions, find the thread, brief the session and attach it."""

import os

from threadline.clients.hook_input import HookInput
from threadline.events.schema import Draft
from threadline.features.brief import changes, gather
from threadline.features.brief.briefing import Briefing
from threadline.features.brief.telling import tell
from threadline.features.tracking import follow, hook_session, salvage
from threadline.git import run
from threadline.git.place import locate
from threadline.sessions import attachment, gate, privacy_record, private_marks, state_files, tend_cards
from threadline.sessions.caller import Caller
from threadline.sessions.context import Context, Locked, enter
from threadline.sessions.git_news import learn_from_git
from threadline.sessions.routing import Act, Choice
from threadline.sessions.routing_facts import choose_thread, recent_here
from threadline.sessions.session_location import locate_session
from threadline.sessions.state import SessionState
from threadline.store import threads
from threadline.store.logs import OutOfTime
from threadline.system import clock, liveness
from threadline.text import times
from threadline.text.errors import ThreadlineError
from threadline.text.known_clients import ALL_CLIENTS
from threadline.threads.open_items import newly_cut_off

_OTHERS_CHECKED = 4


def on_start(payload: HookInput) -> Briefing | None:
    source = payload.source
    before = _predecessor(payload) if source in ("clear", "fork") else None
    replaced = before.id if before and source == "clear" else ""
    is_all_read = salvage.salvage_at_a_start(locate(payload.cwd).folder, payload.session_id, replaced)

    run.set_git_budget(run.SECONDS_IN_A_HOOK)
    gate.open_now(payload.session_id)
    if source == "compact" and not payload.by_subagent and state_files.exists(payload.session_id):
        from threadline.features.tracking.compaction import record_turn_so_far

        record_turn_so_far(payload)
    caller = hook_session.caller_of(payload, "start").but(thread=_named_at_launch(payload))
    is_new = source in ("startup", "clear", "fork")
    with Locked(caller, is_new=is_new) as ctx:
        session = ctx.session
        if is_new and not session.process.seen:
            _inherit(session, before, source)
        hook_session.identify(session, payload)
        ctx = locate_session(ctx)
        if source == "clear":
            session.where.note_clear(ctx.place.key)
        session.begin_context(ctx.cwd_place.key, clock.now())
        if source in ("resume", "fork") and not ctx.attached:
            _note_earlier_requests(ctx)
        if source == "compact":
            from threadline.features.recall.repeats import Tellings

            Tellings(ctx.root).forget_context(session.id)
        if session.where.is_guest and not ctx.attached:
            return None  # a glance at a private root is no reason to be told its board
        return _brief_and_attach(ctx, source, is_all_read)


def _named_at_launch(payload: HookInput) -> str | None:
    """The thread in THREADLINE_THREAD. One that `resume` put there is for the one start that it launched."""
    if launched := os.environ.get("THREADLINE_LAUNCHED"):
        is_that_start = (launched, payload.source) in (("new", "startup"), (payload.session_id, "resume"))
        if not is_that_start or hook_session.outer_marks(payload.client):
            return None
    return os.environ.get("THREADLINE_THREAD") or None


def _predecessor(payload: HookInput) -> SessionState | None:
    """The session in which /clear was typed, or that was forked. Mostly, only their process links the two."""
    if payload.forked_from:
        return enter(Caller("tool", payload.cwd, payload.forked_from, hook="start")).session
    process = liveness.identify(payload.process)
    if not process:
        return None
    if handed_over := state_files.load_handover(process):
        return handed_over
    others = [other for other in state_files.load_all() if other.id != payload.session_id]
    others = [other for other in others if other.process.id == process]
    if payload.shares_process:
        others = [other for other in others if other.where.cwd == payload.cwd and not other.is_at_work]
    return max(others, key=lambda other: other.process.seen, default=None)


def _inherit(session: SessionState, before: SessionState | None, source: str) -> None:
    """After /clear the model knows nothing of what came before, and in a fork it knows all of it."""
    if source == "clear" and before:
        session.follow_clear(before)
    if source != "fork":
        return
    session.fork_from(before, clock.now())
    if before:
        privacy_record.inherit(session.id, before.id, clock.now())
        if mark := private_marks.mark_of(before.id):
            private_marks.mark(session.id, mark.root)


def _note_earlier_requests(ctx: Context) -> None:
    """If the conversation has begun before, its next request is not its first."""
    from threadline.sessions.unread import requests_so_far

    if requests_so_far(ctx.session, ctx.root.capture):
        ctx.session.known.take_first_request()


def _brief_and_attach(ctx: Context, source: str, is_all_read: bool) -> Briefing:
    choice = _choose(ctx, "resume" if source == "resume" else "arrive")
    briefing, git_news = gather.for_choice(ctx, choice)  # first: attaching is what marks the news as seen
    briefing.is_only_a_row = choice.is_a_guess or choice.action == "show" or briefing.derived is None
    briefing.lacks_last_session = not is_all_read
    version = os.environ.get("THREADLINE_VERSION", "")
    if choice.action == "pin" and choice.thread and version.isdecimal():
        gather.wind_back(ctx, briefing, choice.thread, int(version))
    if source != "resume" or briefing.version or not _tell_only_changes(ctx.session, briefing):
        tell(ctx, briefing, at_a_start=True)
    if ctx.refusal():
        return briefing
    try:
        _attach(ctx, choice, git_news, source)
    except (ThreadlineError, OSError, OutOfTime) as error:  # the brief can be given all the same
        ctx.caller.log_hook_error(error)
    if choice.thread and (thread := ctx.index.head(choice.thread)):
        tend_cards.show_next_action(ctx, thread, only_own=True)
    return briefing


def _choose(ctx: Context, act: Act) -> Choice:
    """The session's thread. Where no branch decides: the work that was cut off, or else the latest unfinished."""
    choice = choose_thread(ctx, act)
    if ctx.place.is_shared and choice.action in ("offer", "show", "none") and (cut_off := _cut_off_here(ctx)):
        return Choice("offer", cut_off)
    if choice.thread and choice.is_a_guess:
        learn_from_git(ctx, [choice.thread, *choice.others[:_OTHERS_CHECKED]])
        return choose_thread(ctx, act)
    return choice


def _cut_off_here(ctx: Context) -> str | None:
    """The latest thread here, if its session was cut off within a day. The person has most likely come back for it."""
    thread = next(recent_here(ctx), None)
    session = newly_cut_off(thread) if thread else None
    if thread and session and (times.age(session["last"], ctx.index.now) or 0) <= times.DAY:
        return thread.id
    return None


def _tell_only_changes(session: SessionState, briefing: Briefing) -> bool:
    """On a resume, where the model still has what it was told before. False if it needs a whole brief all the same."""
    if not ALL_CLIENTS[session.process.client].keeps_briefs:
        return False
    if briefing.derived is None or briefing.relation != "attached":
        return session.known.has_had_a_request  # it has no thread, and has been told how to record
    since = changes.last_told(briefing.derived.thread, session.id)
    if since:
        briefing.text = changes.changes(briefing, briefing.derived, since)
        session.known.note_replies(reply["id"] for reply in briefing.derived.thread.new_replies)
        session.known.note_brief(briefing.derived.thread.id)
    return bool(since)


def _attach(ctx: Context, choice: Choice, git_news: list[Draft], source: str) -> None:
    if git_news and choice.thread and choice.action not in ("offer", "show"):
        threads.append(ctx.index, choice.thread, git_news)
    follow.apply(ctx, choice, source)
    goes_on_with_its_thread = ctx.attached and choice.action not in ("join", "pin")
    if goes_on_with_its_thread:
        drafts = attachment.attach_event(ctx, "", ctx.session.attachment.pinned, source)
        threads.append(ctx.index, ctx.session.thread, [ctx.caller.signed(draft) for draft in drafts])
