import json
import platform
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import threadline
from threadline.store import hook_errors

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
