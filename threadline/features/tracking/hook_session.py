"""The edge of every hook: from a client's payload to its caller, its session, and the steps that it reports."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from threadline.clients import registry
from threadline.clients.hook_input import HookInput
from threadline.clients.steps import AgentMessage, CutShort, FileEdit, Interrupted, Step
from threadline.sessions.caller import Caller, thread_from_environment
from threadline.sessions.context import Context, Locked
from threadline.sessions.session_location import locate_session
from threadline.sessions.state import SessionState
from threadline.system import liveness


def caller_of(payload: HookInput, hook: str) -> Caller:
    thread = thread_from_environment(payload.session_id)
    return Caller("tool", payload.cwd, payload.session_id, client=payload.client, thread=thread, hook=hook)


@contextmanager
def locked_session(payload: HookInput, hook: str) -> Iterator[Context]:
    """The hook's session at its place. It is locked until it is saved at the end."""
    with Locked(caller_of(payload, hook)) as ctx:
        identify(ctx.session, payload)
        yield locate_session(ctx)


def identify(session: SessionState, payload: HookInput) -> None:
    """Take in what every hook learns: the program that runs the session, and where its transcript is."""
    process = liveness.identify(payload.process)
    session.process.identify(process, payload.client, outer_marks(payload.client), payload.shares_process)
    if os.path.isfile(payload.transcript) or not session.reading.transcript:
        session.reading.use_transcript(payload.transcript)


def outer_marks(client: str) -> dict[str, str]:
    """The marks of the other clients from whose shells this one was started."""
    return {other: mark for other, mark in registry.marks().items() if other != client}


def call_in(payload: HookInput) -> list[Step]:
    """The call and the edits of which a tool's hook tells, perhaps before the transcript does."""
    from threadline.clients.payloads.calls import steps_of_call

    steps = steps_of_call(payload)
    for step in steps:
        step.is_fallback = not payload.is_only_source
    return [*steps, *map(FileEdit, payload.edited)]


def note_roots_reached(ctx: Context, steps: list[Step]) -> None:
    """Mark the session as having visited any private root that these steps touch.

    It is for steps that are not kept, such as a subagent's: later words may still tell of what they saw.
    """
    from threadline.sessions.private_roots import PrivateRoots

    if root := PrivateRoots(ctx.roots, ctx.root_of).reached_by(steps):
        ctx.note_visit(root)


def ending_in(payload: HookInput) -> list[Step]:
    """How the turn ended, if the hook at its end says."""
    if payload.hit_limit or payload.has_failed:
        return [CutShort(by_limit=payload.hit_limit)]
    if payload.was_interrupted:
        return [Interrupted()]
    if payload.last_words is not None:
        return [AgentMessage(payload.last_words)]
    if payload.fallback_answer:
        answer = AgentMessage(payload.fallback_answer)
        answer.is_fallback = True
        return [answer]
    return []
