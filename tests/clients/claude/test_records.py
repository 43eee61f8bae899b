import pytest

from threadline.capture.kept import requests_in
from threadline.capture.quoting import TextPolicy
from threadline.capture.turns import capture
from threadline.clients import steps
from threadline.clients.claude.messages import request_in
from threadline.clients.claude.records import Records, words_of

REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."


def steps_of(*records, memory=None):
    reader = Records({} if memory is None else memory)
    return [step for record in records for step in reader.steps_of(record)] + reader.unfinished()


def told(*records, **options):
    """Each step as its kind and its fields."""
    return [(type(step).__name__, *vars(step).values()) for step in steps_of(*records, **options)]


def captured(*records):
    return capture(steps_of(*records), {}, TextPolicy())


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def agent(*blocks, model="claude", **fields):
    return {"type": "assistant", "cwd": "/src", "message": {"model": model, "content": list(blocks)}, **fields}


def text(words):
    return {"type": "text", "text": words}


def call(name, id="t1", **arguments):
    return agent({"type": "tool_use", "name": name, "input": arguments, "id": id})


def result(content, id="t1", **fields):
    return user([{"type": "tool_result", "tool_use_id": id, "content": content, **fields}])


@pytest.mark.parametrize(
    ("typed", "asked"),
    [
        ("  Fix the login\n", "Fix the login"),
        ("<system-reminder>\nrules\n</system-reminder>Fix it", "Fix it"),
        ("<ide_opened_file>a.py</ide_opened_file> Fix it", "Fix it"),
        ("[Image #1] what is wrong here?", "what is wrong here?"),
        ("[Image #1] [Image #2] which is better?", "which is better?"),
        ("/etc/hosts is wrong", "/etc/hosts is wrong"),
        ("make <my-button>red</my-button>", "make <my-button>red</my-button>"),
        ("<command-name>/compact</command-name>\n<command-message>compact</command-message>", ""),
        ("<local-command-stdout>never closed", ""),
        ("<bash-input>ls</bash-input>", ""),
        ("<task-notification>done</task-notification>", ""),
        ("[Request interrupted by user for tool use]", ""),
        ("[Image: source: /tmp/a.png]", ""),
        ("This session is being continued from a previous conversation", ""),
        ("/model opus", ""),
        ("Warmup", ""),
        ("Fix it\n<system-reminder>a</system-reminder>\n<system-reminder>b</system-reminder>", "Fix it"),
        *(
            (typed, typed)
            for typed in (
                "Why is <system-reminder> stored? Never log it",
                "<system-reminder> shows up in titles",
                "Parse <bash-input>ls</bash-input> as well",
                "Titles end in <ide_selection>x</ide_selection>",
                "[Image] uploads fail",
                "Continue from where you left off. But keep the old table",
            )
        ),
        ("<system_instruction>\nYou are in a workspace.\n</system_instruction>\n\nFix it", "Fix it"),
        ("<house-rules>\nBe brief.\n</house-rules>\nFix it", "Fix it"),
        ("<task-notification>done</task-notification>\nRead the output file to retrieve the result", ""),
        ("Implement the following plan:\n\n# Plan: Resumable import\n\nSteps", "Resumable import\n\nSteps"),
        (
            "<command-message>feature</command-message><command-name>/feature</command-name>"
            "<command-args>add CSV export</command-args>",
            "/feature add CSV export",
        ),
    ],
)
def test_the_clients_boilerplate_is_no_request(typed, asked):
    assert request_in(typed) == asked


def test_only_the_person_makes_requests():
    found = steps_of(
        user("one", origin={"kind": "human"}),
        user([{"type": "image"}, text("<system-reminder>x</system-reminder>"), text("two")]),
        user("meta", isMeta=True),
        user("summary", isCompactSummary=True),
        user("a subagent's task", isSidechain=True),
        user("a notice", origin={"kind": "task-notification"}),
        result("tool output"),
    )
    assert [step.text for step in found if isinstance(step, steps.UserMessage)] == ["one", "two"]


def test_only_the_agents_own_words_are_its_words():
    said = [agent(text("Locked.")), agent({"type": "thinking", "thinking": "hm"}), agent(text(" "))]
    noise = [agent(text("API Error"), isApiErrorMessage=True), agent(text("No response"), model="<synthetic>")]
    assert [words_of(record) for record in (*said, *noise, user("next"))] == ["Locked.", "", "", "", "", ""]


def test_a_name_that_the_person_gave_outranks_later_titles_in_later_reads():
    memory = {}
    titles = [{"type": "summary", "summary": "old"}, {"type": "custom-title", "customTitle": "mine"}]
    assert told(*titles, memory=memory) == [("Titled", "old", False), ("Titled", "mine", True)]
    assert told({"type": "ai-title", "aiTitle": "made up"}, memory=memory) == []


def test_edits_are_absolute_and_one_that_failed_or_has_not_returned_is_none():
    assert told(
        call("Write", "t1", file_path="a.py"),
        call("NotebookEdit", "t2", notebook_path="/b.ipynb"),
        call("Edit", "t3", file_path="/failed.py"),
        call("Read", "t4", file_path="/read.py"),
        call("Write", "t5", file_path="/waiting.py"),
        *(result("ok", id) for id in ("t1", "t2", "t4")),
        result("not found", "t3", is_error=True),
    ) == [("FileEdit", "/src/a.py"), ("FileEdit", "/b.ipynb")]


def test_a_commit_is_read_from_its_own_result():
    output = [text("hook passed\n[main (root-commit) abc1234def] Start\n 1 file changed")]
    calls = call("Bash", command="git -C 'my repo' commit -m x"), call("Bash", "t2", command="git log --grep commit")
    assert captured(*calls, result("[main 9999999] Other", "t2"), result(output))["commits"] == ["abc1234 Start"]


@pytest.mark.parametrize(
    ("output", "fields", "code"),
    [
        ("2 failed", {}, 0),
        ("Exit code 2\nno such test", {"is_error": True}, 2),
        ("Permission to use Bash has been denied", {"is_error": True}, None),
    ],
)
def test_a_commands_exit_status(output, fields, code):
    (command,) = steps_of(call("Bash", command="pytest"), result(output, **fields))
    assert command.exit_code == code


def test_a_command_in_the_background_has_no_status_yet():
    (command,) = steps_of(call("Bash", command="pytest", run_in_background=True), result("Running"))
    assert command.exit_code is None


def test_tasks_go_by_the_number_in_their_result():
    created = call("TaskCreate", subject="four"), result("Task #4 created successfully: four")
    done = call("TaskUpdate", "t2", taskId="1", status="completed"), result("Updated", "t2")
    assert told(*created, *done) == [
        ("TodosChanged", {"4": ("four", "pending")}, False),
        ("TodosChanged", {"1": ("", "completed")}, False),
    ]


def test_what_the_person_says_beside_requests():
    question = call("AskUserQuestion", "t2", questions=[{"question": "Which store?"}])
    queued = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "and keep the old column"}}
    assert told(
        call("Bash", command="git checkout -- ."),
        result(f"{REFUSAL} To tell you how to proceed, the user said:\nthose are my changes", is_error=True),
        question,
        result('User has answered your questions: "Which store?"="Postgres". You can now continue.', "t2"),
        queued,
        user("[Request interrupted by user]"),
    ) == [
        ("Rejected", "`git checkout -- .`", "those are my changes"),
        ("Answered", "Which store?", "Postgres"),
        ("Interjection", "and keep the old column"),
        ("Interrupted",),
    ]


def test_what_the_client_adds():
    link = {"type": "pr-link", "prUrl": "https://github.com/acme/orders/pull/48"}
    recap = {"type": "system", "subtype": "away_summary", "content": "Next: the runbook.(disable recaps in /config)"}
    summary = user("This session is being continued from one.\n1. Intent: a\n8. Current Work: b", isCompactSummary=True)
    assert told(link, link, recap, summary, call("ExitPlanMode", plan="Batch it"), result("approved")) == [
        ("Linked", link["prUrl"]),
        ("Recap", "Next: the runbook."),
        ("Compacted", "Current Work: b"),
        ("Plan", "Batch it"),
    ]


def test_a_call_with_no_result_is_in_flight_until_the_next_request():
    running = call("Bash", command="make migrate")
    assert told(running) == [("InFlight", "make migrate")]
    assert told(running, user("Fix it")) == [("UserMessage", "Fix it")]


@pytest.mark.parametrize(
    "record",
    [
        {},
        {"type": []},
        user(None),
        user([5]),
        agent({"type": "tool_use"}),
        call("Edit", file_path=3),
        result(None, []),
        call("TaskUpdate", taskId=float("inf"), status="completed"),
        {"type": "ai-title", "aiTitle": 4},
    ],
)
def test_a_record_of_another_shape_changes_nothing(record):
    found = captured(record, result("ok"), user("Fix it"))
    assert (requests_in(found), found.get("files"), found.get("title")) == (["Fix it"], None, None)
