"""Sets threadline up in Claude Code: hooks, allow rules, the sandbox's write paths, the MCP server and the skills."""

import json
import os
import shlex
from collections.abc import Callable
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout

from threadline.clients import setup
from threadline.clients.claude.setup import checks, entries, writes
from threadline.clients.claude.setup.hook_checks import hook_problems
from threadline.clients.claude.setup.plan import Plan, add_settings
from threadline.clients.claude.setup.settings_file import Json
from threadline.clients.setup import Check, Outcome, check
from threadline.system import files, paths, process
from threadline.text.errors import ThreadlineError


def install(folders: list[str]) -> Outcome:
    return _carry_out(lambda: Plan(folders).install(), _by_hand(folders))


def allow_sandbox_writes(folders: list[str]) -> bool:
    real = [os.path.realpath(folder) for folder in folders]
    by_hand = (
        f"add {json.dumps(real, ensure_ascii=False)} to sandbox.filesystem.allowWrite in {entries.settings_path()}"
    )
    return bool(_carry_out(lambda: Plan(real).allow_writes(), by_hand).changed)


def _carry_out(make_plan: Callable[[], Plan], by_hand: str) -> Outcome:
    """Make the planned changes; or, where one of them cannot be made, none."""
    plan = make_plan()
    try:
        writes.check_writable(plan.changes)
        if plan.changes:
            with ExitStack() as locks:
                files.make_folder(paths.local())
                locks.enter_context(FileLock(paths.local("install.lock"), timeout=60))
                if any(change.path == entries.servers_path() for change in plan.changes):
                    locks.enter_context(writes.client_lock(entries.servers_path()))
                plan = make_plan()  # the files may have changed before the locks were ours
                writes.apply(plan.changes)
    except Timeout:
        raise ThreadlineError(
            "another threadline install is still running", "run the command again when it ends"
        ) from None
    except OSError as error:
        raise ThreadlineError(
            f"cannot write {error.filename}: {error.strerror}; nothing was changed", by_hand
        ) from None
    changed = [change.path for change in plan.changes if change.path not in (plan.receipt, *plan.backups)]
    return Outcome(changed, plan.backups, plan.left_alone, _undo_command())


def _undo_command() -> str:
    chosen = {"CLAUDE_CONFIG_DIR": paths.claude_home(), "THREADLINE_HOME": paths.store_home()}
    prefix = "".join(f"{name}={shlex.quote(path)} " for name, path in chosen.items() if os.environ.get(name))
    own, found = setup.own_command(), process.find("threadline")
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


def uninstall(folders: list[str]) -> Outcome:
    by_hand = f"remove the entries that name threadline from {entries.settings_path()} and {entries.servers_path()}"
    outcome = _carry_out(lambda: Plan(folders).uninstall(), by_hand)
    entries.remove_empty_skill_folders()
    return outcome


def examine(folders: Callable[[], list[str]]) -> list[Check]:
    found = [check("settings", f"Claude Code will load {entries.settings_path()}", checks.load_problems)]
    with suppress(ThreadlineError):  # a file that does not parse has just been reported, and hides the rest
        settings = checks.read_settings()
        found += [
            check("hooks", f"all {len(entries.HOOKS)} ran against a scratch store", lambda: hook_problems(settings)),
            check("permissions", "recording and reading need no prompt", lambda: checks.rule_problems(settings)),
            check("sandbox", "it may write to the store", lambda: checks.sandbox_problems(settings, folders())),
        ]
    return [
        *found,
        check("mcp", f"registered in {entries.servers_path()}", checks.server_problems),
        check("skills", "open-threads and wrap-up are there", checks.skill_problems),
    ]
