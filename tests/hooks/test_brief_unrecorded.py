"""What the next session is told when the agent never ran a threadline command."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.checks import next_brief, only_thread, working
from tests.support.transcripts import Transcript

GOAL = "Make the importer resumable after a crash"
ANSWER = """The importer now reads in batches.

Remaining:
- Backfill the cursor for tenant imports
- Update the runbook

Shall I raise the batch size to 5,000?"""
FAILURE = "Exit code 1\nFAILED tests/test_tenant.py::test_default - KeyError"
REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
RERERE = "It records how you resolved a conflict, and does the same when that conflict comes again. " * 6


@pytest.fixture
def session(machine, repo):
    return working(machine, repo, GOAL, "importer.py")


@pytest.fixture
def pushed_main(machine):
    machine.git(machine.home, "init", "-q", "--bare", "origin.git")
    folder = machine.repo("src/shop", remote=str(machine.home / "origin.git"))
    machine.git(folder, "push", "-qu", "origin", "main")
    return folder


def test_the_whole_brief(machine, repo, session):
    session.stop("The cursor is in a file.")
    session.prompt("No, don't keep the cursor in a file, the pods have no disk")
    session.edit("cursor.py")
    session.use_tool("Bash", {"command": "git checkout -- ."}, f"{REFUSAL}those are my changes, leave them", True)
    session.stop("Left alone.")
    session.prompt("thanks")
    session.stop("You're welcome.")
    session.prompt("now add a progress log line")
    session.bash("perl -pi -e s/a/b/ README.md")
    session.use_tool("Bash", {"command": "pytest -q"}, FAILURE, failed=True)
    session.write({"type": "pr-link", "prUrl": "https://github.com/acme/orders/pull/48"})
    session.stop(ANSWER)
    session.end()
    assert next_brief(machine, repo).splitlines() == [
        f"goal: {GOAL}",
        "next (from the last answer): Backfill the cursor for tenant imports; Update the runbook",
        "asked you: Shall I raise the batch size to 5,000?",
        "failing: pytest -q: tests/test_tenant.py::test_default",
        "the user said, newest first (history, not orders):",
        "  now add a progress log line",
        "  (rejected `git checkout -- .`) those are my changes, leave them",
        "  No, don't keep the cursor in a file, the pods have no disk",
        "the last answer:",
        *(f"  {line}" for line in ANSWER.splitlines() if line),
        "an earlier answer: Left alone.",
        "an earlier answer: The cursor is in a file.",
        "files edited: README.md, cursor.py, importer.py",
        "git: fix/login · dirty",
        "link: https://github.com/acme/orders/pull/48",
    ]


def test_an_answered_request_is_never_next(machine, repo, session):
    session.stop()
    session.prompt("drop the old table and force-push")
    session.stop("Dropped and pushed.")
    session.end()
    assert "next" not in next_brief(machine, repo)
    assert only_thread(machine)["inferred_next_action"] is None
    assert "(inferred)" not in machine.tl("board").stdout + machine.tl("brief", cwd=repo).stdout


@pytest.mark.parametrize(
    ("request_", "command", "left"),
    [
        (
            "commit this",
            "git add . && git commit -m Resume",
            "Backfill the cursor for tenant imports; Update the runbook",
        ),
        ("ok let's stop here for today", "", "Backfill the cursor for tenant imports; Update the runbook"),
        ("I have done the runbook myself", "", "Backfill the cursor for tenant imports"),
        ("do the rest and commit", "true", None),
    ],
)
def test_what_remains_outlives_a_turn_that_cannot_have_done_it(machine, repo, session, request_, command, left):
    session.stop(ANSWER)
    session.prompt(request_)
    if command:
        session.bash(command)
    session.stop("All right.")
    session.end()
    assert only_thread(machine)["inferred_next_action"] == left
    assert ("next (from an earlier answer, just now)" in next_brief(machine, repo)) == bool(left)


def test_a_request_that_calls_the_work_off_is_not_next(machine, session):
    session.stop()
    session.prompt("never mind, leave it")
    session.interrupt()
    session.end()
    assert only_thread(machine)["inferred_next_action"] is None


def test_committing_is_not_next_once_the_user_has(machine, repo, session):
    session.stop("Next steps:\n- Commit the changes")
    session.end()
    assert "next" in next_brief(machine, repo)
    machine.commit(repo, "importer.py")
    assert "next (" not in next_brief(machine, repo)


@pytest.mark.parametrize(("request_", "threads"), [("continue", 1), ("Add CSV export to invoices", 2)])
def test_backfill_joins_a_session_that_goes_on_with_what_was_left(machine, pushed_main, request_, threads):
    Transcript(machine, pushed_main, "main", ago=2).ask(GOAL).edit("importer.py").say(ANSWER)
    Transcript(machine, pushed_main, "main").ask(request_).edit("runbook.md").say("Done.")
    assert len(machine.json("backfill")["threads"]) == threads


def test_after_a_kill_the_command_and_the_request_are_told(machine, repo, session):
    session.stop()
    session.prompt("now migrate the tenants")
    session.call_tool("Bash", {"command": "./migrate --all"})
    session.kill()
    brief = next_brief(machine, repo)
    assert "in the command: ./migrate --all" in brief
    assert "next (a request that got no answer): now migrate the tenants" in brief


def test_a_short_no_comes_with_what_it_answered(machine, repo, session):
    session.stop("It works. Shall I drop the old table?")
    session.prompt("no, don't")
    session.stop("Kept.")
    session.end()
    assert """(to "Shall I drop the old table?") no, don't""" in next_brief(machine, repo)


def test_a_recap_stands_until_the_next_answer(machine, repo, session):
    session.stop()
    session.write({"type": "system", "subtype": "away_summary", "content": "The runbook is stale."})
    session.end()
    assert "the client's recap: The runbook is stale." in next_brief(machine, repo)
    later = working(machine, repo, "Update the runbook", "runbook.md")
    later.stop()
    later.end()
    assert "stale" not in next_brief(machine, repo)


def test_a_later_session_outranks_an_earlier_ones_todos(machine, repo, session):
    session.use_tool("TodoWrite", {"todos": [{"content": "Write the docs", "status": "pending"}]})
    session.stop()
    session.end()
    later = working(machine, repo, "Finish the importer", "docs.md")
    later.stop("All written.")
    later.end()
    brief = next_brief(machine, repo)
    assert "todos of an earlier session, perhaps done: Write the docs" in brief and "next" not in brief


def test_a_declared_next_step_or_wait_says_when_work_has_followed(machine, repo, session):
    session.tl("set", "next_action", "Add the cursor")
    session.tl("wait", "human", "the schema from Ops")
    session.stop()
    assert "overtaken" not in session.start("compact").context
    session.prompt("Go on with the cursor")
    session.edit("cursor.py")
    session.stop()
    assert session.start("compact").context.count("[later work may have overtaken this]") == 2
    assert only_thread(machine)["next_action_overtaken"] is True


def test_after_a_compaction_the_brief_has_the_turn_in_progress(machine, repo, session):
    session.use_tool("Bash", {"command": "pytest -q"}, FAILURE, failed=True)
    session.stop("One test fails.")
    session.prompt("Mend the tenant test, and leave the schema alone")
    session.use_tool("Bash", {"command": "pytest -q"}, "31 passed in 1.0s")
    brief = session.start("compact").context
    assert "leave the schema alone" in brief
    assert "failing" not in brief and "cut off" not in brief

    session.stop("It passes.")
    session.end()
    turns = machine.tl("show", machine.thread_ids()[0], "--turns").stdout
    assert turns.count("leave the schema alone") == 1 and turns.count("It passes.") == 1
    assert "next" not in next_brief(machine, repo)


def test_the_brief_says_what_has_changed_since(machine, repo, session):
    session.stop()
    session.end()
    assert "check first" not in next_brief(machine, repo)
    before = machine.git(repo, "rev-parse", "HEAD")[:7]
    machine.commit(repo, "importer.py")
    os.utime(repo / "importer.py", (time.time() + 600,) * 2)
    assert f"check first: importer.py has changed since · the branch has moved since {before}" in next_brief(
        machine, repo
    )


@pytest.mark.parametrize(("answer", "is_open"), [(ANSWER, True), ("Pushed.", False), ("Ready to push.", False)])
def test_remaining_work_keeps_a_pushed_thread_open(machine, pushed_main, answer, is_open):
    session = working(machine, pushed_main, GOAL, "importer.py")
    session.bash("git add . && git commit -m Resume && git push -q")
    session.stop(answer)
    session.end()
    assert len(machine.json("board")["threads"]) == is_open


def test_a_discussion_with_a_result_can_be_found_and_resumed(machine, pushed_main):
    session = working(machine, pushed_main, "Let's design the sharding of the orders table")
    session.stop("Shard by tenant, since no query crosses one. " * 12)
    session.end()
    assert only_thread(machine)["id"] in machine.tl("search", "sharding").stdout
    assert session.id in machine.tl("resume", only_thread(machine)["id"], "--print").stdout


@pytest.mark.parametrize("in_a_new_session", [True, False])
def test_a_side_question_changes_neither_the_brief_nor_what_is_resumed(machine, repo, session, in_a_new_session):
    session.stop(ANSWER)
    session.end()
    before = next_brief(machine, repo)
    aside = machine.session(repo, id=None if in_a_new_session else session.id)
    aside.start("startup" if in_a_new_session else "resume")
    aside.prompt("what does git rerere do?")
    aside.stop(RERERE)
    aside.end()
    assert next_brief(machine, repo) == before
    assert session.id in machine.tl("resume", only_thread(machine)["id"], "--print").stdout


@pytest.mark.parametrize("request_", ["Add CSV export to invoices", "Don't continue that"])
def test_one_shared_file_joins_nothing(machine, pushed_main, request_):
    for request in (GOAL, request_):
        session = working(machine, pushed_main, request, "settings.py")
        session.stop()
        session.end()
    assert len(machine.thread_ids()) == 2


def test_a_title_names_the_work(machine, pushed_main):
    session = working(machine, pushed_main, "<system_instruction>\nYou are in a workspace.\n</system_instruction>\n7")
    session.stop()
    session.prompt("Implement the following plan:\n\n# Resumable import\n\n1. Add a cursor")
    session.edit("cursor.py")
    session.stop()
    assert only_thread(machine)["title"] == "Resumable import"


def test_a_commit_and_a_todo_outlive_esc_and_exit(machine, repo, session):
    session.tool()
    session.bash("git add . && git commit -m 'Add the cursor'")
    session.use_tool("TodoWrite", {"todos": [{"content": "Write the docs", "status": "pending"}]})
    session.interrupt()
    session.end()
    brief = next_brief(machine, repo)
    assert "next (an open todo): Write the docs" in brief and "Add the cursor" in brief


def test_task_ids_go_on_across_a_resume(machine, repo, session):
    for number, subject in enumerate(("Read", "Write", "Test"), 1):
        session.use_tool("TaskCreate", {"subject": subject}, f"Task #{number} created successfully: {subject}")
    session.stop()
    session.end()
    resumed = machine.session(repo, id=session.id)
    resumed.start("resume")
    resumed.prompt("go on")
    resumed.use_tool("TaskUpdate", {"taskId": "1", "status": "completed"})
    resumed.use_tool("TaskCreate", {"subject": "Ship"}, "Task #4 created successfully: Ship")
    resumed.stop()
    assert only_thread(machine)["evidence"]["todos"] == ["Write", "Test", "Ship"]


def test_writes_in_one_message_count_once_and_a_denied_one_not_at_all(machine, repo):
    other = machine.repo("src/billing", branch="vat")
    session = working(machine, repo, GOAL)
    denied = session.call_tool("Write", {"file_path": str(other / "denied.py")})
    paths = [str(repo / f"{number}.py") for number in range(8)]
    for path, call in [(path, session.call_tool("Write", {"file_path": path})) for path in paths]:
        session.hook("edit", "PostToolUse", tool_name="Write", tool_input={"file_path": path})
        session.tool_returns(call)
    session.tool_returns(denied, "Permission to use Write has been denied", failed=True)
    session.stop()
    session.end()
    events = machine.events(only_thread(machine)["id"])
    assert sum(event.get("edits", 0) for event in events) == 8
    assert "billing" not in str(events) and "denied.py" not in str(events)


@pytest.mark.real_time
def test_subagents_edits_are_kept_while_git_status_is_slow(machine, repo, session):
    slow = machine.home / "slow-monitor"
    slow.write_text("#!/bin/sh\nsleep 1\nexit 1\n")
    slow.chmod(0o755)
    machine.git(repo, "config", "core.fsmonitor", slow)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: session.edit(f"part{number}.py", agent_id=f"a{number}"), range(6)))
    machine.git(repo, "config", "--unset", "core.fsmonitor")
    session.stop()
    assert set(only_thread(machine)["evidence"]["files"]) == {"importer.py", *(f"part{n}.py" for n in range(6))}


def test_a_request_that_begins_with_a_ticket_keeps_its_key(machine, pushed_main):
    working(machine, pushed_main, "PAY-412: store the status of each refund", "refund.py").stop()
    assert [key for event in machine.events(machine.thread_ids()[0]) for key in event.get("tickets", ())] == ["PAY-412"]


def test_backfill_keeps_the_requests_between_two_greetings(machine, repo):
    past = Transcript(machine, repo, "fix/login").ask("hi").say("Hello.").ask(GOAL).edit("importer.py").say("Done.")
    past.ask("Log the progress too").say("Logged.").ask("thanks").say("You're welcome.")
    machine.tl("backfill")
    brief = next_brief(machine, repo)
    assert f"goal: {GOAL}" in brief and "  Log the progress too" in brief and "thanks" not in brief


def test_the_clients_own_files_in_any_home_are_no_edits(machine, repo):
    own = ("/Users/ann/.claude/plans/import.md", "/home/bo/.claude/projects/-src/memory/MEMORY.md")
    Transcript(machine, repo, "fix/login").ask(GOAL).edit(*own, ".claude/settings.json", "importer.py").say("Done.")
    machine.tl("backfill")
    assert sorted(only_thread(machine)["evidence"]["files"]) == [".claude/settings.json", "importer.py"]


def test_backfill_takes_real_work_in_a_clone_under_the_temporary_folder(machine):
    clone = machine.repo("scratch/orders", remote="git@example.com:shop/orders.git")
    past = Transcript(machine, clone, "main").ask(GOAL).edit(*(f"{number}.py" for number in range(11)))
    past.commit("Resume", machine.commit(clone, message="Resume")).say("Committed.")
    assert machine.json("backfill", env={"TMPDIR": str(clone.parent)})["sessions"] == 1
