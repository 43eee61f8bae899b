"""`doctor`'s checks that a client's wiring is in place."""

import os
import shutil
from collections.abc import Iterator, Sequence

from threadline.clients.setup import backups
from threadline.clients.setup.hook_checks import hook_problems
from threadline.clients.setup.merging import value_at
from threadline.clients.setup.report import INSTALL, Check, Problem, check
from threadline.clients.setup.settings_file import Json, content_of
from threadline.clients.setup.wiring import SERVER, Keys, Part, Wiring, is_foreign
from threadline.system import paths
from threadline.text.known_clients import client_label


def load_problems(wiring: Wiring, part: Part) -> Iterator[Problem]:
    file = part.load()
    if file.content is None:
        yield f"there is no {file.path}", INSTALL
    elif file.encoding is None:
        yield f"{client_label(wiring.client)} cannot read the encoding of {file.path}", INSTALL
    file.data()


def misplaced_problems(wiring: Wiring) -> Iterator[Problem]:
    for part in wiring.parts:
        if part.put_back and (names := backups.mended(wiring.home, part).put_back):
            cause = f"an earlier threadline misplaced your {', '.join(names)} in {part.path}, so they do not apply"
            yield cause, "threadline doctor --repair"


def off_switch_problems() -> Iterator[Problem]:
    if os.environ.get("THREADLINE_OFF", "") not in ("", "0"):
        yield "THREADLINE_OFF in the environment turns the hooks off", "unset THREADLINE_OFF"


def hooks(wiring: Wiring) -> Check:
    number = len(wiring.plugin_hooks or wiring.parts[-1].hooks)
    return check("hooks", f"all {number} ran against a scratch store", lambda: hook_problems(wiring))


def sandbox(part: Part, keys: Keys) -> Check:
    def problems() -> Iterator[Problem]:
        opened = [os.path.realpath(os.path.expanduser(folder)) for folder in strings_at(part.load().data(), keys)]
        for folder in part.lists[keys]:
            if not any(paths.contains(outer, folder) and os.path.isdir(outer) for outer in opened):
                why = "it does not exist" if folder in opened else f"{'.'.join(keys)} does not name it"
                yield f"a sandboxed command cannot write to {folder}: {why}", INSTALL

    return check("sandbox", "it may write to the store", problems)


def server(part: Part) -> Check:
    def problems() -> Iterator[Problem]:
        command = value_at(part.load().data(), (*part.server_at, "command"))
        program = command[0] if command and isinstance(command, list) else command
        if program is None:
            yield f"the MCP server is not registered in {part.path}", INSTALL
        elif shutil.which(str(program)) is None:
            yield (
                f"the MCP server's program is missing: {program}",
                f"{INSTALL}   # if it stays, remove {SERVER} from {part.path}",
            )

    return check("mcp", f"registered in {part.path}", problems)


def own_files(wiring: Wiring, name: str, found: str, ending: str) -> Check:
    def problems() -> Iterator[Problem]:
        for path, wanted in wiring.files.items():
            if path.endswith(ending) and (there := content_of(path)) != wanted and not is_foreign(there):
                yield f"{path} is {'missing' if there is None else 'out of date'}", INSTALL

    return check(name, found, problems)


def skills(wiring: Wiring) -> Check:
    return own_files(wiring, "skills", "open-threads and wrap-up are there", "SKILL.md")


def strings_at(settings: Json, keys: Sequence[str]) -> list[str]:
    items = value_at(settings, keys)
    return [item for item in items if isinstance(item, str)] if isinstance(items, list) else []
