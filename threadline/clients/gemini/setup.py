"""What threadline puts in Gemini CLI's configuration: a `protocol.Setup`. Trusting a folder is the person's to do."""

import os
from collections.abc import Iterator

import tomlkit

from threadline.clients.allowed import TOOLS, VERBS
from threadline.clients.setup import checks as common
from threadline.clients.setup import settings_file
from threadline.clients.setup.merging import value_at
from threadline.clients.setup.report import Check, Problem, check
from threadline.clients.setup.settings_file import Json
from threadline.clients.setup.wiring import (
    SERVER,
    Hook,
    Part,
    Wiring,
    hook_entry,
    own_file,
    server_command,
    skills_in,
)
from threadline.system import paths

_EDITS = "replace|write_file"
_HOOKS = (
    Hook("SessionStart", "defer"),
    Hook("BeforeAgent", "prompt"),
    Hook("AfterTool", "edit", f"^(?:{_EDITS})$"),
    Hook("AfterTool", "tool", f"^(?!(?:{_EDITS})$).*"),
    Hook("AfterAgent", "stop"),
    Hook("PreCompress", "defer", "manual"),  # with "auto" it fires before every request, compressing or not
    Hook("Notification", "permission"),  # it has no other kind
    Hook("SessionEnd", "end"),
)
_MILLISECONDS = 5000
_TRUST = "start gemini there and trust the folder when it asks, or later with /permissions"

# No flag turns its tools off, but a settings file in the command's own folder does.
ONE_SHOT = (
    """mkdir .gemini && echo '{"hooksConfig":{"enabled":false},"tools":{"core":[]},"skills":{"enabled":false},"""
    """"experimental":{"enableAgents":false}}' >.gemini/settings.json"""
    " && GEMINI_CLI_TRUST_WORKSPACE=true gemini -p Reply. -e none --allowed-mcp-server-names none"
)


def home() -> str:
    return paths.client_home("gemini")


def wiring(folders: list[str]) -> Wiring:
    hooks = {hook: {"name": f"threadline-{hook.name}"} | hook_entry(hook, _MILLISECONDS, "gemini") for hook in _HOOKS}
    settings = Part(
        "settings",
        f"{home()}/settings.json",
        "json with comments",
        hooks=hooks,
        server_at=("mcpServers", SERVER),
        server=server_command(),
    )
    files = skills_in(home()) | {f"{home()}/policies/threadline.toml": _policy()}
    to_do = f"Gemini CLI runs hooks only in a folder that you trust: {_TRUST}."
    return Wiring("gemini", home(), (settings,), files, to_do=to_do)


def _policy() -> bytes:
    """Our rules have the lowest priority, so that any rule of the person's wins."""
    commands = {"toolName": "run_shell_command", "commandPrefix": [f"threadline {verb}" for verb in VERBS]}
    allowed: list[Json] = [commands, *({"mcpName": SERVER, "toolName": tool} for tool in TOOLS)]
    rules = [rule | {"decision": "allow", "priority": 0} for rule in allowed]
    return own_file(tomlkit.dumps({"rule": rules}))


def checks(wiring: Wiring) -> list[Check]:
    (settings,) = wiring.parts
    return [
        check("settings", f"Gemini CLI will load {settings.path}", lambda: _load_problems(wiring)),
        common.hooks(wiring),
        check("trust", "hooks run in the folders that you trust", lambda: _trust_problems(settings)),
        common.own_files(wiring, "permissions", "recording and reading need no prompt", ".toml"),
        common.server(settings),
        common.skills(wiring),
    ]


def _load_problems(wiring: Wiring) -> Iterator[Problem]:
    (settings,) = wiring.parts
    yield from (*common.load_problems(wiring, settings), *common.off_switch_problems())
    for path in dict.fromkeys((settings.path, os.path.join(paths.working_folder(), ".gemini", "settings.json"))):
        data = settings_file.load(path, settings.syntax).data()
        if value_at(data, ("hooksConfig", "enabled")) is False:
            yield f"hooksConfig.enabled in {path} turns the hooks off", f"remove hooksConfig.enabled from {path}"
        if any(name.startswith("threadline-") for name in common.strings_at(data, ("hooksConfig", "disabled"))):
            yield f"hooksConfig.disabled in {path} turns our hooks off", "in gemini, run /hooks enable-all"
        if value_at(data, ("security", "toolSandboxing")) is True:
            yield (
                "with security.toolSandboxing, commands cannot write to the store",
                f"remove toolSandboxing from {path}",
            )


def _trust_problems(settings: Part) -> Iterator[Problem]:
    """Of the current folder; or, from the home folder, whether there is any."""
    if (
        value_at(settings.load().data(), ("security", "folderTrust", "enabled")) is False
        or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true"
    ):
        return
    listed = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or f"{home()}/trustedFolders.json"
    rules, here = settings_file.load(listed, settings.syntax).data(), paths.working_folder()
    levels = {
        os.path.realpath(os.path.dirname(path) if level == "TRUST_PARENT" else path): level
        for path, level in rules.items()
    }
    if here == os.path.realpath(paths.user_home()):
        if all(level == "DO_NOT_TRUST" for level in levels.values()):
            yield "no folder is trusted, so Gemini CLI runs no hook", _TRUST.replace("there", "in a project")
    elif (
        levels.get(max((top for top in levels if paths.contains(top, here)), key=len, default=""), "DO_NOT_TRUST")
        == "DO_NOT_TRUST"
    ):
        yield f"{here} is not trusted, so Gemini CLI runs no hook in it", _TRUST
