"""What threadline puts in Codex's configuration: a `protocol.Setup`. Approving the hooks is the person's to do."""

import hashlib
import json
import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from glob import escape, glob

from threadline.clients.allowed import TOOLS, VERBS
from threadline.clients.codex import misplaced, profiles
from threadline.clients.setup import checks as common
from threadline.clients.setup.merging import our_hooks, value_at
from threadline.clients.setup.report import INSTALL, Check, Problem, check
from threadline.clients.setup.settings_file import Json, load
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
from threadline.system import paths, process
from threadline.text.errors import ThreadlineError

# Each with its timeout in seconds. A matcher cannot look ahead.
_HOOKS = {
    Hook("SessionStart", "start"): 5,
    Hook("UserPromptSubmit", "prompt"): 5,
    Hook("PostToolUse", "edit", "^apply_patch$"): 5,
    Hook("PostToolUse", "tool", "^(Bash|update_plan|mcp__.*)$"): 5,
    Hook("Stop", "stop"): 5,
    Hook("Interrupt", "stop"): 3,
    Hook("SubagentStart", "subagent"): 5,
    Hook("PermissionRequest", "permission"): 5,
    Hook("SessionEnd", "end"): 3,
}
_WRITABLE = ("sandbox_workspace_write", "writable_roots")
_APPROVE = 'start codex and approve them at "Hooks need review", or later with /hooks'

# Its tool for patches cannot be turned off, so the sandbox is read-only.
ONE_SHOT = (
    "codex exec --ephemeral --ignore-user-config --skip-git-repo-check -s read-only -c web_search=disabled"
    " -c agents.enabled=false --disable hooks --disable shell_tool --disable view_image --disable multi_agent"
    " --disable apps --disable plugins --disable goals --disable sleep_tool"
)


def home() -> str:
    return paths.client_home("codex")


def wiring(folders: list[str]) -> Wiring:
    # Left to itself, Codex asks before no tool that says it destroys nothing.
    tools = {tool: {"approval_mode": "approve"} for tool in TOOLS} | {"share_thread": {"approval_mode": "prompt"}}
    server = server_command() | {"env_vars": ["THREADLINE_HOME"], "tools": tools}
    config = Part(
        "config",
        f"{home()}/config.toml",
        "toml",
        lists={_WRITABLE: folders},
        values=profiles.grants(_settings(), folders),
        server_at=("mcp_servers", SERVER),
        server=server,
        put_back=misplaced.put_back,
    )
    entries = {hook: hook_entry(hook, timeout, "codex") for hook, timeout in _HOOKS.items()}
    hooks = Part("hooks", f"{home()}/hooks.json", hooks=entries, keeps_positions=True)
    # An allowed command runs outside the sandbox, which by default is read-only.
    rules = own_file(f'prefix_rule(pattern={json.dumps(["threadline", VERBS])}, decision="allow")\n')
    files = skills_in(home()) | {f"{home()}/rules/threadline.rules": rules}
    to_do = f"Codex runs no new hook until you approve it: {_APPROVE}."
    return Wiring("codex", home(), (config, hooks), files, to_do=to_do)


def checks(wiring: Wiring) -> list[Check]:
    config, hooks = wiring.parts
    return [
        check("settings", f"Codex will load {hooks.path}", lambda: _load_problems(wiring)),
        common.hooks(wiring),
        check("trust", "you have approved the hooks", lambda: _trust_problems(config, hooks)),
        common.permissions(lambda: _rule_problems(wiring), _held_back),
        _sandbox_check(config),
        common.server(config),
        common.skills(wiring),
    ]


def _settings() -> Json:
    """Empty if they cannot be read, which `install` and `doctor` go on to report."""
    try:
        return load(f"{home()}/config.toml", "toml").data()
    except ThreadlineError:
        return {}


def _sandbox_check(config: Part) -> Check:
    settings = _settings()
    if profiles.chosen_in(settings):
        return profiles.sandbox_check(settings, config.path, config.lists[_WRITABLE])
    return common.sandbox(config, _WRITABLE)


def _load_problems(wiring: Wiring) -> Iterator[Problem]:
    config, hooks = wiring.parts
    yield from (
        *common.load_problems(wiring, hooks),
        *common.load_problems(wiring, config),
        *common.misplaced_problems(wiring),
        *common.off_switch_problems(),
    )
    for key in sorted(hooks.load().data().keys() - {"hooks", "description"}):
        yield (
            f"Codex drops every hook in {hooks.path}, as it does not know the key {key}",
            f"remove {key} from {hooks.path}",
        )
    for name in ("hooks", "codex_hooks"):
        if value_at(config.load().data(), ("features", name)) is False:
            yield f"features.{name} turns the hooks off", f"remove {name} under [features] in {config.path}"


def _rule_problems(wiring: Wiring) -> Iterator[Problem]:
    yield from common.own_file_problems(wiring, ".rules")
    config, _ = wiring.parts
    tools = value_at(config.load().data(), (*config.server_at, "tools"))
    if isinstance(tools, dict) and "share_thread" not in tools:
        yield "Codex runs share_thread without asking you", f"{INSTALL}   # or set its approval_mode in {config.path}"
    if _rule_files() and (answer := _ask_codex("next")) and b"failed to parse" in answer.stderr:
        yield f"Codex cannot parse the rules in {home()}/rules, so ours do not apply", shlex.join(answer.args)


def _held_back() -> list[str]:
    """Codex itself is asked, about the commands that a brief teaches."""
    answers = {verb: _ask_codex(verb) for verb in ("next", "decide", "wait")}
    return [verb for verb, answer in answers.items() if answer and re.search(rb'"(prompt|forbidden)"', answer.stdout)]


def _rule_files() -> list[str]:
    return sorted(glob(f"{escape(home())}/rules/*.rules"))


def _ask_codex(verb: str) -> subprocess.CompletedProcess[bytes] | None:
    """What its rules say of this command, which is not run. None where Codex is not on the PATH."""
    rules = [f"--rules={path}" for path in _rule_files()]
    try:
        return process.run(["codex", "execpolicy", "check", *rules, "threadline", verb], timeout=10)
    except OSError:
        return None


def _trust_problems(config: Part, hooks: Part) -> Iterator[Problem]:
    data, states = hooks.load().data(), value_at(config.load().data(), ("hooks", "state"))
    waiting = []
    for hook, group, entry in our_hooks(data):
        event = re.sub(r"(?<=.)([A-Z])", r"_\1", hook.event).lower()
        place = f"{event}:{data['hooks'][hook.event].index(group)}:{group['hooks'].index(entry)}"
        names = (hooks.path, os.path.join(os.path.realpath(home()), "hooks.json"))
        state = next(filter(None, (value_at(states, [f"{name}:{place}"]) for name in names)), None)
        if value_at(state, ["trusted_hash"]) != _hash_of(event, hook, entry) or value_at(state, ["enabled"]) is False:
            waiting.append(hook.event)
    if waiting:
        yield f"Codex skips the hooks that you have not approved: {', '.join(dict.fromkeys(waiting))}", _APPROVE


def _hash_of(event: str, hook: Hook, entry: Json) -> str:
    """What an approval records. The client cannot change it without losing everyone's approvals."""
    identity = {"event_name": event, "hooks": [{"async": False} | entry]} | (
        {"matcher": hook.matcher} if hook.matcher else {}
    )
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"
