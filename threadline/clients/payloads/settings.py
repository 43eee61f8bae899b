"""What threadline puts in a `settings.json` of Claude Code's shape: a `protocol.Setup`, made from a client's row."""

import os
from collections.abc import Iterator

from threadline.clients.allowed import TOOLS
from threadline.clients.setup import checks as common
from threadline.clients.setup import settings_file
from threadline.clients.setup.report import INSTALL, Check, Problem, check
from threadline.clients.setup.wiring import SERVER, Hook, Part, Wiring, hook_entry, server_command, skills_in
from threadline.system import paths
from threadline.text.known_clients import PayloadClient

_HOOKS = (
    Hook("SessionStart", "start"),
    Hook("UserPromptSubmit", "prompt"),
    Hook("PostToolUse", "edit"),  # for every tool: no transcript tells of a call that the gate would skip
    Hook("PostToolUseFailure", "edit"),
    Hook("Stop", "stop"),
    Hook("StopFailure", "stop"),
    Hook("SubagentStart", "subagent"),
    Hook("Notification", "permission", "permission_prompt"),
    Hook("SessionEnd", "end"),
)
_MILLISECONDS = 5000
_ALLOW = ("permissions", "allow")
# No rule allows our commands: Qwen Code would let `threadline note x > FILE` through by it too.
_RULES = tuple(f"mcp__{SERVER}__{tool}" for tool in TOOLS)


class Settings:
    ONE_SHOT = ""  # it is not offered as the model for notes

    def __init__(self, row: PayloadClient) -> None:
        self._row = row

    def wiring(self, folders: list[str]) -> Wiring:
        name = self._row.name
        home = paths.client_home(name)
        settings = Part(
            "settings",
            f"{home}/settings.json",
            "json with comments",
            hooks={hook: hook_entry(hook, _MILLISECONDS, name) for hook in _HOOKS},
            lists={_ALLOW: _RULES},
            server_at=("mcpServers", SERVER),
            server=server_command(),
        )
        return Wiring(name, home, (settings,), skills_in(home))

    def checks(self, wiring: Wiring) -> list[Check]:
        (settings,) = wiring.parts
        return [
            check("settings", f"{self._row.label} will load {settings.path}", lambda: self._load_problems(wiring)),
            common.hooks(wiring),
            check("permissions", "the MCP tools need no prompt", lambda: _rule_problems(settings)),
            common.server(settings),
            common.skills(wiring),
        ]

    def _load_problems(self, wiring: Wiring) -> Iterator[Problem]:
        (settings,) = wiring.parts
        yield from common.load_problems(wiring, settings)
        yield from common.off_switch_problems()
        of_the_project = os.path.join(paths.working_folder(), os.path.basename(self._row.home.default), "settings.json")
        for path in dict.fromkeys((settings.path, of_the_project)):
            if settings_file.load(path, settings.syntax).data().get("disableAllHooks") is True:
                yield f"disableAllHooks in {path} turns the hooks off", f"remove disableAllHooks from {path}"


def _rule_problems(settings: Part) -> Iterator[Problem]:
    allowed = common.strings_at(settings.load().data(), _ALLOW)
    if missing := [rule for rule in _RULES if rule not in allowed]:
        yield f"agents will be asked for permission: no allow rule {missing[0]}", INSTALL
