"""What a command's output tells: a runner's own summary, the names of what failed, and the lines that say why."""

import re

from threadline.text.patterns import lazy

_MOST_NAMES, _LONGEST_NAME = 5, 120
_MOST_TELLING_LINES = 6
_LONGEST_LINE = 400  # the rest of a longer one is data, and reading it could take quadratic time

_COLOUR = lazy(r"\x1b\[[0-9;]*m")
_TASK_LABEL = lazy(r"\[(?!ERROR\])[\w:.-]+\](?: |$)")  # a task runner puts one before each line
_NO_OUTPUT = lazy(r"\(.*(?:no output|empty)\)|Shell cwd was reset to .*")  # the clients' own words


def _at_start(alternatives: str) -> re.Pattern[str]:
    return lazy(f"^(?:{alternatives})")


# Each of these is matched at the start of a line.
_FAILING_NAME = lazy(
    r"(?:FAILED|ERROR) (\S+\.py\S*)"  # pytest
    r"|(?:FAIL|ERROR): (\w+) \("  # unittest
    r"|--- FAIL: (\S+)"  # go
    r"|test (\S+) \.\.\. FAILED"  # cargo
    r"|FAIL +(\S+\.\w+(?: > .+)?)"  # jest, vitest
    r"|[●✕✖] (?!Console|failing tests|\d+ problem)(.+?)(?: \([\d.]+ ?m?s\))?$"  # jest, node
    r"|rspec (\S+)"
    r"|not ok \d+ -? ?(.+)"  # TAP
    r"|(\S+ > .+) FAILED$"  # gradle
    r"|Failed (\S+) \["  # dotnet
    r"|\[ERROR\] +(\w+\.\w+):\d+"  # maven
    r"|\d+\) (\S+::\w+)"  # phpunit
)
_FILE_AND_LINE = lazy(r"(?:--> )?(?:\./)?([\w./-]+\.[a-z]+)[:(]\d+[:,]")
_COUNTS_BEGIN = r"(?:=+ |Tests?:? +|Test (?:Files|Suites):? +)?(?:\d+ [a-z]+(?:, | \| ))*"
_FAILED = {
    "test": _at_start(
        rf"{_COUNTS_BEGIN}[1-9]\d* (?:failed|failing|fail|failures?|errors?)\b"  # pytest, jest, vitest, mocha, rspec
        r"|FAILED (?:\(|\S+\.py)|FAIL(?:$|\s)|--- FAIL: |FAILURES!|ERRORS!|Failed! "
        r"|test result: FAILED|error: test failed|[#ℹ] fail [1-9]"
        r"|DONE \d+ tests.* [1-9]\d* (?:failure|error)|\d+% tests passed, [1-9]"
    ),
    "lint": _at_start(r"[1-9]\d* issues?:|Found [1-9]\d* errors?(?! \(\d+ fixed, 0 rem)|✖ \d+ problems? \([1-9]"),
    # Any kind of check can end in a failed build.
    "build": _at_start(
        r"\S+(?: -)? error(?: TS\d+| CS\d+)?: |error(?:\[E\d+\]| TS\d+): |error: could not compile"
        r"|\S+\.go:\d+:\d+: |(?:\[ERROR\] |\*\* )?BUILD FAIL|Build FAILED|Failed to compile"
        r"|g?make(?:\[\d+\])?: \*\*\* |ERROR task failed|npm (?:ERR!|error) |ELIFECYCLE |error: Recipe "
    ),
}
_PASSED = {
    "test": _at_start(
        rf"{_COUNTS_BEGIN}[1-9]\d* (?:passed|passing|pass)\b|\d+ (?:examples?|tests?), 0 failures"
        r"|OK(?:$| \()|ok\s+\S+\s+(?:\(cached\)|[\d.]+s)|PASS$|Passed! |test result: ok|[#ℹ] fail 0"
        r"|DONE \d+ tests|100% tests passed|BUILD SUCCESS"
    ),
    "lint": _at_start(r"0 issues|0 errors|All checks passed|Success: no issues|.*no offenses detected|Finished `"),
    "build": _at_start(
        r"BUILD SUCCESS|Build succeeded|Finished `|Found 0 errors|✓ built in|.*[Cc]ompiled successfully"
    ),
}
_TELLING = lazy(
    r"(?i:\b(?:error|fail(?:ed|ure)?|fatal|panic|denied|refused|rejected|cannot|not found|no such|timed out)\b)"
    r"|(?:Error|Exception)\b|^E  |^\S+\.\w+:\d+:\d+: |^\S+_test\.go:\d+: "
)


def lines_of(output: str) -> list[str]:
    """The lines that say something, without colours, indentation or a task runner's labels."""
    lines = []
    for line in _COLOUR.sub("", output).splitlines():
        if label := _TASK_LABEL.match(line):
            line = line[label.end() :]
        line = line.strip()[:_LONGEST_LINE]
        if line and not _NO_OUTPUT.fullmatch(line):
            lines.append(line)
    return lines


def shows_a_failure(lines: list[str], kind: str) -> bool:
    """Whether the summary of a check of this kind says that it failed."""
    if any(map(_FAILED[kind].match, lines)):
        return True
    # A test that passes may well print a compiler's errors.
    if kind == "test" and shows_a_pass(lines, kind) and not any(map(_FAILED["build"].match, lines[-3:])):
        return False
    return any(map(_FAILED["build"].match, lines))


def shows_a_pass(lines: list[str], kind: str) -> bool:
    """Ask `shows_a_failure` first: a run can have a summary for each of its parts."""
    return any(map(_PASSED[kind].match, lines))


def failing_tests(lines: list[str]) -> list[str]:
    return _first_names([_FAILING_NAME.match(line) for line in lines])


def files_named(lines: list[str]) -> list[str]:
    """The files that a compiler or a linter points at."""
    return _first_names([_FILE_AND_LINE.match(line) for line in lines])


def _first_names(matches: list[re.Match[str] | None]) -> list[str]:
    names = (match[match.lastindex or 0].strip()[:_LONGEST_NAME] for match in matches if match)
    return list(dict.fromkeys(names))[:_MOST_NAMES]


def telling_lines(lines: list[str]) -> list[str]:
    """Of a failed command, the lines that speak of an error: the first give its cause, and the last its summary."""
    telling = list(dict.fromkeys(line for line in lines if _TELLING.search(line)))
    if len(telling) <= _MOST_TELLING_LINES:
        return telling
    half = _MOST_TELLING_LINES // 2
    return telling[:half] + telling[-half:]
