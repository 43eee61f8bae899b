"""What threadline puts in OpenCode's configuration: a `protocol.Setup`."""

import json
import os

from threadline.clients.allowed import ONLY_OURS, TOOLS, VERBS
from threadline.clients.opencode.plugin_check import version_2_problems
from threadline.clients.setup import checks as common
from threadline.clients.setup.report import Check, check, own_command
from threadline.clients.setup.wiring import SERVER, Hook, Part, Wiring, hook_program, skills_in
from threadline.system import files, paths

_HOOKS = (
    Hook("a session's first request", "start"),
    Hook("chat.message", "prompt"),
    Hook("tool.execute.after", "edit"),
    Hook("tool.execute.after", "tool"),
    Hook("session.idle", "stop"),
    Hook("a subagent's first request", "subagent"),
    Hook("dispose", "end"),
)

# Each version refuses the other's flag, and the command stays in the person's config through an upgrade.
ONE_SHOT = (
    """OPENCODE_DB=:memory: OPENCODE_CONFIG_CONTENT='{"agent":{"threadline-note":{"permission":{"*":"deny"}}}}'"""
    " opencode run --agent threadline-note --title note"
    " $(opencode --version | grep -q '^1[.]' && echo --pure || echo --standalone)"
)


def home() -> str:
    return paths.client_home("opencode")


def wiring(folders: list[str]) -> Wiring:
    plain, commented = f"{home()}/opencode.json", f"{home()}/opencode.jsonc"
    path = commented if os.path.exists(commented) and not os.path.exists(plain) else plain  # the client merges them
    server = {"type": "local", "command": [*own_command(), "mcp"]}
    config = Part("config", path, "jsonc", ("utf-8", "utf-8-sig"), server_at=("mcp", SERVER), server=server)
    plugin = {f"{home()}/plugins/threadline.js": _plugin()}
    to_do = "With any plugin, OpenCode 1's next start waits for npm. With no network, set npm_config_offline=true."
    return Wiring("opencode", home(), (config,), skills_in(home()) | plugin, _HOOKS, to_do)


def _plugin() -> bytes:
    """One file that either version loads, so that an upgrade of OpenCode needs no new `install`."""
    folder = os.path.join(os.path.dirname(__file__), "plugin")
    text = b"\n".join(files.read(f"{folder}/{name}.js") for name in ("shared", "version_1", "version_2"))
    allowed = {"verbs": VERBS, "tools": [f"{SERVER}_{tool}" for tool in TOOLS], "onlyOurs": ONLY_OURS}
    text = text.replace(b"__ALLOWED__", json.dumps(allowed).encode())
    return text.replace(b"__COMMAND__", json.dumps(hook_program()).encode())


def checks(wiring: Wiring) -> list[Check]:
    (config,) = wiring.parts
    plugin = [*wiring.files][-1]
    return [
        check(
            "settings",
            f"OpenCode will load {config.path}",
            lambda: [*common.load_problems(wiring, config), *common.off_switch_problems()],
        ),
        check(
            "plugin", plugin, lambda: [*common.own_file_problems(wiring, ".js"), *version_2_problems(plugin, config)]
        ),
        common.hooks(wiring),
        common.server(config),
        common.skills(wiring),
    ]
