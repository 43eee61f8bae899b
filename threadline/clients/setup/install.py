"""Carries out a client's install or uninstall: all of its changes, or none."""

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout

from threadline.clients.setup import merging, writes
from threadline.clients.setup.plan import SetupPlan
from threadline.clients.setup.report import Outcome
from threadline.clients.setup.settings_file import CannotChange, Json, SettingsFile
from threadline.clients.setup.wiring import Part, Wiring
from threadline.system import files, paths
from threadline.text.errors import ThreadlineError


def install(wiring: Wiring) -> Outcome:
    by_hand = "\n".join([*map(_by_hand, reversed(wiring.parts)), "then run: threadline install"])
    return _carry_out(lambda: SetupPlan(wiring).install(), by_hand)


def allow_sandbox_writes(wiring: Wiring) -> None:
    _carry_out(lambda: SetupPlan(wiring).allow_writes(), "threadline install   # prints what to add")


def repair(wiring: Wiring) -> Outcome:
    return _carry_out(lambda: SetupPlan(wiring).repair(), "threadline doctor   # names the settings to move")


def uninstall(wiring: Wiring) -> Outcome:
    by_hand = f"remove the entries that name threadline from {' and '.join(part.path for part in wiring.parts)}"
    outcome = _carry_out(lambda: SetupPlan(wiring).uninstall(), by_hand)
    for path in wiring.files:
        with suppress(OSError):
            while (path := os.path.dirname(path)) != wiring.home:
                os.rmdir(path)
    return outcome


def _carry_out(make_plan: Callable[[], SetupPlan], by_hand: str) -> Outcome:
    try:
        plan = make_plan()
        writes.check_writable(plan.changes)
        if plan.changes:
            with ExitStack() as locks:
                files.make_folder(paths.local())
                locks.enter_context(FileLock(paths.local("install.lock"), timeout=60))
                for part in plan.wiring.parts:
                    if part.is_shared and any(change.path == part.path for change in plan.changes):
                        locks.enter_context(writes.client_lock(part.path))
                plan = make_plan()  # the files may have changed before the locks were ours
                writes.apply(plan.changes)
    except CannotChange as failure:
        raise ThreadlineError(failure.cause, by_hand) from None
    except Timeout:
        raise ThreadlineError(
            "another threadline install is still running", "run the command again when it ends"
        ) from None
    except OSError as error:
        raise ThreadlineError(
            f"cannot write {error.filename}: {error.strerror}; nothing was changed", by_hand
        ) from None
    changed = [change.path for change in plan.changes if change.path not in (plan.receipt, *plan.backups)]
    return Outcome(plan.wiring.client, changed, plan.backups, plan.left_alone, plan.put_back)


def _by_hand(part: Part) -> str:
    data: Json = {}
    merging.add(part, data, set())
    entries = SettingsFile(part.path, None, "", "utf-8", part.syntax).render(data)
    return f"add to {part.path}:\n{entries.decode(errors='replace').rstrip()}"
