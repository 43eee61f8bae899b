"""SessionStart: salvage dead sessions, find the thread, brief the session and attach it."""

import os

from threadline.clients.hook_input import HookInput
from threadline.features.brief import gather
from threadline.features.brief.briefing import Briefing
from threadline.features.brief.telling import tell
from threadline.features.tracking import follow, salvage
from threadline.git import run
from threadline.git.place import locate
from threadline.sessions import attachment, gate, privacy_record, session_location, state_files
from threadline.sessions.caller import Caller
from threadline.sessions.context import Context, Locked, enter
from threadline.sessions.routing_facts import choose_thread
from threadline.sessions.state import SessionState
from threadline.store import threads
from threadline.store.logs import OutOfTime
from threadline.system import clock, liveness
from threadline.text.errors import ThreadlineError


def on_start(payload: HookInput) -> Briefing:
    run.set_git_budget(run.SECONDS_IN_A_HOOK)
    replaces = payload.source in ("clear", "fork")
    before = _predecessor(payload) if replaces else None
    replaced = before.id if before and payload.source == "clear" else ""
    salvage.salvage_all(locate(payload.cwd).folder, payload.session_id, replaced)
    gate.open_now(payload.session_id)
    named = _named_at_launch(payload)
    caller = Caller("tool", payload.cwd, payload.session_id, client=payload.client, thread=named, hook="start")
    is_new = replaces or payload.source == "startup"
    with Locked(caller, is_new=is_new) as outset:
        session = outset.session
        if is_new and not session.process.seen:
            _inherit(session, before, payload.source)
        ctx = session_location.locate_session(outset, payload)
        if payload.source == "clear":
            session.where.cleared_at = ctx.place.key
        session.begin_context(ctx.cwd_place.key)
        return _brief_and_attach(ctx, payload.source)


def _named_at_launch(payload: HookInput) -> str | None:
    """A thread that `resume` named is for the one start that it launched, not for a /clear or an inner agent."""
    launched = os.environ.get("THREADLINE_LAUNCHED")
    is_ours = (launched, payload.source) in (("new", "startup"), (payload.session_id, "resume"))
    is_spent = launched and (not is_ours or session_location.outer_marks(payload))
    return None if is_spent else os.environ.get("THREADLINE_THREAD") or None


def _predecessor(payload: HookInput) -> SessionState | None:
    """/clear and a fork get a new id with no pointer to the old one; mostly, only the process links them."""
    if payload.forked_from:
        return enter(Caller("tool", payload.cwd, payload.forked_from, hook="start")).session
    if not (process := liveness.identify(payload.process)):
        return None
    running = [each for each in state_files.load_all() if each.process.id == process and each.id != payload.session_id]
    if payload.shares_process:
        running = [each for each in running if each.where.cwd == payload.cwd and not each.is_at_work]
    return state_files.take_over(process) or max(running, key=lambda each: each.process.seen, default=None)


def _inherit(session: SessionState, before: SessionState | None, source: str) -> None:
    if source == "clear" and before:
        session.where.root = before.where.root
        session.known.left = before.thread or (before.known.left if before.where.cleared_at else "")
    elif source == "fork":
        if before:
            session.where, session.attachment = before.where, before.attachment
            session.attachment.working = False
            privacy_record.inherit(session.id, before.id, clock.now())
            if state_files.is_private(before.id):
                state_files.mark_private(session.id)
        # Its transcript begins with a copy of the other's records, which are already evidence there.
        session.where.forked, session.reading.cursor = True, {"own": session.id, "after": clock.now()}


def _brief_and_attach(ctx: Context, source: str) -> Briefing:
    choice = choose_thread(ctx, "resume" if source == "resume" else "arrive")
    told, evidence = gather.for_choice(ctx, choice)  # first: attaching is what marks the news as seen
    if choice.action == "pin" and (version := os.environ.get("THREADLINE_VERSION", "")).isdecimal():
        gather.wind_back(ctx, told, str(choice.thread), int(version))
    tell(ctx, told, at_a_start=True)
    if ctx.refusal():
        return told
    try:
        if evidence and choice.thread and choice.action not in ("offer", "show"):
            threads.append(ctx.index, choice.thread, evidence)
        follow.apply(ctx, choice, source)
        if choice.action not in ("join", "pin") and ctx.attached:
            drafts = attachment.attach_event(ctx, "", ctx.session.attachment.pinned, source)
            threads.append(ctx.index, ctx.attached, [ctx.caller.signed(draft) for draft in drafts])
    except (ThreadlineError, OSError, OutOfTime) as error:  # the brief can be given all the same
        ctx.caller.log_hook_error(error)
    if choice.thread and (thread := ctx.index.head(choice.thread)):
        attachment.update_notes(ctx, thread, only_own=True)
    return told
