"""`doctor`'s checks of Claude Code's configuration."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from glob import glob

from threadline.clients.claude.setup import entries, settings_file
from threadline.clients.claude.setup.merging import ALLOW, OUR_SERVER, WRITABLE, value_at
from threadline.clients.claude.setup.settings_file import Json, SettingsFile
from threadline.clients.setup import Problem
from threadline.system import paths
from threadline.text.errors import ThreadlineError

INSTALL = "threadline install"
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


def read_settings() -> Json:
    return settings_file.load(entries.settings_path()).data()


def load_problems() -> Iterator[Problem]:
    file = settings_file.load(entries.settings_path())
    if file.content is None:
        yield f"there is no {file.path}", INSTALL
    yield from _why_skipped(file)
    yield from _why_silenced(file, paths.working_folder())


def rule_problems(settings: Json) -> Iterator[Problem]:
    allowed = _strings(settings, ALLOW)
    if missing := [rule for rule in entries.RULES if rule not in allowed]:
        more = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
        yield f"agents will be asked for permission: no allow rule {missing[0]}{more}", INSTALL


def sandbox_problems(settings: Json, folders: list[str]) -> Iterator[Problem]:
    opened = [os.path.realpath(os.path.expanduser(folder)) for folder in _strings(settings, WRITABLE)]
    for folder in folders:
        if not any(paths.contains(outer, folder) and os.path.isdir(outer) for outer in opened):
            why = "it does not exist" if folder in opened else "sandbox.filesystem.allowWrite does not name it"
            yield f"a sandboxed command cannot write to {folder}: {why}", INSTALL


def server_problems() -> Iterator[Problem]:
    program = value_at(settings_file.load(entries.servers_path()).data(), (*OUR_SERVER, "command"))
    if program is None:
        yield f"the MCP server is not registered in {entries.servers_path()}", INSTALL
    elif shutil.which(str(program)) is None:
        yield f"the MCP server's program is missing: {program}", f"claude mcp remove -s user threadline; {INSTALL}"


def skill_problems() -> Iterator[Problem]:
    for skill in entries.skills():
        if skill.before != skill.after and not entries.is_foreign_skill(skill):
            yield f"{skill.path} is {'missing' if skill.before is None else 'out of date'}", INSTALL


def _strings(settings: Json, keys: tuple[str, ...]) -> list[str]:
    items = value_at(settings, keys)
    return [item for item in items if isinstance(item, str)] if isinstance(items, list) else []


def _why_skipped(file: SettingsFile) -> Iterator[Problem]:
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


def _why_silenced(user: SettingsFile, folder: str) -> Iterator[Problem]:
    """Each switch, with its mend, that turns our hooks off for a session started in `folder`."""
    project = [os.path.join(folder, ".claude", name) for name in ("settings.json", "settings.local.json")]
    decided: dict[str, tuple[object, str]] = {"THREADLINE_OFF": (os.environ.get("THREADLINE_OFF"), "")}
    names = ("managed-settings.json", "managed-settings.d/*.json")
    managed = [path for top in _MANAGED_FOLDERS for name in names for path in sorted(glob(f"{top}/{name}"))]
    for path in (user.path, *project, *managed):  # a later file overrides an earlier one
        with suppress(ThreadlineError):
            data = settings_file.load(path).data()
            for keys in (["disableAllHooks"], ["env", "THREADLINE_OFF"], ["allowManagedHooksOnly"]):
                value = value_at(data, keys)
                if value is not None and (keys != ["allowManagedHooksOnly"] or path in managed):
                    decided[keys[-1]] = (value, path)
    for name, (value, path) in decided.items():
        if value is True or (name == "THREADLINE_OFF" and value not in (None, "", "0", 0)):
            mend = f"remove {name} from {path}" if path else f"unset {name}"
            yield f"{name} in {path or 'the environment'} turns the hooks off", mend
