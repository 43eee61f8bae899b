"""Which commands are checks: runs of a project's tests, build or linters."""

import re

from threadline.capture.shell import Simple
from threadline.text.patterns import lazy

_BY_PROGRAM = {
    "test": "pytest py.test unittest tox nox jest vitest mocha ava rspec phpunit pest ctest bats prove".split(),
    "build": "tsc ninja xcodebuild msbuild javac webpack".split(),
    "lint": "mypy pyright flake8 pylint eslint golangci-lint rubocop shellcheck staticcheck".split(),
}
# These run a project's own tasks, in whatever language.
TASK_RUNNERS = "make gmake just task mise rake".split()
_WITH_TASKS = "npm pnpm yarn bun deno mvn mvnw gradle gradlew sbt mix composer rails nx turbo vite next hatch".split()
_WITH_SUBCOMMANDS = """
go cargo dotnet ruff swift zig dart flutter stack cabal bazel playwright manage.py artisan terraform node cmake
""".split()
_BY_TASK = {
    "test": "test tests nextest spec e2e ci verify".split(),
    "build": "build compile typecheck package".split(),
    "lint": "lint vet clippy check analyze validate".split(),
}
_TEST_SCRIPT = lazy(r"(?:^|/)tests?/[\w.-]+$|/tests?$|(?:^|/)(?:run[_-]?tests?|tests?(?:[_-]\w+)?(?=\.))(?:\.\w+)?$")
_RUNS_NOTHING = frozenset("--help --version --collect-only --co --no-run --list -list --listTests --dry-run".split())


def check_kind(command: Simple) -> str:
    """`test`, `build` or `lint`; empty for any other command."""
    words = [word for word in command.words if not word.startswith("-") or word in ("--test", "--build")]
    if command.program.startswith("python") or command.program in ("php", "sh", "bash"):
        words = words[1:]
    if not words or not _RUNS_NOTHING.isdisjoint(command.words):
        return ""
    program = words[0].rpartition("/")[2]
    if program in _WITH_SUBCOMMANDS:
        return _kind_of_tasks(words[1:2])
    if program in TASK_RUNNERS or program in _WITH_TASKS:
        tasks = [word for word in words[1:] if word != "run"][:2]
        if not tasks and program in ("make", "gmake"):
            return "build"
        if words[:2] == ["npm", "ci"]:
            return ""
        return _kind_of_tasks(tasks)
    for kind, programs in _BY_PROGRAM.items():
        if program in programs:
            return kind
    return "test" if _TEST_SCRIPT.search(words[0]) else ""


def _kind_of_tasks(tasks: list[str]) -> str:
    """By the words in their names, as in `test:unit` or `testDebugUnitTest`."""
    if tasks and tasks[0] in ("install", "add", "i"):
        return ""
    names = [task for task in tasks if "/" not in task and "." not in task]
    words = {word.lower() for name in names for word in re.split("[:_-]|(?=[A-Z])", name)}
    for kind, signs in _BY_TASK.items():
        if not words.isdisjoint(signs):
            return kind
    return ""
