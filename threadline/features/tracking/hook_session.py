"""The edge of every hook: from a client's payload to its caller, its session, and the steps that it reports."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from threadline.clients import registry
from threadline.clients.hook_input import HookInput
from threadline.clients.steps import AgentMessage, CutShort, FileEdit, Step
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


def edits_in(payload: HookInput) -> list[Step]:
    """The edits of which a tool's hook tells, perhaps before the transcript does."""
    return [FileEdit(path) for path in payload.edited]


def ending_in(payload: HookInput) -> list[Step]:
    """How the turn ended, if the hook at its end says."""
    if payload.hit_limit:
        return [CutShort(by_limit=True)]
    if payload.last_words is not None:
        return [AgentMessage(payload.last_words)]
    return []
