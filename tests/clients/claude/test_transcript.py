import os
import shutil
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadline.clients.claude.steps import Reading

from tests.support.transcripts import Transcript
from threadline.clients.claude import transcript


@pytest.fixture
def session(machine):
    return Transcript(machine, "/src", "main")


def edits(span):
    return [os.path.basename(path) for path in span.edits.values()]


def test_each_edit_is_read_once_wherever_a_read_stops(session):
    data = session.ask("Fix it").edit("a", "b", "c").path.read_bytes()
    cursor, found = {}, []
    for end in (*range(0, len(data), 97), len(data), len(data)):
        session.path.write_bytes(data[:end])
        found += edits(transcript.read_on(str(session.path), cursor))
    assert found == ["a", "b", "c"] and cursor["offset"] == len(data)


def test_a_rewritten_transcript_is_read_on_by_its_times(session):
    cursor = {}
    transcript.read_on(str(session.edit("a").path), cursor)
    session.path.write_bytes(b'{"type":"mode"}\n' + session.path.read_bytes())
    assert edits(transcript.read_on(str(session.edit("b").path), cursor)) == ["b"]


def test_a_bookmark_goes_on_in_a_transcript_that_has_moved(session):
    path = str(session.edit("a").path)
    cursor = transcript.from_bookmark(transcript.bookmark(path, os.path.getsize(path), ""))
    session.edit("b")
    shutil.move(session.path.parent, session.path.parent.with_name("elsewhere"))
    assert edits(transcript.read_on(transcript.find(session.id, path), cursor)) == ["b"]
    assert transcript.find("another") is None and transcript.from_bookmark("-1 x") == {}


def test_a_fork_passes_over_the_records_of_its_original(session):
    fork = Transcript(session.machine, "/src").raw(session.edit("a").path.read_bytes()).edit("b")
    assert edits(transcript.read_on(str(fork.path), {"own": fork.id})) == ["b"]


def test_a_long_result_still_tells_of_a_commit_or_a_failure(session):
    session.edit("a", result="x" * 50_000).edit("b", result="x" * 50_000, failed=True)
    session.use("Bash", {"command": "git commit"}, "[main abc1234] Done\n" + "x" * 50_000)
    span = transcript.read_on(str(session.path), {})
    assert (edits(span), span.commits) == (["a"], ["abc1234 Done"])


def test_damage_costs_only_its_own_record(session):
    session.raw(b'\xff\n[]\n\n{"parentUuid":null,"torn').edit("a").raw(b"\0\0\0").edit("b")
    assert edits(transcript.read_on(str(session.path), {})) == ["a", "b"]


@pytest.mark.parametrize("read", [lambda path: transcript.read_on(path, {}), lambda path: whole(path)[-1].span])
def test_a_line_over_the_limit_is_skipped_in_bounded_memory(session, read):
    session.edit("a").raw(b"x" * (4 * transcript.LINE_LIMIT) + b"\n").edit("b")
    tracemalloc.start()
    span = read(str(session.path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert edits(span) == ["a", "b"] and peak < 3 * transcript.LINE_LIMIT


def whole(path):
    return Reading(set()).read(str(path)).steps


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
    slow, quick = transcript.read_on(str(session.path), {}), Reading(set()).read(str(session.path))
    spans = [step.span for step in quick.steps]
    assert [each for span in spans for each in span.requests] == slow.requests
    assert [each for span in spans for each in edits(span)] == edits(slow)
    assert [each for span in spans for each in span.commits] == slow.commits
    assert next((span.todos for span in spans[::-1] if span.todos), None) == slow.todos
    assert next(span.last_words for span in spans[::-1] if span.last_words or span.requests) == slow.last_words
    assert (quick.title, set(quick.folders)) == (slow.title, slow.folders)
