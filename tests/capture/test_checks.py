import pytest

from threadline.capture.checks import run_in
from threadline.capture.failures import still_failing
from threadline.clients.steps import Command

PYTEST = "FAILED tests/test_tenant.py::test_default - KeyError\n1 failed, 8 passed"


def failing(*commands):
    runs = [run_in(Command(*command), "/src") for command in commands]
    return [failure.split("\n") for failure in still_failing([], list(filter(None, runs)))]


@pytest.mark.parametrize(
    ("line", "output", "failure"),
    [
        ("cd api && uv run pytest -q", PYTEST, ["pytest -q", "tests/test_tenant.py::test_default"]),
        ("go test ./...", "--- FAIL: TestCursor (0.00s)\nFAIL", ["go test ./...", "TestCursor"]),
        ("cargo test", "test store::resume ... FAILED", ["cargo test", "store::resume"]),
        ("npm test", "\x1b[31m  ● cart › sums\x1b[0m", ["npm test", "cart › sums"]),
        ("npx tsc --noEmit", "src/a.ts(3,1): error TS2304", ["tsc --noEmit", "src/a.ts"]),
        ("docker compose exec -T web pytest -x", "", ["pytest -x"]),
        ("./gradlew :app:testDebugUnitTest", "", ["./gradlew :app:testDebugUnitTest"]),
        ("make", "undefined reference", ["make"]),
        ("./run_tests.sh", "", ["./run_tests.sh"]),
    ],
)
def test_a_failure_is_its_command_and_its_names(line, output, failure):
    assert failing((line, 1, output)) == [failure]


@pytest.mark.parametrize(
    "command",
    [
        ("pytest -q", 0, "test_reports_FAILED_jobs PASSED\nERROR: logged on purpose\n9 passed"),
        ("grep -r pytest docs", 1, ""),
        ("test -f setup.py", 1, ""),
        ("npm install jest", 1, ""),
        ("pytest | grep skipped", 1, ""),
        ("pytest", 127, "pytest: command not found"),
        ("pytest", None, ""),
    ],
)
def test_only_a_checks_own_exit_status_makes_a_failure(command):
    assert failing(command) == []


@pytest.mark.parametrize(
    ("later", "is_mended"),
    [
        (("pytest -q", 0), True),
        (("python -m pytest tests/test_tenant.py", 0), True),
        (("pytest -k test_default", 0), True),
        (("make test", 0), True),
        (("pytest -q 2>&1 | tail -3", 0, "9 passed"), True),
        (("pytest -q 2>&1 | tail -3", 0, PYTEST), False),
        (("pytest tests/test_other.py", 0), False),
        (("pytest --collect-only -q", 0), False),
        (("ruff check", 0), False),
        (("npm test", 0), False),
    ],
)
def test_a_failure_stands_until_a_run_that_covers_it_passes(later, is_mended):
    assert len(failing(("pytest -q", 1, PYTEST), later)) == (0 if is_mended else 1)


@pytest.mark.parametrize(("folder", "left"), [("/src/web", [["cd api && npm test"]]), ("/src/api", []), ("/src", [])])
def test_a_run_covers_only_its_own_folder(folder, left):
    assert failing(("cd api && npm test", 1, "", "/src"), ("npm test", 0, "", folder)) == left


GO_OK = "ok  \texample.com/a\t0.5s"


@pytest.mark.parametrize(
    ("line", "output", "outcome"),
    [
        ("pytest -q 2>&1 | tail -20", PYTEST, "failed"),
        ("pytest | tail -1", "=== 8 passed, 1 error in 2s ===", "failed"),
        ("pytest; echo done", "1 failed in 1s\ndone", "failed"),
        ("pytest || true", PYTEST, "failed"),
        ("npm test | tail", "Tests:       1 failed, 8 passed, 9 total", "failed"),
        ("npx vitest run | tail", "  Tests  1 failed | 8 passed (9)", "failed"),
        ("cargo test 2>&1 | tail", "test result: FAILED. 3 passed; 1 failed", "failed"),
        ("go test ./... | tail", f"{GO_OK}\nFAIL\texample.com/b [build failed]\nFAIL", "failed"),
        ("go build ./... 2>&1 | head", "a/b.go:3:1: undefined: x", "failed"),
        ("npx tsc --noEmit | head", "src/t.ts(3,1): error TS2304: Cannot find name 'x'.", "failed"),
        ("mise run lint 2>&1 | tail", "[lint:go] 2 issues:\n\x1b[32m[lint:go]\x1b[0m ERROR task failed", "failed"),
        ("make 2>&1 | tail", "make: *** [all] Error 1", "failed"),
        ("pytest | tail", "ERROR: logged (on purpose)\n9 passed, 1 xfailed in 1s", "passed"),
        ("go test ./... | tail -3", GO_OK, "passed"),
        ("go test ./... | grep -E '^(ok|FAIL)'", GO_OK, "passed"),
        ("ruff check | tail", "All checks passed!", "passed"),
        ("go vet ./... 2>&1 | head", "(Bash completed with no output)", "passed"),
        ("set -o pipefail; pytest | tail -0", "", "passed"),
        ("pytest && git log | head", "", "passed"),
        ("pytest | head -3", "collected 9 items\n\ntests/a.py ..", None),
        ("pytest | tail", "", None),
        ("pytest > out.txt; echo done", "done", None),
        ("pytest &", "", None),
        ("go test ./... | head -1", GO_OK, None),
        ("go test ./... | grep ok", GO_OK, None),
        ("go vet ./... 2>/dev/null | head", "", None),
        ("npx tsc | grep cart.ts", "", None),
    ],
)
def test_behind_a_pipe_the_runners_summary_decides(line, output, outcome):
    run = run_in(Command(line, 0, output))
    assert (run and run[0]) == outcome


def test_in_a_line_of_several_checks_only_those_known_to_pass_clear_a_failure():
    assert len(failing(("pytest -q", 1, PYTEST), ("pytest -q | head -1; ruff check", 0, "collected 9"))) == 1
