"""In a hook, each reader reads in bounded pieces."""

import json

import pytest

from tests.support.other_transcripts import KINDS, Rows, reader_of
from threadline.clients import cursors, lines, reading
from threadline.clients.opencode.database import Database
from threadline.clients.steps import Moved, UserMessage
from threadline.system import clock

pytestmark = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture
def in_a_hook(monkeypatch):
    return lambda seconds=60: monkeypatch.setattr(clock, "time_left", lambda: seconds)


def with_turns(kept, turns, edits=1):
    for turn in range(turns):
        kept.request(f"Fix part {turn}")
        for number in range(edits):
            kept.edit(f"/src/{turn}-{number}.py")
        kept.answer(f"Fixed part {turn}.")
    return kept


def pieces_of(kept, cursor=None, through_a_log=False):
    pieces, cursor = [], cursor or {}
    while not pieces or cursor["behind"]:
        before = cursor.get("offset", 0)
        if pieces and through_a_log:
            assert len(cursors.bookmark(cursor)) < 250
            cursor = cursors.from_bookmark(cursors.bookmark(cursor))
        steps, cursor = reader_of(kept).read(json.loads(json.dumps(cursor)))
        assert cursor["offset"] > before
        pieces.append(steps)
    return pieces


def in_full(*pieces):
    """All that the steps hold. A read from a bookmark may say again where the session is."""
    return [(type(step), vars(step)) for steps in pieces for step in steps if not isinstance(step, Moved)]


@pytest.mark.parametrize("through_a_log", [False, True])
@pytest.mark.parametrize(("seconds", "turns", "edits"), [(60, 70, 1), (60, 1, 400), (-1, 3, 2)])
def test_the_pieces_give_the_steps_of_one_read(machine, kind, in_a_hook, seconds, turns, edits, through_a_log):
    kept = with_turns(kind(machine, machine.home), turns, edits).request("Run the tests").begin_command("pytest")
    whole = reader_of(kept).read({})[0]
    in_a_hook(seconds)
    pieces = pieces_of(kept, through_a_log=through_a_log)
    assert in_full(*pieces) == in_full(whole)
    assert type(whole[-1]).__name__ == "InFlight"
    assert len(pieces) > 1 and max(map(len, pieces)) < 4 * reading.PIECE_STEPS


def test_a_piece_begins_with_a_turn(machine, kind, in_a_hook):
    kept = with_turns(kind(machine, machine.home), 70)
    in_a_hook()
    assert {type(steps[0]) for steps in pieces_of(kept)[1:]} == {UserMessage}


def test_a_record_larger_than_a_piece_is_read_with_no_time_left(machine, kind, in_a_hook):
    long_request = "word " * reading.PIECE_BYTES + "end"
    kept = kind(machine, machine.home).request(long_request).answer("Read.").request("Next")
    in_a_hook(-1)
    steps = [step for steps in pieces_of(kept, through_a_log=True) for step in steps]
    assert [step.text for step in steps if isinstance(step, UserMessage)] == [long_request, "Next"]


def test_a_bookmark_keeps_hiding_what_its_cursor_hid(machine, kind, in_a_hook):
    kept = with_turns(kind(machine, machine.home), 3, edits=80)
    hidden = {"after": reader_of(kept).read({})[1]["time"]}
    kept.request("Only this")
    in_a_hook(-1)
    steps = [step for steps in pieces_of(kept, hidden, through_a_log=True) for step in steps]
    assert [step.text for step in steps if hasattr(step, "text")] == ["Only this"]


def test_the_pieces_fetch_each_record_about_once(machine, kind, in_a_hook, monkeypatch):
    kept = with_turns(kind(machine, machine.home), 150)
    owner, name = (Database, "rows") if issubclass(kind, Rows) else (lines, "whole_lines")
    fetch, fetched = getattr(owner, name), []

    def counted(*arguments):
        for record in fetch(*arguments):
            fetched.append(record)
            yield record

    monkeypatch.setattr(owner, name, (lambda *arguments: list(counted(*arguments))) if owner is Database else counted)
    reader_of(kept).read({})
    at_once = len(fetched)
    in_a_hook()
    assert len(pieces_of(kept)) > 3
    assert len(fetched) - at_once < 1.4 * at_once


def test_the_furthest_bookmark_is_the_last_that_was_made(machine, kind):
    kept, bookmarks = kind(machine, machine.home), []
    for _ in range(3):
        bookmarks.append(cursors.bookmark(reader_of(with_turns(kept, 1)).read({})[1]))
    first, second, third = bookmarks
    assert cursors.furthest([second, None, third, "damaged", first]) == third
    assert cursors.furthest([None, ""]) is None
