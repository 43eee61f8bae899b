"""Copilot CLI's events, as steps."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.other_transcripts import Events, fork_of, reader_of, told
from threadline.clients import cursors, registry
from threadline.clients.steps import FileEdit, PathSeen, Rewound
from threadline.text import times

PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n*** End Patch\n"
HOOKS_WORDS = '\n\nTool "bash" succeeded. Additional guidance from postToolUse hooks:\nthreadline: a brief'


@pytest.fixture
def kept(machine):
    return Events(machine, machine.home)


def steps_of(kept):
    steps, cursor = reader_of(kept).read({})
    assert cursor["misread"] == 0
    return steps


@pytest.mark.parametrize(
    ("text", "fields", "step"),
    [
        ("Explain <system_notification>", {}, ("UserMessage", "Explain <system_notification>")),
        ("Then push", {"delivery": "queued"}, ("UserMessage", "Then push")),
        ("No, the other file", {"delivery": "steering"}, ("Interjection", "No, the other file")),
        ("", {}, ("Woken",)),
        ("Keep going", {"isAutopilotContinuation": True}, ("Woken",)),
        ("The skill's text", {"source": "skill-pdf"}, ("Woken",)),
    ],
)
def test_only_what_was_typed_is_a_request(kept, text, fields, step):
    assert told(steps_of(kept.request(text, **fields))) == [step]


def test_an_editors_selection_is_a_path_and_no_words(kept):
    selection = {"type": "selection", "filePath": "/work/a.py", "text": "the selected code"}
    steps = steps_of(kept.request("Fix this", attachments=[selection]))
    assert told(steps) == [("UserMessage", "Fix this")]
    assert [step.path for step in steps if isinstance(step, PathSeen)] == ["/work/a.py"]


@pytest.mark.parametrize("end", [{"shellExecution": {"exitCode": 1}}, {}], ids=["today", "earlier"])
def test_a_failed_command_is_no_success_and_has_none_of_a_hooks_words(kept, end):
    kept.call("bash", {"command": "pytest"}, f"FAILED\n<shellId: 0 completed with exit code 1>{HOOKS_WORDS}", **end)
    command = steps_of(kept)[-1]
    assert (command.line, command.exit_code, command.output) == ("pytest", 1, "FAILED")


def test_a_command_that_went_to_the_background_ends_when_it_is_read(kept):
    kept.call("bash", {"command": "pytest"}, "...\n<command with shellId: 3 is still running after 30 seconds.>")
    steps, cursor = reader_of(kept).read({})
    kept.call("read_bash", {"shellId": "3"}, "FAILED\n<shellId: 3 completed with exit code 1>")
    steps += reader_of(kept).read(cursors.from_bookmark(cursors.bookmark(cursor)))[0]
    assert told(steps) == [("Command", "pytest", None), ("Command", "pytest", 1)]


def test_edits_are_those_that_succeeded_listed_or_not(kept):
    kept.call("apply_patch", PATCH, "Done")
    kept.call("edit", {"path": "/c.py"}, "", success=False, error={"message": "No match found"})
    kept.call("str_replace_editor", {"command": "view", "path": "/d.py"}, "text")
    assert told(steps_of(kept)) == [("FileEdit", f"{kept.cwd}/a.py"), ("FileEdit", f"{kept.cwd}/b.py")]


def test_a_refusal_keeps_its_reason(kept):
    error = {"message": "The user rejected this tool call. User feedback: use a table", "code": "denied"}
    kept.call("bash", {"command": "rm a"}, "", success=False, error=error)
    assert told(steps_of(kept)) == [("Rejected", "`rm a`", "use a table")]


PLAN = {"responseKind": "exit_plan_mode", "summary": "Lock it", "planContent": ""}


@pytest.mark.parametrize(
    ("response", "step"),
    [
        ({"responseKind": "user_input", "question": "Which?", "answer": "Red"}, ("Answered", "Which?", "Red")),
        (
            {"responseKind": "ask_user", "message": "Which?", "content": {"colour": "Red", "dark": False}},
            ("Answered", "Which?", "Red; no"),
        ),
        (PLAN | {"approved": True, "selectedAction": "autopilot"}, ("Plan", "Lock it")),
        (PLAN | {"approved": True, "selectedAction": "exit_only"}, ("ProposedPlan", "Lock it")),
        (PLAN | {"approved": False, "feedback": "No Redis"}, ("Rejected", "the plan", "No Redis")),
    ],
)
def test_what_the_person_replied(kept, response, step):
    assert told(steps_of(kept.event("human_response.recorded", actor="human_response", response=response))) == [step]


@pytest.mark.parametrize(
    ("kind", "data", "steps"),
    [
        ("session.error", {"message": "Payment required", "statusCode": 402}, [("CutShort", True)]),
        ("session.error", {"message": "Slow down", "errorType": "rate_limit"}, [("CutShort", True)]),
        ("session.error", {"message": "Bad gateway", "statusCode": 502}, [("CutShort", False)]),
        ("abort", {"reason": "user_initiated"}, [("Interrupted",)]),
        ("abort", {"reason": "user_abort"}, []),
        ("session.task_complete", {"summary": "Locked."}, [("AgentMessage", "Locked.")]),
        ("session.compaction_complete", {"success": False}, []),
        (
            "session.compaction_complete",
            {"success": True, "summaryContent": "<history>Long</history><next_steps>Test it</next_steps>"},
            [("Compacted", "Test it")],
        ),
    ],
)
def test_how_a_turn_ends(kept, kind, data, steps):
    assert told(steps_of(kept.event(kind, **data))) == steps


def test_a_subagent_gives_its_edits_and_none_of_its_words(kept):
    kept.request("Write the task", agent="sub").edit("/a.py", "sub").answer("Written.", "sub")
    steps = steps_of(kept.call("bash", {"command": "make"}, agent="sub"))
    assert told(steps) == [("FileEdit", "/a.py")]
    assert all(step.by_subagent for step in steps if isinstance(step, FileEdit))


def test_todos_come_from_the_sessions_database_and_not_before_they_were_made(kept):
    kept.call("sql", {"query": "UPDATE todos SET status = 'done'"}, "1 row(s) updated.")
    rows = [("Lock", "done", "2020-01-01 00:00:00"), ("Test", "blocked", None), ("Later", "pending", "2999-01-01")]
    with closing(sqlite3.connect(kept.path.with_name("session.db"))) as database, database:
        database.execute("CREATE TABLE todos (title, status, created_at)")
        database.executemany("INSERT INTO todos VALUES (?, ?, ?)", rows)
    assert told(steps_of(kept)) == [("TodosChanged", {"1": ("Lock", "completed"), "2": ("Test", "pending")})]


@pytest.mark.parametrize(("is_theirs", "titles"), [("true", [("Titled", "Ann's: lock")]), ("false", [])])
def test_a_name_that_the_person_gave_is_told_once(kept, is_theirs, titles):
    kept.path.with_name("workspace.yaml").write_text(f"id: 1\nname: 'Ann''s: lock'\nuser_named: {is_theirs}\n")
    steps, cursor = reader_of(kept.request("Go")).read({})
    steps += reader_of(kept.answer("Done.")).read(cursor)[0]
    assert told(steps) == [("UserMessage", "Go"), *titles, ("AgentMessage", "Done.")]


def test_a_rewind_takes_back_the_turns_that_were_cut_from_the_file(kept):
    stays = kept.request("Add the index").answer("Added.").path.read_text()
    last_answer = times.stamp(kept.clock)
    cursor = reader_of(kept.request("Drop the old table").answer("Dropped.")).read({})[1]
    kept.path.write_text(stays)
    kept.event("session.info", infoType="rewind", message="Rewound the conversation.").request("Keep the table")
    steps = reader_of(kept).read(cursor)[0]
    assert told(steps) == [("Rewound",), ("UserMessage", "Keep the table")]
    assert [step.to for step in steps if isinstance(step, Rewound)] == [last_answer]


def test_a_read_from_a_bookmark_knows_a_folder_that_was_named_long_before(kept):
    kept.event("session.context_changed", cwd="/elsewhere").answer("word " * 100_000).answer("More.")
    cursor = cursors.from_bookmark(cursors.bookmark(reader_of(kept).read({})[1]))
    assert reader_of(kept.request("Go on")).read(cursor)[0][-1].folder == "/elsewhere"


def test_a_fork_names_its_original_and_repeats_nothing(kept):
    first = fork_of(kept.request("Add a lock").answer("Added.")).request("Try a table")
    second = fork_of(first).request("Try a file")
    assert told(steps_of(second)) == [("Continues", first.id), ("UserMessage", "Try a file")]


def test_only_a_forks_first_start_is_a_fork(kept):
    def start_of(session):
        hook = registry.client("copilot").read_hook({"session_id": session.id, "source": "resume"})
        return hook.source, hook.forked_from

    fork = fork_of(kept.request("Add a lock"))
    assert start_of(fork) == ("fork", kept.id)
    assert start_of(fork.request("Try a table")) == start_of(kept) == ("resume", "")
