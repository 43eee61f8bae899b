"""A thread is useful although the agent never ran a threadline command."""

import json
import shutil

import pytest

from tests.support.checks import begin, only_thread, working
from threadline.text import times

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"


def stored_bytes(machine):
    return b"".join(path.read_bytes() for path in machine.store.rglob("*") if path.is_file())


def test_evidence_is_captured_in_excerpts_with_no_secrets_or_tool_output(machine, repo):
    session = working(machine, repo, f"Fix the login collision with {TOKEN} " + "and more " * 200, "src/login.py")
    session.use_tool("Bash", {"command": "cat config"}, "PRIVATE-OUTPUT")
    session.use_tool("Edit", {"file_path": str(repo / "denied.py")}, failed=True)
    todos = [("Read it", "completed"), ("Write the docs", "pending"), ("Add a test", "in_progress")]
    session.use_tool("TodoWrite", {"todos": [{"content": text, "status": status} for text, status in todos]})
    session.bash("git add . && git commit -m 'Hold the login fix'")
    session.prompt("Now cover the empty password")
    session.write({"type": "ai-title", "aiTitle": "Login collision fix"})
    session.stop("The empty password is next.")
    shown = only_thread(machine)
    evidence = shown["evidence"]
    assert shown["title"] == "Login collision fix"
    assert evidence["first_request"].startswith("Fix the login collision with [secret] and more")
    assert len(evidence["first_request"]) <= 240
    assert evidence["latest_request"] == "Now cover the empty password"
    assert evidence["files"] == ["src/login.py"]
    assert evidence["commits"] == [f"{machine.git(repo, 'rev-parse', 'HEAD')[:7]} Hold the login fix"]
    assert evidence["todos"] == ["Add a test", "Write the docs"]
    assert evidence["last_words"] == "The empty password is next."
    assert (shown["next_action"], shown["inferred_next_action"]) == (None, "Add a test")
    assert "(inferred) Add a test" in machine.tl("board").stdout
    assert TOKEN.encode() not in stored_bytes(machine)
    assert b"PRIVATE-OUTPUT" not in stored_bytes(machine)


def test_a_quiet_commit_is_found_in_git(machine, repo):
    session = working(machine, repo, "Fix the login", "a.py")
    session.bash("git add . && git commit -qm 'Hold the login fix'")
    session.stop()
    assert [commit[8:] for commit in only_thread(machine)["evidence"]["commits"]] == ["Hold the login fix"]


def test_with_no_transcript_the_thread_is_named_from_its_branch(machine, repo):
    (repo / "a.py").touch()
    machine.session(repo).hook("edit", "PostToolUse", tool_input={"file_path": str(repo / "a.py")})
    assert only_thread(machine)["title"] == "fix/login"


def test_the_clients_boilerplate_is_never_the_request(machine, repo):
    session = machine.session(repo)
    session.record("user", "<command-name>/model</command-name>\n<command-args>opus</command-args>")
    session.record("user", "<local-command-stdout>Set model</local-command-stdout>")
    session.record("user", "The user named this session", isMeta=True)
    session.record("user", "A summary of earlier work", isCompactSummary=True)
    session.record("user", [{"type": "text", "text": "<system-reminder>x</system-reminder>Fix the login"}])
    session.record("user", [{"type": "text", "text": "[Request interrupted by user]"}])
    session.edit("a.py")
    evidence = only_thread(machine)["evidence"]
    assert evidence["first_request"] == evidence["latest_request"] == "Fix the login"


def test_each_edit_counts_once_when_the_transcript_lags_tears_moves_or_is_rewritten(machine, repo):
    session = working(machine, repo, "Fix the login")
    session.hook("edit", "PostToolUse", tool_input={"file_path": str(repo / "early.py")})
    session.use_tool("Edit", {"file_path": str(repo / "early.py")})
    session.use_tool("Edit", {"file_path": str(repo / "torn.py")})
    whole = session.transcript.read_bytes()
    session.transcript.write_bytes(whole[: whole.index(b"torn.py")])
    session.hook("stop", "Stop")
    session.transcript.write_bytes(whole)
    session.hook("stop", "Stop")
    said_to_be, moved = session.transcript, session.transcript.parents[1] / "moved"
    shutil.move(said_to_be.parent, moved)
    session.transcript = moved / said_to_be.name
    session.use_tool("Edit", {"file_path": str(repo / "moved.py")})
    session.hook("stop", "Stop", transcript_path=str(said_to_be))
    session.transcript.write_bytes(b'{"type":"mode"}\n' + session.transcript.read_bytes())
    session.use_tool("Edit", {"file_path": str(repo / "rewritten.py")})
    session.stop()
    session.end()
    resumed = machine.session(repo, id=session.id)
    resumed.transcript = session.transcript
    resumed.start("resume")
    resumed.edit("resumed.py")
    beats = machine.events(only_thread(machine)["id"], "heartbeat")
    expected = ["early.py", "torn.py", "moved.py", "rewritten.py", "resumed.py"]
    assert [file for beat in beats for file in beat.get("files", ())] == expected
    assert sum(beat.get("edits", 0) for beat in beats) == len(expected)


def test_a_long_conversation_gets_a_thread_that_stays_off_the_board(machine, repo):
    session = machine.session(repo)
    session.start()
    for number in range(5):
        assert machine.thread_ids() == []
        session.prompt(f"Why does the scheduler drift, part {number}?")
        session.stop()
    thread = only_thread(machine)["id"]
    assert machine.json("board")["threads"] == []
    assert [hit["id"] for hit in machine.json("search", "scheduler")["threads"]] == [thread]
    assert "has no thread yet" in machine.session(repo).start().context
    session.tl("decide", "the drift is NTP", "it stops with NTP off")
    assert [row["id"] for row in machine.json("board")["threads"]] == [thread]
    assert "the drift is NTP" in machine.session(repo).start().context


def test_a_declared_next_action_wins_and_goes_stale(machine, repo):
    session, thread = begin(machine, repo, "verify the collisions")
    session.prompt("Do something else")
    session.edit("a.py")
    shown = machine.json("show", thread)
    assert (shown["inferred_next_action"], shown["next_action_stale"]) == (None, False)
    for number in range(15):
        session.use_tool("Edit", {"file_path": str(repo / f"{number}.py")})
    session.stop()
    assert "next: (stale) verify the collisions" in machine.session(repo).start().context
    session.tl("set", "next", "ship it")
    assert not machine.json("show", thread)["next_action_stale"]


@pytest.mark.parametrize("had_a_thread", [True, False])
def test_salvage_reads_the_rest_and_says_it_was_cut_off(machine, repo, had_a_thread):
    session = working(machine, repo, "Fix the login", *(["a.py"] if had_a_thread else []))
    session.record("user", "Now migrate the sessions table")
    session.use_tool("Write", {"file_path": str(repo / "migrate.py")})
    session.kill()
    second = machine.session(repo)
    told = second.start()
    for text in (told.context, told.message):
        assert "cut off" in text
        assert "Now migrate the sessions table" in text
        assert "migrate.py" in text
    second.end()
    assert "cut off" not in machine.session(repo).start().context
    assert not list(machine.store.rglob(f"{session.id}*"))


def test_being_salvaged_is_not_activity(machine, repo):
    then = times.shifted(times.stamp(repo.stat().st_mtime), -10 * times.DAY)
    session = working(machine, repo, "Fix the login", "a.py", env={"THREADLINE_NOW": then})
    session.record("user", "And the logout")
    session.kill()
    machine.session(machine.home).start()
    shown = only_thread(machine)
    assert (shown["evidence"]["latest_request"], shown["state"]) == ("And the logout", "loose_ends")


def test_the_nudge_is_one_rare_line_and_never_on_stop(machine, repo):
    session = working(machine, repo, "Fix the login")
    nudges = [(number, told.context) for number in range(14) if (told := session.edit(f"{number}.py")).context]
    assert [number for number, _ in nudges] == [5]
    assert "set next_action" in nudges[0][1]
    assert "\n" not in nudges[0][1]
    assert session.stop().context == ""


@pytest.mark.parametrize("reason", ["recorded", "turned off"])
def test_no_nudge(machine, repo, reason):
    machine.configure("nudge = false" if reason == "turned off" else "")
    session = working(machine, repo, "Fix the login")
    if reason == "recorded":
        session.tl("set", "next", "fix the login")
    assert [session.edit(f"{number}.py").context for number in range(7)] == [""] * 7


def test_a_subagent_gets_the_decisions_and_is_not_taught_the_next_action(machine, repo):
    session, _ = begin(machine, repo, "verify the collisions")
    assert session.hook("subagent", "SubagentStart", agent_id="a1").context == ""
    session.tl("decide", "ruled out Redis", "no second datastore")
    told = session.hook("subagent", "SubagentStart", agent_id="a1").context
    assert "ruled out Redis: no second datastore" in told
    assert "next_action" not in told


@pytest.mark.parametrize("config", ["capture = false", "[roots.personal]\ncapture = false"])
def test_capture_can_be_turned_off(machine, repo, config):
    machine.configure(config)
    session = working(machine, repo, "Fix the ZEBRA-12 zebra", "a.py")
    session.write({"type": "ai-title", "aiTitle": "zebra"})
    session.use_tool("TaskCreate", {"subject": "zebra"})
    session.bash("git add . && git commit -m zebra")
    session.stop("zebra")
    assert b"zebra" not in stored_bytes(machine).lower()
    session.record("user", "zebra")
    session.kill()
    machine.session(repo).start()
    assert only_thread(machine)["evidence"]["files"] == ["a.py"]
    assert b"zebra" not in stored_bytes(machine).lower()


def test_a_busy_session_appends_less_often_and_loses_nothing(machine, repo):
    session = working(machine, repo, "Fix the login", *(f"{number}.py" for number in range(30)))
    thread = only_thread(machine)["id"]
    assert len(machine.events(thread, "heartbeat")) < 20
    session.end()
    assert len(machine.json("show", thread)["evidence"]["files"]) == 30


def test_a_week_on_main_makes_six_threads_none_with_anothers_evidence(machine):
    repo, monday = machine.repo("src/shop"), times.stamp(machine.home.stat().st_mtime - 7 * times.DAY)
    tasks = {
        "Fix the flaky checkout test": ["tests/checkout.py", "cart.py"],
        "Add CSV export to the reports page": ["reports.py", "csv.py"],
        "Upgrade the logging library": ["logging.py"],
        "Fix the flaky invoice test": ["tests/invoice.py"],
        "Write the onboarding guide": ["docs/onboarding.md"],
        "Speed up the product search query": ["search.py"],
    }
    requests = list(tasks)

    def begin_day(day, task=None, source="startup", **options):
        session = machine.session(repo, env={"THREADLINE_NOW": times.shifted(monday, day * times.DAY)}, **options)
        session.start(source)
        if task is not None:
            session.prompt(requests[task])
        return session

    def work(session, task, file=0):
        session.edit(tasks[requests[task]][file])
        session.edit("README.md")
        session.stop(f"Worked on task {task}.")
        return session

    first = work(begin_day(0, 0), 0)
    first.end()
    second, third = begin_day(1, 1), begin_day(1, 2)
    work(second, 1), work(third, 2), work(second, 1, file=1)
    second.kill(), third.end()
    resumed = begin_day(2, source="resume", id=first.id)
    resumed.prompt("Also look at the cart")
    work(resumed, 0, file=1).end()
    fourth = work(begin_day(3, 3), 3)
    fourth.end("clear")
    work(begin_day(3.1, 4, source="clear", process=fourth.process), 4).end()
    work(begin_day(4, 5), 5).end()

    shown = [machine.json("show", thread) for thread in machine.thread_ids()]
    found = {each["title"]: sorted(each["evidence"]["files"]) for each in shown}
    assert found == {request: sorted([*files, "README.md"]) for request, files in tasks.items()}
    for each in shown:
        text = json.dumps(machine.events(each["id"]))
        assert [request for request in requests if request in text] == [each["title"]]
