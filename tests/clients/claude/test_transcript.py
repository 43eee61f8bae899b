import json
import os
import shutil
import tracemalloc
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.transcripts import Transcript
from threadline.capture.quoting import TextPolicy
from threadline.capture.turns import capture
from threadline.clients import cursors, lines, steps
from threadline.clients.claude import client, transcript
from threadline.clients.claude.transcript import ClaudeTranscript
from threadline.text import times


@pytest.fixture
def session(machine):
    return Transcript(machine, "/src", "main")


def read(path, cursor=None, **options):
    """`cursor` moves on, through JSON as in a session's file."""
    found, moved = ClaudeTranscript(str(path), **options).read(cursor or {})
    if cursor is not None:
        cursor |= json.loads(json.dumps(moved))
    return found


def edits(found):
    return [os.path.basename(step.path) for step in found if isinstance(step, steps.FileEdit)]


def kept(found):
    return capture(found, {}, TextPolicy())


def test_each_edit_is_read_once_wherever_a_read_stops(session):
    data = session.ask("Fix it").edit("a", "b", "c").commit("Done", "abc1234").path.read_bytes()
    cursor, found = {}, []
    for end in (*range(0, len(data), 97), len(data), len(data)):
        session.path.write_bytes(data[:end])
        found += read(session.path, cursor)
    assert edits(found) == ["a", "b", "c"] and cursor["offset"] == len(data)
    assert kept(found)["commits"] == ["abc1234 Done"]


def test_the_cursor_holds_none_of_the_sessions_words(session):
    session.ask("PRIVATE").title("PRIVATE").say("PRIVATE")
    session.record("assistant", [{"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "PRIVATE"}}])
    assert isinstance(read(session.path, cursor := {})[-1], steps.InFlight)
    assert "PRIVATE" not in str(cursor)


def test_last_words_are_those_since_the_last_request(session):
    session.ask("Lock it").say("Looking.").say("Locked.").say("No response", model="<synthetic>").ask("Add a log")
    assert [turn.get("words") for turn in kept(read(session.path))["turns"]] == ["Locked.", None]


def test_a_branch_may_be_named_as_a_kind_of_record_is(machine):
    session = Transcript(machine, "/src", "progress", style="old").ask("Fix it").edit("a")
    assert edits(read(session.path)) == ["a"]


def test_a_rewritten_transcript_is_read_on_by_its_times(session):
    read(session.edit("a").path, cursor := {})
    session.path.write_bytes(b'{"type":"mode"}\n' + session.path.read_bytes())
    assert edits(read(session.edit("b").path, cursor)) == ["b"]


def test_a_bookmark_goes_on_in_a_transcript_that_has_moved(session):
    path = str(session.edit("a").path)
    cursor = cursors.from_bookmark(f"{os.path.getsize(path)} {lines.proof_in(path, os.path.getsize(path))} ")
    session.edit("b")
    shutil.move(session.path.parent, session.path.parent.with_name("elsewhere"))
    assert edits(read(client.find_transcript(session.id, path), cursor)) == ["b"]
    assert client.find_transcript("another") is None and cursors.from_bookmark("-1 x") == {}


def test_a_fork_passes_over_the_records_of_its_original(session):
    fork = Transcript(session.machine, "/src").raw(session.edit("a").path.read_bytes()).edit("b")
    assert edits(read(fork.path, {"own": fork.id})) == ["b"]


@pytest.mark.parametrize("in_one_read", [True, False])
def test_a_rewind_takes_back_the_turns_that_it_left(session, in_one_read):
    fork_point = session.ask("Add the importer").say("Added.").parent
    session.ask("Keep the cursor in Redis").say("It is in Redis.")
    cursor = {}
    found = [] if in_one_read else read(session.path, cursor)
    session.parent = fork_point
    found += read(session.ask("Keep the cursor in Postgres").path, cursor)
    assert [turn["request"] for turn in kept(found)["turns"]] == ["Add the importer", "Keep the cursor in Postgres"]


@pytest.mark.parametrize("output", [10, 400_000], ids=["short turn", "long turn"])
def test_a_rewind_after_a_resume_goes_back_no_further_than_its_request(session, output):
    session.ask("Add the importer").use("Read", {}, "x" * 400_000).say("Added.")
    fork_point, answered = session.parent, times.stamp(session.clock)
    session.ask("Keep the cursor in Redis").use("Read", {}, "x" * output).say("It is in Redis.")
    bookmark = cursors.bookmark(ClaudeTranscript(session.path).read({})[1])
    session.parent = fork_point
    told, _ = ClaudeTranscript(session.ask("Use Postgres").path).read(cursors.from_bookmark(bookmark))
    assert [step.to for step in told if isinstance(step, steps.Rewound)] == [answered]


def test_a_long_result_still_tells_of_a_commit_or_a_failure(session):
    session.edit("a", result="x" * 50_000).edit("b", result="x" * 50_000, failed=True)
    session.use("Bash", {"command": "git commit"}, "[main abc1234] Done\n" + "x" * 500_000)
    found = read(session.path)
    assert (edits(found), kept(found)["commits"]) == (["a"], ["abc1234 Done"])


def test_damage_costs_only_its_own_record(session):
    session.raw(b'\xff\n[]\n\n{"parentUuid":null,"torn').edit("a").raw(b"\0\0\0").edit("b")
    assert edits(read(session.path)) == ["a", "b"]


@pytest.mark.parametrize("options", [{}, {"seen": {}}])
def test_a_line_over_the_limit_is_skipped_in_bounded_memory(session, options):
    session.edit("a").raw(b"x" * (4 * lines.LINE_LIMIT) + b"\n").edit("b")
    tracemalloc.start()
    found = read(session.path, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert edits(found) == ["a", "b"] and peak < 3 * lines.LINE_LIMIT


LOOKS_LIKE_A_RECORD = '{"role":"assistant","name":"Edit","is_error":true,"type":"progress","text":"x"}'
ACTS = [
    lambda session, n: session.ask(f"request {n} {LOOKS_LIKE_A_RECORD}"),
    lambda session, n: session.say(f"words {n}"),
    lambda session, n: session.say("No response requested.", model="<synthetic>"),
    lambda session, n: session.edit(f"file{n}", result=LOOKS_LIKE_A_RECORD),
    lambda session, n: session.edit(f"failed{n}", failed=True),
    lambda session, n: session.commit(f"commit {n}"),
    lambda session, n: session.use("Read", {"name": "Edit"}, LOOKS_LIKE_A_RECORD),
    lambda session, n: session.use("TaskCreate", {"subject": f"task {n}"}),
    lambda session, n: session.title(f"title {n % 2}"),
    lambda session, n: session.go(f"/src/{n}").use("Bash", {"command": "cd"}),
    lambda session, n: session.record(
        "assistant",
        [
            {"type": "text", "text": f"both {n}"},
            {"type": "tool_use", "id": f"r{n}", "name": "Read", "input": {}},
            {"type": "tool_use", "id": f"w{n}", "name": "Write", "input": {"file_path": f"/both{n}"}},
        ],
    ),
]


@given(st.lists(st.sampled_from(ACTS), max_size=25), st.sampled_from(["new", "old", "spaced"]))
def test_passing_over_lines_finds_all_that_parsing_each_does(machine, acts, style):
    session = Transcript(machine, "/src", "main", style=style).ask("Begin")
    for number, act in enumerate(acts):
        act(session, number)
    with mock.patch.object(transcript._Reading, "_passes_over", return_value=False):
        slow = read(session.path)
    for options in ({}, {"seen": {}}):
        quick = read(session.path, **options)
        assert comparable(quick) == comparable(slow)
        assert {step.folder for step in quick} == {step.folder for step in slow}


def comparable(found):
    """Passed over, a line with several calls counts as one, and an edit has the time of its call."""
    turns = [turn | {"calls": bool(turn.get("calls"))} for turn in kept(found)["turns"]]
    return kept(found) | {"turns": turns, "worked_at": ""}


def test_a_record_whose_paths_cannot_be_read_is_counted_once(session):
    session.ask("Look at this")
    session.other("attachment", attachment={"type": "file", "filename": {"path": "/src/a.py"}})
    session.record("assistant", [{"type": "tool_use", "id": "call", "name": "Edit"}])
    cursor = {}
    read(session.path, cursor)
    assert cursor["misread"] == 2
