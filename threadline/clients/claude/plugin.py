"""What `doctor` asks of threadline as a Claude Code plugin, for someone who has not run `install`."""

import shlex
from collections.abc import Iterator

from threadline.clients.claude.settings import skipped_or_silenced
from threadline.clients.setup import settings_file
from threadline.clients.setup.hook_checks import faults_of
from threadline.clients.setup.merging import our_hooks, value_at
from threadline.clients.setup.report import Check, Problem, check
from threadline.clients.setup.trial import scratch_trial
from threadline.clients.setup.wiring import Hook, Wiring
from threadline.text.errors import ThreadlineError


def plugin_check(wiring: Wiring) -> Check | None:
    """None where the plugin is not enabled."""
    try:
        plugins = wiring.parts[-1].load().data().get("enabledPlugins")
    except ThreadlineError:
        return None
    if not isinstance(plugins, dict):
        return None
    ours = [name for name, is_on in plugins.items() if is_on and name.startswith("threadline@")]
    if not ours:
        return None
    return check("plugin", "its hooks and its command ran against a scratch store", lambda: _problems(wiring, ours[0]))


def _problems(wiring: Wiring, name: str) -> Iterator[Problem]:
    yield from skipped_or_silenced(wiring.parts[-1])
    reinstall = f"claude plugin uninstall {shlex.quote(name)}; claude plugin install {shlex.quote(name)}"
    folder = _folder_of(wiring.home, name)
    if folder is None:
        yield f"{name} is enabled, but not installed", reinstall
        return
    with scratch_trial() as trial:
        fault = trial.fault_of_command(f"{folder}/bin/threadline")
    if fault:
        yield f"its command cannot record: {fault}", f"{reinstall}   # unless it only needs Python"
        return
    for fault in faults_of(wiring.parts[-1].hooks, _hook_commands(folder)):
        yield fault, reinstall


def _folder_of(home: str, name: str) -> str | None:
    installed = settings_file.load(f"{home}/plugins/installed_plugins.json").data()
    match value_at(installed, ("plugins", name)):
        case [{"installPath": str(folder)}, *_]:
            return folder
    return None


def _hook_commands(folder: str) -> dict[Hook, list[str]]:
    commands = {}
    for hook, _, entry in our_hooks(settings_file.load(f"{folder}/hooks/hooks.json").data(), "plugin-hook"):
        commands[hook] = [f"export CLAUDE_PLUGIN_ROOT={shlex.quote(folder)} && {entry['command']}"]
    return commands
