import json

import pytest

from tests.support.checks import only_thread
from tests.support.other_transcripts import Rows, told
from threadline.clients import registry
from threadline.clients.opencode.database import Database


def read(rows, cursor=None):
    steps, cursor = registry.client("opencode").transcript(str(rows.path), rows.id).read(cursor or {})
    return told(steps), cursor


def test_a_call_that_ends_in_place_is_told_once(machine, repo):
    rows = Rows(machine, repo).request('"run the \\"slow\\" tests"').call("bash", {"command": "make"}, "running")
    steps, cursor = read(rows)
    assert steps == [("UserMessage", 'run the "slow" tests'), ("InFlight", "make")]
    state = {"status": "completed", "input": {"command": "make"}, "metadata": {"exit": 2}}
    rows.sql(
        "UPDATE part SET data = ? WHERE message_id = ?",
        json.dumps({"type": "tool", "tool": "bash", "state": state}),
        rows.last,
    )
    steps, cursor = read(rows, cursor)
    assert steps == [("Command", "make", 2)] and read(rows, cursor)[0] == []


def test_refusals_questions_summaries_and_errors(machine, repo):
    refusal = "The user rejected permission to use this specific tool call with the following feedback: those are mine"
    rows = Rows(machine, repo).call("bash", {"command": "git checkout ."}, "error", error=refusal)
    rows.call("question", {"questions": [{"question": "Which store?"}]}, metadata={"answers": [["Postgres"]]})
    rows.message("assistant", {"type": "text", "text": "Half done"}, summary=True)
    rows.message("user", {"type": "text", "text": "Continue", "synthetic": True})
    rows.message("assistant", error={"name": "MessageAbortedError"}).message(
        "assistant", error={"name": "APIError", "data": "Out of quota"}
    )
    assert read(rows)[0] == [
        ("Rejected", "`git checkout .`", "those are mine"),
        ("Answered", "Which store?", "Postgres"),
        ("Compacted", "Half done"),
        ("Interrupted",),
        ("CutShort", True),
    ]


def test_an_undone_turn_is_rewound_and_not_read_again(machine, repo):
    rows = Rows(machine, repo).request("Make the importer resumable").edit(repo / "a.py").answer("Done.")
    undone = rows.request("Use Redis for the lock").last
    cursor = read(rows.answer("It uses Redis."))[1]
    rows.sql("UPDATE session SET revert = ?", json.dumps({"messageID": undone}))
    assert read(rows, cursor)[0] == [("Rewound",)]
    assert "Redis" not in str(read(rows)[0])


def test_the_database_is_left_as_it_was_and_its_credentials_unread(machine, repo):
    rows = Rows(machine, repo).request("Make the importer resumable").edit(repo / "a.py")
    before = rows.path.read_bytes()
    machine.tl("backfill")
    assert only_thread(machine)["client"] == "opencode"
    assert {path.name: path.read_bytes() for path in rows.path.parent.iterdir()} == {"opencode.db": before}
    with Database(str(rows.path)) as db, pytest.raises(OSError, match="prohibited"):
        db.rows("SELECT secret FROM credential")
    rows.path.write_bytes(b"not a database" * 100)
    assert "opencode.db" in machine.json("backfill", code=None)["unreadable"][0]["file"]
