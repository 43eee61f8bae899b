import os
import pty
import select
import subprocess
import time

import pytest
from wcwidth import wcswidth

from tests.support.context import context
from tests.support.machine import BIN
from threadline.features.links import background
from threadline.system.locks import Lock

NOW = {"THREADLINE_NOW": "2026-08-01T00:00:00Z"}


def write(machine, thread, day, *more):
    opening = {"type": "open", "title": thread.title()}
    machine.write_log(
        thread, *({"ts": f"2026-07-{day:02}T00:00:00Z", "by": "agent"} | each for each in (opening, *more))
    )


@pytest.fixture
def threads(machine):
    merged = {"type": "link", "kind": "pr", "ref": "https://a.example/a/b/pull/1", "status": "merged"}
    write(machine, "fresh", 31, {"type": "set", "field": "next_action", "value": "two\tcolumns\nand lines"})
    write(machine, "quiet", 20)
    write(machine, "woken", 1, {"type": "wait", "kind": "time", "text": "the freeze", "until": "2026-07-30"})
    write(machine, "noted", 30, {"type": "set", "field": "next_action", "value": "deploy"}, merged)
    write(machine, "done", 30, merged)
    write(machine, "faded", 1)
    for status in ("draft", "parked", "dead-end", "landed"):
        write(machine, status, 31, {"type": "status", "value": status, "reason": "because"})


def ids(machine, *options):
    return [row["id"] for row in machine.json("board", *options, env=NOW)["threads"]]


def test_the_board_hides_and_counts_what_is_finished(machine, threads):
    assert machine.tl("board", env=NOW).stdout.splitlines() == [
        "4 open threads",
        *("", "Needs you"),
        "  Woken  31d  wait ended  the wait for the freeze ended: the time has come",
        *("", "In progress"),
        "  Fresh   1d  open        two columns and lines",
        "  Quiet  12d  loose ends",
        "  Noted   2d  complete    merged, still noted: deploy",
        *("", "Dives and drafts"),
        "  Draft   1d  draft       because",
        "",
        "  not shown: 1 complete, 1 dead-end, 1 forgotten, 1 landed, 1 parked",
        "  threadline show <word> · resume <word> · board --all",
    ]
    assert len(ids(machine, "--all")) == 10


@pytest.mark.parametrize("columns", [80, 140])
def test_it_fits_the_screen_with_what_needs_you_on_it_and_the_rest_counted(machine, columns):
    for number in range(30):
        write(machine, f"仕事の題名がとても長くて一行には入りきらないので途中で切られるはずです {number}", 31)
    for number in range(3):
        write(machine, f"stuck {number}", 30, {"type": "block", "text": f"server {number} is down"})
    lines = machine.tl("board", env=NOW | {"COLUMNS": str(columns), "LINES": "24"}).stdout.splitlines()
    assert len(lines) <= 22 and max(map(wcswidth, lines)) <= columns
    assert sum("is down" in line for line in lines) == 3
    shown = sum("仕事" in line for line in lines)
    assert shown > 1 and f"  also: {30 - shown} more in progress" in lines


def test_a_row_has_its_ticket_and_namesakes_have_their_ids(machine):
    ticket = {"type": "link", "kind": "ticket", "ref": "https://a.example/browse/AB-12", "status": "In Review"}
    write(machine, "twin", 31, ticket)
    machine.write_log("twin-2", {"type": "open", "title": "Twin", "ts": "2026-07-31T00:00:00Z"})
    text = machine.tl("board", env=NOW).stdout
    assert "AB-12 In Review" in text and "twin: Twin" in text and "twin-2: Twin" in text


def test_status_filters_by_status_or_state(machine, threads):
    for status in ("draft", "parked", "dead-end", "landed"):
        assert ids(machine, "--status", status) == [status]
    assert sorted(ids(machine, "--status", "complete")) == ["done", "noted"]
    assert len(ids(machine, "--status", "active")) == 6
    machine.tl("board", "--status", "nonsense", code=2)


def test_plain_is_one_line_of_five_columns_for_each_thread(machine, threads):
    rows = [line.split("\t") for line in machine.tl("board", "--plain", env=NOW).stdout.splitlines()]
    assert [len(row) for row in rows] == [5] * 4
    assert rows[1][:4] == ["fresh", "open", "1d", "Fresh"]
    assert machine.tl("board", "--plain", "--status", "todo").stdout == ""


def test_close_takes_several_ids(machine, threads):
    machine.tl("close", "fresh", "quiet", env=NOW)
    assert ids(machine) == ["woken", "noted"]


def test_a_wait_for_a_thread_ends_when_that_one_is_finished_and_not_when_it_is_parked(machine, threads):
    write(machine, "patient", 2, {"type": "wait", "kind": "thread", "text": "parked"})
    assert ids(machine)[-1] == "patient"
    machine.tl("close", "parked", env=NOW)
    assert ids(machine)[0] == "patient"


def read_until(descriptor, wanted):
    seen = b""
    while wanted not in seen:
        assert select.select([descriptor], [], [], 60)[0], seen
        seen += (data := os.read(descriptor, 4096))
        assert data, seen


def test_watch_redraws_when_a_log_changes(machine):
    with subprocess.Popen(
        [BIN / "threadline", "board", "--watch"], env=machine.env, stdout=subprocess.PIPE
    ) as watching:
        try:
            read_until(watching.stdout.fileno(), b"No open threads")
            machine.tl("set", "next_action", "appear on the board")
            read_until(watching.stdout.fileno(), b"appear on the board")
        finally:
            watching.kill()


def test_on_a_terminal_the_board_starts_a_refresh_that_is_no_sessions(machine, repo):
    thread = machine.json("new", "Fix login", cwd=repo)["thread"]
    local = machine.store / "local/roots/personal"
    machine.tl("board")
    assert not (local / "refreshed").exists()
    ours, theirs = pty.openpty()
    env = machine.env | {"CLAUDE_CODE_SESSION_ID": "a-session", "THREADLINE_THREAD": "none"}
    subprocess.run([BIN / "threadline"], env=env, stdout=theirs, check=True)
    os.close(theirs)
    os.close(ours)
    end = time.monotonic() + 60
    while not (local / "last-looks").exists() and time.monotonic() < end:
        time.sleep(0.05)
    assert [(each["by"], each.get("session")) for each in machine.events(thread, "evidence")] == [("tool", None)]


@pytest.fixture
def starts(machine, monkeypatch):
    """Whether a refresh starts at this minute. The process that it starts fails at once."""
    write(machine, "fresh", 31)
    monkeypatch.setattr(background.sys, "executable", "/usr/bin/false")

    def at(minute, **caller):
        monkeypatch.setenv("THREADLINE_NOW", f"2026-08-01T00:{minute:02}:00Z")
        return background.start_in_background_if_due(context(**caller))

    return at


def test_a_refresh_starts_when_the_last_attempt_is_over_15_minutes_old_or_in_the_future(starts):
    assert [starts(minute) for minute in (0, 1, 15, 16, 17, 5)] == [True, False, False, True, False, True]


def test_none_starts_from_a_hook_beside_another_or_when_it_is_turned_off(machine, starts):
    assert not starts(0, hook="start")
    with Lock(context().root.local("refresh.lock")):
        assert not starts(0)
    machine.configure("auto_refresh = false\n")
    assert not starts(0)
    machine.configure("auto_refresh = true\n")
    assert starts(0)
