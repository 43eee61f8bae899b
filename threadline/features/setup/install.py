"""Sets threadline up in the clients, and takes it out again. The threads stay."""

import os
from contextlib import suppress

from threadline.clients import registry
from threadline.clients.setup import Outcome
from threadline.store.roots import Root, Roots
from threadline.system import paths
from threadline.system.config import Config
from threadline.text.errors import ThreadlineError


def install() -> Outcome:
    roots = Roots()
    outcome = registry.setup().install(store_folders(roots))
    with suppress(ThreadlineError):  # a disk that is not mounted is for `doctor` to report
        roots.default.require()
        roots.default.create()  # the sandbox opens only folders that exist
    return outcome


def uninstall() -> Outcome:
    try:
        roots = Roots()
    except ThreadlineError:  # a broken config must not keep anyone from leaving
        roots = Roots(Config({}))
    return registry.setup().uninstall(store_folders(roots))


def allow_sandbox_writes(root: Root) -> None:
    registry.setup().allow_sandbox_writes([root.path])


def store_folders(roots: Roots) -> list[str]:
    """The folders that commands write to."""
    return [os.path.realpath(folder) for folder in (paths.store_home(), *(root.path for root in roots.all()))]
