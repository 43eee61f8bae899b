"""`doctor`'s checks that a client's wiring is in place."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from threadline.clients.allowed import VERBS
from threadline.clients.setup import backups
from threadline.clients.setup.hook_checks import hook_problems
from threadline.clients.setup.merging import value_at
from threadline.clients.setup.report import INSTALL, Check, Problem, check
from threadline.clients.setup.server_check import server_problems
from threadline.clients.setup.settings_file import Json, content_of
from threadline.clients.setup.wiring import Keys, Part, Wiring, is_foreign
from threadline.system import paths, switches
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
    if switches.is_set("THREADLINE_OFF"):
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
    return check("mcp", f"it starts, as registered in {part.path}", lambda: server_problems(part))


def permissions(problems: Callable[[], Iterable[Problem]], held_back: Callable[[], list[str]]) -> Check:
    """`held_back` gives the verbs that the person's own rules ask about or forbid. That is no fault."""
    result = check("permissions", "recording and reading need no prompt", problems)
    if not result.problems and (verbs := held_back()):
        which = "every command" if len(verbs) == len(VERBS) else ", ".join(verbs)
        return result._replace(found=f"your own rules hold back {which}")
    return result


def own_file_problems(wiring: Wiring, ending: str) -> Iterator[Problem]:
    for path, wanted in wiring.files.items():
        if not path.endswith(ending):
            continue
        content = content_of(path)
        if content is None:
            yield f"{path} is missing", INSTALL
        elif content != wanted and not is_foreign(content):
            yield f"{path} is out of date", INSTALL


def own_files(wiring: Wiring, name: str, found: str, ending: str) -> Check:
    return check(name, found, lambda: own_file_problems(wiring, ending))


def skills(wiring: Wiring) -> Check:
    return own_files(wiring, "skills", "open-threads and wrap-up are there", "SKILL.md")


def strings_at(settings: Json, keys: Sequence[str]) -> list[str]:
    items = value_at(settings, keys)
    return [item for item in items if isinstance(item, str)] if isinstance(items, list) else []
