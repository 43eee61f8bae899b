import json
import platform
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import threadline
from threadline.hooks import statusline
from threadline.store import hook_errors
from threadline.system import clock

WORDS = "merger"


def query(text):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"SELECT {text}")


def logged():
    return json.loads(Path(hook_errors.log_path()).read_text())


@pytest.mark.parametrize("fail", [int, {}.__getitem__, [].index, query])
def test_an_error_keeps_its_calls_and_the_versions_but_no_words(fail):
    try:
        try:
            fail(WORDS)
        except Exception as first:
            raise RuntimeError(WORDS) from first
    except RuntimeError as error:
        hook_errors.record("stop", error)
        first_kind = type(error.__cause__).__name__
    entry = logged()
    assert WORDS not in str(entry)
    assert "in test_an_error_keeps" in entry["traceback"][0]
    assert first_kind in entry["traceback"] and entry["traceback"][-1] == entry["cause"] == "RuntimeError"
    assert entry["versions"]["threadline"] == threadline.__version__
    assert entry["versions"]["python"] == platform.python_version()


def test_a_timeout_keeps_the_calls_that_it_interrupted():
    def give_up():
        hook_errors.record("start", TimeoutError("the hook ran out of time"))

    give_up()
    assert logged()["cause"] == "TimeoutError: the hook ran out of time"
    assert any("in test_a_timeout_keeps" in line for line in logged()["traceback"])


def test_a_full_log_keeps_its_newer_errors():
    for number in range(600):
        hook_errors.record("stop", OSError(f"number {number} {'of many ' * 50}"))
    causes = [error["cause"].split()[2] for error in hook_errors.recent()]
    assert causes == list(map(str, range(600)))[-len(causes) :]
    assert 50 < len(causes) < 600
    assert 250 << 10 < Path(hook_errors.log_path()).stat().st_size < 520 << 10


def test_a_status_line_that_points_to_doctor_leaves_it_the_cause(monkeypatch, capfd):
    monkeypatch.setattr(statusline, "statusline", lambda ctx: ctx.no_such_thing)
    monkeypatch.setattr(clock, "allow", lambda seconds: None)  # or later tests would run out of time
    statusline.print_statusline()
    assert capfd.readouterr().out == "threadline doctor\n"
    assert logged()["hook"] == "statusline" and "no_such_thing" in logged()["cause"]


def test_an_error_names_a_thread_only_by_the_end_of_its_id():
    hook_errors.record(
        "stop", PermissionError(13, "Permission denied", f"/store/threads/draft-the-{WORDS}-t1h5/a.jsonl")
    )
    assert logged()["cause"] == "PermissionError: [Errno 13] Permission denied: '/store/threads/…-t1h5/a.jsonl'"
