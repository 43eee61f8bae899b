"""Codex's permission profiles. Under one, `writable_roots` counts for nothing.

And once a profile denies a path, a command that a rule allows no longer leaves the sandbox.
"""

import os
from collections.abc import Iterator, Sequence

from threadline.clients.setup.merging import value_at
from threadline.clients.setup.report import INSTALL, Check, Problem, check
from threadline.clients.setup.settings_file import Json
from threadline.clients.setup.wiring import Keys
from threadline.system import paths

_FULL_ACCESS = ":danger-full-access"


def chosen_in(config: Json) -> str:
    name = config.get("default_permissions")
    return name if isinstance(name, str) else ""


def grants(config: Json, folders: Sequence[str]) -> dict[Keys, str]:
    """The entries that open these folders in the person's profile. One that the profile names stays as they chose."""
    name = chosen_in(config)
    if not isinstance(value_at(config, ("permissions", name)), dict):
        return {}
    named = _access_by_path(config, name)
    unnamed = [folder for folder in folders if os.path.realpath(folder) not in named]
    return {("permissions", name, "filesystem", folder): "write" for folder in unnamed}


def sandbox_check(config: Json, path: str, folders: Sequence[str]) -> Check:
    name = chosen_in(config)
    if name == _FULL_ACCESS:
        return Check("sandbox", f"the profile {name} has none", [])
    if name.startswith(":"):
        return Check("sandbox", f"under the built-in profile {name}, only a plain `threadline …` may write", [])
    return check("sandbox", f"the profile {name} may write to the store", lambda: _problems(config, path, folders))


def _problems(config: Json, path: str, folders: Sequence[str]) -> Iterator[Problem]:
    name = chosen_in(config)
    access = _access_by_path(config, name)
    for folder in folders:
        real = os.path.realpath(folder)
        nearest = max((outer for outer in access if paths.contains(outer, real)), key=len, default="")
        if access.get(nearest) != "write":
            mend = f'set "{folder}" = "write" under [permissions.{name}.filesystem] in {path}'
            if grants(config, [folder]):
                mend = INSTALL
            yield f"a sandboxed command cannot write to {folder}: the profile {name} does not allow it", mend
        elif not os.path.isdir(nearest):
            yield f"a sandboxed command cannot write to {folder}: it does not exist", INSTALL


def _access_by_path(config: Json, name: str) -> dict[str, object]:
    """What the profile, and those that it extends, say of each absolute path."""
    access: dict[str, object] = {}
    visited = set()
    while name not in visited and isinstance(profile := value_at(config, ("permissions", name)), dict):
        visited.add(name)
        entries = profile.get("filesystem")
        for path, mode in entries.items() if isinstance(entries, dict) else ():
            if path.startswith(("/", "~")):
                access.setdefault(os.path.realpath(os.path.expanduser(path)), mode)
        name = str(profile.get("extends"))
    return access
