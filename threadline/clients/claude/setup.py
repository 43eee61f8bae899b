"""What threadline puts in Claude Code's configuration: a `protocol.Setup`."""

import os
from collections.abc import Iterator

from threadline.clients.allowed import TOOLS, VERBS
from threadline.clients.claude.settings import held_back, skipped_or_silenced
from threadline.clients.setup import checks as common
from threadline.clients.setup.report import INSTALL, Check, Problem, check
from threadline.clients.setup.wiring import (
    SERVER,
    Hook,
    Part,
    Wiring,
    hook_entry,
    server_command,
    skills_in,
)
from threadline.system import paths

_EDITS = "Edit|Write|MultiEdit|NotebookEdit"
HOOKS = (
    Hook("SessionStart", "start"),
    Hook("UserPromptSubmit", "prompt"),
    Hook("PostToolUse", "edit", _EDITS),
    Hook("PostToolUse", "tool", f"^(?!(?:{_EDITS})$).*"),
    Hook("PostToolUseFailure", "tool"),
    Hook("Stop", "stop"),
    Hook("SubagentStart", "subagent"),
    Hook("Notification", "permission", "permission_prompt"),
    Hook("SessionEnd", "end"),
)
_RULES = (
    "Bash(threadline)",
    *(f"Bash(threadline {verb} *)" for verb in VERBS),
    *(f"mcp__{SERVER}__{tool}" for tool in TOOLS),
)
_ALLOW = ("permissions", "allow")
_WRITABLE = ("sandbox", "filesystem", "allowWrite")
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16-le")  # the last only with its byte order mark

ONE_SHOT = "claude -p --safe-mode --tools '' --no-session-persistence --model haiku"


def home() -> str:
    return paths.client_home("claude")


def wiring(folders: list[str]) -> Wiring:
    # The client's own state file also lists the user's MCP servers.
    state = os.path.join(home() if os.environ.get("CLAUDE_CONFIG_DIR") else paths.user_home(), ".claude.json")
    server = {"type": "stdio"} | server_command()
    servers = Part(
        "servers", state, encodings=_ENCODINGS, server_at=("mcpServers", SERVER), server=server, is_shared=True
    )
    hooks = {hook: hook_entry(hook, 5) for hook in HOOKS}
    lists = {_ALLOW: _RULES, _WRITABLE: folders}
    settings = Part("settings", f"{home()}/settings.json", encodings=_ENCODINGS, hooks=hooks, lists=lists)
    return Wiring("claude", home(), (servers, settings), skills_in(home()))


def checks(wiring: Wiring) -> list[Check]:
    servers, settings = wiring.parts
    return [
        check(
            "settings",
            f"Claude Code will load {settings.path}",
            lambda: [*common.load_problems(wiring, settings), *skipped_or_silenced(settings)],
        ),
        common.hooks(wiring),
        common.permissions(lambda: _rule_problems(settings), lambda: held_back(settings)),
        common.sandbox(settings, _WRITABLE),
        common.server(servers),
        common.skills(wiring),
    ]


def _rule_problems(settings: Part) -> Iterator[Problem]:
    allowed = common.strings_at(settings.load().data(), _ALLOW)
    if missing := [rule for rule in _RULES if rule not in allowed]:
        more = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
        yield f"agents will be asked for permission: no allow rule {missing[0]}{more}", INSTALL
