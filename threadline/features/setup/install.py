"""Sets threadline up in the clients, and takes it out again. The threads stay."""

import os
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from threadline.clients import registry
from threadline.clients.setup import install as changes
from threadline.clients.setup.checks import misplaced_problems
from threadline.clients.setup.plan import has_hooks, receipt_path
from threadline.clients.setup.report import Outcome, own_command
from threadline.clients.setup.wiring import Wiring
from threadline.store.roots import Root, Roots
from threadline.system import paths, process
from threadline.system.config import Config
from threadline.text.errors import ThreadlineError
from threadline.text.known_clients import ALL_CLIENTS, DEFAULT_CLIENT


@dataclass
class Outcomes:
    """One client's broken settings do not hold up the others."""

    each: list[Outcome] = field(default_factory=list)
    failures: list[ThreadlineError] = field(default_factory=list)
    to_do: list[str] = field(default_factory=list)
    undo: str = ""

    @property
    def changed(self) -> list[str]:
        return [path for outcome in self.each for path in outcome.changed]

    @property
    def backups(self) -> list[str]:
        return [path for outcome in self.each for path in outcome.backups]

    @property
    def left_alone(self) -> list[str]:
        return [path for outcome in self.each for path in outcome.left_alone]

    @property
    def put_back(self) -> list[str]:
        return [settings for outcome in self.each for settings in outcome.put_back]

    def as_json(self) -> dict[str, object]:
        files = {"changed": self.changed, "backups": self.backups, "left_alone": self.left_alone}
        files["put_back"] = self.put_back
        return files | {"undo": self.undo, "clients": [outcome.client for outcome in self.each], "to_do": self.to_do}


def found_clients() -> list[str]:
    """Those whose program or folder is there; with none, the first, which may be installed later."""
    found = [name for name in registry.INSTALLABLE if process.find(name) or os.path.isdir(paths.client_home(name))]
    return found or [DEFAULT_CLIENT]


def is_set_up(wiring: Wiring) -> bool:
    with suppress(ThreadlineError):
        return os.path.exists(receipt_path(wiring.home)) or has_hooks(wiring)
    return False


def is_damaged(wiring: Wiring) -> bool:
    with suppress(ThreadlineError):
        return any(misplaced_problems(wiring))
    return False


def wirings(clients: Sequence[str], roots: Roots | None = None) -> list[Wiring]:
    if roots is None:
        try:
            roots = Roots()
        except ThreadlineError:  # a broken config must not keep anyone from leaving, or from the other checks
            roots = Roots(Config({}))
    folders = [os.path.realpath(folder) for folder in (paths.store_home(), *(root.path for root in roots.all()))]
    return [registry.setup(name).wiring(folders) for name in dict.fromkeys(clients)]


def install(clients: Sequence[str] = ()) -> Outcomes:
    roots = Roots()
    wanted = wirings(clients or found_clients(), roots)
    outcomes = _for_each(wanted, changes.install)
    changed = {outcome.client for outcome in outcomes.each if outcome.changed}
    outcomes.to_do = [each.to_do for each in wanted if each.to_do and each.client in changed]
    outcomes.undo = _undo_command(wanted, clients)
    with suppress(ThreadlineError):  # a disk that is not mounted is for `doctor` to report
        roots.default.require()
        roots.default.create()  # a sandbox opens only folders that exist
    return outcomes


def uninstall(clients: Sequence[str] = ()) -> Outcomes:
    known = wirings(clients or registry.INSTALLABLE)
    if not clients:
        known = [
            wiring for wiring in known if wiring.client == DEFAULT_CLIENT or is_set_up(wiring) or is_damaged(wiring)
        ]
    return _for_each(known, changes.uninstall)


def put_settings_back() -> list[str]:
    """Mends what the first release did to a client's settings. What cannot be mended, `doctor` still reports."""
    put_back = []
    for wiring in filter(is_damaged, wirings(registry.INSTALLABLE)):
        with suppress(ThreadlineError):
            put_back += changes.repair(wiring).put_back
    return put_back


def allow_sandbox_writes(root: Root) -> None:
    folders = [os.path.realpath(root.path)]
    known = [registry.setup(name).wiring(folders) for name in registry.INSTALLABLE]
    for wiring in filter(is_set_up, known):
        changes.allow_sandbox_writes(wiring)


def _for_each(wanted: list[Wiring], change: Callable[[Wiring], Outcome]) -> Outcomes:
    outcomes = Outcomes()
    for wiring in wanted:
        try:
            outcomes.each.append(change(wiring))
        except ThreadlineError as failure:
            outcomes.failures.append(failure)
    if not outcomes.each:
        raise outcomes.failures[0]
    return outcomes


def _undo_command(wanted: list[Wiring], clients: Sequence[str]) -> str:
    variables = [*(ALL_CLIENTS[wiring.client].home.variable for wiring in wanted), "THREADLINE_HOME"]
    folders = {name: paths.absolute(os.environ[name]) for name in variables if os.environ.get(name)}
    prefix = "".join(f"{name}={shlex.quote(folder)} " for name, folder in folders.items())
    own, found = own_command(), process.find("threadline")
    on_path = found is not None and os.path.realpath(found) == os.path.realpath(own[0])
    options = [word for name in clients for word in ("--client", name)]
    return prefix + shlex.join([*(["threadline"] if on_path else own), "uninstall", *options])
