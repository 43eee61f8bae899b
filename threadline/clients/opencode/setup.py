"""What threadline puts in OpenCode's configuration: a `protocol.Setup`."""

import json
import os

from threadline.clients.allowed import ONLY_OURS, TOOLS, VERBS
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

ONE_SHOT = """OPENCODE_DB=:memory: OPENCODE_PERMISSION='{"*":"deny"}' opencode run --pure --title note"""


def home() -> str:
    return paths.client_home("opencode")


def wiring(folders: list[str]) -> Wiring:
    plain, commented = f"{home()}/opencode.json", f"{home()}/opencode.jsonc"
    path = commented if os.path.exists(commented) and not os.path.exists(plain) else plain  # the client merges them
    server = {"type": "local", "command": [*own_command(), "mcp"]}
    config = Part("config", path, "jsonc", ("utf-8", "utf-8-sig"), server_at=("mcp", SERVER), server=server)
    template = files.read(os.path.join(os.path.dirname(__file__), "plugin.js"))
    allowed = {"verbs": VERBS, "tools": [f"{SERVER}_{tool}" for tool in TOOLS], "onlyOurs": ONLY_OURS}
    template = template.replace(b"__ALLOWED__", json.dumps(allowed).encode())
    plugin = {f"{home()}/plugins/threadline.js": template.replace(b"__COMMAND__", json.dumps(hook_program()).encode())}
    to_do = "With any plugin, OpenCode's next start waits for npm. With no network, set npm_config_offline=true."
    return Wiring("opencode", home(), (config,), skills_in(home()) | plugin, _HOOKS, to_do)


def checks(wiring: Wiring) -> list[Check]:
    (config,) = wiring.parts
    return [
        check(
            "settings",
            f"OpenCode will load {config.path}",
            lambda: [*common.load_problems(wiring, config), *common.off_switch_problems()],
        ),
        common.own_files(wiring, "plugin", [*wiring.files][-1], ".js"),
        common.hooks(wiring),
        common.server(config),
        common.skills(wiring),
    ]
