"""What the real clients other than Claude Code need to run against the stand-in, and what a person does once."""

import json
import os
import shutil
import subprocess

from tests.support.machine import PROJECT

CODEX_CONFIG = """# Mine.
model = "gpt-5.5"
model_provider = "stand-in"

[model_providers.stand-in]
name = "stand-in"
base_url = "http://127.0.0.1:8800/v1"
env_key = "STAND_IN_KEY"

[features]
plugins = false

[tools.update_plan]
enabled = true
"""
GEMINI_SETTINGS = """{
  // Mine.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "model": {"name": "gemini-2.5-pro"},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}
"""
QWEN_SETTINGS = """{
  // Mine.
  "$version": 4,
  "security": {"auth": {"selectedType": "openai", "apiKey": "stand-in", "baseUrl": "http://127.0.0.1:8800/v1"}},
  "model": {"name": "m"},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false},
  "ui": {"enableFollowupSuggestions": false},
  "memory": {"enableManagedAutoMemory": false}
}
"""
# With these, a client may edit files and run any command without asking.
FREE_HAND = {
    "claude": ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"],
    "codex": ["--sandbox", "danger-full-access"],
    "gemini": ["--yolo"],
    "opencode": [],
    "opencode2": [],
    "copilot": ["--allow-all"],
    "qwen": ["--yolo"],
}


def one_turn(agent, prompt, args):
    return {
        "codex": ["exec", "--json", *args, prompt],
        "gemini": ["-p", prompt, *args],
        "opencode": ["run", "--format", "json", *args, prompt],
        "opencode2": ["run", "--standalone", "--format", "json", *args, prompt],
        "copilot": ["-p", prompt, *args],
        "qwen": ["-p", prompt, *args],
    }[agent]


def environment(url):
    limits = {"context": 100_000, "output": 4_000}
    options = {"baseURL": f"{url}/v1", "apiKey": "stand-in"}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {"limit": limits}}}
    opencode = {"provider": {"p": provider}, "enabled_providers": ["p"], "model": "p/m", "autoupdate": False}
    return {
        "STAND_IN_KEY": "stand-in",
        "GEMINI_API_KEY": "stand-in",
        "GOOGLE_GEMINI_BASE_URL": url,
        "OPENCODE_CONFIG_CONTENT": json.dumps(opencode),
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "claude-sonnet-4",
        "npm_config_offline": "true",
    }


def have(machine, *agents):
    """The settings of someone who uses these clients."""
    machine.env["PATH"] += f":{os.path.dirname(shutil.which('node') or '/usr/bin/node')}"
    (machine.home / ".profile").write_text(f"PATH={machine.env['PATH']}\n")  # Codex's commands run in a login shell
    settings = {
        "claude": (".claude/settings.json", "{}\n"),
        "codex": (".codex/config.toml", CODEX_CONFIG),
        "gemini": (".gemini/settings.json", GEMINI_SETTINGS),
        "opencode": (".config/opencode/opencode.jsonc", '{\n  // Mine.\n  "share": "disabled",\n}\n'),
        "copilot": (".copilot/config.json", json.dumps({"trustedFolders": [str(machine.home)]})),
        "qwen": (".qwen/settings.json", QWEN_SETTINGS),
    }
    for name, text in map(settings.get, agents):
        (machine.home / name).parent.mkdir(parents=True, exist_ok=True)
        (machine.home / name).write_text(text)
    if "copilot" in agents:  # it unpacks itself once, and not in every home
        unpacked = PROJECT / ".cache/copilot/unpacked/copilot"
        unpacked.mkdir(parents=True, exist_ok=True)
        (machine.home / ".cache").mkdir(exist_ok=True)
        (machine.home / ".cache/copilot").symlink_to(unpacked)
    if "gemini" in agents:
        (machine.home / ".gemini/trustedFolders.json").write_text(json.dumps({str(machine.home): "TRUST_FOLDER"}))


def set_up(machine, *agents):
    """Install, and then do what is left for the person."""
    have(machine, *agents)
    machine.tl("install")
    if "codex" in agents:
        approve_codex_hooks(machine)


def codex_hooks(machine):
    """As the real client lists them, each with `key`, `command`, `currentHash` and `trustStatus`."""
    from tests.support.client import UNSHARE, program

    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "tests", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(machine.home)]}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(
        [*UNSHARE, program("codex"), "app-server"], env=machine.env, cwd=machine.home, **pipes
    ) as server:
        server.stdin.write("".join(f"{json.dumps(each)}\n" for each in requests))
        server.stdin.flush()
        return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)["result"]["data"][0][
            "hooks"
        ]


def approve_codex_hooks(machine):
    waiting = [hook for hook in codex_hooks(machine) if hook["trustStatus"] != "trusted"]
    with (machine.home / ".codex/config.toml").open("a") as config:
        for hook in waiting:
            config.write(
                f"\n[hooks.state.{json.dumps(hook['key'])}]\ntrusted_hash = {json.dumps(hook['currentHash'])}\n"
            )
