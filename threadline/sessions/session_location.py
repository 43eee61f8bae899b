"""Where a session is, as its hooks see it, and so in which root."""

import os

from threadline.clients import registry
from threadline.clients.hook_input import HookInput
from threadline.git.place import Place, as_seen_from, locate
from threadline.sessions import privacy_record
from threadline.sessions.caller import Caller, thread_from_environment
from threadline.sessions.context import Context
from threadline.system import liveness


def hook_caller(payload: HookInput, hook: str) -> Caller:
    thread = thread_from_environment(payload.session_id)
    return Caller("tool", payload.cwd, payload.session_id, client=payload.client, thread=thread, hook=hook)


def locate_session(ctx: Context, payload: HookInput) -> Context:
    """Take in what every hook learns of its session, and go to the session's place."""
    process, reading = ctx.session.process, ctx.session.reading
    process.hooked, process.id = True, liveness.identify(payload.process) or process.id
    process.client, process.outer, process.is_shared = payload.client, outer_marks(payload), payload.shares_process
    if os.path.isfile(payload.transcript) or not reading.transcript:
        reading.transcript = payload.transcript
    ctx = move_session(ctx, _session_place(ctx, payload.cwd))
    privacy_record.note_capture(ctx.session.id, ctx.root)
    return ctx


def outer_marks(payload: HookInput) -> dict[str, str]:
    """Those of the other clients from whose shells this one was started."""
    return {client: mark for client, mark in registry.marks().items() if client != payload.client}


def _session_place(ctx: Context, cwd: str) -> Place:
    """That of the repository file it last edited, otherwise its folder's. Walking into another root starts afresh."""
    where, here = ctx.session.where, as_seen_from(ctx.session.where.started_in, ctx.cwd_place)
    edited = locate(where.edited_in) if where.edited_in else None
    if edited and cwd != where.cwd and here.checkout and ctx.root_of(here) is not ctx.root_of(edited):
        edited = None
    where.cwd, where.started_in = cwd, where.started_in or os.path.realpath(cwd)
    if edited and edited.checkout:
        return edited
    where.edited_in = ""
    return here


def move_session(ctx: Context, place: Place) -> Context:
    session = ctx.session
    # Stepping out to a parent folder is not a visit to the default root.
    steps_out = session.thread and not place.checkout and ctx.root_of(place) is ctx.roots.default
    ctx = ctx.go_to(place, ctx.roots.by_name.get(session.where.root) if steps_out else None)
    if session.where.root != ctx.root.name:
        from threadline.sessions.attachment import enter_root

        enter_root(ctx)
    return ctx
