"""`doctor`'s checks of Claude Code's configuration."""

import os
import shutil
from collections.abc import Iterator

from threadline.clients.claude.setup import entries, faults, settings_file, skills
from threadline.clients.claude.setup.merging import ALLOW, OUR_SERVER, WRITABLE, value_at
from threadline.clients.claude.setup.settings_file import Json
from threadline.clients.setup import Problem
from threadline.system import paths

INSTALL = "threadline install"


def read_settings() -> Json:
    return settings_file.load(entries.settings_path()).data()


def load_problems() -> Iterator[Problem]:
    file = settings_file.load(entries.settings_path())
    if file.content is None:
        yield f"there is no {file.path}", INSTALL
    yield from faults.why_skipped(file)
    yield from faults.why_silenced(file, paths.working_folder())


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
    for skill in map(skills.to_install, skills.NAMES):
        if skill.before != skill.after and not skills.is_foreign(skill):
            yield f"{skill.path} is {'missing' if skill.before is None else 'out of date'}", INSTALL


def _strings(settings: Json, keys: tuple[str, ...]) -> list[str]:
    items = value_at(settings, keys)
    return [item for item in items if isinstance(item, str)] if isinstance(items, list) else []
