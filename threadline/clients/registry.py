"""The clients by name. Nothing else imports a client's package, and each part of one is loaded when it is wanted."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any

from threadline.clients.protocol import Client, History, Sampler, Setup

FIRST = "claude"  # hook entries, sessions and logs that name no client are its
# Each with a variable that it sets for the commands that it runs, and that whatever they start inherits.
_MARKS = {
    "claude": "CLAUDE_CODE_SESSION_ID",
    "codex": "CODEX_SESSION_ID",
    "gemini": "GEMINI_CLI",
    "opencode": "OPENCODE_PID",
}
NAMES = tuple(_MARKS)


def marks() -> dict[str, str]:
    """The clients under which this process runs, at any depth, each with its variable's value."""
    return {name: value for name, variable in _MARKS.items() if (value := os.environ.get(variable))}


def client(name: str) -> Client:
    return _part(name, "client")  # type: ignore[no-any-return]


def history(name: str) -> History:
    return _part(name, "history")  # type: ignore[no-any-return]


def setup(name: str) -> Setup:
    return _part(name, "setup")  # type: ignore[no-any-return]


def sampler() -> Sampler:
    """Only the first client's records each say where and whose they are."""
    from threadline.clients.claude import history

    return history


def _part(name: str, part: str) -> Any:
    if name not in NAMES:
        raise ValueError(f"there is no client {name}")
    __import__(module := f"threadline.clients.{name}.{part}")
    return sys.modules[module]


if TYPE_CHECKING:  # the checker holds each part to its protocol
    from threadline.clients.claude import client as claude_client
    from threadline.clients.claude import history as claude_history
    from threadline.clients.claude import setup as claude_setup
    from threadline.clients.codex import client as codex_client
    from threadline.clients.codex import history as codex_history
    from threadline.clients.codex import setup as codex_setup
    from threadline.clients.gemini import client as gemini_client
    from threadline.clients.gemini import history as gemini_history
    from threadline.clients.gemini import setup as gemini_setup
    from threadline.clients.opencode import client as opencode_client
    from threadline.clients.opencode import history as opencode_history
    from threadline.clients.opencode import setup as opencode_setup

    _PARTS: list[tuple[Client, History, Setup]] = [
        (claude_client, claude_history, claude_setup),
        (codex_client, codex_history, codex_setup),
        (gemini_client, gemini_history, gemini_setup),
        (opencode_client, opencode_history, opencode_setup),
    ]
