"""What threadline puts in Copilot CLI's configuration: a `protocol.Setup`."""

import os
from collections.abc import Iterator

from threadline.clients.setup import checks as common
from threadline.clients.setup import settings_file
from threadline.clients.setup.merging import value_at
from threadline.clients.setup.report import Check, Problem, check
from threadline.clients.setup.settings_file import Json
from threadline.clients.setup.wiring import SERVER, Hook, Part, Wiring, hook_entry, server_command, skills_in
from threadline.system import paths

_EDITS = "Edit|Write|create|edit|apply_patch"  # a matcher is tried on the client's name and on Claude Code's
# Spelled with a capital, an event has Claude Code's field names.
_HOOKS = (
    Hook("SessionStart", "start"),
    Hook("UserPromptSubmit", "prompt"),
    Hook("PermissionRequest", "allow"),
    Hook("PostToolUse", "edit", _EDITS),
    Hook("PostToolUse", "tool", f"^(?!(?:{_EDITS})$).*"),
    Hook("Stop", "stop"),
    Hook("SubagentStart", "subagent"),
    Hook("PreCompact", "defer", "manual"),  # after an automatic one, the next heartbeat finds it in the transcript
    Hook("SessionEnd", "end"),
)
_SECONDS = 5
_WRITABLE = ("sandbox", "userPolicy", "filesystem", "readwritePaths")

ONE_SHOT = "copilot --silent --available-tools=none --disable-builtin-mcps --no-custom-instructions"


def home() -> str:
    return paths.client_home("copilot")


def wiring(folders: list[str]) -> Wiring:
    server = {"type": "local", **server_command(), "tools": ["*"]}
    servers = Part("servers", f"{home()}/mcp-config.json", "jsonc", server_at=("mcpServers", SERVER), server=server)
    entries = {hook: hook_entry(hook, _SECONDS, "copilot") for hook in _HOOKS}
    hooks = Part("hooks", f"{home()}/hooks/threadline.json", hooks=entries)
    return Wiring("copilot", home(), (servers, hooks), skills_in(home()))


def checks(wiring: Wiring) -> list[Check]:
    servers, hooks = wiring.parts
    return [
        check("settings", f"Copilot CLI will load {hooks.path}", lambda: _load_problems(wiring, hooks)),
        common.hooks(wiring),
        common.server(servers),
        common.skills(wiring),
    ]


def _load_problems(wiring: Wiring, hooks: Part) -> Iterator[Problem]:
    yield from common.load_problems(wiring, hooks)
    yield from common.off_switch_problems()
    project = os.path.join(paths.working_folder(), ".github", "copilot")
    own = f"{home()}/settings.json"
    for path in (
        hooks.path,
        f"{home()}/config.json",
        own,
        f"{project}/settings.json",
        f"{project}/settings.local.json",
    ):
        settings = settings_file.load(path, "jsonc").data()
        if settings.get("disableAllHooks") is True:
            yield f"disableAllHooks in {path} turns the hooks off", f"remove disableAllHooks from {path}"
        if _sandbox_shuts_the_store(settings):
            cause = f"with the sandbox that {path} turns on, commands cannot write to the store"
            yield cause, f"add {paths.store_home()} to {'.'.join(_WRITABLE)} in {own}"


def _sandbox_shuts_the_store(settings: Json) -> bool:
    if value_at(settings, ("sandbox", "enabled")) is not True:
        return False
    store = os.path.realpath(paths.store_home())
    opened = [os.path.realpath(os.path.expanduser(folder)) for folder in common.strings_at(settings, _WRITABLE)]
    return not any(paths.contains(folder, store) for folder in opened)
