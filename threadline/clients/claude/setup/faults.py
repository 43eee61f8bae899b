"""Reasons why the client would not run hooks that are in its settings."""

import os
from collections.abc import Iterator
from contextlib import suppress

from threadline.clients.claude.setup import settings_file
from threadline.clients.claude.setup.merging import value_at
from threadline.clients.claude.setup.settings_file import SettingsFile
from threadline.text.errors import ThreadlineError

_MANAGED = ("/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json")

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


def why_skipped(file: SettingsFile) -> Iterator[tuple[str, str]]:
    """Each cause, with its mend, for which the client skips this file."""
    if file.encoding is None:
        yield f"Claude Code cannot read the encoding of {file.path}", "threadline install"
    data = file.data()
    for wanted, (types, names) in _TYPES.items():
        for name in names:
            *outer, key = name.split(".")
            parent = value_at(data, outer)
            if isinstance(parent, dict) and key in parent and type(parent[key]) not in types:
                cause = f"{name} is not {wanted}, so Claude Code skips all of {file.path}"
                yield cause, f"make {name} {wanted} in {file.path}"


def why_silenced(user: SettingsFile, folder: str) -> Iterator[tuple[str, str]]:
    """Each switch, with its mend, that turns our hooks off for a session started in `folder`."""
    project = [os.path.join(folder, ".claude", name) for name in ("settings.json", "settings.local.json")]
    decided: dict[str, tuple[object, str]] = {"THREADLINE_OFF": (os.environ.get("THREADLINE_OFF"), "")}
    for path in (user.path, *project, *_MANAGED):  # a later file overrides an earlier one
        with suppress(ThreadlineError):
            data = settings_file.load(path).data()
            for keys in (["disableAllHooks"], ["env", "THREADLINE_OFF"], ["allowManagedHooksOnly"]):
                value = value_at(data, keys)
                if value is not None and (keys != ["allowManagedHooksOnly"] or path in _MANAGED):
                    decided[keys[-1]] = (value, path)
    for name, (value, path) in decided.items():
        if value is True or (name == "THREADLINE_OFF" and value not in (None, "", "0", 0)):
            mend = f"remove {name} from {path}" if path else f"unset {name}"
            yield f"{name} in {path or 'the environment'} turns the hooks off", mend
