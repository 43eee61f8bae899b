"""Sets threadline up in Claude Code: hooks, allow rules, the sandbox's write paths, the MCP server and the skills."""

import json
import os
import shlex
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout

from threadline.clients.claude import settings_entries as entries
from threadline.clients.claude import settings_writes
from threadline.clients.claude.settings_file import Json
from threadline.clients.claude.settings_plan import Plan, add_settings
from threadline.model.errors import Failure
from threadline.model.setup import Outcome
from threadline.store.roots import Roots
from threadline.system import files, paths, process


def install() -> Outcome:
    roots = Roots()
    folders = store_folders(roots)
    outcome = carry_out(lambda: Plan(folders).install(), _by_hand(folders))
    with suppress(Failure):  # a disk that is not mounted is for `doctor` to report
        roots.default.require()
        roots.default.create()  # the sandbox opens only folders that exist
    return outcome


def allow_sandbox_writes(folders: Iterable[str]) -> bool:
    """Let sandboxed commands write to `folders`. Returns whether that changed the settings.

    Before threadline is installed it does nothing: `install` adds every root.
    """
    real = [os.path.realpath(folder) for folder in folders]
    by_hand = (
        f"add {json.dumps(real, ensure_ascii=False)} to sandbox.filesystem.allowWrite in {entries.settings_path()}"
    )
    return bool(carry_out(lambda: Plan(real).allow_writes(), by_hand).changed)


def store_folders(roots: Roots) -> list[str]:
    """The folders that commands write to."""
    return [os.path.realpath(folder) for folder in (paths.store_home(), *(root.path for root in roots.all()))]


def carry_out(make_plan: Callable[[], Plan], by_hand: str) -> Outcome:
    """Make the planned changes; or, where one of them cannot be made, none."""
    plan = make_plan()
    try:
        settings_writes.check_writable(plan.changes)
        if plan.changes:
            with ExitStack() as locks:
                files.make_folder(paths.local())
                locks.enter_context(FileLock(paths.local("install.lock"), timeout=60))
                if any(change.path == entries.servers_path() for change in plan.changes):
                    locks.enter_context(settings_writes.client_lock(entries.servers_path()))
                plan = make_plan()  # the files may have changed before the locks were ours
                settings_writes.apply(plan.changes)
    except Timeout:
        raise Failure("another threadline install is still running", "run the command again when it ends") from None
    except OSError as error:
        raise Failure(f"cannot write {error.filename}: {error.strerror}; nothing was changed", by_hand) from None
    changed = [change.path for change in plan.changes if change.path not in (plan.receipt, *plan.backups)]
    return Outcome(changed, plan.backups, plan.left_alone, _undo_command())


def _undo_command() -> str:
    chosen = {"CLAUDE_CONFIG_DIR": paths.claude_home(), "THREADLINE_HOME": paths.store_home()}
    prefix = "".join(f"{name}={shlex.quote(path)} " for name, path in chosen.items() if os.environ.get(name))
    own, found = entries.own_command(), process.find("threadline")
    on_path = found is not None and os.path.realpath(found) == os.path.realpath(own[0])
    return prefix + shlex.join([*(["threadline"] if on_path else own), "uninstall"])


def _by_hand(folders: list[str]) -> str:
    settings: Json = {}
    add_settings(settings, folders, set())
    wanted = {
        entries.settings_path(): settings,
        entries.servers_path(): {"mcpServers": {"threadline": entries.server()}},
    }
    parts = [f"add to {path}:\n{json.dumps(data, indent=2, ensure_ascii=False)}" for path, data in wanted.items()]
    return "\n".join([*parts, "then run: threadline install"])
