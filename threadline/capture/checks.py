"""Which tests and builds are failing. The exit status decides; the output only gives the names.

A run is a list: "passed" or "failed", the command, and the names. A failure is the command and the names, a line each.
"""

import re
import shlex
from itertools import pairwise

from threadline.capture import shell
from threadline.capture.shell import Simple
from threadline.clients.steps import Command

_BY_PROGRAM = {
    "test": "pytest py.test unittest tox nox jest vitest mocha ava rspec phpunit pest ctest bats prove",
    "build": "tsc ninja xcodebuild msbuild javac webpack",
    "lint": "mypy pyright flake8 pylint eslint golangci-lint rubocop shellcheck staticcheck",
}
# These run a project's own tasks, in whatever language.
_TASK_RUNNERS = "make gmake just task mise rake"
_WITH_SUBCOMMANDS = (
    "go cargo dotnet ruff swift zig dart flutter stack cabal bazel playwright manage.py artisan terraform"
)
_WITH_TASKS = "npm pnpm yarn bun deno mvn mvnw gradle gradlew sbt mix composer rails nx turbo vite next hatch"
_BY_TASK = {
    "test": "test tests nextest spec e2e ci verify",
    "build": "build compile typecheck package",
    "lint": "lint vet clippy check analyze validate",
}
_ECOSYSTEMS = (
    "pytest py.test unittest tox nox hatch manage.py",
    "npm pnpm yarn bun node jest vitest mocha ava tsc eslint nx turbo vite next",
)
_TEST_SCRIPT = re.compile(
    r"(?:^|/)tests?/[\w.-]+$|/tests?$|(?:^|/)(?:run[_-]?tests?|tests?(?:[_-]\w+)?(?=\.))(?:\.\w+)?$"
)
_RUNS_NOTHING = "--help --version --collect-only --co --no-run --list -list --listTests --dry-run"
_NEVER_FINISHED = (126, 127, 130, 137, 141, 143)
_NAMES = re.compile(
    r"(?m)^(?:\[[\w:.-]+\] )?\s*(?:"
    r"(?:FAILED|ERROR) (\S+\.py\S*)"  # pytest
    r"|(?:FAIL|ERROR): (\w+) \("  # unittest
    r"|--- FAIL: (\S+)"  # go
    r"|test (\S+) \.\.\. FAILED"  # cargo
    r"|FAIL +(\S+\.\w+(?: > .+)?)|[●✕✖] (?!Console|failing tests)(.+?)(?: \([\d.]+ ?m?s\))?$"  # jest, vitest, node
    r"|rspec (\S+)|not ok \d+ -? ?(.+)|(\S+ > .+) FAILED$|Failed (\S+) \["  # rspec, TAP, gradle, dotnet
    r"|\[ERROR\] +(\w+\.\w+):\d+|\d+\) (\S+::\w+)"  # maven, phpunit
    r")"
)
_PLACES = re.compile(r"(?m)^(?:\[[\w:.-]+\] )?(?: *--> )?(?:\./)?([\w./-]+\.[a-z]+)[:(]\d+[:,]")
_MOST_NAMES, _MOST_FAILURES, _LONGEST = 5, 3, 120


def run_in(step: Command, top: str = "") -> list[str] | None:
    """None when the command is no check, or its exit status tells nothing about one."""
    commands = shell.commands_in(step.line, step.ran_in)
    if step.exit_code in (None, *_NEVER_FINISHED) or not (checks := [each for each in commands if kind_of(each)]):
        return None
    typed = " && ".join(shlex.join(each.words) for each in checks)
    if top and checks[0].folder.startswith(f"{top}/"):
        typed = f"cd {shlex.quote(checks[0].folder.removeprefix(f'{top}/'))} && {typed}"
    names = _names(_NAMES, step.output)
    after = commands[commands.index(checks[-1]) :]
    has_the_status = all(each.then == "&&" or "pipefail" in step.line for each in after[:-1])
    if step.exit_code == 0:
        # After `| tail`, the status is another program's. Failing names then say only that it has not passed.
        return ["passed", typed] if has_the_status or not names else None
    if names or (has_the_status and (len(after) == 1 or "pipefail" in step.line)):
        return ["failed", typed, *(names or _names(_PLACES, step.output))]
    return None


def still_failing(failures: list[str], runs: list[list[str]]) -> list[str]:
    """The failures after these runs, oldest first."""
    for outcome, typed, *names in runs:
        # A run that fails has also tried again all that it covers.
        failures = [each for each in failures if not _covers(typed, *each.split("\n"))]
        if outcome == "failed":
            failures.append("\n".join([typed, *names]))
    return failures[-_MOST_FAILURES:]


def kind_of(command: Simple) -> str:
    """`test`, `build` or `lint`; empty for any other command."""
    words = [word for word in command.words if not word.startswith("-") or word in ("--test", "--build")]
    if command.program.startswith("python") or command.program in ("php", "sh", "bash"):
        del words[0]
    if not words or not set(command.words).isdisjoint(_RUNS_NOTHING.split()):
        return ""
    program, tasks = words[0].rpartition("/")[2], [word for word in words[1:] if word != "run"][:2]
    if program in (*_WITH_SUBCOMMANDS.split(), "node", "cmake"):
        tasks = words[1:2]
    elif program not in f"{_TASK_RUNNERS} {_WITH_TASKS}".split():
        known = (kind for kind, names in _BY_PROGRAM.items() if program in names.split())
        return next(known, "test" if _TEST_SCRIPT.search(words[0]) else "")
    if not tasks and program in ("make", "gmake"):
        return "build"
    if tasks[:1] in (["install"], ["add"], ["i"]) or words[:2] == ["npm", "ci"]:
        return ""
    plain = [task for task in tasks if "/" not in task and "." not in task]
    named = {part.lower() for task in plain for part in re.split("[:_-]|(?=[A-Z])", task)}
    return next((kind for kind, names in _BY_TASK.items() if not named.isdisjoint(names.split())), "")


def _names(pattern: re.Pattern[str], output: str) -> list[str]:
    plain = re.sub(r"\x1b\[[0-9;]*m", "", output)
    found = dict.fromkeys(match[match.lastindex or 0].strip()[:_LONGEST] for match in pattern.finditer(plain))
    return list(found)[:_MOST_NAMES]


def _covers(typed: str, failed: str, *names: str) -> bool:
    """Whether the run `typed` includes what failed. Of several checks in one line, any may have been the one."""
    runs, tried = ([*filter(kind_of, shell.commands_in(line, "/"))] for line in (typed, failed))
    return typed == failed or any(_includes(run, each, names) for run in runs for each in _suspects(tried, names))


def _suspects(tried: list[Simple], names: tuple[str, ...]) -> list[Simple]:
    are_tests = any("test" in name.lower() and not name.endswith((".go", ".ts", ".rs")) for name in names)
    return [each for each in tried if kind_of(each) == "test" and are_tests] or tried


def _includes(run: Simple, failed: Simple, names: tuple[str, ...]) -> bool:
    if not f"{failed.folder}/".startswith(f"{run.folder.rstrip('/')}/"):
        return False
    kinds, programs = (kind_of(run), kind_of(failed)), {run.program, failed.program}
    related = len(programs) == 1 or any(programs <= set(each.split()) for each in _ECOSYSTEMS)
    if not (related or any(each in _TASK_RUNNERS.split() for each in programs) or "/" in run.words[0]):
        return False
    if kinds[0] != kinds[1] and kinds != ("test", "build") and not {"ci", "check", "verify"} & set(run.operands):
        return False
    paths, selected = _scope(run)
    wanted = _scope(failed)[0]
    in_scope = not paths or any(
        bool(targets) and all(any(each.startswith(path) for path in paths) for each in targets)
        for targets in (wanted, names)
    )
    is_selected = not selected or selected == _scope(failed)[1]
    return in_scope and (is_selected or (bool(names) and all(any(part in name for part in selected) for name in names)))


def _scope(command: Simple) -> tuple[list[str], list[str]]:
    """The paths that a run is limited to, and the names that it selects."""
    words = command.words
    chosen = [word for flag, word in pairwise(words) if flag in ("-k", "-run", "-t", "--filter")]
    paths = [word for word in command.operands if word not in chosen and ("/" in word or "." in word)]
    paths = [path.removeprefix("./").removesuffix("...").rstrip("/") for path in paths if path != "manage.py"]
    whole = not set(paths).isdisjoint(("", ".", "test", "tests"))
    return [] if whole else paths, [part.strip("^$()") for word in chosen for part in word.split("|")]
