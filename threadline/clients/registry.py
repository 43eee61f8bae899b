"""The clients by name. Nothing else imports a client's package, and each part of one is loaded when it is wanted."""

import importlib
import os
from typing import TYPE_CHECKING, Any

from threadline.clients.hook_input import text_in
from threadline.clients.protocol import Client, History, Passages, Permissions, Setup
from threadline.text.known_clients import ALL_CLIENTS, CLIENTS, DEFAULT_CLIENT, PAYLOAD_CLIENTS

if TYPE_CHECKING:
    from threadline.clients.setup.report import Check
    from threadline.clients.setup.wiring import Wiring

NAMES = tuple(CLIENTS)  # those whose transcripts are read
INSTALLABLE = (*NAMES, *(name for name, row in PAYLOAD_CLIENTS.items() if row.tested_versions))


def marks() -> dict[str, str]:
    """The clients under which this process runs, at any depth, each with its variable's value."""
    return {name: os.environ[known.mark] for name, known in ALL_CLIENTS.items() if os.environ.get(known.mark)}


def is_under_an_agent() -> bool:
    """True if an agent, and not a person, has started this process."""
    variables = (name for known in CLIENTS.values() for name in known.agent_variables)
    return bool(marks()) or any(map(os.environ.get, variables))


def caller_of_entry(named: str, fields: dict[str, Any]) -> str:
    """Who runs a hook entry that was installed for the client `named`. Other agents run the default client's too."""
    if named != DEFAULT_CLIENT:
        return named
    session_id = fields.get("session_id")
    for name, known in ALL_CLIENTS.items():
        if session_id and os.environ.get(known.gate_variable) == session_id:
            return name
    transcript = str(fields.get("transcript_path"))
    for name, row in PAYLOAD_CLIENTS.items():
        if any(field in fields for field in row.telling_fields) or os.environ.get(row.telling_variable):
            return name
        if row.telling_path and row.telling_path in transcript:
            return name
    return named


def client(name: str) -> Client:
    if name in PAYLOAD_CLIENTS:
        from threadline.clients.payloads.agent import Agent

        return Agent(PAYLOAD_CLIENTS[name])
    return _part(name, "client")  # type: ignore[no-any-return]


def history(name: str) -> History:
    return _part(name, "history")  # type: ignore[no-any-return]


def passages(name: str) -> Passages:
    return _part(name, "passages")  # type: ignore[no-any-return]


def permissions(name: str) -> Permissions:
    return _part(name, "permissions")  # type: ignore[no-any-return]


def setup(name: str) -> Setup:
    if name in PAYLOAD_CLIENTS:
        from threadline.clients.payloads.settings import Settings

        return Settings(PAYLOAD_CLIENTS[name])
    return _part(name, "setup")  # type: ignore[no-any-return]


def plugin_check(wiring: "Wiring") -> "Check | None":
    """Only the default client takes threadline as a plugin."""
    from threadline.clients.claude import plugin

    return plugin.plugin_check(wiring) if wiring.client == DEFAULT_CLIENT else None


def session_in_call(meta: object) -> tuple[str, str]:
    """The client and the session that an MCP call names. Both are empty where it names none."""
    for name, known in CLIENTS.items():
        if known.mcp_session_key and (session_id := text_in(meta, known.mcp_session_key)):
            top_session = getattr(client(name), "top_session", None)  # where a subagent calls under its own id
            return name, top_session(session_id) if top_session else session_id
    return "", ""


def _part(name: str, part: str) -> Any:
    if name not in NAMES:
        raise ValueError(f"there is no client {name}")
    return importlib.import_module(f"threadline.clients.{name}.{part}")
