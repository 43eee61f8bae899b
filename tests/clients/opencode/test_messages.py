import json

import pytest

from tests.support.checks import next_brief, only_thread
from tests.support.other_transcripts import Rows, reader_of, told
from threadline.clients import cursors, registry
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


@pytest.mark.parametrize("through_a_log", [False, True])
def test_undo_and_redo_are_each_told_once(machine, repo, through_a_log):
    rows = Rows(machine, repo).request("Make the importer resumable").answer("Done.")
    undone = rows.request("Use Redis for the lock").last
    cursor = read(rows.answer("It uses Redis."))[1]
    redone = [("UserMessage", "Use Redis for the lock"), ("AgentMessage", "It uses Redis.")]
    for revert, expected in [(json.dumps({"messageID": undone}), [("Rewound",)]), (None, redone)]:
        rows.sql("UPDATE session SET revert = ?", revert)
        assert not registry.client("opencode").is_at_the_end(str(rows.path), rows.id, cursor)
        for steps in (expected, []):
            if through_a_log:
                cursor = cursors.from_bookmark(cursors.bookmark(cursor))
            told_now, cursor = read(rows, cursor)
            assert told_now == steps
    rows.sql("DELETE FROM message WHERE id >= ?", undone).request("Use Postgres")
    assert read(rows, cursor)[0] == [("Rewound",), ("UserMessage", "Use Postgres")]


SKILL = (
    "Write a test first.\n\nBase directory for this skill: /skills/build\n"
    "Relative paths in this skill (e.g., scripts/, references/) are relative to this base directory."
)
QUOTING = "Why does it print\n\nBase directory for this skill: /skills/build\nat each start?"


@pytest.mark.parametrize(
    ("part", "typed"),
    [
        ({"text": f"{SKILL}\n\nline up the totals"}, "/build line up the totals"),
        ({"text": SKILL}, "/build"),
        ({"text": QUOTING}, QUOTING),
        (
            {"text": "Ship 7 with care", "metadata": {"threadlineCommand": {"name": "ship", "arguments": "7"}}},
            "/ship 7",
        ),
        ({"type": "subtask", "command": "review", "prompt": "You review code."}, "/review"),
        ({"synthetic": True, "metadata": {"opencodeComment": {"path": "a.py", "comment": "inline"}}}, "a.py: inline"),
        ({"synthetic": True, "text": "The selection", "metadata": {"kind": "editor_context"}}, None),
    ],
)
def test_only_what_was_typed_is_a_request(machine, repo, part, typed):
    rows = Rows(machine, repo).message("user", {"type": "text"} | part)
    assert read(rows)[0] == ([("UserMessage", typed)] if typed else [])


@pytest.mark.parametrize("overflow", [True, False])
def test_a_request_that_overflowed_the_context_is_told_once(machine, repo, overflow):
    rows = Rows(machine, repo).request("Fix the chart")
    rows.message("user", {"type": "compaction", "auto": True, "overflow": overflow})
    rows.message("assistant", {"type": "text", "text": "Begun"}, summary=True, parentID=rows.last)
    assert read(rows.request("Fix the chart"))[0].count(("UserMessage", "Fix the chart")) == (1 if overflow else 2)


def test_a_command_run_by_hand_reopens_no_turn(machine, repo):
    rows = Rows(machine, repo).request("Make the importer resumable").edit(repo / "a.py").answer("Done.")
    rows.message("user", {"type": "text", "text": "The following tool was executed by the user", "synthetic": True})
    call = {"type": "tool", "tool": "bash", "state": {"status": "completed", "input": {"command": "ls"}}}
    rows.message("assistant", call, parentID=rows.last)
    assert [type(step).__name__ for step in reader_of(rows).read({})[0][-2:]] == ["AgentMessage", "Command"]


def test_a_fork_names_its_original_and_repeats_nothing(machine, repo):
    original = Rows(machine, repo).request("Make the importer resumable").answer("Done.")
    fork = Rows(machine, repo)
    fork.clock += 60
    fork.sql("UPDATE session SET time_created = ? WHERE id = ?", int(fork.clock * 1000), fork.id)
    fork.sql("INSERT INTO message SELECT id || 'c', ?, time_created, data FROM message", fork.id)
    fork.sql("INSERT INTO part SELECT id || 'c', message_id || 'c', data FROM part")
    assert read(fork.request("Try a queue"))[0] == [("Continues", original.id), ("UserMessage", "Try a queue")]


def test_the_database_of_another_channel_is_found(machine, repo):
    rows = Rows(machine, repo).request("Make the importer resumable")
    path = str(rows.path.rename(rows.path.with_name("opencode-stable.db")))
    assert registry.client("opencode").find_transcript(rows.id) == path
    assert [past.path for past in registry.history("opencode").on_disk()] == [path]


def test_work_just_before_git_init_is_on_the_branch_that_was_then_set_up(machine, repo):
    Rows(machine, repo).request("Make the importer resumable").edit(repo / "a.py").answer("Done.")
    machine.tl("backfill")
    assert "Make the importer resumable" in next_brief(machine, repo)
