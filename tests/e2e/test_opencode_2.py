"""The real OpenCode 2, alone and after version 1."""

import json
import shlex

import pytest

from tests.e2e.test_client_notes import NOTE
from tests.support.checks import hook_errors, next_brief, only_thread, working
from tests.support.client import program
from tests.support.machine import BIN
from tests.support.other_clients import environment, have, set_up
from tests.support.stand_in import LIMIT, bash, say, use, write
from threadline.clients import registry

REQUEST = "Make the importer resumable after a crash"
OPENCODE = program("opencode2").with_name("opencode")
DELEGATE = use("subagent", agent="general", description="Migration", prompt="Write the migration")
SHARE = use("execute", code="await tools.threadline.share_thread({})")
HOOKS_OR_BACKFILL = pytest.mark.parametrize("prepare", [set_up, have], ids=["hooks", "backfill"])


@pytest.fixture(autouse=True)
def no_hook_fails(machine):
    yield
    assert hook_errors(machine) == []


def start(client, repo, prompt, *script, **options):
    return client.start(script, agent="opencode2", cwd=repo, prompt=prompt, **options)


def in_the_service(client, repo, lines, *script):
    """Run shell lines whose `opencode` commands share one background service, as they do by default."""
    lines = [f"PATH=$PATH:{OPENCODE.parent}", "trap 'opencode service stop' EXIT", "set -e", *lines]
    return client.launch_program(["/bin/sh", "-c", "\n".join(lines)], script, cwd=repo).wait()


def record(text):
    return use("mcp__threadline__record", verb="note", text=text)


def until_the_server_is_up(turn):
    """Turns that wait, and then play this one. OpenCode 2 does not wait for an MCP server to start."""
    waiting = [turn]

    def next_turn(request):
        if not waiting:
            return say("Done.")
        return waiting.pop() if "share_thread" in json.dumps(request) else bash("threadline list")

    return [next_turn] * 40


def configure(machine, **settings):
    (machine.home / ".config/opencode/opencode.json").write_text(json.dumps(settings))


def notes(machine):
    return [note["text"] for note in only_thread(machine)["notes"]]


@HOOKS_OR_BACKFILL
def test_a_session_and_its_subagent_are_captured(machine, client, repo, prepare):
    prepare(machine, "opencode")
    machine.commit(repo, "pytest", "#!/bin/sh\necho FAILED tests/test_tenant.py::test_default\nexit 1\n")
    (repo / "pytest").chmod(0o755)
    (repo / "secret.txt").write_text("Words that were only attached")
    subagent = [DELEGATE, write(repo / "migration.py"), say("Written.")]
    script = [write(repo / "importer.py"), *subagent, bash("./pytest -q"), say("It reads in batches.")]
    start(client, repo, REQUEST, *script, args=["--file", "secret.txt"]).wait()
    assert machine.json("backfill")["sessions"] == (prepare is have)
    thread = only_thread(machine)
    assert [session["client"] for session in thread["sessions"]] == ["opencode"]
    assert (thread["evidence"]["said"], thread["evidence"]["last_words"]) == ([REQUEST], "It reads in batches.")
    assert {"importer.py", "migration.py"} <= set(thread["evidence"]["files"])
    assert "failing: ./pytest -q: tests/test_tenant.py::test_default" in next_brief(machine, repo)


def test_commands_and_tools_are_signed_as_the_session_also_from_a_subagent(machine, client, repo):
    set_up(machine, "opencode")
    decide = bash("threadline decide 'ruled out Redis' 'ops will not run it'")
    subagent = [DELEGATE, bash("threadline note 'by command'"), *until_the_server_is_up(record("by tool"))]
    run = start(client, repo, REQUEST, decide, *subagent).wait()
    thread = only_thread(machine)
    (session,) = thread["sessions"]
    entries = [*thread["decisions"], *thread["notes"]]
    assert [(entry["by"], entry["session"]) for entry in entries] == [("agent", session["id"])] * 3
    assert session["ended"] and "ruled out Redis" in run.context(2)

    machine.env["PATH"] += f":{OPENCODE.parent}"
    report = machine.tl("doctor", cwd=repo).stdout
    assert "2.2.5, which is tested" in report


def test_a_request_recalls_what_was_ruled_out(machine, client, repo):
    set_up(machine, "opencode")
    other = machine.repo("src/billing")
    machine.tl("new", "Lock the tenant importer", cwd=other)
    machine.tl("decide", "ruled out Redis for the lock", "ops will not run it", "--rejects", "Redis", cwd=other)
    machine.tl("done", cwd=other)
    run = start(client, other, "Use Redis for the lock", write(other / "a.py")).wait()
    for request in run.requests:
        (asked,) = (message for message in request["messages"] if "Use Redis" in json.dumps(message))
        assert json.dumps(asked).count("ops will not run it") == 1


def test_an_upgrade_goes_on_with_the_session_and_counts_it_once(machine, client, repo):
    set_up(machine, "opencode")
    client.run([write(repo / "a.py"), say("Begun.")], agent="opencode", cwd=repo, prompt=REQUEST)
    (session,) = only_thread(machine)["sessions"]
    start(client, repo, "Explain the cursor", write(repo / "b.py")).wait()  # it migrates while this runs
    run = start(client, repo, "Now add a lock", write(repo / "c.py"), args=["--session", session["id"]]).wait()
    assert "Begun." in run.first_context and "This session is on the thread" in run.first_context
    assert machine.json("backfill")["sessions"] == 0
    thread = only_thread(machine)
    assert thread["evidence"]["said"] == [REQUEST, "Explain the cursor", "Now add a lock"]
    assert len(thread["sessions"]) == 2 and machine.json("doctor", cwd=repo)["ok"]


@HOOKS_OR_BACKFILL
def test_a_fork_on_main_stays_on_the_thread_and_repeats_nothing(machine, client, prepare):
    prepare(machine, "opencode")
    repo = machine.repo("src/billing")
    start(client, repo, REQUEST, write(repo / "a.py")).wait()
    start(client, repo, "Try it with a table instead", write(repo / "b.py"), args=["--continue", "--fork"]).wait()
    machine.tl("backfill")
    assert only_thread(machine)["evidence"]["said"] == [REQUEST, "Try it with a table instead"]


def test_a_command_in_flight_is_salvaged(machine, client, repo):
    set_up(machine, "opencode")
    command = "touch started; sleep 100; ./migrate --all"
    start(client, repo, REQUEST, write(repo / "a.py"), bash(command)).wait_until((repo / "started").exists).kill()
    assert f"in the command: {command}" in next_brief(machine, repo)


def test_a_usage_limit_is_briefed_as_a_cut_off(machine, client, repo):
    set_up(machine, "opencode")
    start(client, repo, REQUEST, write(repo / "importer.py"), LIMIT).process.wait(120)
    assert "the last session was cut off by a usage limit (" in next_brief(machine, repo)


def test_the_brief_is_renewed_after_compaction(machine, client, repo):
    set_up(machine, "opencode")
    full = bash("threadline decide 'ruled out Redis' 'ops will not run it'") | {"tokens": 900_000}
    run = start(client, repo, REQUEST, write(repo / "a.py"), full, *[say(SUMMARY), write(repo / "b.py")]).wait()
    assert "| decided (" in run.context() and "| decided (" not in run.first_context
    assert only_thread(machine)["evidence"]["said"] == [REQUEST]


SUMMARY = "## Objective\n- Make it resumable\n\n## Next Move\n1. Add the lock"


def test_each_terminal_keeps_its_own_variables_in_the_service(machine, client):
    set_up(machine, "opencode")
    repo = machine.repo("src/billing")  # on main, where a thread is only offered unless it is named
    working(machine, repo, REQUEST, "importer.py").kill()
    launch = machine.json("resume", machine.thread_ids()[0], "--with", "opencode")
    named = shlex.join(f"{name}={value}" for name, value in launch["env"].items())
    lines = [
        "THREADLINE_OFF=1 opencode run 'Draft my resignation'",
        f"env {named} opencode run 'Add the tenant cursor'",
        "THREADLINE_OFF=1 opencode run 'Plan my holiday'",
    ]
    second = [write(repo / "cursor.py"), bash("threadline note signed"), say("Added.")]
    script = [write(repo / "a.py"), say("Drafted."), *second, write(repo / "b.py")]
    run = in_the_service(client, repo, lines, *script)
    is_briefed = ["This session is on the thread" in run.context(number) for number in (0, 2, 5)]
    assert is_briefed == [False, True, False]
    assert machine.json("backfill")["left_out"]["off"] == 2
    thread = only_thread(machine)
    assert thread["evidence"]["said"] == [REQUEST, "Add the tenant cursor"]
    assert thread["notes"][0]["session"] == thread["sessions"][-1]["id"]


def test_a_revert_takes_its_request_back_and_commands_are_kept_as_typed(machine, client, repo):
    set_up(machine, "opencode")
    api = "opencode api post /api/session/ses_one"
    lines = [
        f"opencode run --session ses_one '{REQUEST}'",
        f"""{api}/prompt --data '{{"id": "msg_two", "text": "Drop the old orders table"}}'""",
        "opencode api experimental.session.wait --param sessionID=ses_one",
        f"""{api}/revert/stage --data '{{"messageID": "msg_two"}}'""",
        "opencode run --session ses_one 'Add a lock instead'",
        f"""{api}/command --data '{{"name": "review", "text": "the lock"}}'""",
        "opencode api experimental.session.wait --param sessionID=ses_one",
        f"""{api}/command --data '{{"name": "goal", "text": "Get p99 < 2 s"}}'""",
        "opencode api experimental.session.wait --param sessionID=ses_one",
    ]
    in_the_service(client, repo, lines, write(repo / "a.py"))
    said = only_thread(machine)["evidence"]["said"]
    assert said == [REQUEST, "Add a lock instead", "/review the lock", "Get p99 < 2 s"]


def test_resume_opens_its_ui_attached_and_briefed(machine, client):
    set_up(machine, "opencode")
    repo = machine.repo("src/billing")
    working(machine, repo, REQUEST, "importer.py").kill()
    screen = client.screen([say("Read it.")], cwd=machine.home)
    screen.type(f"PATH={OPENCODE.parent}:$PATH; opencode serve --service >/dev/null 2>&1 &")
    screen.type("until opencode service status | grep -q http; do sleep 1; done; echo service is' up'")
    screen.wait_for("service is up")
    screen.type(f"threadline resume {machine.thread_ids()[0]} --with opencode")
    screen.wait_for("Ask anything")
    screen.type("Explain the tenant cursor")
    screen.wait_for("Read it.")
    assert "This session is on the thread" in screen.run.first_context and "importer.py" in screen.run.first_context


@pytest.mark.parametrize(
    "command",
    ["(threadline board) > README.md", "threadline board > README.md", "threadline board && touch chained"],
)
def test_no_redirection_or_other_command_rides_on_our_rule(machine, client, repo, command):
    set_up(machine, "opencode")
    configure(machine, permission="ask")
    start(client, repo, REQUEST, bash("threadline note 'a > b; c'"), bash(command)).process.wait(120)
    assert machine.git(repo, "status", "--porcelain") == "" and notes(machine) == ["a > b; c"]


@pytest.mark.parametrize("effect", ["deny", "ask"])
def test_the_persons_own_rule_wins(machine, client, repo, effect):
    set_up(machine, "opencode")
    rules = [("threadline ask *", effect), ("*", "ask")] if effect == "deny" else [("*", "ask"), ("* may *", effect)]
    configure(machine, permissions=[{"action": "shell", "resource": text, "effect": does} for text, does in rules])
    start(client, repo, REQUEST, bash("threadline note allowed"), bash("threadline ask may we")).process.wait(120)
    assert notes(machine) == ["allowed"]
    assert machine.events(only_thread(machine)["id"], "ask") == []


def test_sharing_a_thread_is_asked_for(machine, client, repo):
    set_up(machine, "opencode")
    machine.tl("next", "Test the lock", cwd=repo)
    run = start(client, repo, REQUEST, *until_the_server_is_up(SHARE))
    run.process.wait(120)
    assert "threadline_share_thread" in run.output.read_text() and not list(machine.home.rglob("*.html"))


def test_recording_by_tool_needs_no_permission_where_all_else_does(machine, client, repo):
    set_up(machine, "opencode")
    configure(machine, permission="ask")
    start(client, repo, REQUEST, *until_the_server_is_up(record("by tool"))).wait()
    assert notes(machine) == ["by tool"]


def test_the_proposed_command_for_notes_makes_one_request_and_can_run_nothing(machine, client, repo):
    set_up(machine, "opencode")
    machine.env["PATH"] += f":{OPENCODE.parent}"
    configure(
        machine, permission="allow", **json.loads(environment("http://127.0.0.1:8800")["OPENCODE_CONFIG_CONTENT"])
    )
    machine.configure(f"model_command = {json.dumps(registry.setup('opencode').ONE_SHOT)}\n")
    working(machine, repo, REQUEST, "lock.py").end()
    run = client.launch_program([BIN / "threadline", "summarize"], [say(json.dumps(NOTE))], cwd=repo)
    (request,) = run.wait().requests
    assert [tool["function"]["name"] for tool in request["tools"]] == ["skill"]
    machine.tl("backfill")
    thread = only_thread(machine)
    assert thread["handoff"]["left"] == NOTE["left"] and len(thread["sessions"]) == 1
