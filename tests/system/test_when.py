import time

import pytest

from threadline.system.when import typed_time
from threadline.text.errors import UsageError


@pytest.fixture(autouse=True)
def wednesday_noon_in_new_york(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("THREADLINE_NOW", "2026-10-28T16:00:00Z")
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("typed", "instant"),
    [
        ("3d", "2026-10-31T16:00"),
        ("in 2 hours", "2026-10-28T18:00"),
        ("1h30m", "2026-10-28T17:30"),
        ("a week", "2026-11-04T16:00"),
        ("friday", "2026-10-30T04:00"),
        ("Fri 5pm", "2026-10-30T21:00"),
        ("wednesday", "2026-11-04T05:00"),
        ("tomorrow 9am", "2026-10-29T13:00"),
        ("9am", "2026-10-29T13:00"),
        ("12am", "2026-10-29T04:00"),
        ("5 jan", "2027-01-05T05:00"),
        ("Jan 5th, 2027", "2027-01-05T05:00"),
        ("2026-12-01", "2026-12-01T05:00"),
        ("2026-12-01 18:00", "2026-12-01T23:00"),
        ("2026-12-01 6pm", "2026-12-01T23:00"),
        ("2026-12-01T18:00Z", "2026-12-01T18:00"),
        ("2026-12-01 18:00 +02:00", "2026-12-01T16:00"),
        ("2026-12-01 18:00 -0800", "2026-12-02T02:00"),
        ("1785521040", "2026-07-31T18:04"),
    ],
)
def test_a_typed_time_is_local_and_stored_as_an_instant(typed, instant):
    assert typed_time(typed) == f"{instant}:00.000Z"


def test_past_looks_back():
    assert typed_time("3d", past=True) == "2026-10-25T16:00:00.000Z"
    assert typed_time("friday", past=True) == "2026-10-23T04:00:00.000Z"


@pytest.mark.parametrize("typed", ["", " ", "soon", "3", "01/02/2027", "25:00", "13pm", "31 feb", "9" * 30 + "d"])
def test_an_unclear_time_is_refused(typed):
    with pytest.raises(UsageError, match="not a clear time"):
        typed_time(typed)
