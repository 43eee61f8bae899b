"""What makes Claude Code skip a settings file, run no hooks, or hold back our commands."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from glob import glob

from threadline.clients.allowed import VERBS
from threadline.clients.setup import settings_file
from threadline.clients.setup.checks import strings_at
from threadline.clients.setup.merging import value_at
from threadline.clients.setup.report import Problem
from threadline.clients.setup.settings_file import Json, SettingsFile
from threadline.clients.setup.wiring import Part
from threadline.system import paths
from threadline.text.errors import ThreadlineError

_MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")

# One of these with another type makes the client skip the whole file. `claude doctor` knows the rarer keys.
_TYPES: dict[str, tuple[tuple[type, ...], tuple[str, ...]]] = {
    "a string": ((str,), ("model", "outputStyle", "apiKeyHelper", "permissions.defaultMode")),
    "a number": ((int, float), ("cleanupPeriodDays",)),
    "true or false": ((bool,), ("disableAllHooks", "includeCoAuthoredBy", "alwaysThinkingEnabled", "sandbox.enabled")),
    "an object": ((dict,), ("env", "permissions", "sandbox", "statusLine", "enabledPlugins", "attribution")),
    "a list": (
        (list,),
        (
            *("permissions.allow", "permissions.ask", "permissions.deny", "permissions.additionalDirectories"),
            "sandbox.filesystem.allowWrite",
        ),
    ),
}


def skipped_or_silenced(settings: Part) -> Iterator[Problem]:
    file = settings.load()
    yield from _why_skipped(file)
    yield from _why_silenced(file, paths.working_folder())


def _why_skipped(file: SettingsFile) -> Iterator[Problem]:
    """Each cause, with its mend, for which the client skips this file."""
    data = file.data()
    for wanted, (types, names) in _TYPES.items():
        for name in names:
            *outer, key = name.split(".")
            parent = value_at(data, outer)
            if isinstance(parent, dict) and key in parent and type(parent[key]) not in types:
                cause = f"{name} is not {wanted}, so Claude Code skips all of {file.path}"
                yield cause, f"make {name} {wanted} in {file.path}"


def _why_silenced(user: SettingsFile, folder: str) -> Iterator[Problem]:
    """Each switch, with its mend, that turns our hooks off for a session started in `folder`."""
    decided: dict[str, tuple[object, str]] = {"THREADLINE_OFF": (os.environ.get("THREADLINE_OFF"), "")}
    for path, data in _in_force(user.path, folder).items():
        switches = [["disableAllHooks"], ["env", "THREADLINE_OFF"]]
        if path in _managed_files():
            switches.append(["allowManagedHooksOnly"])
        for keys in switches:
            if (value := value_at(data, keys)) is not None:
                decided[keys[-1]] = (value, path)
    for name, (value, path) in decided.items():
        if value is True or (name == "THREADLINE_OFF" and value not in (None, "", "0", 0)):
            mend = f"remove {name} from {path}" if path else f"unset {name}"
            yield f"{name} in {path or 'the environment'} turns the hooks off", mend


def held_back(settings: Part) -> list[str]:
    """The verbs that a `deny` or `ask` rule covers in this folder. Either beats an `allow`."""
    patterns = []
    for data in _in_force(settings.path, paths.working_folder()).values():
        if data.get("allowManagedPermissionRulesOnly") is True:
            return list(VERBS)
        for rule in (*strings_at(data, ("permissions", "deny")), *strings_at(data, ("permissions", "ask"))):
            if for_bash := re.fullmatch(r"Bash(?:\((.*)\))?", rule):
                patterns.append((for_bash[1] or "*").replace(":*", " *"))
    return [verb for verb in VERBS if any(fnmatchcase(f"threadline {verb} words", pattern) for pattern in patterns)]


def _in_force(user_path: str, folder: str) -> dict[str, Json]:
    """The settings files that apply in `folder` and parse, by path. A later one overrides an earlier one."""
    project = [os.path.join(folder, ".claude", name) for name in ("settings.json", "settings.local.json")]
    in_force = {}
    for path in (user_path, *project, *_managed_files()):
        with suppress(ThreadlineError):
            in_force[path] = settings_file.load(path).data()
    return in_force


def _managed_files() -> list[str]:
    names = ("managed-settings.json", "managed-settings.d/*.json")
    return [path for top in _MANAGED_FOLDERS for name in names for path in sorted(glob(f"{top}/{name}"))]
