"""Which checks are still failing. A failure is a command and the names of what failed in it, a line each."""

from itertools import pairwise

from threadline.capture import shell
from threadline.capture.runners import TASK_RUNNERS, check_kind
from threadline.capture.shell import Simple

_MOST_FAILURES = 3
# Within each of these, one program may run another.
_ECOSYSTEMS = (
    frozenset("pytest py.test unittest tox nox hatch manage.py".split()),
    frozenset("npm pnpm yarn bun node jest vitest mocha ava tsc eslint nx turbo vite next".split()),
)
_RUNS_EVERYTHING = frozenset(("ci", "check", "verify"))
_SELECTS_BY_NAME = ("-k", "-run", "-t", "--filter")


def still_failing(failures: list[str], runs: list[list[str]]) -> list[str]:
    """The failures after these runs, oldest first."""
    for outcome, typed, *names in runs:
        # A run that fails has also tried again all that it covers.
        failures = [failure for failure in failures if not _covers(typed, failure)]
        if outcome == "failed":
            failures.append("\n".join([typed, *names]))
    return failures[-_MOST_FAILURES:]


def _covers(typed: str, failure: str) -> bool:
    """Whether the command line `typed` runs again what failed."""
    failed_line, *names = failure.split("\n")
    if typed == failed_line:
        return True
    suspects = _suspects(_checks_in(failed_line), names)
    return any(_includes(run, suspect, names) for run in _checks_in(typed) for suspect in suspects)


def _checks_in(line: str) -> list[Simple]:
    return [command for command in shell.commands_in(line, "/") if check_kind(command)]


def _suspects(checks: list[Simple], names: list[str]) -> list[Simple]:
    """The checks in a failed line that may have caused the failure: any, unless the names are those of tests."""
    names_tests = any("test" in name.lower() and not name.endswith((".go", ".ts", ".rs")) for name in names)
    tests = [check for check in checks if check_kind(check) == "test"]
    return tests if tests and names_tests else checks


def _includes(run: Simple, failed: Simple, names: list[str]) -> bool:
    is_in_its_folder = f"{failed.folder}/".startswith(f"{run.folder.rstrip('/')}/")
    return (
        is_in_its_folder
        and _may_run_the_same_tool(run, failed)
        and _checks_as_much(run, failed)
        and _reaches_its_files(run, failed, names)
        and _selects_its_tests(run, failed, names)
    )


def _may_run_the_same_tool(run: Simple, failed: Simple) -> bool:
    programs = {run.program, failed.program}
    is_own_script = "/" in run.words[0]
    if len(programs) == 1 or is_own_script or not programs.isdisjoint(TASK_RUNNERS):
        return True
    return any(programs <= ecosystem for ecosystem in _ECOSYSTEMS)


def _checks_as_much(run: Simple, failed: Simple) -> bool:
    """True if this run checks at least what the failed one did. A test run covers a build."""
    kinds = check_kind(run), check_kind(failed)
    return kinds[0] == kinds[1] or kinds == ("test", "build") or not _RUNS_EVERYTHING.isdisjoint(run.operands)


def _reaches_its_files(run: Simple, failed: Simple, names: list[str]) -> bool:
    paths = tuple(_paths(run))
    if not paths:
        return True
    return any(targets and all(target.startswith(paths) for target in targets) for targets in (_paths(failed), names))


def _selects_its_tests(run: Simple, failed: Simple, names: list[str]) -> bool:
    selected = _selected_names(run)
    if not selected or selected == _selected_names(failed):
        return True
    return bool(names) and all(any(part in name for part in selected) for name in names)


def _paths(check: Simple) -> list[str]:
    """The paths that a check is limited to; none when it takes the whole project."""
    not_paths = {*_selections(check), "manage.py"}
    paths = [word for word in check.operands if word not in not_paths and ("/" in word or "." in word)]
    paths = [path.removeprefix("./").removesuffix("...").rstrip("/") for path in paths]
    if any(path in ("", ".", "test", "tests") for path in paths):
        return []
    return paths


def _selections(check: Simple) -> list[str]:
    return [word for flag, word in pairwise(check.words) if flag in _SELECTS_BY_NAME]


def _selected_names(check: Simple) -> list[str]:
    return [part.strip("^$()") for selection in _selections(check) for part in selection.split("|")]
