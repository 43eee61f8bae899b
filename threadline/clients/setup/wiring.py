"""What threadline puts in a client's configuration, as data. The rest of this package puts it there."""

import os
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from threadline.clients.setup import settings_file
from threadline.clients.setup.report import own_command
from threadline.clients.setup.settings_file import Json, SettingsFile, Syntax
from threadline.system import files

PACKAGE = os.path.abspath(os.path.join(__file__, "..", "..", ".."))
SERVER = "threadline"
MARK = "Installed by threadline."  # in each file that is wholly ours
_SHIPPED_SKILLS = os.path.join(PACKAGE, "skills")
_SKILLS = ("open-threads", "wrap-up")

Keys = tuple[str, ...]


class Hook(NamedTuple):
    event: str
    name: str
    matcher: str | None = None


@dataclass(frozen=True)
class Part:
    """A file of the person's, and what is added to it."""

    key: str  # in the receipt
    path: str
    syntax: Syntax = "json"
    encodings: Sequence[str] = ("utf-8",)  # that the client reads
    hooks: Mapping[Hook, Json] = field(default_factory=dict)  # each with its entry
    lists: Mapping[Keys, Sequence[str]] = field(default_factory=dict)
    values: Mapping[Keys, str] = field(default_factory=dict)  # each set only where there is none
    server_at: Keys = ()
    server: Json = field(default_factory=dict)
    keeps_positions: bool = False  # the client approves each hook by its place in the file
    is_shared: bool = False  # running sessions rewrite it, under a lock
    # Given the file and its backups, mends what the first release did to it.
    put_back: Callable[[SettingsFile, list[SettingsFile]], SettingsFile] | None = None

    def load(self) -> SettingsFile:
        return settings_file.load(self.path, self.syntax, self.encodings)


@dataclass(frozen=True)
class Wiring:
    client: str
    home: str
    parts: Sequence[Part]  # the one with the hooks comes last
    files: Mapping[str, bytes]  # by path. A plugin comes last
    plugin_hooks: Sequence[Hook] = ()  # that a plugin runs, where no part has any
    to_do: str = ""  # what only the person can do, after an install


def hook_program() -> list[str]:
    return [os.path.join(PACKAGE, "hooks", "threadline-hook"), sys.executable]


def hook_command(hook: Hook, *client: str) -> str:
    script, python = hook_program()
    # `|| true`: once the package is removed, the shell's exit code would block every prompt.
    return f"{shlex.join(['/bin/sh', script, hook.name, python, *client])} 2>/dev/null || true"


def hook_entry(hook: Hook, timeout: int, *client: str) -> Json:
    return {"type": "command", "command": hook_command(hook, *client), "timeout": timeout}


def server_command() -> Json:
    program, *arguments = own_command()
    return {"command": program, "args": [*arguments, "mcp"]}


def skills_in(home: str) -> dict[str, bytes]:
    return {f"{home}/skills/{name}/SKILL.md": files.read(f"{_SHIPPED_SKILLS}/{name}/SKILL.md") for name in _SKILLS}


def own_file(body: str) -> bytes:
    return f"# {MARK} Delete this line to keep your own changes through install and uninstall.\n{body}".encode()


def is_foreign(content: bytes | None) -> bool:
    """Whether the person has a file of their own in the place of ours."""
    return content is not None and MARK.encode() not in content
